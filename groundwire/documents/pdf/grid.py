"""A table, from lines whose spans stand in columns."""

import re
from collections import defaultdict
from itertools import pairwise, product, zip_longest

from groundwire.documents.grids import EMPTY
from groundwire.documents.headers import Row, filled, header_rows, is_figure, is_units, units_in
from groundwire.documents.parts import Grid, GridCell
from groundwire.documents.pdf.cells import cells_of, joined
from groundwire.documents.pdf.extent import gap_between, has_figures, holds_data, row_pitch
from groundwire.documents.pdf.ruled import Box, Ruled
from groundwire.documents.pdf.spans import Line, Span, stacked
from groundwire.documents.wrapping import unwrap

Column = tuple[float, float]

_MOST_HEADER_LINES = 9
_NOTHING: tuple[list[int], Span | None] = [], None
_YEAR = re.compile(r"\b(?:19|20)\d\d$")


class Tables:
    """A table that goes on at the top of the next page keeps the header that it had."""

    def __init__(self) -> None:
        self._columns: list[Column] = []
        self._names: list[str] = []

    def of(self, lines: list[Line], continues: bool) -> Grid | None:
        """With `continues`, nothing stands between it and the last table but the page's end."""
        count = _header_lines(lines)
        if continues and self._goes_on_with(lines, count):
            return Grid(_rows(lines, self._columns), header_rows=0, continues=True)
        body = lines[count:]
        # A header with more cells than any row shows columns that the rows alone would not.
        wide = [line for line in lines[:count] if len(line) > max(map(len, body), default=0)]
        columns = _columns([line for line in (*wide, *body) if len(line) > 1])
        if len(columns) < 2 or sum(len(line) > 1 for line in lines) < 2:
            return None
        rows = _rows(body, columns)
        header = _header(lines[:count], columns.copy()) if count else []
        return self._grid([*header, *rows], len(header), columns, continues and bool(header))

    def ruled(self, table: Ruled, continues: bool) -> Grid:
        columns, rows = list(pairwise(table.edges)), _spread(table)
        count = header_rows(rows) if len(rows) > 1 else 0
        continues &= len(columns) == len(self._columns) and all(
            _met_by(column, self._columns) == [n] for n, column in enumerate(columns)
        )
        if continues and not self._is_a_header(rows[0]):
            count = 0
        return self._grid(rows, count, columns, continues)

    def _grid(self, rows: list[Row], count: int, columns: list[Column], continues: bool) -> Grid:
        names = [cell.text for row in rows[:count] for cell in filled(row)]
        continues &= len(columns) == len(self._columns) and names in ([], self._names)
        self._columns, self._names = columns, self._names if continues else names
        return Grid(rows, header_rows=count, continues=continues)

    def _goes_on_with(self, lines: list[Line], count: int) -> bool:
        """Whether these are more rows, in the same columns and with no header."""
        first = next(line for line in lines if len(line) > 1)
        if count and (self._is_a_header(list(map(_cell, first))) or any(map(holds_data, lines))):
            return False
        places = [[_met(span, self._columns) for span in line] for line in lines if len(line) > 1]
        fit = sum(
            all(len(met) == 1 for met in e) and len({*map(tuple, e)}) == len(e) for e in places
        )
        return fit > 0.8 * len(places) and 2 * max(map(len, places)) > len(self._columns)

    def _is_a_header(self, row: Row) -> bool:
        """A row of plain words looks like one, but a page may well begin with such a row."""
        cells = filled(row)
        repeats = cells and all(cell.text in self._names for cell in cells)
        are_years = any(_YEAR.search(cell.text) for cell in cells[1:]) and not row[0].text
        return bool(repeats or are_years or all(cell.heads for cell in cells))


def _spread(table: Ruled) -> list[Row]:
    """A merged cell stands in each place that it covers."""
    rows: dict[int, Row] = defaultdict(lambda: [GridCell("")] * (len(table.edges) - 1))
    for box in table.boxes:
        cell = _boxed(box)
        for row, column in product(box.rows, box.columns):
            rows[row][column] = cell
    return [row for _, row in sorted(rows.items())]


def _boxed(box: Box) -> GridCell:
    spans = [joined(cells_of(line, []), " ") for line in box.lines]
    text, words = unwrap("\n".join(e.text for e in spans)), [w for e in spans for w in e.words]
    is_bold = bool(spans) and all(span.bold for span in spans)
    return GridCell(text, is_bold, words=words)


def _header_lines(lines: list[Line]) -> int:
    """With those under the names that only give units, or a remark such as "(restated)"."""
    count = _naming_lines(lines)
    while 0 < count < len(lines) - 1 and _is_a_remark(lines[count], lines[count + 1 :]):
        count += 1
    return count


