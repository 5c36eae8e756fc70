"""One reply to be had from a model: each try at it, and the check of the finished object."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, merge_message_runs
from pydantic_core import from_json

from groundwire.accounting import Attempt, Fault, Usage
from groundwire.errors import ModelError, RetriesExhaustedError, TruncationError
from groundwire.generation.building import Rejected, build
from groundwire.generation.citing import located
from groundwire.generation.forms import Form
from groundwire.generation.reading import Reading
from groundwire.generation.target import Target
from groundwire.models.protocols import Chat, ChatRequest, Meter
from groundwire.runtime.events import emit, warn
from groundwire.runtime.loop import on_callers_thread
from groundwire.schemas.drafts import Draft
from groundwire.schemas.settings import Settings
from groundwire.validator import Violation

_EXCERPT_BYTES = 60
_RECALLED_CHARACTERS = 2000
_MOST_BREAKS = 3
_FIRST_PAUSE = 0.1
_MOST_EPILOGUE_CHUNKS = 4


@dataclass(frozen=True)
class Job:
    """The graph runs `attempt` and `accept` as two nodes; `complete` runs them in a loop."""

    chat: Chat
    settings: Settings
    form: Form
    target: Target | None
    usage: Usage
    sources: Sequence[Mapping[str, Any]] = ()
    resources: Mapping[str, Any] = field(default_factory=dict)
    announced: bool = True
    """Whether listeners hear of partial objects and dropped tries."""
    question: str = ""
    """Where several sources have a quote, it is cited to the one that this names."""

    async def complete(self, messages: Sequence[BaseMessage]) -> Any:
        failed: list[Draft] = []
        while True:
            draft, output = await self.accept(await self.attempt(messages, failed), failed)
            if draft["fault"] is None:
                return output
            failed.append(draft)

    async def attempt(self, messages: Sequence[BaseMessage], failed: Sequence[Draft]) -> Draft:
        """Stream one try through the validator, and hang up at its first illegal byte."""
        texts = [source["text"] for source in self.sources]
        prefix = failed[-1]["keep"].encode() if failed and self.settings.resume else b""
        request = ChatRequest(
            _corrected(messages, failed),
            self.form.shown,
            self.form.compiled,
            self.settings.max_tokens,
            texts,
            prefix,
            self.settings.stall_timeout,
            retrying=bool(failed),
        )
        meter = Meter()
        try:
            reading, fault = await self._call_until_whole(request, meter)
        finally:
            for call in (*meter.lost, meter):
                self.usage.input_tokens += call.input_tokens
                self.usage.output_tokens += call.output_tokens
            self.usage.aborted_tokens += sum(call.output_tokens for call in meter.lost)
        reply, received = reading.reply, reading.received
        # A continued try that got no further is stuck on its start, so the next begins afresh.
        further = fault and not reply.done and reply.settled_size > len(prefix)
        quotes = [] if fault else reply.quotes
        return Draft(
            text=(received if fault else reply.document).decode(errors="replace"),
            bytes=len(received),
            tokens=meter.output_tokens,
            quotes=located(quotes, reply.document, self.sources, self.question),
            fault=fault.model_dump() if fault else None,
            keep=reply.settled.decode() if further else "",
        )

    async def accept(self, draft: Draft, failed: Sequence[Draft]) -> tuple[Draft, Any]:
        """The draft with its object, or with its fault. Raises when no tries are left."""
        if draft["fault"] is None:
            try:
                return draft, await self.build(draft)
            except Rejected as rejection:
                fault = Fault(offset=max(draft["bytes"] - 1, 0), **rejection.details)
                draft = {**draft, "fault": fault.model_dump(), "quotes": []}
        self.usage.aborted_tokens += draft["tokens"]
        tries = attempts([*failed, draft])
        last = tries[-1].violation
        self._announce_dropped(f"Try {len(tries)} dropped: {last}", last)
        if len(tries) > self.settings.retries:
            listed = "".join(f"\n  {n}. {each.violation}" for n, each in enumerate(tries, 1))
            advice = "Raise retries, use a stronger model, or loosen the schema."
            raise RetriesExhaustedError(f"No try gave a valid reply. {advice}{listed}", tries)
        return draft, None

    async def build(self, draft: Draft) -> Any:
        answer = self.form.answer_in(draft["text"])
        work = partial(build, answer, draft["quotes"], self.target, self.sources, self.resources)
        # A user's validator may block, or ask a model itself.
        return await on_callers_thread(work) if self.target and self.target.is_type else work()

    async def _call_until_whole(
        self, request: ChatRequest, meter: Meter
    ) -> tuple[Reading, Fault | None]:
        """A stream that breaks is no fault of the model's, so it uses up none of `retries`."""
        breaks: list[type[ModelError]] = []
        while True:
            reading = Reading(request.compiled, request.sources)
            try:
                async with aclosing(self.chat.stream(request, meter)) as chunks:
                    await self._read(chunks, reading)
                return reading, _second_answer(meter.other_calls, request, reading)
            except Violation as violation:
                return reading, _fault(violation, reading.received)
            except ModelError as error:
                breaks.append(type(error))
                # A reply that is truncated twice has met a real limit.
                hopeless = len(breaks) > _MOST_BREAKS or breaks.count(TruncationError) > 1
                if hopeless or not error.passing:
                    raise
            meter.start_over()
            fault = Fault(offset=len(reading.received), path="", kind="stream", expected="more")
            self._announce_dropped("The model's stream broke off, so it is asked again", fault)
            await asyncio.sleep(_FIRST_PAUSE * (4 ** (len(breaks) - 1) - 1))

    async def _read(self, chunks: AsyncIterator[bytes], reading: Reading) -> None:
        announced, started = 0, time.monotonic()
        async for chunk in chunks:
            reading.feed(chunk)
            reply = reading.reply
            if reply.done:
                await _await_ending(chunks, patience=max(time.monotonic() - started, 0.5))
                break
            # Each partial is parsed whole, so they thin out as the reply grows.
            if self.announced and reply.settled_size > announced * 1.03:
                announced = reply.settled_size
                self._announce(bytes(reply.settled))
        reading.finish()

    def _announce_dropped(self, message: str, fault: Fault | None) -> None:
        if self.announced and fault:
            emit({"type": "dropped", "message": message, "value": fault.model_dump()})

    def _announce(self, settled: bytes) -> None:
        with suppress(ValueError):  # Deeper or larger than the quick parser goes.
            so_far = from_json(settled, allow_partial=True)
            value = so_far.get("answer") if self.form.wrapped else so_far
            if value is not None:
                emit({"type": "partial", "message": "", "value": value})


