"""A long table whose rows are a list's items: the model reads a sample, and code the rest."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from groundwire.extraction.assignments import FEW_LISTS, Assignment, is_plain_row, spread
from groundwire.extraction.calls import Calls
from groundwire.extraction.candidates import OWN, Candidate, Proposal
from groundwire.extraction.conditions import wants_all
from groundwire.extraction.mapping import (
    MOST_CATEGORIES,
    Reader,
    Rule,
    Texts,
    day_in,
    figure_in,
    rules_for,
)
from groundwire.fields import Field
from groundwire.generation.branches import Path
from groundwire.generation.spelling import parse, spell
from groundwire.language.words import keys_of
from groundwire.runtime.threads import in_thread, stoppably
from groundwire.schemas.drafts import Located, Note
from groundwire.validator.violation import pointer
from groundwire.verification.evidence import Line
from groundwire.verification.placing import span_of

_LEAST_ROWS = 100
_SPREAD, _OF_EACH_SHAPE, _MOST_SHAPES = 12, 3, 8
_GROUP = -1
"""The column of the heading that a row stands under."""


async def by_mapping(
    wholes: Sequence[Assignment], calls: Calls
) -> tuple[list[Proposal], list[Assignment]]:
    """What code has taken, and the work that is left."""
    taken, left = list[Proposal](), list[Assignment]()
    for whole in wholes:
        lists = tuple(path for path in whole.branches if _is_flat(calls.fields[path].item))
        mapped: dict[Path, set[Line]] = defaultdict(set)
        for name, rows in (
            _tables(whole.lines, calls).items() if 0 < len(lists) <= FEW_LISTS else ()
        ):
            wanting = tuple([path for path in lists if await wants_all(path, rows, calls)])
            if not wanting:
                continue
            table = await in_thread(_Table, name, rows)
            words = [calls.job.question, *(calls.fields[path].description for path in wanting)]
            sample = await in_thread(table.sample, keys_of(" ".join(words)))
            examples = await calls.proposals(calls.cut_up(Assignment(wanting, sample)))
            for path in wanting:
                items = await in_thread(table.items, path, sample, examples, calls)
                mapped[path] |= items.keys()
                taken += [Proposal(list(items.values()), [span_of(sample[0])])] * bool(items)
        mapped = {path: lines for path, lines in mapped.items() if lines}
        for path, lines in mapped.items():
            left.append(Assignment((path,), [line for line in whole.lines if line not in lines]))
        if others := tuple(path for path in whole.branches if path not in mapped):
            left.append(replace(whole, branches=others))
    return taken, left


def _is_flat(item: Field | None) -> bool:
    if item is None:
        return False
    leaves = [*item.members.values()] or [item]
    return not (
        item.is_cited or any(e.is_cited or e.is_quote or e.item or e.members for e in leaves)
    )


def _tables(lines: Sequence[Line], calls: Calls) -> dict[str, list[Line]]:
    tables = defaultdict(list)
    for line in filter(is_plain_row, lines):
        table, url = line.cells[0].table, calls.reading.sources[line.source]["url"]
        if table:
            tables[f"{url} {table.number}"].append(line)
    return {name: rows for name, rows in tables.items() if len(rows) >= _LEAST_ROWS}


class _Table:
    def __init__(self, name: str, rows: Sequence[Line]) -> None:
        self._name, self._rows = name, {row: _texts(row) for row in stoppably(rows)}
        self._shapes: dict[object, list[Line]] = defaultdict(list)
        self._columns: dict[int, dict[str, Line]] = defaultdict(dict)
        for row, texts in self._rows.items():
            self._shapes[_shape(texts)].append(row)
            for column, text in texts.items():
                self._columns[column].setdefault(text, row)
        self._categories = [n for n, own in self._columns.items() if len(own) <= MOST_CATEGORIES]

    def sample(self, asked: frozenset[str]) -> list[Line]:
        """Such that a question which wants only some of the rows will leave one of these out."""
        rows = list(self._rows)
        chosen = [*spread(rows, _SPREAD), rows[-1]]
        for own in sorted(self._shapes.values(), key=len)[-_MOST_SHAPES:]:
            chosen += spread(own, _OF_EACH_SHAPE)
        for column, texts in self._columns.items():
            chosen += texts.values() if column in self._categories else _extremes(texts)
        for key in sorted(asked):
            chosen += [row for row in rows if key in row.keys][:1]
            chosen += [row for row in rows if key not in row.keys][:1]
        return sorted(set(chosen), key=lambda row: row.index)

    def items(
        self, path: Path, sample: Sequence[Line], examples: Sequence[Proposal], calls: Calls
    ) -> dict[Line, Candidate]:
        """None at all, unless the model made exactly one item of each row of the sample."""
        made: dict[Line, list[Any]] = defaultdict(list)
        for each in (each for proposal in examples for each in proposal.candidates):
            if each.field.is_item and each.field.path == path:
                value = json.loads(spell(each.value), parse_float=Decimal, parse_int=Decimal)
                for row in calls.reading.evidence.under(each.spans[:1]):
                    made[row].append(value if isinstance(value, dict) else {None: value})
        if any(len(made[row]) != 1 for row in sample):
            return {}
        item, items = calls.fields[path].item, dict[Line, Candidate]()
        assert item
        for rows in self._shapes.values():
            known = [(self._rows[row], made[row][0]) for row in rows if made.get(row)]
            labels = (e.text for cell in rows[0].cells for e in cell.column_headers)
            headers = keys_of(" ".join([rows[0].title, *labels]))
            rules = {
                key: rules_for(
                    [(texts, own.get(key)) for texts, own in known], self._categories, headers
                )
                for key in dict.fromkeys(key for _, own in known for key in own)
            }
            for row in stoppably(rows if len(known) >= _OF_EACH_SHAPE else ()):
                if candidate := self._item(row, rules, item):
                    items[row] = candidate
        return {row: items[row] for row in self._rows if row in items}

    def _item(self, row: Line, rules: dict[Any, list[Rule]], item: Field) -> Candidate | None:
        values, notes = {}, {OWN: Note(spans=[span_of(row)], mapping=f"{self._name} {item.path}")}
        for key, own in rules.items():
            said = {rule.of(self._rows[row]) for rule in own}
            if len(said) != 1 or (None in said and own[0].column is not None):
                return None
            values[key] = _as_json(said.pop(), item if key is None else item.member(key))
            cell = next((each for each in row.cells if each.column == own[0].column), None)
            if cell and key is not None:
                span = Located(path="", source=row.source, start=cell.span.start, end=cell.span.end)
                notes[pointer([key])] = Note(spans=[span])
        return Candidate(item, values.get(None, values), notes=notes)


def _texts(row: Line) -> Texts:
    groups = min((cell.row_headers for cell in row.cells), key=len)
    texts = {cell.column: " ".join(cell.text.split()) for cell in row.cells}
    return texts | ({_GROUP: groups[-1].text} if groups else {})


def _shape(texts: Texts) -> object:
    """Rows that fill other columns, as a debit and a credit do, may be read in other ways."""
    return tuple((column, any(map(str.isdecimal, text))) for column, text in texts.items())


def _extremes(texts: dict[str, Line]) -> Iterator[Line]:
    first = next(iter(texts))
    readers: list[Reader] = [str, figure_in, day_in]
    for read in (each for each in readers if each(first)):
        ordered: dict[Any, Line] = {read(text): row for text, row in stoppably(texts.items())}
        ordered.pop(None, None)
        yield from (ordered[min(ordered)], ordered[max(ordered)])


def _as_json(value: Any, field: Field) -> Any:
    if not isinstance(value, Decimal):
        return value
    is_integer = "integer" in field.types and value == value.to_integral_value()
    return parse(f"{value.to_integral_value() if is_integer else value:f}")
