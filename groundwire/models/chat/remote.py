"""Streaming a reply from any LangChain chat model, and hanging up on it."""

import asyncio
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, cast

from langchain_core.exceptions import ContextOverflowError, IncompleteStreamError
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    BaseMessage,
    HumanMessage,
    SystemMessage,
)
from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt

from groundwire.errors import GroundwireError
from groundwire.models.chat.deltas import Deltas
from groundwire.models.chat.failures import back_off, explain, is_passing, is_rejection
from groundwire.models.protocols import ChatRequest, Meter
from groundwire.models.reply_shape import with_shape
from groundwire.runtime.events import step, warn
from groundwire.schemas.settings import Settings

_TOOL = "reply"
_TRIES = 4
_BYTES_PER_TOKEN = 4


class RemoteChat:
    embedded = False

    def __init__(self, model: Any, settings: Settings) -> None:
        self._model = model
        self._settings = settings
        self._takes_tools = settings.strategy != "prompt"
        self._continues = True

    async def stream(self, request: ChatRequest, meter: Meter) -> AsyncGenerator[bytes, None]:
        try:
            first, rest = await self._begin(request, meter)
            async with aclosing(rest):
                yield first
                async for piece in rest:
                    yield piece
        except GroundwireError:
            raise
        except Exception as error:
            # The original is left out, as its text may hold the key.
            raise explain(error, self._settings, began=meter.output_tokens > 0) from None

    async def _client(self) -> BaseChatModel:
        return cast(BaseChatModel, self._model)

    def _options(self, request: ChatRequest, continuing: bool) -> dict[str, Any]:
        return {}

    def _concede(self, complaint: str, options: dict[str, Any]) -> bool:
        """Give up an option that the server has rejected, if the complaint names one."""
        return False

    async def _begin(
        self, request: ChatRequest, meter: Meter
    ) -> tuple[bytes, AsyncGenerator[bytes, None]]:
        """Get the first bytes, asking for less and less of a server that rejects the request."""
        continuing = bool(request.prefix) and self._continues
        as_tool = self._takes_tools
        while True:
            options = self._options(request, continuing)
            try:
                begun = await self._open(request, meter, options, as_tool, continuing)
            except Exception as error:
                if not is_rejection(error) or isinstance(error, ContextOverflowError):
                    raise
                if self._concede(str(error), options):
                    continue
                if continuing:
                    continuing = False
                elif as_tool and self._settings.strategy == "auto":
                    as_tool = False
                else:
                    raise
                continue
            # Remembered only now: a rejection that outlives the change had some other cause.
            if self._takes_tools and not as_tool:
                self._takes_tools = False
                step("The server rejects tools, so the schema goes into the prompt")
            if request.prefix and not continuing:
                self._continues = False
                warn("The server cannot continue a reply, so retries start over. Unset resume.")
            return begun

    async def _open(
        self,
        request: ChatRequest,
        meter: Meter,
        options: dict[str, Any],
        as_tool: bool,
        continuing: bool,
    ) -> tuple[bytes, AsyncGenerator[bytes, None]]:
        async def connect() -> tuple[bytes, AsyncGenerator[bytes, None]]:
            # A server can continue a message, but not a tool call.
            pieces = self._pieces(request, meter, options, as_tool and not continuing, continuing)
            return await anext(pieces, b""), pieces

        return await AsyncRetrying(
            retry=retry_if_exception(is_passing),
            stop=stop_after_attempt(_TRIES),
            wait=back_off,
            reraise=True,
        )(connect)

    async def _pieces(
        self,
        request: ChatRequest,
        meter: Meter,
        options: dict[str, Any],
        as_tool: bool,
        continuing: bool,
    ) -> AsyncGenerator[bytes, None]:
        model: Any = await self._client()
        schema = json.dumps(request.shown, ensure_ascii=False, separators=(",", ":"))
        if as_tool:
            tool = {"name": _TOOL, "description": "Give your reply.", "parameters": request.shown}
            model = model.bind_tools([{"type": "function", "function": tool}], tool_choice="any")
            rule = f"Reply by calling the tool `{_TOOL}` once."
        else:
            rule = f"Reply with one JSON object and nothing else. It must fit this schema: {schema}"
        messages = _with_rule(list(request.messages), rule)
        if not as_tool and messages[-1].type == "human" and isinstance(messages[-1].content, str):
            messages[-1] = HumanMessage(with_shape(messages[-1].content, request.shown))
        if continuing:
            messages.append(AIMessage(request.prefix.decode()))
        size = sum(len(message.text.encode(errors="replace")) for message in messages)
        meter.input_tokens = (size + as_tool * len(schema)) // _BYTES_PER_TOKEN

        deltas = Deltas(meter, as_tool, request.prefix if continuing else b"")
        # The tag keeps unchecked tokens out of the graph's message stream.
        chunks: AsyncGenerator[AIMessageChunk, None] = model.astream(
            messages, {"tags": ["nostream"]}, **options
        )
        try:
            while True:
                async with asyncio.timeout(request.stall_timeout):
                    chunk = await anext(chunks, None)
                if chunk is None:
                    break
                if piece := deltas.read(chunk):
                    yield piece
        except IncompleteStreamError:
            if not deltas.counted:  # Snowflake ends with a token count and no finish reason.
                raise
        except GeneratorExit:
            await chunks.aclose()
            # LangChain leaves its inner generators to the loop, which needs turns to close them.
            await asyncio.sleep(0.005)
            raise
        finally:
            # A server may take tools and never show them to a model whose template has none.
            if as_tool and deltas.is_text and self._settings.strategy == "auto":
                self._takes_tools = False
                step("The model answered a tool with text, so the schema goes into the prompt")
        if piece := deltas.flush():
            yield piece
        deltas.check_ending()


def _with_rule(messages: list[BaseMessage], rule: str) -> list[BaseMessage]:
    """Some chat templates take only one system message, and only in first place."""
    if messages and isinstance(messages[0], SystemMessage):
        return [SystemMessage(f"{messages[0].text}\n\n{rule}"), *messages[1:]]
    return [SystemMessage(rule), *messages]
