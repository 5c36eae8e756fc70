"""Getting a reply from a model elsewhere: asking for less, asking again, and hanging up."""

import asyncio
import random
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Any

from pydantic import SecretStr

from groundwire.errors import (
    AccessError,
    ModelError,
    RefusalError,
    StreamCutError,
    StreamStalledError,
    TruncationError,
)
from groundwire.models.chat.calls import LIMITS, Call, call_for
from groundwire.models.chat.chunks import deltas_of, innermost
from groundwire.models.chat.context import OLLAMA_PORT, Context
from groundwire.models.chat.deltas import Delta, Deltas
from groundwire.models.chat.failures import Cause, Failure
from groundwire.models.chat.portable import as_response_format
from groundwire.models.chat.strategies import Strategies, Strategy
from groundwire.models.protocols import ChatRequest, Meter
from groundwire.runtime.events import warn
from groundwire.runtime.patience import patience
from groundwire.schemas.settings import Settings

_TRIES = 4
_FIRST_WAIT = 0.5
_LONGEST_WAIT = 60
_LOCAL_OLLAMA = f"http://127.0.0.1:{OLLAMA_PORT}"
_DECLINED = re.compile("refusal|content_filter|safety|recitation", re.IGNORECASE)
_CUT_SHORT = re.compile("length|max_tokens", re.IGNORECASE)

_ADVICE: dict[Cause, tuple[type[ModelError], str]] = {
    Cause.QUOTA: (AccessError, "The quota is spent: add credit, or use another model."),
    Cause.FILTERED: (RefusalError, "Its filter took offence: reword it, or use another model."),
    Cause.OVERFLOW: (ModelError, "Lower context_tokens or top_n, or give it a longer context."),
    Cause.PLAN: (
        ModelError,
        "The prompt alone is past your plan's limit on tokens a minute. Raise that limit, or "
        "lower context_tokens.",
    ),
    Cause.FORBIDDEN: (AccessError, "Check model and base_url, and that the key may use them."),
    Cause.PASSING: (ModelError, "Try again later."),
}


