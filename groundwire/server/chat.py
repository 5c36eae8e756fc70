"""OpenAI's chat protocol: the last user message is the question, and the reply is a result."""

import secrets
import time
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field, field_validator
from starlette.responses import Response

from groundwire.errors import InputError
from groundwire.runtime.events import Event, Listener
from groundwire.schemas.settings import Settings
from groundwire.server.bodies import EXAMPLE, Body, Question
from groundwire.server.chores import chore_in
from groundwire.server.completions import MODEL, SOURCES_HEADING, Completion, completion_of
from groundwire.server.failures import Failure, Refused
from groundwire.server.replies import KEEP_ALIVE, Framing, Working, frame, replying
from groundwire.server.service import Service

_ROLES = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant"}


class Part(BaseModel):
    type: str
    text: str = ""

    @field_validator("type")
    @classmethod
    def _is_text(cls, kind: str) -> str:
        if kind not in ("text", "refusal"):
            raise ValueError("only text is read here. Send files to /extract")
        return kind


class Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: list[Part] | str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content)
        return self.content or ""

    @property
    def said(self) -> str:
        """Without the list of sources that ended an earlier answer."""
        ours = self.role == "assistant"
        return self.text.partition(f"{SOURCES_HEADING}[1] ")[0] if ours else self.text


class NamedSchema(BaseModel):
    shape: dict[str, Any] = Field(alias="schema")


class SchemaFormat(BaseModel):
    type: Literal["json_schema"]
    json_schema: NamedSchema

    @property
    def shape(self) -> dict[str, Any]:
        return self.json_schema.shape


class PlainFormat(BaseModel):
    type: Literal["text", "json_object"]

    @property
    def shape(self) -> dict[str, Any] | None:
        return {"type": "object"} if self.type == "json_object" else None


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatBody(Body):
    """Settings may stand beside these fields. Any other, such as `temperature`, is ignored."""

    model_config = ConfigDict(extra="allow")

    model: str = Field(json_schema_extra={"enum": [MODEL]})
    messages: list[Message] = Field(min_length=1, examples=[[{"role": "user", "content": EXAMPLE}]])
    response_format: Annotated[SchemaFormat | PlainFormat, Field(discriminator="type")] | None = (
        None
    )
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    max_completion_tokens: int | None = None
    n: Literal[1] | None = None
    tool_choice: Literal["none", "auto"] | None = Field(None, description="No tool is ever called.")

    def as_question(self) -> Question:
        spoken = [each for each in self.messages if _ROLES.get(each.role) != "system"]
        last = spoken[-1] if spoken else None
        if not (last and last.role == "user" and last.text.strip()):
            raise InputError("There is no question. End the messages with one from the user.")
        history = [
            {"role": _ROLES[each.role], "content": each.said}
            for each in self.messages
            if each is not last and each.role in _ROLES
        ]
        given = dict(self.model_extra or {})
        if self.max_completion_tokens is not None:
            given["max_tokens"] = self.max_completion_tokens
        settings = {name: given[name] for name in Settings.model_fields if name in given}
        shape = self.response_format.shape if self.response_format else None
        if chore := chore_in(last.text):
            settings |= {"retrieve": "never", "min_confidence": 0}
        return Question.model_validate(
            {"question": chore or last.text, "schema": shape, "history": history, **settings}
        )


class Chunks(Framing):
    """A client cannot take content back, so the answer is sent only once it is verified."""

    def __init__(self, heading: dict[str, Any], with_usage: bool) -> None:
        self._heading = heading | {"object": "chat.completion.chunk"}
        self._with_usage = with_usage
        self._opening = {"role": "assistant"}

    def event(self, event: Event) -> bytes:
        if event["type"] in ("partial", "dropped"):
            return KEEP_ALIVE
        return self._delta({"reasoning_content": f"{event['message']}\n\n"})

    def result(self, result: Completion) -> bytes:
        message = result.choices[0].message.model_dump(exclude={"role"}, exclude_none=True)
        usage = frame(self._heading | {"choices": [], "usage": result.usage})
        return b"".join(
            [
                self._delta(message),
                self._delta({}, "stop", groundwire=result.groundwire),
                usage if self._with_usage else b"",
                b"data: [DONE]\n\n",
            ]
        )

    def failure(self, failure: Failure) -> bytes:
        return frame(failure)

    def _delta(self, delta: dict[str, Any], finish: str | None = None, **more: Any) -> bytes:
        # Clients add the deltas together, so the role is said once.
        delta, self._opening = self._opening | delta, {}
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return frame(self._heading | {"choices": [choice], **more})


def chat_routes(service: Service) -> APIRouter:
    unknown: dict[int | str, Any] = {404: {"model": Failure, "description": "No such model."}}
    router = APIRouter(prefix="/v1", responses=unknown)
    card = {"id": MODEL, "object": "model", "created": int(time.time()), "owned_by": MODEL}

    @router.post("/chat/completions", **replying(Completion))
    async def chat_completions(body: ChatBody) -> Response:
        """Answer the user's last message. `response_format` gives the schema."""
        _check_model(body.model)
        question = body.as_question()
        heading = {
            "id": f"chatcmpl-{secrets.token_hex(12)}",
            "created": int(time.time()),
            "model": MODEL,
        }

        async def work(listener: Listener) -> Completion:
            result = await service.ask(question, listener)
            return completion_of(result, heading, typed=question.shape is not None)

        with_usage = bool(body.stream_options and body.stream_options.include_usage)
        return Working(work, Chunks(heading, with_usage) if body.stream else None)

    @router.get("/models")
    async def models() -> dict[str, Any]:
        """The one model, `groundwire`."""
        return {"object": "list", "data": [card]}

    @router.get("/models/{name}")
    async def model(name: str) -> dict[str, Any]:
        _check_model(name)
        return card

    return router


def _check_model(name: str) -> None:
    if name != MODEL:
        raise Refused(404, "model_not_found", f"There is no such model here. Ask for {MODEL!r}.")