def attempts(drafts: Sequence[Draft]) -> list[Attempt]:
    return [
        Attempt.model_validate({"bytes": draft["bytes"], "violation": draft["fault"]})
        for draft in drafts
    ]


async def _await_ending(chunks: AsyncIterator[bytes], patience: float) -> None:
    """A second call or the server's count may follow. They are worth a wait, but no epilogue is."""
    with suppress(StopAsyncIteration, ModelError, TimeoutError):
        epilogue = 0
        while epilogue < _MOST_EPILOGUE_CHUNKS:
            async with asyncio.timeout(patience):
                epilogue += bool(await anext(chunks))


def _second_answer(others: Sequence[str], request: ChatRequest, first: Reading) -> Fault | None:
    """Of two tool calls that would each do, neither can be taken for the whole answer."""
    for other in others:
        reading = Reading(request.compiled, request.sources)
        with suppress(Violation):
            reading.feed(other.encode(errors="replace"))
            reading.finish()
            expected = "one call of the tool, with the whole answer in it"
            return Fault(offset=len(first.received), path="", kind="calls", expected=expected)
    if others:
        warn("The model called its tool again with no valid reply. Only its first call was read.")
    return None


def _fault(violation: Violation, received: bytes) -> Fault:
    excerpt = received[max(violation.offset - _EXCERPT_BYTES, 0) : violation.offset + 1]
    return Fault(
        offset=violation.offset,
        path=violation.path,
        kind=violation.kind,
        expected=violation.expected,
        excerpt=excerpt.decode(errors="replace"),
    )


def _corrected(messages: Sequence[BaseMessage], failed: Sequence[Draft]) -> list[BaseMessage]:
    """The prompt with each fault in it. Small models repeat a reply that they are shown again,
    so one is shown only where a validator's message would make no sense without it."""
    notes: list[BaseMessage] = []
    for draft in failed:
        fault = draft["fault"] or {}
        if fault["kind"] == "validation":
            notes.append(AIMessage(draft["text"][-_RECALLED_CHARACTERS:]))
        error = json.dumps({"error": fault}, ensure_ascii=False)
        notes.append(HumanMessage(f"Your last reply was rejected: {error}\nAvoid that fault."))
    # Some chat templates insist that the speakers take turns.
    return merge_message_runs([*messages, *notes], chunk_separator="\n\n")
