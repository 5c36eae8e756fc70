"""After a reply that the token limit has cut: what stands of it, and what is still to do."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from groundwire.errors import TruncationError
from groundwire.extraction.assignments import Assignment, by_weight
from groundwire.extraction.candidates import Proposal
from groundwire.fields import Field
from groundwire.generation.branches import Path, branch_of
from groundwire.generation.spelling import spell, value_at
from groundwire.generation.unfinished import unfinished
from groundwire.schemas.drafts import Draft
from groundwire.verification.evidence import Evidence, Line

# Of the lines that filled one reply, the next ones get this share, so that they are not cut too.
_MARGIN = 0.7
_MOST_OUT_OF_ORDER = 0.05
_LAST_ROWS = 3


def what_stands(draft: Draft, root: Field) -> tuple[Draft, Field | None]:
    """Its finished values as a try of their own, and the field that was being written."""
    answer, cut_in = unfinished(draft["keep"], root)
    reply = {"answer": answer}

    def stands(path: str) -> bool:
        try:
            return value_at(reply, path) is not None
        except (LookupError, TypeError):
            return False

    quotes = [each for each in draft["quotes"] if stands(each["path"])]
    misquoted = list(filter(stands, draft.get("misquoted", ())))
    kept: Draft = {**draft, "text": spell(reply), "quotes": quotes, "misquoted": misquoted}
    return {**kept, "fault": None, "keep": ""}, cut_in


def still_to_do(
    cut: Assignment,
    done: Proposal,
    cut_in: Field,
    fields: Mapping[Path, Field],
    evidence: Evidence,
    why: str,
) -> list[Assignment]:
    """Each is less work than what was cut. Raises if that cannot be divided."""
    branch = branch_of(cut_in, cut.branches)
    finished = {branch_of(each.field, cut.branches) for each in done.candidates} - {branch, None}
    rest = tuple(each for each in cut.branches if each not in finished)
    if branch is None or not fields[branch].item:
        return [replace(cut, branches=rest)] if finished else _halves(cut, why)
    others = tuple(each for each in rest if each != branch)
    own = replace(cut, branches=(branch,))
    places = _places(done, cut_in, evidence)
    reached = min(places[-_LAST_ROWS:], default=0)
    strays = sum(one > other for one, other in pairwise(places))
    left = [line for line in cut.lines if line.index >= reached]
    if others and finished:  # One call for all of them, since each needs every line.
        return [replace(cut, branches=rest)]
    if len(left) == len(cut.lines) or strays > _MOST_OUT_OF_ORDER * len(places):
        parts = [own] if finished else _halves(own, why)
    else:
        weight = 1 / (_MARGIN * (len(cut.lines) - len(left)))
        lead = [*cut.lead, *_enclosing(done, cut_in, evidence)]
        parts = by_weight(Assignment((branch,), left, lead), [min(weight, 0.5)] * len(left))
    return [*parts, *([replace(cut, branches=others)] if others else [])]


def _places(done: Proposal, cut_in: Field, evidence: Evidence) -> list[int]:
    """The first line of each row of the list that was cut, as they were written."""
    items = (each for each in done.candidates if each.field.is_item)
    own = [each for each in items if each.field.path == cut_in.path[: len(each.field.path)]]
    is_inner = bool(own) and own[0].field.path != cut_in.path
    notes = [note for at, note in own[-1].notes.items() if at] if is_inner else []
    spans = [note.get("spans", []) for note in notes] if is_inner else [e.spans for e in own]
    return [min(line.index for line in lines) for lines in map(evidence.under, spans) if lines]


def _enclosing(done: Proposal, cut_in: Field, evidence: Evidence) -> Sequence[Line]:
    """Where the item stands that holds the list that was cut."""
    items = [each for each in done.candidates if each.field.is_item]
    return evidence.under(items[-1].spans) if cut_in.row and items else []


def _halves(cut: Assignment, why: str) -> list[Assignment]:
    if half := len(cut.branches) // 2:
        return [replace(cut, branches=each) for each in (cut.branches[:half], cut.branches[half:])]
    if len(cut.lines) < 2:
        raise TruncationError(why)
    return by_weight(cut, [1.999 / len(cut.lines)] * len(cut.lines))
