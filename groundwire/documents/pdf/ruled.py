"""What stands in a lattice of rules: a table's rows, or the boxes of a form."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise, starmap
from math import inf
from typing import NamedTuple

from groundwire.documents.headers import is_figure
from groundwire.documents.labelled import labelled_in
from groundwire.documents.pdf.cells import cells_of
from groundwire.documents.pdf.extent import has_figures
from groundwire.documents.pdf.panels import is_caption
from groundwire.documents.pdf.rules import NEAR, Lattice, Rule
from groundwire.documents.pdf.spans import Line, Span, Word, lines_of, text_of
from groundwire.runtime.threads import checkpoint

_MOST_PLACES = 20_000
_MOST_LINES_IN_A_BOX = 8
_NEXT_LINE = 18  # In points.
_LEAST_FILLED = 0.3  # With fewer of its places filled, a lattice is a chart's grid.


class Box(NamedTuple):
    """A cell, which covers these of the lattice's rows and columns."""

    rows: range
    columns: range
    lines: list[Line]


class Ruled(NamedTuple):
    """A table, with the edges of its columns."""

    boxes: list[Box]
    edges: list[float]


Region = list[Line] | Ruled


@dataclass(slots=True)
class Framed(Span):
    """Stands in a page's lines for all that a lattice holds, so that it is read in its turn."""

    regions: list[Region] = field(default_factory=list)


def parted(words: list[Word], lattices: list[Lattice]) -> list[Word]:
    """Words with a rule between them are in different cells, however close they stand."""
    rules = sorted(rule for lattice in lattices for rule in lattice.upright)
    places = [rule.at for rule in rules]

    def is_parted(last: Word, word: Word) -> bool:
        between = rules[bisect(places, last.right - 1) : bisect(places, word.left + 1)]
        return any(rule.start < word.base - word.size / 3 < rule.end for rule in between)

    following = (w._replace(parted=True) if is_parted(v, w) else w for v, w in pairwise(words))
    return [*words[:1], *following] if rules else words


def with_frames(lines: list[Line], lattices: list[Lattice]) -> list[Line]:
    for found in lattices:
        checkpoint()
        lattice = _with_its_header(_with_its_labels(found, lines), lines)
        xs, ys = lattice.columns, lattice.rows
        inside = [span for line in _within(lines, xs, ys[0], ys[-1]) for span in line]
        if len(inside) < 2 or len(xs) * len(ys) > _MOST_PLACES or _is_a_header(lattice, lines):
            continue
        if regions := _regions(_boxes(lattice, inside), xs):
            first, taken = inside[0], set(map(id, inside))
            place = xs[0], xs[-1], max(span.base for span in inside), first.size
            frame = Framed("Table", *place, False, first.order, regions=regions)
            lines = lines_of([*(e for line in lines for e in line if id(e) not in taken), frame])
    return lines


def _within(lines: list[Line], xs: list[float], top: float, bottom: float) -> list[Line]:
    level = (line for line in lines if top - line[0].size < line[0].base < bottom + line[0].size)
    kept = (
        [e for e in line if xs[0] < _middle(e) < xs[-1] and top < _height(e) < bottom]
        for line in level
    )
    return list(filter(None, kept))


def _with_its_labels(lattice: Lattice, lines: list[Line]) -> Lattice:
    """The names of the rows may stand just before the rules."""
    xs, ys = lattice.columns, lattice.rows
    rows = _within(lines, [-inf, xs[-1]], ys[0], ys[-1])
    unnamed = [
        row for row in rows if any(xs[0] < _middle(e) < xs[1] and is_figure(e.text) for e in row)
    ]
    names = [
        row[0]
        for row in unnamed
        if _middle(row[0]) < xs[0] < _middle(row[1]) < xs[1] and is_figure(row[-1].text)
    ]
    if len(names) < 2 or len(names) < 0.8 * len(unnamed) or len(names) < 0.6 * len(rows):
        return lattice
    left = min(name.left for name in names) - 2 * NEAR
    level = [rule._replace(start=left) if rule.passes(xs[0]) else rule for rule in lattice.level]
    return Lattice(level, [Rule(xs[0], ys[0], ys[-1]), *lattice.upright])