def _is_a_remark(line: Line, below: list[Line]) -> bool:
    left = min(each[0].left for each in below)
    values = [span for span in line if span.left > left + 4 * span.size]
    if holds_data(line) or not values:
        return False
    return all(units_in(span.text) or span.text.startswith("(") for span in values)


def _are_periods(spans: list[Span]) -> bool:
    return len(spans) > 1 and all(_YEAR.search(span.text) for span in spans)


def _naming_lines(lines: list[Line]) -> int:
    top = lines[: _MOST_HEADER_LINES + 1]
    rows = [place for place, line in enumerate(top) if len(line) > 1]
    if not rows or holds_data(top[rows[0]]):
        return 0
    colons = [span.text.endswith(":") for span in top[rows[0]]]
    if colons[0] and (len(colons) < 3 or any(colons[1:]) or not has_figures(lines[-1])):
        return 0
    first, widest = top[rows[0]], max(map(len, lines))
    bold = next((n for n, line in enumerate(top) if n >= rows[0] and not line[-1].bold), 0)
    figures = next((place for place in rows if holds_data(top[place])), 0)
    wordy = (
        n
        for n in rows[1:]
        if top[n][0].left <= first[0].right
        and top[n][0].order > first[-1].order
        and not (units_in(top[n][0].text) or _are_periods(top[n][1:]))
    )
    if figures and not any(
        line[-1].right > top[figures][-1].left - 4 * line[-1].size for line in top[:figures]
    ):
        return 0  # Nothing stands over the last column, so these are rows that lack a figure.
    if bold > rows[0] and bold <= (figures or bold) and not _YEAR.search(top[bold][-1].text):
        return bold
    if figures and (widest > 2 or rows[0] or first[0].left > top[figures][0].right):
        # A header's first column is seldom filled twice, while a row may well lack figures.
        labelled = first[0].left <= top[figures][0].right
        figures = min(figures, next(wordy, figures)) if labelled and not first[-1].bold else figures
        return max(place for place in rows if place < figures) + 1
    numbered = [[any(map(str.isdigit, span.text)) for span in line] for line in lines]
    if numbered == [[False] * widest, [True] * widest]:
        return 1
    several = sum(len(line) == widest for line in lines) > 2
    return next(wordy, 0) if len(first) == widest > 2 and several else 0


def _columns(lines: list[Line]) -> list[Column]:
    """From the fullest lines first, so that a cell across two columns does not make them one."""
    columns: list[Column] = []
    for line in sorted(lines, key=len, reverse=True):
        for span in line:
            met = _met(span, columns)
            if not met:
                columns.append((span.left, span.right))
            elif len(met) == 1:
                left, right = columns[met[0]]
                columns[met[0]] = min(left, span.left), max(right, span.right)
    return sorted(columns)


def _met(span: Span, columns: list[Column]) -> list[int]:
    return [n for n, (left, right) in enumerate(columns) if left < span.right and span.left < right]


def _met_by(column: Column, columns: list[Column]) -> list[int]:
    middle = sum(column) / 2
    return [n for n, (left, right) in enumerate(columns) if left < middle < right]


def _nearest(span: Span, columns: list[Column]) -> int:
    gaps = [max(left - span.right, span.left - right) for left, right in columns]
    return gaps.index(min(gaps))


def _rows(lines: list[Line], columns: list[Column]) -> list[list[GridCell]]:
    rows: list[dict[int, Span]] = []
    firsts = [line[0].order for line in lines if line[0].left < columns[0][1]]
    others = [span.order for line in lines for span in line[1:]]
    by_rows = min(others, default=0) < max(firsts, default=0)
    tight = 0.85 * (row_pitch(lines) or 0)
    for place, line in enumerate(lines):
        placed = [((_met(span, columns) or [_nearest(span, columns)])[0], span) for span in line]
        # Beside a tall cell, its row's first cell may stand lower, though it was drawn before.
        drawn = max(span.order for span in rows[-1].values()) if rows else -1
        early = any(
            drawn < below[0].order < line[0].order for below in lines[place + 1 : place + 6]
        )
        gap = gap_between(lines[place - 1], line)
        if not rows or (early and by_rows) or not _same_row(rows[-1], placed, gap, by_rows, tight):
            rows.append({})
        for column, span in placed:
            held = rows[-1].get(column)
            rows[-1][column] = stacked([held, span]) if held else span
    places = range(len(columns))
    return [[_cell(row.get(n)) for n in places] for row in rows]


