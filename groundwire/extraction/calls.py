"""The model's calls for the assignments of one answer."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from groundwire.errors import RetriesExhaustedError, TruncationError
from groundwire.extraction.anchoring import anchored
from groundwire.extraction.assignments import Assignment, Limits, cut_up
from groundwire.extraction.candidates import Proposal, proposal_in
from groundwire.extraction.excerpting import Excerpts, Reading
from groundwire.extraction.going_on import still_to_do, what_stands
from groundwire.extraction.second_tries import without
from groundwire.extraction.writer import Writer
from groundwire.generation.branches import branches_of, with_branches
from groundwire.generation.forms import form_for
from groundwire.generation.job import Job
from groundwire.generation.sparing import accept_what_stands
from groundwire.generation.streaming import CUT
from groundwire.generation.target import target_for
from groundwire.generation.unfinished import is_unfinished, unfinished
from groundwire.retrieval.portions import CALLS_AT_ONCE
from groundwire.runtime.pacing import side_by_side
from groundwire.runtime.threads import in_thread
from groundwire.schemas.drafts import Draft, fault_path, kind_of_fault
from groundwire.schemas.state import State
from groundwire.validator import compile_schema

_LEAD_SHARE = 8


class Calls:
    """Making one blocks, as it reads the sources."""

    def __init__(self, writer: Writer, job: Job, state: State, limits: Limits) -> None:
        self._writer, self.state = writer, state
        self.job, self.limits = job, limits
        self.reading = Reading(job.sources)
        self.fields = branches_of(job.target) if job.target else {}
        self._slots = asyncio.Semaphore(CALLS_AT_ONCE)

    def cut_up(self, whole: Assignment) -> list[Assignment]:
        return cut_up(whole, self.fields, self.limits) if whole.lines else []

    async def proposals(
        self, parts: Sequence[Assignment], told: Sequence[Draft] = (), is_part: bool = True
    ) -> list[Proposal]:
        """In the assignments' order. `told` is what was wrong with an earlier reply."""

        async def one(part: Assignment) -> list[Proposal]:
            async with self._slots:
                draft, excerpts = await self.written(part, told, is_part)
            return await self.gone_on(draft, part, excerpts)

        return list(chain(*await side_by_side(one, parts, CALLS_AT_ONCE)))

    async def written(
        self, part: Assignment, told: Sequence[Draft], is_part: bool
    ) -> tuple[Draft, Excerpts]:
        """Checked against the JSON Schema alone. The caller's own validators see the whole."""
        excerpts, job = await in_thread(self._prepared, part, bool(told), is_part)
        failed, state = list(told), self.state | {"sources": excerpts.sources}
        while True:
            draft = await self._writer.write(job, state, failed)
            if kind_of_fault(draft) == CUT or _lacks_only_quotes(draft, job):
                return draft, excerpts
            try:
                draft, _ = await accept_what_stands(job, draft, failed)
            except RetriesExhaustedError as error:
                if not (
                    job.goes_on
                    and draft["keep"]
                    and job.spare_at(fault_path(draft))
                    and is_unfinished(draft["text"])
                ):
                    raise
                # Its bad value can be left out only of a whole reply, so less is asked for.
                return {
                    **draft,
                    "fault": (draft["fault"] or {}) | {"expected": str(error)},
                }, excerpts
            if draft["fault"] is None:
                return draft, excerpts
            failed.append(draft)

    async def gone_on(
        self, draft: Draft, part: Assignment, excerpts: Excerpts | None = None
    ) -> list[Proposal]:
        """What a reply gives and, if it was cut, what the calls for its rest do."""
        if self.job.target is None:
            return [Proposal([], excerpts.traced(draft)["quotes"] if excerpts else [])]
        why, cut_in = (draft["fault"] or {}).get("expected", ""), None
        if draft["fault"]:
            draft, cut_in = what_stands(draft, self.job.target.field)
        done = await in_thread(self._proposal, draft, part, excerpts)
        if cut_in is None:
            return [done]
        if not cut_in.item and len(part.branches) == 1:
            raise TruncationError(why)
        rest = still_to_do(part, done, cut_in, self.fields, self.reading.evidence, why)
        return [done, *await self.proposals(rest)]

    def _prepared(self, part: Assignment, is_mending: bool, is_part: bool) -> tuple[Excerpts, Job]:
        lead = [*part.lead, *self.reading.lead_for(part.lines, self.limits.room // _LEAD_SHARE)]
        lead = sorted(set(lead).difference(part.lines), key=lambda line: line.index)
        excerpts = Excerpts(self.reading, lead, part.lines)
        job = replace(self.job, sources=excerpts.sources, announced=False, is_part=is_part)
        if job.target is None:
            return excerpts, job
        target = target_for(with_branches(job.target, part.branches))
        form = form_for(target, {}, sourced=True)
        if is_mending:  # Asked for a part of its last reply, a model may give all of it again.
            either = compile_schema({"anyOf": [form.compiled, job.form.compiled]})
            form = replace(form, compiled=either)
        job = replace(job, target=target, form=form, resources={}, whole=target.field)
        return excerpts, replace(job, goes_on=self.limits.reply is not None)

    def _proposal(self, draft: Draft, part: Assignment, excerpts: Excerpts | None) -> Proposal:
        assert self.job.target
        root = self.job.target.field
        draft = anchored(draft, root, excerpts.sources if excerpts else self.job.sources)
        proposal = proposal_in(excerpts.traced(draft) if excerpts else draft, root)
        # A reply that was cut has not come to its quotes.
        places = [span for each in proposal.candidates for span in each.spans][:1]
        proposal = replace(proposal, evidence=proposal.evidence or places * (not draft["quotes"]))
        return without(proposal, self.fields.keys() - part.branches)


def _lacks_only_quotes(draft: Draft, job: Job) -> bool:
    """Where a verifier will find each value's evidence, that is not worth a whole part again."""
    is_in_evidence = fault_path(draft).startswith("/evidence")
    if not (is_in_evidence and job.lenient and job.target and draft["keep"]):
        return False
    return unfinished(draft["keep"], job.target.field).open is None
