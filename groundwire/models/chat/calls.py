"""A request as it goes to a server, with the schema given in one of the strategies."""

import json
from typing import Any, NamedTuple

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from groundwire.models.chat.portable import TOOL, as_tool
from groundwire.models.chat.strategies import Strategy
from groundwire.models.protocols import ChatRequest
from groundwire.models.reply_shape import with_shape
from groundwire.text import encodable

LIMITS = ("max_tokens", "max_completion_tokens")

_BYTES_PER_TOKEN = 4


class Call(NamedTuple):
    request: ChatRequest
    messages: list[BaseMessage]
    strategy: Strategy
    continuing: bool
    options: dict[str, Any]

    @property
    def tool(self) -> dict[str, Any] | None:
        return as_tool(self.request.shown) if self.strategy == "tool" else None

    @property
    def estimated_tokens(self) -> int:
        texts: list[str] = [message.text for message in self.messages]
        texts += [_compact(self.request)] * (self.strategy == "tool")
        size = sum(len(text.encode(errors="replace")) for text in texts)
        return (size + self.request.pictures_size) // _BYTES_PER_TOKEN


def call_for(request: ChatRequest, strategy: Strategy, continuing: bool, shows_tools: bool) -> Call:
    messages = list(request.messages)
    rule = "Reply with one JSON object and nothing else."
    if strategy == "tool":
        rule = f"Reply by calling the tool `{TOOL}` once."
    if strategy != "tool" or not shows_tools:  # A grammar does not show the model its schema.
        rule += f" It must fit this schema: {_compact(request)}"
        match messages[-1]:
            case HumanMessage(content=str(text)):
                messages[-1] = HumanMessage(with_shape(text, request.shown))
            case HumanMessage(content=[*pictures, {"text": str(text)}]):
                shaped = {"type": "text", "text": with_shape(text, request.shown)}
                messages[-1] = HumanMessage([*pictures, shaped])
    # Some chat templates take only one system message, and only in first place.
    if isinstance(messages[0], SystemMessage):
        rule = f"{messages.pop(0).text}\n\n{rule}"
    if continuing:
        messages.append(AIMessage(request.prefix.decode()))
    sent = [_encodable(message) for message in (SystemMessage(rule), *messages)]
    return Call(request, sent, strategy, continuing, {})


def _encodable(message: BaseMessage) -> BaseMessage:
    if isinstance(message.content, str):
        return message.model_copy(update={"content": encodable(message.content)})
    # Merging messages leaves bare strings among the blocks, which servers refuse.
    blocks = ({"type": "text", "text": e} if isinstance(e, str) else e for e in message.content)
    content = [e | {"text": encodable(e["text"])} if "text" in e else e for e in blocks]
    return message.model_copy(update={"content": content})


def _compact(request: ChatRequest) -> str:
    return json.dumps(request.shown, ensure_ascii=False, separators=(",", ":"))
