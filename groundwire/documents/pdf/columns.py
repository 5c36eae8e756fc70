"""Reading order: a page cut into blocks, so that one column is read before the next."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter

from groundwire.documents.headers import is_figure
from groundwire.documents.pdf.spans import Line, Span, lines_of

_FEWEST_LINES = 2
_DEEPEST = 8


def blocks(lines: list[Line], depth: int = 0) -> Iterator[list[Line]]:
    runs = sorted(_gutters(lines), key=lambda run: (run[0] - run[1], run[2], run[0]))
    for start, stop, gutter in runs if depth < _DEEPEST else ():
        spans = [span for line in lines[start:stop] for span in line]
        left = [span for span in spans if span.left < gutter]
        right = [span for span in spans if span.left >= gutter]
        if _are_columns(left, right, lines[start:stop], gutter):
            for part in (lines[:start], lines_of(left), lines_of(right), lines[stop:]):
                yield from blocks(part, depth + 1)
            return
    if lines:
        yield lines


def _gutters(lines: list[Line]) -> Iterator[tuple[int, int, float]]:
    """Each run of lines that leaves a strip clear, just before an edge where many spans start."""
    edges = Counter(round(span.left / 2) * 2 for line in lines for span in line)
    for edge, count in edges.most_common(16):
        gutter = edge - 3
        if count < _FEWEST_LINES or edge < min(edges) + 50:
            continue
        clear = (not any(span.left < gutter < span.right for span in line) for line in lines)
        start = 0
        for is_clear, run in groupby(clear):
            stop = start + len(list(run))
            if is_clear:
                # Short columns may stand above something else that leaves the same strip clear.
                bands = [n for n in range(start + 1, stop) if _is_band(lines[n - 1], lines[n])]
                runs = {(start, stop), *pairwise([start, *bands, stop])}
                yield from ((a, b, gutter) for a, b in runs if b - a >= _FEWEST_LINES)
            start = stop


def _is_band(upper: Line, lower: Line) -> bool:
    return lower[0].base - lower[0].rise - upper[0].base > 1.6 * lower[0].size


def _are_columns(left: list[Span], right: list[Span], lines: list[Line], gutter: float) -> bool:
    """A table has gutters too, but it is drawn a row at a time, and its cells share their lines."""
    if min(len(left), len(right)) < 2:
        return False
    drawn = sorted(left + right, key=attrgetter("order"))
    crossings = sum((a.left < gutter) != (b.left < gutter) for a, b in pairwise(drawn))
    shared = sum(line[0].left < gutter <= line[-1].left for line in lines)
    fewer = min(len(lines_of(left)), len(lines_of(right)))
    worded = [span for span in right if any(map(str.isalnum, span.text))] or right
    figures = sum(is_figure(span.text) for span in worded) / len(worded)
    firsts = [line[0] for line in lines_of(worded)]
    are_unnamed = sum(is_figure(span.text) for span in firsts) > len(firsts) / 3
    if figures > 1 / 3 and shared > (0.4 if are_unnamed else 0.7) * fewer:
        return False
    sides = _is_prose(left), _is_prose(right)
    prose, wordy = all(sides), any(sides)
    if (
        len(lines) < 5 and crossings <= 2
    ):  # One row of a table, with two wordy cells, looks the same.
        widths = [max(span.right for span in side) - side[0].left for side in (left, right)]
        return prose and _runs_on(right) and min(widths) > 0.9 * max(widths) > 12 * left[0].size
    if crossings <= 2 or crossings <= fewer / 4:
        heights = [[span.base for span in side] for side in (left, right)]
        abreast = max(map(min, heights)) <= min(map(max, heights))
        unequal = shared < 0.7 * fewer or (shared > 2 and shared < 0.6 * len(lines))
        return abreast and (
            prose or (unequal and wordy and fewer > 3) or (shared > 8 and _has_prose(left, right))
        )
    if all(a.base < b.base + b.size for a, b in pairwise(drawn)) and 6 < fewer > shared / 0.85:
        return wordy  # Drawn from the top down, as OCR reads.
    return prose and crossings >= 1.5 * shared and _runs_on(left) and _runs_on(right)


def _is_prose(spans: list[Span]) -> bool:
    """Its lines are long or, in narrow columns, go on from one another."""
    least = 6 if len(spans) > 8 and _runs_on(spans) else 9
    long = (span for span in spans if span.right - span.left > least * span.size)
    return sum(len(span.text) for span in long) > 0.6 * sum(len(span.text) for span in spans)


def _has_prose(*sides: list[Span]) -> bool:
    return any(_is_prose(side) and _runs_on(side) for side in sides)


def _runs_on(spans: list[Span]) -> bool:
    return (
        sum(span.text[0].isalpha() and not span.text[0].isupper() for span in spans)
        > len(spans) / 4
    )
