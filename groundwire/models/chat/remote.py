"""Getting a reply from a model elsewhere: asking for less, asking again, and hanging up."""

import asyncio
import json
import random
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from typing import Any, NamedTuple

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from pydantic import SecretStr

from groundwire.errors import (
    AccessError,
    ModelError,
    RefusalError,
    StreamCutError,
    StreamStalledError,
    TruncationError,
)
from groundwire.models.chat.deltas import Delta, Deltas
from groundwire.models.chat.failures import Cause, Failure
from groundwire.models.chat.portable import TOOL
from groundwire.models.chat.strategies import Strategies, Strategy
from groundwire.models.protocols import ChatRequest, Meter
from groundwire.models.reply_shape import with_shape
from groundwire.runtime.events import warn
from groundwire.schemas.settings import Settings

_TRIES = 4
_FIRST_WAIT = 0.5
_LONGEST_WAIT = 60
_BYTES_PER_TOKEN = 4
_HANG_UP_SECONDS = 0.003

_ADVICE: dict[Cause, tuple[type[ModelError], str]] = {
    Cause.QUOTA: (AccessError, "The quota is spent: add credit, or use another model."),
    Cause.FILTERED: (RefusalError, "Its filter took offence: reword it, or use another model."),
    Cause.OVERFLOW: (ModelError, "Lower context_tokens or top_n, or give it a longer context."),
    Cause.FORBIDDEN: (AccessError, "Check model and base_url, and that the key may use them."),
    Cause.PASSING: (ModelError, "Try again later."),
}


class Call(NamedTuple):
    """A request as it goes to the server."""

    request: ChatRequest
    messages: list[BaseMessage]
    strategy: Strategy
    continuing: bool
    options: dict[str, Any]
    """What the reply can do without, should the server reject it."""


