"""A reader's grid of cells, sorted into its titles, its header, and its rows."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from groundwire.documents.headers import (
    Row,
    are_pairs,
    filled,
    header_rows,
    is_figure,
    is_units,
    names_a_total,
    preamble,
    spread,
)
from groundwire.documents.labelled import has_box
from groundwire.documents.model import Kind
from groundwire.documents.parts import Grid, GridCell, stopping
from groundwire.language.labels import concept_of

MAX_PLACES = 20_000_000

EMPTY = GridCell("")

_OPENS = re.compile(r"(?:[A-Z]{0,2}[$€£¥] ?)?\(?")
_CLOSES = re.compile(r"[)%]+ ?%?")
_WORDY = re.compile(r"[^\W\d]{2}")


class Shape(NamedTuple):
    lines: list[tuple[Kind, Row]]
    columns: list[list[GridCell]]
    """The headers of each."""
    notes: list[GridCell]
    """Its units and its titles, the nearest first."""
    caption: str

    @property
    def rows(self) -> int:
        return sum(kind == "row" for kind, _ in self.lines)


def shaped(grid: Grid) -> Shape:
    rows = [row for row in _expanded(grid.rows) if any(cell.text for cell in row)]
    titles: list[Row] = []
    if (count := grid.header_rows) is None:
        rows = _without_spacers([_with_signs(row) for row in stopping(rows)])
        start = preamble(rows)
        titles, rows = rows[:start], rows[start:]
        count = header_rows(rows)
    count = count if count < len(rows) or grid.continues else 0
    header, body = rows[:count], rows[count:]
    units = [cell for row in header for cell in filled(row) if _is_note(cell, row)]
    names = [row for row in header if not all(_is_note(cell, row) for cell in filled(row))]
    names = spread(names) if grid.header_rows is None else names
    columns = [
        [cell for cell in filled(over) if cell not in units] for over in zip(*names, strict=True)
    ]
    if any(columns) or grid.continues:
        kinds = list(_kinds(body, names_first_column=bool(columns and columns[0])))
        for place, row in _sums(body):
            kinds[place], body[place] = "labelled", row
    else:
        body = [_with_options_joined(row) for row in stopping(body)]
        kinds = [_kind_without_header(row) for row in stopping(body)]
    lines: list[tuple[Kind, Row]] = [
        *((("labelled" if _are_pairs(filled(row)) else "paragraph"), row) for row in titles),
        *(("header", row) for row in header),
        *zip(kinds, body, strict=True),
    ]
    lone = [cells[0] for cells in map(filled, reversed(titles)) if len(cells) == 1]
    return Shape(lines, columns, [*units, *lone], grid.caption)


def _expanded(rows: list[list[GridCell]]) -> list[Row]:
    """All are equally long."""
    hanging: dict[int, tuple[GridCell, int]] = {}
    expanded: list[Row] = []
    width = 0
    for number, cells in enumerate(stopping(rows)):
        hanging = {column: held for column, held in hanging.items() if held[1] > number}
        row: Row = []
        for cell in cells:
            while len(row) in hanging:
                row.append(hanging[len(row)][0])
            if cell.down > 1:
                covered = range(len(row), len(row) + cell.across)
                hanging |= dict.fromkeys(covered, (cell, number + cell.down))
            row += [cell] * cell.across
            width = max(width, len(row))
            if width * len(rows) > MAX_PLACES:
                raise OverflowError(f"a table covers over {MAX_PLACES:,} cells")
        rest = range(len(row), max(hanging, default=-1) + 1)
        expanded.append(row + [hanging[n][0] if n in hanging else EMPTY for n in rest])
    return [row + [EMPTY] * (width - len(row)) for row in expanded]


def _with_signs(row: Row) -> Row:
    """In statements, a figure's currency sign and its closing bracket have cells of their own."""
    for place in range(len(row) - 1, 0, -1):
        before, cell = row[place - 1], row[place]
        if before is cell or not (before.text and cell.text):
            continue
        if _CLOSES.fullmatch(cell.text) and before.text.rstrip(")")[-1:].isdigit():
            kept, gone = before, cell
        elif _OPENS.fullmatch(before.text) and not _OPENS.fullmatch(cell.text):
            kept, gone = cell, before
        else:
            continue
        whole = before.followed_by(cell)
        row = [whole if each is kept else EMPTY if each is gone else each for each in row]
    return row