def _with_its_header(lattice: Lattice, lines: list[Line]) -> Lattice:
    """The names of the columns may stand just above the rules."""
    xs, (top, second, *_) = lattice.columns, lattice.rows
    above = _within(lines, xs, top - _NEXT_LINE, top)[-1:]
    if not (above and any(map(has_figures, _within(lines, xs, top, second)))):
        return lattice
    names = above[0]
    columns = {bisect(xs, end) for span in names for end in (span.left + 2, span.right - 2)}
    if has_figures(names) or not len(columns) == len(names) > (len(xs) - 1) / 2:
        return lattice
    roof = names[0].base - names[0].size
    upright = [rule._replace(start=roof) if rule.passes(top) else rule for rule in lattice.upright]
    return Lattice([Rule(roof, xs[0], xs[-1]), *lattice.level], upright)


def _is_a_header(lattice: Lattice, lines: list[Line]) -> bool:
    """Of a table whose rows are not ruled."""
    xs, ys = lattice.columns, lattice.rows
    if len(ys) > 4 or any(map(has_figures, _within(lines, xs, ys[0], ys[-1]))):
        return False
    below = _within(lines, xs, ys[-1], ys[-1] + _NEXT_LINE)
    return any(has_figures(line) or (len(line) > 1 and len(ys) == 2) for line in below)


def _middle(span: Span) -> float:
    return (span.left + span.right) / 2


def _height(span: Span) -> float:
    return span.base - span.size / 3


def _boxes(lattice: Lattice, spans: list[Span]) -> list[Box]:
    """Row by row. A cell reaches to the next rule on its right, and then to the next below."""
    xs, ys = lattice.columns, lattice.rows
    across, down = _gaps(lattice.upright, xs, ys), _gaps(lattice.level, ys, xs)
    held: dict[tuple[int, int], list[Span]] = defaultdict(list)
    for span in spans:
        held[bisect(ys, _height(span)) - 1, bisect(xs, _middle(span)) - 1].append(span)
    free = {(row, column) for row in range(len(ys) - 1) for column in range(len(xs) - 1)}
    boxes = []
    for row, column in sorted(free):
        if (row, column) not in free:
            continue
        right, bottom = column + 1, row + 1
        while (row, right) in free and (right, row) in across:
            right += 1
        columns = range(column, right)
        while all((bottom, n) in free and (bottom, n) in down for n in columns) and all(
            (n, bottom) in across for n in columns[1:]
        ):
            bottom += 1
        places = [(m, n) for m in range(row, bottom) for n in columns]
        free.difference_update(places)
        lines = lines_of(span for place in places for span in held.get(place, ()))
        boxes.append(Box(range(row, bottom), columns, lines))
    return boxes


def _gaps(rules: list[Rule], edges: list[float], others: list[float]) -> set[tuple[int, int]]:
    """Each edge's number with that of a stretch in which no rule runs along it."""
    along: dict[float, list[Rule]] = defaultdict(list)
    for rule in rules:
        along[rule.at].append(rule)
    return {
        (number, stretch)
        for number, edge in enumerate(edges)
        for stretch, (start, end) in enumerate(pairwise(others))
        if not any(rule.passes((start + end) / 2) for rule in along[edge])
    }


def _regions(boxes: list[Box], edges: list[float]) -> list[Region]:
    """One frame may hold a form's boxes, then a table, and then more boxes.

    There are none if the rules are no guide, as a chart's are not.
    """
    bands = [band for band in _bands(boxes) if any(box.lines for box in band)]
    places = [box for band in bands for box in band]
    if sum(bool(box.lines) for box in places) < _LEAST_FILLED * len(places):
        return []
    regions: list[Region] = []
    for is_a_form, group in groupby(bands, _is_of_a_form):
        run = list(group)
        cells = [box for band in run for box in band]
        if is_a_form:
            regions += (box.lines for box in cells if box.lines)
        elif _has_a_value_to_a_box(run):
            regions += _tables(run, edges)
        elif len(run) == len(bands):
            return []
        else:
            regions.append(lines_of(span for box in cells for line in box.lines for span in line))
    return regions