class RemoteChat(ABC):
    embedded = False

    def __init__(self, name: str, settings: Settings, order: Sequence[Strategy]) -> None:
        self._name = name
        self._settings = settings
        self._strategies = Strategies(settings.strategy, order)
        self._continues = True
        self._is_ollama = False
        self._reads_before_hanging_up = True

    @abstractmethod
    def _deltas(self, call: Call, meter: Meter) -> AsyncGenerator[Delta, None]:
        """Raises `Failure`, or `StreamCutError` if the stream ends before the model does."""

    @abstractmethod
    async def _cure(self, cause: Cause) -> str:
        """For a server that is unreachable, refuses the key, or has no such model."""

    def _options(self, call: Call) -> dict[str, Any]:
        return {}

    def _concede(self, failure: Failure, call: Call) -> bool:
        """Give up an option that the server has rejected, if the complaint is about one."""
        return False

    def _truncation(self, request: ChatRequest, meter: Meter) -> TruncationError:
        return TruncationError("The token limit cut the reply short. Raise the model's own limit.")

    async def stream(self, request: ChatRequest, meter: Meter) -> AsyncGenerator[bytes, None]:
        meter.model = self._name
        try:
            first, rest = await self._begin(request, meter)
            async with aclosing(rest):
                yield first
                async for piece in rest:
                    yield piece
        except Failure as failure:
            raise await self._explain(failure, began=meter.output_tokens > 0) from None

    async def _begin(
        self, request: ChatRequest, meter: Meter
    ) -> tuple[bytes, AsyncGenerator[bytes, None]]:
        """Get the first bytes, asking for less and less of a server that rejects the request."""
        strategies = self._strategies.to_try(request.retrying)
        continuing = bool(request.prefix) and self._continues
        rejected: list[Strategy] = []
        pauses = (_FIRST_WAIT * 2**n * random.uniform(0.75, 1.25) for n in range(_TRIES - 1))
        while True:
            # A server can continue a message, but not a tool call or within a grammar.
            call = self._call(request, "prompt" if continuing else strategies[0], continuing)
            pieces = self._pieces(call, meter)
            try:
                first = await anext(pieces, b"")
                break
            except Failure as failure:
                if failure.cause in (Cause.PASSING, Cause.UNREACHABLE):
                    waits = not meter.output_tokens and (request.patient or failure.status == 429)
                    if not waits or (pause := next(pauses, None)) is None:
                        raise
                    await asyncio.sleep(min(failure.pause or pause, _LONGEST_WAIT))
                elif self._concede(failure, call):
                    pass
                elif failure.cause is Cause.REJECTED and continuing:
                    continuing = False
                elif failure.cause is Cause.REJECTED and len(strategies) > 1:
                    rejected.append(strategies.pop(0))
                else:
                    raise
                meter.start_over()
        # Remembered only now: a rejection that outlives the change had some other cause.
        self._strategies.accepted(call.strategy, rejected)
        if request.prefix and self._continues and not continuing:
            self._continues = False
            warn("The server cannot continue a reply, so retries start over. Unset resume.")
        return first, pieces

    def _call(self, request: ChatRequest, strategy: Strategy, continuing: bool) -> Call:
        messages = list(request.messages)
        rule = "Reply with one JSON object and nothing else."
        if strategy == "tool":
            rule = f"Reply by calling the tool `{TOOL}` once."
        # A grammar does not show the model its schema, and Ollama shows only part of a tool's.
        if strategy != "tool" or self._is_ollama:
            rule += f" It must fit this schema: {_compact(request)}"
            if messages[-1].type == "human" and isinstance(messages[-1].content, str):
                messages[-1] = HumanMessage(with_shape(messages[-1].content, request.shown))
        # Some chat templates take only one system message, and only in first place.
        if isinstance(messages[0], SystemMessage):
            rule = f"{messages.pop(0).text}\n\n{rule}"
        if continuing:
            messages.append(AIMessage(request.prefix.decode()))
        call = Call(request, [SystemMessage(rule), *messages], strategy, continuing, {})
        return call._replace(options=self._options(call))

    async def _pieces(self, call: Call, meter: Meter) -> AsyncGenerator[bytes, None]:
        """A piece is empty while a later tool call is being written."""
        request, as_tool = call.request, call.strategy == "tool"
        deltas = Deltas(meter, as_tool, request.prefix if call.continuing else b"")
        events = self._deltas(call, meter)
        try:
            while delta := await _next(events, request.stall_timeout):
                meter.input_tokens = meter.input_tokens or _estimated_tokens(call)
                if (piece := deltas.read(delta)) or (delta.calls and deltas.has_other_calls):
                    yield piece
            if piece := deltas.flush():
                yield piece
        except GeneratorExit:
            await self._hang_up(events, deltas)
            raise
        finally:
            await events.aclose()
            if as_tool and (deltas.is_call or deltas.is_text):
                self._strategies.tool_answered(with_text=deltas.is_text)
            meter.other_calls = deltas.other_calls
        if deltas.endings & {"refusal", "content_filter", "safety"}:
            raise RefusalError("The model declined to answer. Reword it, or use another model.")
        if deltas.endings & {"length", "max_tokens"}:
            raise self._truncation(request, meter)

    async def _hang_up(self, events: AsyncGenerator[Delta, None], deltas: Deltas) -> None:
        """What the server has already sent is billed, and may end with its count of tokens."""
        with suppress(Failure, ModelError, TimeoutError):
            async with asyncio.timeout(_HANG_UP_SECONDS):
                while self._reads_before_hanging_up and (delta := await anext(events, None)):
                    deltas.note(delta)

    async def _explain(self, failure: Failure, began: bool) -> ModelError:
        cause, detail = failure.cause, self._without_keys(failure.message)[:400].rstrip(".")
        if began and cause in (Cause.PASSING, Cause.UNREACHABLE):
            return StreamCutError(f"The model's stream broke in mid-reply: {detail}. Try again.")
        if cause is Cause.UNREACHABLE:
            return ModelError(await self._cure(cause))
        if cause is Cause.KEY:  # The server's words may hold part of the key.
            return AccessError(f"The model's server refused the key. {await self._cure(cause)}")
        kind, cure = _ADVICE.get(cause, (ModelError, ""))
        if cause is Cause.NO_MODEL:
            kind, cure = AccessError, await self._cure(cause)
        elif self._settings.strategy in ("tool", "native") and cause is Cause.REJECTED:
            cure = "Set strategy to auto." * failure.says("tool|function|schema|format|grammar")
        status = f" with status {failure.status}" if failure.status else ""
        what = "is gone or unknown" if cause is Cause.NO_MODEL else f"failed{status}"
        said = f": {detail}" if detail else ""
        return kind(f"The model {self._name} {what}{said}. {cure}".strip())

    def _without_keys(self, text: str) -> str:
        model = self._settings.model
        while hasattr(model, "bound"):
            model = model.bound  # type: ignore[union-attr]
        for secret in (self._settings.api_key, *getattr(model, "__dict__", {}).values()):
            if isinstance(secret, SecretStr) and len(key := secret.get_secret_value().strip()) >= 8:
                text = text.replace(key, "[key]")
        return text


async def _next(events: AsyncGenerator[Delta, None], seconds: float | None) -> Delta | None:
    try:
        async with asyncio.timeout(seconds):
            return await anext(events, None)
    except TimeoutError:
        raise StreamStalledError(
            "The model went silent. Try again, or raise stall_timeout."
        ) from None


def _compact(request: ChatRequest) -> str:
    return json.dumps(request.shown, ensure_ascii=False, separators=(",", ":"))


def _estimated_tokens(call: Call) -> int:
    texts: list[str] = [message.text for message in call.messages]
    texts += [_compact(call.request)] * (call.strategy == "tool")
    return sum(len(text.encode(errors="replace")) for text in texts) // _BYTES_PER_TOKEN
