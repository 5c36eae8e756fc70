"""An answer whose evidence is too much for one prompt: written in parts, and merged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from groundwire.extraction.candidates import Proposal, proposal_in
from groundwire.extraction.merging import merged
from groundwire.extraction.writer import Writer
from groundwire.generation.forms import form_for
from groundwire.generation.job import Job
from groundwire.generation.subsets import nullable_fields
from groundwire.generation.target import target_for
from groundwire.runtime.pacing import side_by_side
from groundwire.schemas.drafts import Draft
from groundwire.schemas.state import Part, State
from groundwire.validator.violation import pointer

_AT_ONCE = 4


@dataclass(frozen=True)
class InParts:
    """Has `writer` write each of the state's parts."""

    writer: Writer

    @property
    def reconsiders(self) -> bool:
        return self.writer.reconsiders

    async def write(self, job: Job, state: State, failed: Sequence[Draft]) -> Draft:
        if job.target is None or len(state["readings"]) < 2:
            return await self.writer.write(job, state, failed)
        parts, settled = _still_to_write(job, state, failed)
        return merged([*settled, *await self.proposals(job, state, parts, failed)], job)

    async def proposals(
        self, job: Job, state: State, parts: Sequence[Part], failed: Sequence[Draft]
    ) -> list[Proposal]:
        return await side_by_side(lambda p: self._proposal(job, state, p, failed), parts, _AT_ONCE)

    async def _proposal(
        self, job: Job, state: State, part: Part, earlier: Sequence[Draft]
    ) -> Proposal:
        """Checked against the JSON Schema alone. The caller's own validators see the whole."""
        assert job.target
        root = job.target.field
        target = target_for(nullable_fields(job.target.json_schema, part["fields"]))
        sources = [state["sources"][index] for index in part["sources"]]
        form = form_for(target, {}, sourced=True)
        job = replace(job, target=target, form=form, sources=sources, resources={}, announced=False)
        failed = list(earlier)
        while True:
            draft = await self.writer.write(job, {**state, "sources": sources}, failed)
            draft, _ = await job.accept(draft, failed)
            if draft["fault"] is None:
                return proposal_in(draft, root, part["sources"])
            failed.append(draft)


def only(parts: Sequence[Part], names: Sequence[str]) -> list[Part]:
    """The parts that have any of these fields, with no others."""
    return [
        Part(fields=fields, sources=part["sources"])
        for part in parts
        if (fields := [name for name in names if name in (part["fields"] or names)])
    ]


def _still_to_write(
    job: Job, state: State, failed: Sequence[Draft]
) -> tuple[list[Part], list[Proposal]]:
    """After `verify`, only the fields that it doubts are paid for again. The rest stands."""
    assert job.target
    parts, checked, root = state["readings"], state["checked"], job.target.field
    is_doubted = checked and failed and (failed[-1]["fault"] or {})["kind"] == "unsupported"
    if not (checked and is_doubted and root.members) or root.is_cited:
        return parts, []
    withheld = (each["path"] for each in checked["claims"] if each["withheld"])
    tops = {"/" + path[1:].partition("/")[0] for path in withheld}
    doubted = [name for name in root.members if pointer([name]) in tops]
    last = proposal_in(failed[-1], root)
    rest = [each for each in last.candidates if set(each.field.path[:1]).isdisjoint(doubted)]
    return only(parts, doubted), [replace(last, candidates=rest)]
