"""One reply to be had from a model: each try at it, and the check of the finished object."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, merge_message_runs

from groundwire.accounting import Attempt, Fault, Usage
from groundwire.errors import GroundwireError, RetriesExhaustedError
from groundwire.fields import Field
from groundwire.generation.building import Rejected, build
from groundwire.generation.citing import located
from groundwire.generation.forms import Form, formulas_in
from groundwire.generation.mending import MISQUOTED, MendedReply
from groundwire.generation.spelling import parse, spell
from groundwire.generation.streaming import CUT, Stream, announce_dropped, fault_of
from groundwire.generation.target import Target
from groundwire.generation.unfinished import closed
from groundwire.models.protocols import Chat, ChatRequest, Meter
from groundwire.runtime.allowance import BYTES_PER_TOKEN, spending
from groundwire.runtime.events import emit
from groundwire.runtime.loop import on_callers_thread
from groundwire.schemas.drafts import Draft, Located, Note, kind_of_fault, with_notes
from groundwire.schemas.settings import Settings
from groundwire.validator import Violation
from groundwire.validator.violation import steps_of

ANSWER = "/answer"

_RECALLED_CHARACTERS = 2000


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
    patient: bool = True
    """Whether a failed call or a broken stream is made again."""
    lenient: bool = False
    """Whether a last try may stand with some bad quotes, for a verifier to put others in."""
    whole: Field | None = None
    """The caller's schema, if a last try may stand without what that lets be missing."""
    is_part: bool = False
    """Whether other calls read other parts of the same documents."""
    goes_on: bool = False
    """Whether the caller can go on with a reply that the token limit cuts."""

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
            _corrected(messages, failed, recalls=bool(self.whole) and not self.chat.embedded),
            self.form.shown,
            self.form.compiled,
            self.settings.max_tokens,
            texts,
            prefix,
            self.settings.stall_timeout,
            retrying=bool(failed),
            patient=self.patient,
        )
        meter, is_last = Meter(), len(failed) >= self.settings.retries
        stream = Stream(
            self.chat,
            request,
            meter,
            self.form.wrapped,
            self.announced,
            lenient=self.lenient and is_last,
            goes_on=self.goes_on,
            spares=lambda path: is_last and self.spare_at(path) is not None,
        )
        try:
            with spending(request.size // BYTES_PER_TOKEN, lambda: meter.usage().input_tokens):
                mended, fault = await stream.read()
        except GroundwireError as error:
            error.reply = error.reply or (failed[-1]["text"] if failed else None)
            raise
        finally:
            self.usage.add(meter.usage())
        draft = self._draft_of(mended, fault, bytes(stream.rest), len(prefix))
        return {**draft, "tokens": meter.output_tokens}

    def reread(self, text: str) -> Draft:
        """A model's reply that code has changed."""
        texts = [source["text"] for source in self.sources]
        mended, data = MendedReply(self.form.compiled, texts, self.lenient), text.encode()
        try:
            mended.feed(data)
            mended.finish()
        except Violation as violation:
            return {**self._draft_of(mended, fault_of(violation, data)), "text": text}
        return self._draft_of(mended, None)

    def _draft_of(
        self, mended: MendedReply, fault: Fault | None, rest: bytes = b"", given: int = 0
    ) -> Draft:
        reply, received = mended.reply, mended.received
        if fault and mended.first_misquote and not rest:  # As the model wrote it.
            received = mended.first_misquote[1]
        # A continued try that got no further is stuck on its start, so the next begins afresh.
        keep = reply.settled.decode() if fault and not reply.done else ""
        keep = keep if reply.settled_size > given or (fault and fault.kind == CUT) else ""
        document = closed(keep)[0] if fault else reply.document.decode(errors="replace")
        return Draft(
            text=(received + rest).decode(errors="replace") if fault else document,
            bytes=len(received),
            tokens=0,
            quotes=located(mended.quotes, document, self.sources, self.question)
            if document
            else [],
            misquoted=mended.misquoted if document else [],
            notes={} if fault else self._formulas(document),
            fault=fault.model_dump() if fault else None,
            keep=keep,
        )

    def _formulas(self, document: str) -> dict[str, Note]:
        if not self.sources or '"expression"' not in document:
            return {}
        formulas = formulas_in(parse(document), is_prose=self.target is None)
        return {ANSWER + path: Note(formula=formula) for path, formula in formulas.items()}

    def spare_at(self, path: str) -> int | None:
        """How many steps into the answer the innermost thing at `path` is that may be missing."""
        if self.whole is None or not path.startswith(f"{ANSWER}/"):
            return None
        along = self.whole.along(steps_of(path.removeprefix(ANSWER)))
        return max((count for count, field in along if field.may_be_missing), default=None)

    def composed(
        self, reply: dict[str, Any], quotes: Sequence[Located], misquoted: Sequence[str] = ()
    ) -> Draft:
        """A try that code has put together. Its quotes have their places, so only they are read."""
        text, fault = spell(reply).encode(errors="replace"), None
        words = dict.fromkeys([*map(self.words_of, quotes), MISQUOTED])
        validator = self.form.compiled.validator(words)
        try:
            validator.feed(text)
            validator.finish()
        except Violation as violation:
            fault = fault_of(violation, text).model_dump()
        if self.announced and not (fault or misquoted or reply["answer"] is None):
            emit({"type": "partial", "message": "", "value": json.loads(text)["answer"]})
        return Draft(
            text=text.decode(),
            bytes=len(text),
            tokens=0,
            quotes=list(quotes),
            misquoted=list(misquoted),
            fault=fault,
            keep="",
        )

    def words_of(self, quote: Located) -> str:
        words: str = self.sources[quote["source"]]["text"][quote["start"] : quote["end"]]
        return words

    async def accept(self, draft: Draft, failed: Sequence[Draft]) -> tuple[Draft, Any]:
        """The draft with its object, or with its fault. Raises when no tries are left.

        A draft with bad quotes gets no object: none is ever built on an invented quote.
        """
        if draft["fault"] is None and draft.get("misquoted"):
            return draft, None
        if draft["fault"] is None:
            try:
                return draft, await self.build(draft)
            except Rejected as rejection:
                fault = Fault(offset=max(draft["bytes"] - 1, 0), **rejection.details)
                problems = rejection.problems.items()
                draft = with_notes(draft, {ANSWER + at: Note(fault=why) for at, why in problems})
                draft["fault"] = fault.model_dump()
        self.usage.aborted_tokens += draft["tokens"]
        tries = attempts([*failed, draft])
        if self.announced and (last := tries[-1].violation):
            announce_dropped(f"Try {len(tries)} dropped: {last}", last)
        if len(tries) > self.settings.retries:
            listed = "".join(f"\n  {n}. {each.violation}" for n, each in enumerate(tries, 1))
            advice = "Raise retries, use a stronger model, or loosen the schema."
            error = RetriesExhaustedError(f"No try gave a valid reply. {advice}{listed}", tries)
            error.reply = draft["text"]
            raise error
        return draft, None

    async def build(self, draft: Draft) -> Any:
        answer = self.form.answer_in(draft["text"])
        work = partial(build, answer, draft["quotes"], self.target, self.sources, self.resources)
        # A user's validator may block, or ask a model itself.
        return await on_callers_thread(work) if self.target and self.target.is_type else work()


def attempts(drafts: Sequence[Draft]) -> list[Attempt]:
    return [
        Attempt.model_validate({"bytes": draft["bytes"], "violation": draft["fault"]})
        for draft in drafts
    ]


def _corrected(
    messages: Sequence[BaseMessage], failed: Sequence[Draft], recalls: bool
) -> list[BaseMessage]:
    """The prompt with each fault in it. Small models repeat a reply that they are shown again,
    so unless it `recalls`, one is shown only where a validator's message needs it."""
    notes: list[BaseMessage] = []
    for draft in failed:
        fault = draft["fault"] or {}
        is_in_a_value = fault["path"].startswith(f"{ANSWER}/") or fault["kind"] == "unsupported"
        # A bad quote is often the outline's placeholder, which showing would only reinforce.
        is_recalled = recalls and is_in_a_value and fault["kind"] != "quote"
        if kind_of_fault(draft) == "validation" or is_recalled:
            notes.append(AIMessage(draft["text"][-_RECALLED_CHARACTERS:]))
        error = json.dumps({"error": fault}, ensure_ascii=False)
        notes.append(HumanMessage(f"Your last reply was rejected: {error}\nAvoid that fault."))
    # Some chat templates insist that the speakers take turns.
    return merge_message_runs([*messages, *notes], chunk_separator="\n\n")