class RemoteChat:
    """Any LangChain chat model. One that Groundwire has made itself is `limited` to max_tokens."""

    embedded = False

    def __init__(self, name: str, model: Any, settings: Settings, limited: bool = False) -> None:
        self._name, self._model, self._settings, self._limited = name, model, settings, limited
        self._continues = True
        self.context = Context(name)
        kind = getattr(core := innermost(model), "_llm_type", "")
        if kind == "chat-ollama":
            self.context.ollama = getattr(core, "base_url", None) or _LOCAL_OLLAMA
            self.context.known = getattr(core, "num_ctx", None)
        # Only some models take `response_format`, and the rest may pass over it without a word.
        best: Strategy = "native" if self.context.ollama else "tool"
        self._strategies = Strategies(settings.strategy, (best, "prompt"))
        # Anthropic's connection outlives a closed stream, and closes only if a read is cancelled.
        self._last_words_seconds = 0.003 if kind == "anthropic-chat" else 0

    def _deltas(self, call: Call, meter: Meter) -> AsyncGenerator[Delta, None]:
        """Raises `Failure`, or `StreamCutError` if the stream ends before the model does."""
        return deltas_of(self._model, call.messages, call.tool, call.options)

    def _options(self, call: Call) -> dict[str, Any]:
        native = call.strategy == "native"
        return {"response_format": as_response_format(call.request.shown)} if native else {}

    def _concede(self, failure: Failure, call: Call) -> bool:
        """Give up an option that the server has rejected, if the complaint is about one."""
        return False

    async def _cure(self, cause: Cause) -> str:
        """For a server that is unreachable, refuses the key, or has no such model."""
        owner = type(innermost(self._model)).__name__
        return {
            Cause.UNREACHABLE: f"Cannot reach the server of {owner}. Check that it is running.",
            Cause.KEY: f"Check the one that {owner} was given.",
            Cause.NO_MODEL: f"Give {owner} the name of another.",
        }[cause]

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
        pauses = iter(range(_TRIES - 1))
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
                    if not waits or (tries := next(pauses, None)) is None:
                        raise
                    await asyncio.sleep(_pause_after(failure, tries))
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
        # Ollama shows its model only part of a tool's schema.
        call = call_for(request, strategy, continuing, shows_tools=not self.context.ollama)
        return call._replace(options=self._options(call))

    async def _pieces(self, call: Call, meter: Meter) -> AsyncGenerator[bytes, None]:
        """A piece is empty while a later tool call is being written."""
        request, as_tool = call.request, call.strategy == "tool"
        deltas = Deltas(meter, as_tool, request.prefix if call.continuing else b"")
        events = self._deltas(call, meter)
        must_stop_it = self._limited and call.options.keys().isdisjoint(LIMITS)
        try:
            while delta := await _next(events, request.stall_timeout, not meter.output_tokens):
                meter.input_tokens = meter.input_tokens or call.estimated_tokens
                if (piece := deltas.read(delta)) or (delta.calls and deltas.has_other_calls):
                    yield piece
                if delta.counted:
                    self.context.check(call.messages, delta.counted)
                if must_stop_it and meter.output_tokens > request.max_tokens and not deltas.endings:
                    raise self._truncation(request, meter)
            if piece := deltas.flush():
                yield piece
        except GeneratorExit:
            await self._hang_up(events, deltas, meter)
            raise
        finally:
            await events.aclose()
            if as_tool and (deltas.is_call or deltas.is_text):
                self._strategies.tool_answered(with_text=deltas.is_text)
            meter.other_calls = deltas.other_calls
        if reason := max(filter(_DECLINED.match, deltas.endings), key=len, default=None):
            raise RefusalError(
                f"The model declined to answer ({reason[:80]}). Reword it, or use another model."
            )
        if any(map(_CUT_SHORT.fullmatch, deltas.endings)):
            raise self._truncation(request, meter)

    async def _hang_up(
        self, events: AsyncGenerator[Delta, None], deltas: Deltas, meter: Meter
    ) -> None:
        """What the server has already sent is billed, and may end with its count of tokens."""
        meter.hung_up = True
        with suppress(Failure, ModelError, TimeoutError):
            async with asyncio.timeout(self._last_words_seconds):
                while self._last_words_seconds and (delta := await anext(events, None)):
                    deltas.note(delta)

    def _truncation(self, request: ChatRequest, meter: Meter) -> TruncationError:
        if not self._limited or meter.output_tokens > request.max_tokens / 2:
            limit = "max_tokens" if self._limited else "the model's own limit"
            return TruncationError(f"The token limit cut the reply short. Raise {limit}.")
        error = TruncationError(
            f"The server cut the reply short after {meter.output_tokens} tokens, well within "
            "max_tokens. Lower context_tokens, or give the model a longer context."
        )
        error.passing = True
        return error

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
        for secret in (
            self._settings.api_key,
            *getattr(innermost(self._model), "__dict__", {}).values(),
        ):
            if isinstance(secret, SecretStr) and len(key := secret.get_secret_value().strip()) >= 8:
                text = text.replace(key, "[key]")
        return text


async def _next(
    events: AsyncGenerator[Delta, None], seconds: float | None, is_queued: bool
) -> Delta | None:
    try:
        async with patience(seconds, is_queued):
            return await anext(events, None)
    except TimeoutError:
        raise StreamStalledError(
            "The model went silent. Try again, or raise stall_timeout."
        ) from None


def _pause_after(failure: Failure, tries: int) -> float:
    """A limit on tokens takes up to a minute to clear."""
    usual = 4 ** (tries + 1) if failure.says("#token-limit") else _FIRST_WAIT * 2**tries
    return min(failure.pause or usual * random.uniform(0.75, 1.25), _LONGEST_WAIT)
