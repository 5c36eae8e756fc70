"""Lines that gave no item, though others just like them did. A model may tire of a long list."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from typing import NamedTuple

import regex

from groundwire.errors import ModelError
from groundwire.extraction.assignments import FEW_LISTS, Assignment, is_plain_row, is_table_row
from groundwire.extraction.calls import Calls
from groundwire.extraction.candidates import OWN, Candidate, Proposal
from groundwire.extraction.conditions import wants_all
from groundwire.extraction.rows import gist
from groundwire.fields import Field
from groundwire.generation.branches import Path, branch_of
from groundwire.generation.withholding import kind_of
from groundwire.runtime.events import step
from groundwire.runtime.threads import in_thread, stoppably
from groundwire.verification.evidence import Line

_FIGURE = regex.compile(r"\d[\d.,]*")
_MOST_LOOKS = 5
# Among many lists, most take a few rows each from tables that they share.
_LEAST_AMONG_MANY = 12


class SecondLook(NamedTuple):
    found: list[Proposal]
    left: list[Line]
    """Those that still gave no item."""


def looks_again(calls: Calls) -> list[Path]:
    """The lists that may lack rows. Of web pages, nobody says that all was read."""
    if not calls.limits.reply or calls.state["coverage"] is None:
        return []
    lists = (field for field in calls.fields.values() if field.item)
    return [each.path for each in lists if not any("maxItems" in form for form in each.forms)]


async def look_again(
    proposals: Sequence[Proposal], wholes: Sequence[Assignment], calls: Calls
) -> SecondLook:
    """The model is shown those lines alone, for as long as that helps. A list that is meant to
    leave some out is let be."""
    found, left = list[Proposal](), list[Line]()
    for path in looks_again(calls):
        lines = [line for whole in wholes if path in whole.branches for line in whole.lines]
        own = await _look_for(path, list(dict.fromkeys(lines)), proposals, calls)
        found += own.found
        left += own.left
    return SecondLook(found, sorted(set(left), key=lambda line: line.index))


async def _look_for(
    path: Path, lines: Sequence[Line], given: Sequence[Proposal], calls: Calls
) -> SecondLook:
    found = list[Proposal]()
    left = await in_thread(_passed_over, path, lines, given, calls)
    try:
        is_wanted = bool(left) and await wants_all(path, left, calls)
        if is_wanted is False:
            return SecondLook([], [])
        for _ in range(_MOST_LOOKS if is_wanted else 0):
            step(f"Looking again at {len(left):,} lines that gave no item")
            new = await calls.proposals(calls.cut_up(Assignment((path,), left)))
            new, restating = await in_thread(_sifted, new, [*given, *found], calls)
            found, lines = found + new, [line for line in lines if line not in restating]
            before, left = left, await in_thread(_passed_over, path, lines, [*given, *found], calls)
            if not left or left == before:
                break
    except ModelError:  # What was given stands, and the result tells of the rest.
        pass
    return SecondLook(found, left)


def _passed_over(
    path: Path, lines: Sequence[Line], proposals: Sequence[Proposal], calls: Calls
) -> list[Line]:
    taken, rows = set[Line](), Counter[Line]()
    models: dict[tuple[str, object], set[Line]] = defaultdict(set)
    for proposal in proposals:
        firsts = []
        for field, kind, own in _rows(proposal, calls):
            taken.update(own)
            if own and branch_of(field, [path]) is not None:
                firsts.append(own[0])
                models[kind, _shape(own[0], calls)].add(own[0])
        rows |= Counter(firsts)  # Parts overlap, and of a line's readings only one stands.
    is_one_of_few = sum(each.item is not None for each in calls.fields.values()) <= FEW_LISTS
    least = 1 if is_one_of_few else _LEAST_AMONG_MANY
    models = {key: own for key, own in models.items() if key[1] and len(own) >= least}
    runs = defaultdict(list)
    for shape, run in groupby(stoppably(lines if models else ()), lambda e: _shape(e, calls)):
        runs[shape].append(list(run))
    alike = {line for (_, shape), own in models.items() for line in _like(own, runs[shape])}
    if sum(rows[line] for line in alike) >= len(alike):  # Some were only placed on a wrong line.
        return []
    return [line for line in lines if line in alike and line not in taken]


def _rows(proposal: Proposal, calls: Calls) -> Iterator[tuple[Field, str, list[Line]]]:
    """Each item and each row within one, with where in the item that is, and its lines."""
    for item in stoppably(_items([proposal])):
        for at, note in item.notes.items():
            if at == OWN or kind_of(at).endswith("/-"):
                yield item.field, kind_of(at), calls.reading.evidence.under(note.get("spans", ()))


def _shape(line: Line, calls: Calls) -> object:
    """Of a row, its table and which cells have words or figures. Of a sentence, how many figures
    it has. None where that tells too little."""
    url = calls.reading.sources[line.source]["url"]
    if not (is_table_row(line) and (table := line.cells[0].table)):
        figures = len(_FIGURE.findall(line.text))
        return (url, figures) if figures else None
    cells = tuple((cell.column, any(map(str.isdecimal, cell.text))) for cell in line.cells)
    return (url, table.number, cells) if is_plain_row(line) else None


def _like(models: set[Line], runs: Sequence[Sequence[Line]]) -> Iterator[Line]:
    """Of lines of their shape: any row, and a sentence with the words that they all have, or else
    one that stands in an unbroken run with them."""
    if is_table_row(next(iter(models))):
        yield from chain(*runs)
    elif len(models) > 1:
        shared = frozenset.intersection(*(line.keys for line in models))
        if words := {key for key in shared if key.isalpha()}:
            yield from (line for line in chain(*runs) if words <= line.keys)
        else:
            yield from chain(*(run for run in runs if len(models.intersection(run)) > 1))


def _sifted(
    new: Sequence[Proposal], given: Sequence[Proposal], calls: Calls
) -> tuple[list[Proposal], set[Line]]:
    """Without what may have been given already, and the lines that only restate that, as a summary
    does a table. An equal item is surely another only if it is a row whose line is a repeat."""

    def lines_of(item: Candidate) -> list[Line]:
        return calls.reading.evidence.under(item.spans[:1])

    known: dict[str, list[Line]] = defaultdict(list)
    for item in _items(given):
        known[gist(item.value)] += lines_of(item)
    restating = set[Line]()

    def is_new(item: Candidate) -> bool:
        if not item.field.is_item or (earlier := known.get(said := gist(item.value))) is None:
            return True
        for line in lines_of(item):
            alike = [each for each in earlier if _shape(each, calls) == _shape(line, calls)]
            if alike and _FIGURE.search(said):
                return isinstance(item.value, dict) and line.text in {e.text for e in alike}
            restating.add(line)
        return False

    return [replace(each, candidates=[*filter(is_new, each.candidates)]) for each in new], restating


def _items(proposals: Sequence[Proposal]) -> list[Candidate]:
    return [each for proposal in proposals for each in proposal.candidates if each.field.is_item]
