"""A list of objects from a table: fields are matched to columns once, and every row is taken."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from groundwire.documents.headers import names_a_total
from groundwire.extraction.candidates import Candidate
from groundwire.extraction.reader.blanks import Blank, Unreadable, kind_of
from groundwire.extraction.reader.values import value_of
from groundwire.extraction.reader.windows import Windows
from groundwire.fields import Field
from groundwire.language.labels import terms_of
from groundwire.language.words import keys_listed, keys_of
from groundwire.runtime.events import warn
from groundwire.runtime.threads import stoppably
from groundwire.schemas.drafts import Located
from groundwire.validator.violation import pointer
from groundwire.verification.cutting import Assertion
from groundwire.verification.lookup import LIKELY
from groundwire.verification.lookup.asks import ask_for_a_column
from groundwire.verification.lookup.tables import Grid, Held, Row
from groundwire.verification.wording import is_judgement

_DEEPEST = 4
_FILE_NAME = re.compile(r" \([^()]*\.\w+\)$")


@dataclass(frozen=True)
class Rows:
    """A list's item: the fields that a cell can fill, and the list of objects that it may hold."""

    item: Field
    blanks: Sequence[Blank]
    inner: "Rows | None" = None


def rows_of(field: Field) -> Rows | None:
    """None unless it is a list of objects whose required fields can all be read."""
    item = field.item
    if not item or not item.members or field.is_tuple or len(field.path) > _DEEPEST:
        return None
    blanks, inner = [], []
    for leaf in _leaves(item):
        try:
            about = Assertion("", "", None).of(leaf)
            if leaf.item or leaf.members or is_judgement(about):
                raise Unreadable
            blanks.append(Blank(leaf, about, kind_of(leaf)))
        except Unreadable:
            if rows := rows_of(leaf):
                inner.append(rows)
            elif _is_needed(leaf):
                return None
    return Rows(item, blanks, *inner[:1])


def _leaves(field: Field) -> Iterator[Field]:
    for member in field.members.values():
        if member.members and not member.item and len(member.path) <= _DEEPEST:
            yield from _leaves(member)
        elif not member.is_quote:
            yield member


def taken(rows: Rows, windows: Windows, question: str | None) -> list[Candidate]:
    innermost = rows.inner or rows
    tables = _tables_for(innermost, windows.inquiry.lookup.grids)
    asked = f"{question or ''} {innermost.item.description}"
    if tables and (word := _condition_in(asked, innermost, [grid for grid, _ in tables])):
        warn(
            f'With no key, a table is taken whole, and cannot be narrowed by "{word}". '
            "Ask for all its rows, or use a chat model."
        )
        return []
    own = [(grid, row, columns) for grid, columns in tables for row in _items_in(grid, columns)]
    items = [
        (grid, row, candidate)
        for grid, row, columns in stoppably(own)
        for cells in [{blank: row[n] for blank, n in columns.items() if n in row}]
        if (candidate := _item(innermost, cells, windows))
    ]
    if left := len(own) - len(items):
        name = ".".join(innermost.item.path) or "the list"
        warn(f"{left} of the table's rows lack a value that {name} requires, and were left out.")
    if unread := sum(max(grid.table.rows - len(grid.rows), 0) for grid, _ in tables):
        warn(f"{unread} of the table's rows were not among the sources, so the list is not whole.")
    return list(_grouped(rows, items, windows)) if rows.inner else [each for *_, each in items]


def _items_in(grid: Grid, columns: Mapping[Blank, int]) -> Iterator[Row]:
    """A total is none. Nor is a lone text among full rows, which is a remark on the one above."""
    is_full = any(len(row) > 2 for row in grid.rows) and len(columns) > 1
    for row in grid.rows:
        is_a_total = any(names_a_total(held.cell.text) for held in [*row.values()][:2])
        if not is_a_total and not (is_full and len(row) == 1):
            yield row


def _tables_for(rows: Rows, grids: Sequence[Grid]) -> list[tuple[Grid, dict[Blank, int]]]:
    """Those that have most of the fields. If some are called as the list is, only those."""
    found = {grid: _columns(rows, grid) for grid in stoppably(grids)}
    needed, fields = {blank for blank in rows.blanks if _is_needed(blank.field)}, len(rows.blanks)
    fitting = {grid: own for grid, own in found.items() if needed <= own.keys()}
    most = max(map(len, fitting.values()), default=0)
    least = max(min(fields, 2), fields / 4, most * 3 / 4)
    best = {grid: own for grid, own in fitting.items() if len(own) >= least}
    widths = {len(grid.headers) for grid in best}
    alike = (e for e, own in found.items() if len(e.headers) in widths and 2 * len(own) > fields)
    if other := next((grid for grid in alike if grid not in best), None):
        warn(f"A like table lacks a needed column, and was left out: {' | '.join(other.headers)}.")
    name = keys_of(" ".join(rows.item.names[-1:]))
    return [each for each in best.items() if name and name <= _keys_around(each[0])] or [
        *best.items()
    ]


def _columns(rows: Rows, grid: Grid) -> dict[Blank, int]:
    """A first field that no header names, such as `name` or `title`, takes the row's own name."""
    columns = grid.columns_for({b: ask_for_a_column(b.about, b.looked_up_as) for b in rows.blanks})
    first = next((each for each in rows.blanks if each.kind == "string"), None)
    is_left = columns and first not in columns and first is rows.blanks[0]
    if first and is_left and (column := grid.naming_column([*columns.values()])) is not None:
        columns[first] = column
    return columns


def _keys_around(grid: Grid) -> frozenset[str]:
    return keys_of(" ".join([grid.first_line.title, *(note.text for note in grid.table.notes)]))


