"""Rows whose cells have wrapped, each folded into one line.

Most programs draw a table cell by cell, so the order of drawing shows which lines are one cell.
"""

from bisect import bisect, bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter

from groundwire.documents.headers import is_figure
from groundwire.documents.pdf.extent import has_figures, is_amount, overlaps, row_pitch
from groundwire.documents.pdf.spans import Line, Span, lines_of, stacked
from groundwire.documents.wrapping import unwrap

Stack = list[Span]
Row = list[Stack]

_WIDEST_PITCH = 1.45  # In heights of the text.
_NARROWEST_GUTTER, _WIDEST_FIGURE = 0.4, 7
_MOST_LINES = 16
_LONGEST_NAME = 130
_LINES_TO_FIGURES = 12


def folded(lines: list[Line]) -> list[Line]:
    spans = sorted((span for line in lines for span in line), key=attrgetter("order"))
    bases, pitch = [line[0].base for line in lines], row_pitch(lines)
    rows = [row for row in _rows(_stacks(spans, pitch)) if len(row) > 1]
    made: list[Span] = []
    taken: set[int] = set()
    for place, row in enumerate(rows):
        if all(len(stack) == 1 for stack in row):
            continue
        own = {id(span) for stack in row for span in stack}
        top, bottom, size = _top(row), _bottom(row), row[0][0].size
        first, last = bisect_left(bases, top - size / 2), bisect(bases, bottom + size / 2)
        level = (e for line in lines[first:last] for e in line if id(e) not in own)
        if any(_left(row[0]) < span.right and span.left < _right(row[-1]) for span in level):
            continue
        near = lines[last : last + _LINES_TO_FIGURES], rows[max(place - 1, 0) : place + 2]
        if _is_of_a_table(row, *near):
            taken |= own
            made += (replace(_whole(stack), base=bottom, rise=bottom - top) for stack in row)
    return lines_of([*(span for span in spans if id(span) not in taken), *made]) if made else lines


def _stacks(spans: list[Span], pitch: float | None) -> Iterator[Stack]:
    """Lines that were drawn in turn, one under another, and closer than the page's rows are."""
    widest = min(0.93 * pitch, _WIDEST_PITCH) if pitch else _WIDEST_PITCH
    stack: Stack = []
    for span in spans:
        if stack and not _goes_on(stack[-1], span, widest):
            yield stack
            stack = []
        stack.append(span)
    yield from filter(None, [stack])


def _goes_on(last: Span, span: Span, widest: float) -> bool:
    below = 0.5 < (span.base - last.base) / last.size < widest and overlaps(last, span)
    alike = (
        type(last) is type(span) is Span
        and last.bold == span.bold
        and 0.9 < span.size / last.size < 1.1
    )
    start, end = span.left - last.left, span.right - last.right
    aligned = -3 < start / last.size < 3 or min(abs(end), abs(start + end) / 2) < last.size / 4
    # An amount under words is another column's, unless it is a footnote's number.
    strays = len(span.text) > 4 and len(last.text) > 4 and abs(start) > last.size
    return (
        below
        and alike
        and aligned
        and not (is_figure(span.text) and (strays or is_figure(last.text)))
    )


def _rows(stacks: Iterator[Stack]) -> Iterator[Row]:
    row: Row = []
    for stack in stacks:
        reach = 0.6 * stack[0].size
        beside = row and _right(row[-1]) + _NARROWEST_GUTTER * stack[0].size <= _left(stack)
        if row and not (
            beside and stack[0].base < _bottom(row) + reach and stack[-1].base > _top(row) - reach
        ):
            yield row
            row = []
        row.append(stack)
    yield row


def _is_of_a_table(row: Row, below: list[Line], around: list[Row]) -> bool:
    """It holds an amount, or stands over amounts, or has the columns of the rows around it."""
    if max(map(len, row)) > _MOST_LINES:
        return False
    cells = [_whole(stack) for stack in row]
    if has_figures(cells):
        return True
    # A name may be centred where its amounts stand to the right.
    figures = [
        replace(span, left=max(before.right, span.right - _WIDEST_FIGURE * span.size))
        for before, span in pairwise(next((line for line in below if has_figures(line)), []))
        if is_amount(span)
    ]
    over = [any(overlaps(cell, figure) for figure in figures) for cell in cells]
    named = sum(any(overlaps(cell, figure) for cell in cells) for figure in figures)
    if figures and over[-1] and 2 * sum(over) >= len(over) and 2 * named >= len(figures):
        return all(":" not in cell.text and len(cell.text) < _LONGEST_NAME for cell in cells[1:])
    alike = (_have_one_set_of_columns(row, other) for other in around if other is not row)
    return len(row) > 2 and any(alike)


def _have_one_set_of_columns(row: Row, other: Row) -> bool:
    return len(row) == len(other) and all(
        abs(_left(one) - _left(two)) < 2 for one, two in zip(row, other, strict=True)
    )


def _whole(stack: Stack) -> Span:
    whole = stacked(stack)
    return replace(whole, text=unwrap(whole.text), left=_left(stack), right=_right(stack))


def _left(stack: Stack) -> float:
    return min(span.left for span in stack)


def _right(stack: Stack) -> float:
    return max(span.right for span in stack)


def _top(row: Row) -> float:
    return min(stack[0].base for stack in row)


def _bottom(row: Row) -> float:
    return max(stack[-1].base for stack in row)
