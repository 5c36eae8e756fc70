"""One reply from its first byte to its last, or to its first fault."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field

from groundwire.accounting import Fault
from groundwire.errors import ModelError, PromptCutError, TruncationError
from groundwire.generation.mending import MendedReply
from groundwire.generation.partials import Partials
from groundwire.models.protocols import Chat, ChatRequest, Meter
from groundwire.runtime.events import emit, warn
from groundwire.validator import Violation

CUT = "cut"

_EXCERPT_BYTES = 60
# With less, the limit was spent on something else, such as thinking.
_WORTH_GOING_ON_BYTES = 100
_MOST_BREAKS = 3
_FIRST_PAUSE = 0.1
_LEAST_PATIENCE = 0.5
_MOST_EPILOGUE_CHUNKS = 4


@dataclass(frozen=True)
class Stream:
    chat: Chat
    request: ChatRequest
    meter: Meter
    wrapped: bool
    announced: bool
    lenient: bool
    goes_on: bool = False
    """Whether a reply that the token limit cuts is a fault of the kind `CUT`, and no error."""
    spares: Callable[[str], bool] = lambda path: False
    """Whether the reply is still wanted after a fault at this pointer."""
    rest: bytearray = field(default_factory=bytearray)
    """What followed such a fault."""

    async def read(self) -> tuple[MendedReply, Fault | None]:
        """A stream that breaks is no fault of the model's, so it is simply asked for again."""
        breaks: list[type[ModelError]] = []
        while True:
            mended = MendedReply(self.request.compiled, self.request.sources, self.lenient)
            try:
                async with aclosing(self.chat.stream(self.request, self.meter)) as chunks:
                    await self._feed(chunks, mended)
                return mended, _all_misquoted(mended) or self._second_answer(mended)
            except Violation as violation:
                return mended, fault_of(*mended.first_misquote or (violation, mended.received))
            except ModelError as error:
                is_begun = mended.reply.settled_size >= _WORTH_GOING_ON_BYTES
                if self.goes_on and is_begun and isinstance(error, TruncationError):
                    size = len(mended.received)
                    return mended, Fault(offset=size, path="", kind=CUT, expected=str(error))
                breaks.append(type(error))
                # A reply that is truncated twice has met a real limit.
                hopeless = len(breaks) > _MOST_BREAKS or breaks.count(TruncationError) > 1
                if hopeless or not (error.passing and self.request.patient):
                    error.reply = mended.received.decode(errors="replace") or None
                    raise
            self.meter.start_over()
            if self.announced:
                size = len(mended.received)
                fault = Fault(offset=size, path="", kind="stream", expected="the rest of the reply")
                announce_dropped("The model's stream broke off, so it is asked again", fault)
            await asyncio.sleep(_FIRST_PAUSE * (4 ** (len(breaks) - 1) - 1))

    async def _feed(self, chunks: AsyncIterator[bytes], mended: MendedReply) -> None:
        partials, started = Partials(self.wrapped), time.monotonic()
        async for chunk in chunks:
            try:
                mended.feed(chunk)
            except Violation as violation:
                if self.spares(violation.path):
                    await self._read_on(chunks)
                raise
            if mended.reply.done:
                # A second call takes about as long to come as the first did.
                await _await_ending(chunks, max(time.monotonic() - started, _LEAST_PATIENCE))
                break
            if self.announced and not mended.first_misquote:
                partials.update(mended.reply, len(chunk))
        mended.finish()

    async def _read_on(self, chunks: AsyncIterator[bytes]) -> None:
        with suppress(ModelError):  # The fault stands either way.
            async for chunk in chunks:
                self.rest.extend(chunk)

    def _second_answer(self, first: MendedReply) -> Fault | None:
        """Of two tool calls that would each do, neither can be taken for the whole answer."""
        others = self.meter.other_calls
        for other in others:
            mended = MendedReply(self.request.compiled, self.request.sources)
            with suppress(Violation):
                mended.feed(other.encode(errors="replace"))
                mended.finish()
                expected = "one call of the tool, with the whole answer in it"
                return Fault(offset=len(first.received), path="", kind="calls", expected=expected)
        if others:
            warn("The model called its tool again with no valid reply. Its first call was taken.")
        return None


def announce_dropped(message: str, fault: Fault) -> None:
    emit({"type": "dropped", "message": message, "value": fault.model_dump()})


async def _await_ending(chunks: AsyncIterator[bytes], patience: float) -> None:
    """A second call or the server's count may follow. They are worth a wait, but no epilogue is."""
    try:
        epilogue = 0
        while epilogue < _MOST_EPILOGUE_CHUNKS:
            async with asyncio.timeout(patience):
                epilogue += bool(await anext(chunks))
    except (StopAsyncIteration, ModelError, TimeoutError) as ending:
        if isinstance(ending, PromptCutError):
            raise


def _all_misquoted(mended: MendedReply) -> Fault | None:
    return fault_of(*mended.first_misquote) if mended.first_misquote and not mended.quotes else None


def fault_of(violation: Violation, received: bytes) -> Fault:
    excerpt = received[max(violation.offset - _EXCERPT_BYTES, 0) : violation.offset + 1]
    return Fault(
        offset=violation.offset,
        path=violation.path,
        kind=violation.kind,
        expected=violation.expected,
        excerpt=excerpt.decode(errors="replace"),
    )
