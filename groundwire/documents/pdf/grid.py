"""A table, from lines whose spans stand in columns."""

import re
from dataclasses import replace

from groundwire.documents.headers import is_figure
from groundwire.documents.parts import Grid, GridCell
from groundwire.documents.pdf.spans import Line, Span
from groundwire.documents.wrapping import unwrap

Column = tuple[float, float]

_MOST_HEADER_LINES = 6
_RANK = re.compile(r"\d{1,3}(?:[./]\d*)*")
_YEAR = re.compile(r"\b(?:19|20)\d\d$")
_NIL = re.compile(r"[$€£ ]*[—–-]+ ?%?")


def extent(lines: list[Line], start: int, floor: int) -> tuple[int, int]:
    """The lines of the table that has a row at `start`. It reaches no higher than `floor`."""
    stop, row = start + 1, lines[start]
    for place in range(start + 1, len(lines)):
        line, gap = lines[place], _gap(lines[place - 1], lines[place])
        if gap > 3.6 or place - stop > 12:
            break
        if len(line) > 1 and not (len(line[0].text) > 80 and _overlaps(line[0], row[1])):
            if _heads_another(line, lines[max(start, place - 12) : place], lines[start], gap):
                break
            if place > stop > start + 1 and _is_introduced(row, lines[place - 1 : place + 2]):
                break
            stop, row = place + 1, line
        elif (_overlaps(line[0], row[0]) and line[0].right > row[1].left and _has_figures(row)) or (
            sum(_overlaps(line[0], span) for span in row) > 1 and line[0].left < row[0].right
        ):
            break
        elif place == stop and gap < 1.35 and _hangs(line[0], row):
            stop = place + 1
    second = min(line[1].left for line in lines[start:stop] if len(line) > 1)
    while (
        start > floor
        and _gap(lines[start - 1], lines[start]) < 1.9
        and _over(lines[start - 1], second, lines[start:stop])
    ):
        start -= 1
    return start, stop


def _over(line: Line, second: float, table: list[Line]) -> bool:
    """A lone header over the columns of values, such as "Three months ended"."""
    middle = (min(row[0].left for row in table) + max(row[-1].right for row in table)) / 2
    centred = abs((line[0].left + line[0].right) / 2 - middle) < line[0].size
    return (
        len(line) == 1
        and second - 2 * line[0].size < line[0].left < table[0][-1].right
        and not centred
    )


def _heads_another(line: Line, above: list[Line], first: Line, gap: float) -> bool:
    """After figures comes a line of words that is set apart like a header, or has other columns."""
    if _holds_data(line) or not any(map(_has_figures, above)):
        return False
    if gap > 1.9 and not _holds_data(first):
        return line[-1].bold or bool({span.text for span in line} & {span.text for span in first})
    return len(line) > 3 and all(_is_askew(line, row) for row in above)


def _is_introduced(row: Line, lines: list[Line]) -> bool:
    """Whether a lone line and the words under it open another table, and not a group of rows."""
    title, header, below = lines[0][0], lines[1], lines[-1]
    repeats = len({span.text for span in header}) < len(header)  # As in a row of "n/a".
    if is_figure(title.text) or _holds_data(header) or repeats:
        return False
    if title.size > 1.1 * header[0].size or (header[-1].bold and not row[-1].bold):
        return True
    if _has_figures(row) and _has_figures(below):
        return len(header) >= len(below)
    return len(below) == len(header) and (_has_figures(row) or _has_figures(below))


def _is_askew(line: Line, row: Line) -> bool:
    """Whether a line has other columns than the row above it."""
    strays = sum(sum(_overlaps(span, other) for other in row) != 1 for span in line)
    return strays >= len(line) / 3


def _hangs(span: Span, row: Line) -> bool:
    return span.left > row[0].right or span.order < row[-1].order or span.text[0].islower()


def _gap(upper: Line, lower: Line) -> float:
    return (lower[0].base - upper[0].base) / max(upper[0].size, lower[0].size)


def _overlaps(one: Span, other: Span) -> bool:
    return one.left < other.right and other.left < one.right


def _has_figures(line: Line) -> bool:
    return any(is_figure(span.text) or _NIL.fullmatch(span.text) for span in line[1:])


def _holds_data(line: Line) -> bool:
    return _has_figures(line) or bool(_RANK.fullmatch(line[0].text))


