"""Which values of a try are to be written again, and from which lines. The rest stands."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from groundwire.extraction.assignments import Assignment
from groundwire.extraction.candidates import Candidate, Proposal
from groundwire.extraction.excerpting import Reading
from groundwire.extraction.rows import gist
from groundwire.fields import Field
from groundwire.generation.branches import Path, branch_of
from groundwire.language.numbers import numbers_in
from groundwire.verification.arithmetic import refers_to_the_answer
from groundwire.verification.evidence import Line

# A longer list is mended row by row.
_SHORT_LIST = 12
_SHOWN_WHOLE_CHARACTERS = 12_000
_LINES_ABOUT_A_FIELD = 8


class Doubts(NamedTuple):
    assignment: Assignment
    written: list[Candidate]
    """What the model is to be shown of its last reply."""
    replaced: set[Path]
    """The branches that are written anew as a whole."""


def doubts_about(last: Proposal, fields: Mapping[Path, Field], reading: Reading) -> Doubts:
    by_branch = _by_branch([last], fields)
    above = [e.field.path for e in last.candidates if e.is_doubted and e.value == {}]
    branches, written, replaced, lines = [], [], set(), list[Line]()
    for path, field in fields.items():
        own = [each for _, each in by_branch.get(path, ())]
        doubted = [each for each in own if each.is_doubted]
        if not doubted and not any(path[: len(each)] == each for each in above):
            continue
        branches.append(path)
        if not (doubted and len(own) > _SHORT_LIST and all(each.spans for each in doubted)):
            replaced.add(path)
            doubted = own
            lines += reading.about([*field.names, field.description], _LINES_ABOUT_A_FIELD)
        written += doubted
        lines += _lines_of(doubted, reading)
    if replaced and reading.evidence.characters <= _SHOWN_WHOLE_CHARACTERS:
        lines = reading.evidence.lines
    elif replaced:
        lines += reading.evidence.under(last.evidence[:_LINES_ABOUT_A_FIELD])
    return Doubts(Assignment(tuple(branches), reading.around(lines)), written, replaced)


def standing(last: Proposal, doubts: Doubts, new: Sequence[Proposal]) -> Proposal:
    """A list that comes back empty keeps its old items, since some of them were sound."""
    given = {e.field.path for proposal in new for e in proposal.candidates if e.field.is_item}
    lists = {each.field.path for each in last.candidates if each.field.is_item}
    gone = {path for path in doubts.replaced if path in given or path not in lists}
    return without(last, gone)


def without(proposal: Proposal, branches: Collection[Path]) -> Proposal:
    kept = [each for each in proposal.candidates if branch_of(each.field, branches) is None]
    return replace(proposal, candidates=kept)


def contested(
    proposals: Sequence[Proposal],
    fields: Mapping[Path, Field],
    reading: Reading,
    weighs_lists: bool,
    question: str,
) -> Assignment:
    """What parts disagree on, with the lines that each rests on.

    A short list may be a choice, such as the three largest, which no part could make alone.
    """
    branches, lines = [], list[Line]()
    for path, own in _by_branch(proposals, fields).items():
        own = [(number, each) for number, each in own if each.value not in (None, [], {})]
        if len({number for number, _ in own}) < 2:
            continue
        if fields[path].item:
            most = min(
                (form.get("maxItems", len(own)) for form in fields[path].forms), default=len(own)
            )
            is_open = len(own) > most or (weighs_lists and len(own) <= 2 * _SHORT_LIST)
            is_open = is_open or _is_a_choice(
                Counter(n for n, _ in own).values(), question, fields[path]
            )
            is_open = is_open and all(each.spans for _, each in own)
        else:
            said = {(each.field.path, _said(each)) for _, each in own}
            is_open = len(said) > len({path for path, _ in said})
        if is_open:
            branches.append(path)
            lines += _lines_of([each for _, each in own], reading)
            quotes = (proposals[n].evidence for n, e in own if not (e.field.is_item or e.quotes))
            lines += [line for each in quotes for line in reading.evidence.under(each)]
    return Assignment(tuple(e for e in fields if e in branches), reading.around(lines))


def _is_a_choice(counts: Collection[int], question: str, field: Field) -> bool:
    """Whether most parts gave just as many items as were asked for in all, and none gave more."""
    asked = numbers_in(" ".join([question, *field.names, field.description]))
    most = max(counts)
    return any(each.value == most for each in asked) and 2 * [*counts].count(most) > len(counts)


def _said(candidate: Candidate) -> str:
    """A total over the answer's own list is the same total, however much of that a part had."""
    formulas = [note.get("formula", "") for note in candidate.notes.values()]
    return next(filter(refers_to_the_answer, formulas), gist(candidate.value))


def _by_branch(
    proposals: Sequence[Proposal], fields: Collection[Path]
) -> dict[Path, list[tuple[int, Candidate]]]:
    found = defaultdict(list)
    for number, proposal in enumerate(proposals):
        for each in proposal.candidates:
            if (path := branch_of(each.field, fields)) is not None:
                found[path].append((number, each))
    return found


def _lines_of(candidates: Sequence[Candidate], reading: Reading) -> list[Line]:
    spans = (
        span for e in candidates for note in e.notes.values() for span in note.get("spans", ())
    )
    return reading.evidence.under([*spans, *(quote for e in candidates for quote in e.quotes)])