def _tables(bands: list[list[Box]], edges: list[float]) -> Iterator[Region]:
    """A line in the first column alone names a group of rows, unless no rows stand around it."""
    rows = [n for n, band in enumerate(bands) if any(box.lines for box in band[1:])]
    first, last = (rows[0], rows[-1] + 1) if rows else (0, 0)
    yield from (band[0].lines for band in bands[:first])
    for some in _aligned(bands[first:last]) if rows else ():
        yield _table([box for band in some for box in band], edges)
    yield from (band[0].lines for band in bands[last:])


def _table(boxes: list[Box], edges: list[float]) -> Ruled:
    """Without the columns that only other parts of the frame have."""
    used = sorted({end for box in boxes for end in (box.columns.start, box.columns.stop)})
    own = (range(used.index(box.columns.start), used.index(box.columns.stop)) for box in boxes)
    moved = [box._replace(columns=columns) for box, columns in zip(boxes, own, strict=True)]
    return Ruled(moved, [edges[n] for n in used])


def _bands(boxes: list[Box]) -> Iterator[list[Box]]:
    """Rows that no cell joins to another."""
    band, reach = list[Box](), 0
    for box in boxes:
        if band and box.rows.start >= reach:
            yield band
            band = []
        band.append(box)
        reach = max(reach, box.rows.stop)
    yield band


def _is_of_a_form(band: list[Box]) -> bool:
    """In a form, a box holds a value together with its label."""
    filled = [box.lines for box in band if box.lines]
    if any(isinstance(span, Framed) for lines in filled for line in lines for span in line):
        return True
    if _holds_several_rows(band) and max(map(len, filled)) > _MOST_LINES_IN_A_BOX:
        return False
    return 2 * sum(map(_is_labelled, filled)) > len(filled) - (len(filled) > 1)


def _is_labelled(lines: list[Line]) -> bool:
    if _are_rows(lines):
        return False
    if len(lines) > 1 and len(lines[0]) == 1 and is_caption(lines[0][0], lines[1][0]):
        return True
    found = next(labelled_in("\n".join(map(text_of, lines[:2]))), None)
    return bool(found and found.ticked is None and re.search("[:：]", text_of(lines[0])))


def _aligned(bands: list[list[Box]]) -> Iterator[list[list[Box]]]:
    """Rows are of one table if either has all the other's rules."""
    run: list[list[Box]] = []
    known: set[int] = set()
    for band in bands:
        own = {box.columns.start for box in band}
        if not (own <= known or known <= own):
            yield run
            run, known = [], set()
        run.append(band)
        known |= own
    yield run


def _has_a_value_to_a_box(bands: list[list[Box]]) -> bool:
    """Not so where only some of a table's rows or columns are ruled off."""
    lines = [line for band in bands for box in band for line in box.lines]
    return not _are_rows(lines) and not any(map(_holds_several_rows, bands))


def _are_rows(lines: list[Line]) -> bool:
    def is_apart(last: Span, span: Span) -> bool:
        is_far = span.left - last.right > 3 * span.size
        return is_figure(span.text) and (is_far or is_figure(last.text))

    return sum(any(starmap(is_apart, pairwise(cells_of(line, [])))) for line in lines) > 1


def _holds_several_rows(band: list[Box]) -> bool:
    cells = [[text_of(line) for line in box.lines] for box in band if box.lines]
    counts = sorted(map(len, cells))
    if len(counts) < 2 or counts[-2] < 2:
        return False
    return max(sum(map(is_figure, lines)) for lines in cells) > 1 or counts[0] == counts[-1] > 3