class Tables:
    """A table that goes on at the top of the next page keeps the header that it had."""

    def __init__(self) -> None:
        self._width = 0
        self._names: list[str] = []

    def of(self, lines: list[Line], continues: bool) -> Grid | None:
        count = _header_lines(lines)
        body = lines[count:]
        # A header with more cells than any row shows columns that the rows alone would not.
        wide = [line for line in lines[:count] if len(line) > max(map(len, body), default=0)]
        columns = _columns([line for line in (*wide, *body) if len(line) > 1])
        if len(columns) < 2:
            return None
        rows = _rows(body, columns)
        header = _header(lines[:count], columns.copy()) if count else []
        names = [cell.text for row in header for cell in row]
        continues &= len(columns) == self._width and names in ([], self._names)
        self._width, self._names = len(columns), self._names if continues else names
        return Grid([*header, *rows], header_rows=len(header), continues=continues)


def _header_lines(lines: list[Line]) -> int:
    top = lines[: _MOST_HEADER_LINES + 1]
    rows = [place for place, line in enumerate(top) if len(line) > 1]
    if not rows or _holds_data(top[rows[0]]) or any(s.text.endswith(":") for s in top[rows[0]][:1]):
        return 0
    first, widest = top[rows[0]], max(map(len, lines))
    bold = next((n for n, line in enumerate(top) if n >= rows[0] and not line[-1].bold), 0)
    figures = next((place for place in rows if _holds_data(top[place])), 0)
    wordy = (
        n
        for n in rows[1:]
        if top[n][0].left <= first[0].right and top[n][0].order > first[-1].order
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


def _nearest(span: Span, columns: list[Column]) -> int:
    gaps = [max(left - span.right, span.left - right) for left, right in columns]
    return gaps.index(min(gaps))


def _rows(lines: list[Line], columns: list[Column]) -> list[list[GridCell]]:
    rows: list[dict[int, Span]] = []
    firsts = [line[0].order for line in lines if line[0].left < columns[0][1]]
    others = [span.order for line in lines for span in line[1:]]
    by_rows = min(others, default=0) < max(firsts, default=0)
    for place, line in enumerate(lines):
        placed = [((_met(span, columns) or [_nearest(span, columns)])[0], span) for span in line]
        # Beside a tall cell, its row's first cell may stand lower, though it was drawn before.
        drawn = max(span.order for span in rows[-1].values()) if rows else -1
        early = any(
            drawn < below[0].order < line[0].order for below in lines[place + 1 : place + 6]
        )
        gap = _gap(lines[place - 1], line)
        if not rows or (early and by_rows) or not _same_row(rows[-1], placed, gap, by_rows):
            rows.append({})
        for column, span in placed:
            if held := rows[-1].get(column):
                words = held.words + span.words
                span = replace(
                    held, text=f"{held.text}\n{span.text}", order=span.order, words=words
                )
            rows[-1][column] = span
    places = range(len(columns))
    return [[_cell(row.get(n)) for n in places] for row in rows]


def _same_row(
    row: dict[int, Span], placed: list[tuple[int, Span]], gap: float, by_rows: bool
) -> bool:
    column, first = placed[0]
    if any(
        n and n in row and is_figure(span.text) and is_figure(row[n].text) for n, span in placed
    ):
        return False
    if (
        by_rows
        and gap < (1.3 if len(placed) > 2 else 2.5)
        and first.order < max(span.order for span in row.values())
    ):
        return True  # A later cell of the row was drawn after this line, so a cell has wrapped.
    if gap > 1.5:
        return False
    if column:
        taken = [span for n, span in placed if n in row]
        return len(taken) < 3 and not any(is_figure(span.text) for span in taken)
    wrapped = first.text[0].islower() and (len(row) == 1 or len(placed) == 1)
    return wrapped or (gap < 0.75 and len(placed) == 1)


def _cell(span: Span | None) -> GridCell:
    return GridCell(unwrap(span.text), span.bold, words=span.words) if span else GridCell("")


def _header(lines: list[Line], columns: list[Column]) -> list[list[GridCell]]:
    names, rows = [""] * len(columns), []
    for line in reversed(lines):
        lowest, row = not any(names), [GridCell("")] * len(columns)
        for span, covered in zip(line, _covered(line, columns, names, lowest), strict=True):
            cell = _cell(span)
            for column in covered:
                names[column], row[column] = f"{span.text}\n{names[column]}", cell
            if len(covered) == 1:  # A name is often wider than its values.
                left, right = columns[covered[0]]
                columns[covered[0]] = min(left, span.left), max(right, span.right)
        rows.append(row)
    return rows[::-1]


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