def _same_row(
    row: dict[int, Span], placed: list[tuple[int, Span]], gap: float, by_rows: bool, tight: float
) -> bool:
    column, first = placed[0]
    if any(
        n and n in row and is_figure(span.text) and is_figure(row[n].text) for n, span in placed
    ):
        return False
    orders = [span.order for span in row.values()]
    is_within = first.order < max(orders) and (min(orders) < first.order or column not in row)
    if by_rows and is_within and gap < (1.3 if len(placed) > 2 else 2.5):
        return True  # A later cell of the row was drawn after this line, so a cell has wrapped.
    hangs = len(placed) == 1 and column in row and abs(row[column].left - first.left) < 1
    if gap > (1.7 if column and hangs else 1.5):
        return False
    repeats = len(placed) > 1 and all(n in row for n, _ in placed)
    if (
        gap < tight
        and not repeats
        and 0 in row
        and not row[0].text.endswith(":")
        and row[0].bold == first.bold
    ):
        return True
    if column:
        taken = [span for n, span in placed if n in row]
        return len(taken) < 3 and not any(is_figure(span.text) for span in taken)
    if len(placed) == 1 and 0 in row and len(row) > 1 and first.size < 0.93 * row[0].size:
        return True  # Small print about the item above it.
    wrapped = first.text[0].islower() and (len(row) == 1 or len(placed) == 1)
    return wrapped or (gap < 0.75 and len(placed) == 1)


def _cell(span: Span | None) -> GridCell:
    return GridCell(unwrap(span.text), span.bold, words=span.words) if span else GridCell("")


def _header(lines: list[Line], columns: list[Column]) -> list[Row]:
    """Lines over the same columns are one cell, which has wrapped."""
    names = [""] * len(columns)
    stacks: list[list[tuple[list[int], Span | None]]] = [[] for _ in columns]  # The lowest first.
    notes: list[Row] = []
    for line in reversed(lines):
        is_alone = all(span.right < columns[1][0] for span in line[:-1])
        if is_alone and is_units(_cell(line[-1])) and (len(line) == 1 or len(columns) > 2):
            notes += ([_cell(span), *[EMPTY] * (len(columns) - 1)] for span in line[-1:])
            line = line[:-1]
        for span, covered in zip(
            line, _covered(line, columns, names, not any(names[1:])), strict=True
        ):
            under, lower = (stacks[covered[0]] or [_NOTHING])[-1]
            is_on_top = all(stacks[column][-1:] == [(under, lower)] for column in covered)
            if lower and under == covered and is_on_top and not units_in(lower.text):
                span = stacked([span, lower])
                for column in covered:
                    stacks[column].pop()
            level = max(len(stacks[column]) for column in covered)
            for column in covered:
                names[column] = f"{span.text}\n{names[column]}"
                stacks[column] += [_NOTHING] * (level - len(stacks[column])) + [(covered, span)]
            if len(covered) == 1:  # A name is often wider than its values.
                left, right = columns[covered[0]]
                columns[covered[0]] = min(left, span.left), max(right, span.right)
    cells = {id(span): _cell(span) for stack in stacks for _, span in stack}
    levels = zip_longest(*stacks, fillvalue=_NOTHING)
    return [[cells.get(id(span), EMPTY) for _, span in level] for level in levels][::-1] + notes


def _covered(line: Line, columns: list[Column], below: list[str], lowest: bool) -> list[list[int]]:
    """The columns under each span of a header's line."""
    own = [_met(span, columns) or [_nearest(span, columns)] for span in line]
    if lowest:
        return [
            met if len(line) < len(columns) - 1 else [_nearest(s, columns)]
            for s, met in zip(line, own, strict=True)
        ]
    over_values = [place for place, met in enumerate(own) if met != [0]]
    share, rest = divmod(len(columns) - 1, len(over_values) or 1)
    groups = [list(range(1 + n * share, 1 + (n + 1) * share)) for n in range(len(over_values))]
    fits = not rest and all(set(own[p]) <= {*g} for p, g in zip(over_values, groups, strict=True))
    # Names that come again beneath each span, as "2024 2023 2024 2023", show how far it reaches.
    if fits and len(groups) > 1 and len({below[group[0]] for group in groups}) == 1:
        return own[: len(own) - len(groups)] + groups
    taken = [{n for other in own if other is not met for n in other} | {0} for met in own]
    return [_centred(*each, columns) for each in zip(line, own, taken, strict=True)]


def _centred(span: Span, met: list[int], taken: set[int], columns: list[Column]) -> list[int]:
    """The widest run of columns that a span is centred over, unless it fits a single one."""
    left, right = columns[met[0]]
    room = right - left + 3 * span.size
    if met == [0] or (len(_met(span, columns)) == 1 and span.right - span.left < room):
        return met
    runs = [
        list(range(first, last + 1))
        for first in range(max(met[0] - 6, 1), met[0] + 1)
        for last in range(met[-1], min(met[-1] + 7, len(columns)))
        if abs(columns[first][0] + columns[last][1] - span.left - span.right) < 5 * span.size
    ]
    return max((run for run in runs if not taken & {*run}), key=len, default=met)