def _condition_in(asked: str, rows: Rows, grids: Sequence[Grid]) -> str | None:
    """A word that would leave some rows out: a bound, a figure, or what only some rows say."""
    named = keys_of(" ".join([*rows.item.names, *(e for b in rows.blanks for e in b.field.names)]))
    named = named.union(*(_keys_around(grid) | keys_of(" ".join(grid.headers)) for grid in grids))
    terms = [term for term in terms_of(asked) if term.key not in named and not term.concept]
    cells = (
        [keys_of(" ".join(h.cell.text for h in row.values())) for g in grids for row in g.rows]
        if terms
        else []
    )
    for term in terms:
        is_selective = 0 < sum(term.key in each for each in cells) < len(cells)
        if term.key in keys_listed("narrowing") or (is_selective and not term.is_filler):
            return asked[term.start : term.end]
    return None


def _item(rows: Rows, cells: Mapping[Blank, Held], windows: Windows) -> Candidate | None:
    found = {
        b: (value, held) for b, held in cells.items() if (value := _value(b, held)) is not None
    }
    if not found:
        return None
    line = next(iter(found.values()))[1].line
    given = {
        b.field: (value, windows.quote(held.line, cell=held.cell))
        for b, (value, held) in found.items()
    }
    return _composed(rows.item, given, windows.quote(line), windows.words_of)


def _value(blank: Blank, held: Held) -> Any:
    whole, *parts = held.entries
    if blank.kind == "boolean" and held.cell.ticked is not None:
        return held.cell.ticked
    if blank.kind in ("string", "choice", "boolean"):
        return value_of(blank, whole)
    ask = ask_for_a_column(blank.about, blank.looked_up_as)
    own = [each for each in parts if ask.admits(each)]
    value = value_of(blank, own[0]) if len(own) == 1 else None
    return held.cell.text if value is None and "string" in blank.field.types[1:] else value


def _composed(
    item: Field,
    given: Mapping[Field, tuple[Any, Located]],
    row: Located,
    words_of: Callable[[Located], str],
) -> Candidate | None:
    """As a model would have written it. None if a required field has no value."""
    quotes: list[Located] = [row]

    def written(field: Field, at: str) -> Any:
        value, quote = given.get(field, (None, row))
        if field.is_quote or (field.is_cited and value is not None):
            quotes.append({**quote, "path": at if field.is_quote else f"{at}/quote"})
            return words_of(quote) if field.is_quote else {"quote": words_of(quote), "value": value}
        if field in given or field.item or not field.members or len(field.path) > _DEEPEST:
            return value
        whole = {}
        for key, member in field.members.items():
            if (part := written(member, at + pointer([key]))) is not None:
                whole[key] = part
            elif _is_needed(member):
                return None
            elif member.takes_null or member.is_required:
                whole[key] = None if member.takes_null else []
        return whole

    value = written(item, "")
    return None if value is None else Candidate(item, value, quotes)


def _grouped(
    rows: Rows, items: Sequence[tuple[Grid, Row, Candidate]], windows: Windows
) -> Iterator[Candidate]:
    """An outer item's fields are in a column of the rows, or labelled above their table."""
    assert rows.inner and rows.inner.item.parent
    columns: dict[Grid, dict[Blank, int]] = {}
    options = {b: windows.inquiry.lookup.options(b.about, b.looked_up_as) for b in rows.blanks}
    labelled = {
        b: [e for e in own.chances if own.alone(e) >= LIKELY and not e.column]
        for b, own in options.items()
    }

    def outer(grid: Grid, row: Row) -> dict[Field, tuple[Any, Located]]:
        if grid not in columns:
            assert rows.inner
            inner = _columns(rows.inner, grid).values()
            own = grid.columns_for(
                {b: ask_for_a_column(b.about, b.looked_up_as) for b in rows.blanks}
            )
            columns[grid] = {blank: n for blank, n in own.items() if n not in inner}
        found, first = {}, next(iter(row.values()))
        for blank in rows.blanks:
            above = [each for each in labelled[blank] if each.line.index < first.line.index]
            if held := row.get(columns[grid].get(blank, -1)):
                found[blank.field] = _value(blank, held), windows.quote(held.line, cell=held.cell)
            elif above:
                found[blank.field] = value_of(blank, above[-1]), windows.quote(above[-1].line)
            elif blank is rows.blanks[0] and blank.kind == "string" and (name := _heading(first)):
                found[blank.field] = name, windows.quote(first.line)
        return found

    placed = [(outer(grid, row), each) for grid, row, each in items]
    for _, group in groupby(placed, lambda each: [own[0] for own in each[0].values()]):
        (given, first), *rest = group
        members, holder = [first, *(each for _, each in rest)], rows.inner.item.parent
        listed = [each.value for each in members], first.quotes[0]
        if whole := _composed(
            rows.item, given | {holder: listed}, first.quotes[0], windows.words_of
        ):
            at = pointer(holder.path[len(rows.item.path) :])
            quotes: list[Located] = [
                {**quote, "path": quote["path"] and f"{at}/{number}{quote['path']}"}
                for number, each in enumerate(members)
                for quote in each.quotes
            ]
            yield replace(whole, quotes=[*whole.quotes, *quotes])


def _heading(first: Held) -> str:
    """The name of its group of rows, or else of its section."""
    groups = first.cell.row_headers
    return groups[-1].text if groups else _FILE_NAME.sub("", first.line.title).rpartition(" > ")[2]


def _is_needed(field: Field) -> bool:
    return field.is_required and not (field.takes_null or field.item)