def _without_spacers(rows: list[Row]) -> list[Row]:
    """Two columns are one if a cell spans both, and no row has different words in them."""
    columns: list[Sequence[GridCell]] = []
    for column in stopping(zip(*rows, strict=True)):
        if not any(cell.text for cell in column):
            continue
        if columns and _are_one(columns[-1], column):
            columns[-1] = [a if a.text else b for a, b in zip(columns[-1], column, strict=True)]
        else:
            columns.append(column)
    return [list(row) for row in zip(*columns, strict=True)]


def _are_one(left: Sequence[GridCell], right: Sequence[GridCell]) -> bool:
    shared = (a is b for a, b in zip(left, right, strict=True) if a.text and b.text)
    return next(shared, False) and all(shared)


def _is_note(cell: GridCell, row: Row) -> bool:
    """Units that stand over a single column of several are that column's own."""
    return is_units(cell) and (cell is row[0] or len(filled(row)) == 1)


def _kinds(rows: list[Row], names_first_column: bool) -> Iterator[Kind]:
    for row, following in zip(stopping(rows), [*rows[1:], None], strict=False):
        first, alone = row[0], not any(cell.text and cell is not row[0] for cell in row)
        set_apart = first.heads or first.text.endswith(":") or (len(row) > 1 and row[1] is first)
        indents = following is not None and following[0].indent > first.indent + 0.003
        is_group = alone and len(row) > 1 and (set_apart or indents or not names_first_column)
        yield "group" if is_group else "row"


def _sums(rows: list[Row]) -> Iterator[tuple[int, Row]]:
    """The subtotal, tax and total under a table's rows, whose labels are not of their columns."""
    start = len(rows)
    while start and _as_a_sum(rows[start - 1]):
        start -= 1
    amounts = {
        n for row in rows[:start][-20:] for n, e in enumerate(row) if n and is_figure(e.text)
    }
    summing = False
    for place, row in enumerate(rows[start:], start):
        label = filled(row)[0]
        strays = any(
            n in amounts or (n and not start) for n, cell in enumerate(row) if cell is label
        )
        is_a_sum = names_a_total(label.text) or concept_of(label.text) == "subtotal"
        leads = is_a_sum and (place + 1 < len(rows) or not row[0].text)
        summing = summing or strays or (leads and (len(amounts) > 1 or not row[0].text))
        if summing:
            yield place, _as_a_sum(row)


def _as_a_sum(row: Row) -> Row:
    """Empty unless it is a label and one amount. A tax's rate is a part of its label."""
    *named, amount = filled(row)
    if not (named and len(row) > 2 and is_figure(amount.text) and _WORDY.search(named[0].text)):
        return []
    if len(named) == 2 and named[1].text.endswith("%") and not (named[0].span or row[0].text):
        label = named[0].followed_by(GridCell(" ")).followed_by(named[1])
        return [label if e is named[0] else EMPTY if e is named[1] else e for e in row]
    return row if len(named) == 1 and not is_figure(named[0].text) else []


def _with_options_joined(row: Row) -> Row:
    """Tick boxes side by side are one value of the label before them."""
    label, *options = filled(row)
    if label.span or has_box(label.text) or not options or not has_box(options[0].text):
        return row
    words = [word for option in options for word in option.words]
    return [label, GridCell(" ".join(option.text for option in options), words=words)]


def _kind_without_header(row: Row) -> Kind:
    cells = filled(row)
    if len(cells) == 1 or has_box(cells[0].text):
        return "paragraph"
    return "labelled" if _are_pairs(cells) else "row"


def _are_pairs(cells: Row) -> bool:
    """Two cells alone need no mark to be a label and its value."""
    is_one = len(cells) == 2 and _WORDY.search(cells[0].text)
    if is_one and not cells[1].text.endswith((":", "：")):
        return not has_box(cells[0].text)
    return are_pairs(cells)
