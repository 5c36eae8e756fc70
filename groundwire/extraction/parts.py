"""An answer that is too much for one prompt or one reply: written in parts, and merged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from groundwire.extraction.anchoring import anchored
from groundwire.extraction.assignments import FEW_LISTS, Assignment, Limits, share_of
from groundwire.extraction.calls import Calls
from groundwire.extraction.candidates import Proposal, proposal_in
from groundwire.extraction.mapped_tables import by_mapping
from groundwire.extraction.merging import merged, recalled
from groundwire.extraction.passed_over import look_again, looks_again
from groundwire.extraction.second_tries import contested, doubts_about, standing, without
from groundwire.extraction.writer import Writer
from groundwire.generation.job import Job
from groundwire.generation.pictures import MOST_IN_A_CALL, pictured
from groundwire.generation.streaming import CUT
from groundwire.retrieval.portions import Budget, size
from groundwire.runtime.events import step, warn
from groundwire.runtime.threads import in_thread
from groundwire.schemas.drafts import Draft, kind_of_fault
from groundwire.schemas.state import Part, State
from groundwire.verification.placing import span_of

# Many servers end a reply near here, whatever is asked for. Short replies side by side are faster.
_SAFE_REPLY_TOKENS = 4000
_REPLY_MARGIN = 0.75


@dataclass(frozen=True)
class InParts:
    """Has `writer` write each part."""

    writer: Writer
    budget: Callable[[], Budget]

    @property
    def reconsiders(self) -> bool:
        return self.writer.reconsiders

    async def write(self, job: Job, state: State, failed: Sequence[Draft]) -> Draft:
        limits = await in_thread(self.limits, job)
        is_one = len(state["readings"]) < 2 and size(state["sources"]) <= limits.room
        is_one &= len(pictured(state["sources"])) <= MOST_IN_A_CALL
        if is_one and not (job.target and limits.reply):
            return await self.writer.write(job, state, failed)
        calls = await in_thread(Calls, self.writer, job, state, limits)
        if job.target is None:
            return await _prose(calls)
        if failed and (draft := await _mended(calls, failed[-1])):
            return draft
        wholes = wholes_of(state["readings"], calls)
        mapped, rest = await by_mapping(wholes, calls) if limits.reply else ([], wholes)
        parts = [part for whole in rest for part in await in_thread(calls.cut_up, whole)]
        if mapped or len(parts) > 1:
            step(f"Writing the answer in {len(mapped) + len(parts)} parts")
            written = await calls.proposals(parts, failed[-1:])
            return await _completed(await _settled([*mapped, *written], calls), wholes, calls)
        draft = await self.writer.write(replace(job, goes_on=bool(parts)), state, failed)
        if kind_of_fault(draft) == CUT:
            step("Going on where the reply was cut")
            written = await calls.gone_on(draft, parts[0])
            return await _completed(await _settled(written, calls), wholes, calls)
        if draft["fault"] or not (parts and looks_again(calls)):
            return draft
        return await _completed(await calls.gone_on(draft, parts[0]), wholes, calls, draft)

    async def proposals(
        self, job: Job, state: State, parts: Sequence[Part], failed: Sequence[Draft]
    ) -> list[Proposal]:
        if not parts:
            return []
        calls = await in_thread(lambda: Calls(self.writer, job, state, self.limits(job)))
        cut = [each for whole in wholes_of(parts, calls) for each in calls.cut_up(whole)]
        return await calls.proposals(cut, failed)

    def limits(self, job: Job) -> Limits:
        """Blocks."""
        budget = self.budget()
        reply = int(min(job.settings.max_tokens, _SAFE_REPLY_TOKENS) * _REPLY_MARGIN)
        room = budget.room if job.target else budget.room_for_a_question
        return Limits(room, reply if budget.thorough else None)


def only(parts: Sequence[Part], names: Sequence[str]) -> list[Part]:
    """The parts that have any of these fields, with no others."""
    return [
        Part(fields=fields, sources=part["sources"])
        for part in parts
        if (fields := [name for name in names if name in (part["fields"] or names)])
    ]


def wholes_of(parts: Sequence[Part], calls: Calls) -> list[Assignment]:
    """With no parts, all sources serve all fields."""

    def whole(names: Sequence[str] | None, sources: Sequence[int]) -> Assignment:
        branches = (path for path in calls.fields if not (names and path) or path[0] in names)
        return Assignment(tuple(branches), [e for n in sources for e in calls.reading.lines_of[n]])

    every = [Part(fields=None, sources=[*range(len(calls.job.sources))])]
    return [whole(part["fields"], part["sources"]) for part in parts or every]


async def _settled(proposals: Sequence[Proposal], calls: Calls) -> Sequence[Proposal]:
    """Where parts disagree, the model is shown what each rests on, and decides."""
    if calls.limits.reply:
        few = sum(field.item is not None for field in calls.fields.values()) <= FEW_LISTS
        open_ = await in_thread(
            contested, proposals, calls.fields, calls.reading, few, calls.job.question
        )
        proposals = [without(each, open_.branches) for each in proposals]
        if _fits(open_, calls):
            proposals += await calls.proposals([open_] if open_.lines else [], is_part=False)
        else:
            names = ", ".join(".".join(path) or "the answer" for path in open_.branches)
            warn(f"No value is given for {names}: more passages bear on it than fit in a call.")
    return proposals


async def _completed(
    proposals: Sequence[Proposal],
    wholes: Sequence[Assignment],
    calls: Calls,
    draft: Draft | None = None,
) -> Draft:
    """With the rows that were passed over. `draft` has the proposals merged, if that is done."""
    found, left = await look_again(proposals, wholes, calls)
    if found or not draft:
        draft = await in_thread(merged, [*proposals, *found], calls.job)
    return {**draft, "passed_over": list(map(span_of, left))} if left else draft


async def _prose(calls: Calls) -> Draft:
    """Each part picks its passages, and the answer is written from those."""
    lines = calls.reading.evidence.lines
    while not _fits(whole := Assignment((), lines), calls):
        found = await calls.proposals(calls.cut_up(whole))
        quoted = calls.reading.evidence.under(quote for each in found for quote in each.evidence)
        if not quoted:
            return calls.job.composed({"answer": None}, [])
        lines = calls.reading.around(quoted)
        if len(lines) > len(whole.lines) * _REPLY_MARGIN:  # Another round would gain too little.
            lines = list(dict.fromkeys(quoted))
            break
    draft, excerpts = await calls.written(Assignment((), lines), (), is_part=False)
    return excerpts.traced(draft)


async def _mended(calls: Calls, draft: Draft) -> Draft | None:
    """None if no part of the try can stand."""
    job, notes = calls.job, draft.get("notes", {})
    if not (job.target and any("fault" in note for note in notes.values())):
        return None
    root = job.target.field
    last = proposal_in(await in_thread(anchored, draft, root, job.sources), root)
    doubts = await in_thread(doubts_about, last, calls.fields, calls.reading)
    if not doubts.assignment.branches or doubts.replaced == calls.fields.keys():
        return None
    told: Draft = {**draft, "text": recalled(doubts.written)}
    new = await calls.proposals(calls.cut_up(doubts.assignment), [told], is_part=False)
    return await in_thread(merged, [standing(last, doubts, new), *new], job)


def _fits(part: Assignment, calls: Calls) -> bool:
    return sum(share_of(line, calls.limits) for line in part.lines) <= 1
