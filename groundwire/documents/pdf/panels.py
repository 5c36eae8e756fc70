"""Panels: short blocks side by side that make no rows, as the two addresses on an invoice."""

import re
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from groundwire.documents.headers import is_figure
from groundwire.documents.labelled import is_of_a_party
from groundwire.documents.pdf.extent import has_figures
from groundwire.documents.pdf.spans import Line, Span, lines_of

Strip = tuple[float, float]

# In heights of the text.
_BLANK_LINE = 1.75
_GUTTER = 1.2
_LONGEST_CAPTION = 22
_MOST_LINES, _MOST_ABREAST = 14, 4
_WORDS = re.compile(r"[^\W\d]{2}|[\u2e80-\u9fff]")


def panels(lines: list[Line]) -> Iterator[list[Line]]:
    """The lines in runs. Each panel is one, and so is all that stands between panels."""
    bands = list(_bands(lines))
    run: list[Line] = []
    for number, band in enumerate(bands):
        above, below = bands[number - 1] if number else [], bands[number + 1 : number + 2]
        sides = list(_side_by_side(band))
        if len(sides) < 2 or _is_part_of_a_table(band, above, below[0] if below else []):
            run += band
            continue
        yield from filter(None, (run, *sides))
        run = []
    if run:
        yield run


def is_caption(label: Span, value: Span) -> bool:
    """Whether a line is set as the label of the one below it: in smaller type, or bold."""
    smaller = label.size < 0.9 * value.size
    bolder = label.bold and not value.bold and label.size < 1.1 * value.size
    short = label.right - label.left < _LONGEST_CAPTION * label.size
    close = 0 < value.base - label.base < 2 * value.size
    over = label.left < value.right and value.left < label.right
    is_a_name = bool(_WORDS.search(label.text)) and not is_figure(label.text)
    asks = label.text.endswith((":", "：")) and not re.search("[:：]", value.text)
    return (smaller or bolder or asks) and short and close and over and is_a_name


def _bands(lines: list[Line]) -> Iterator[list[Line]]:
    start = 0
    for place, (upper, lower) in enumerate(pairwise(lines), 1):
        size = min(upper[0].size, lower[0].size)
        if lower[0].base - lower[0].rise - lower[0].size - upper[0].base > (_BLANK_LINE - 1) * size:
            yield lines[start:place]
            start = place
    yield lines[start:]


def _strips(lines: list[Line]) -> list[Strip]:
    """What gutters part the lines into."""
    strips: list[Strip] = []
    for span in sorted((span for line in lines for span in line), key=attrgetter("left")):
        if strips and span.left < strips[-1][1] + _GUTTER * span.size:
            strips[-1] = strips[-1][0], max(strips[-1][1], span.right)
        else:
            strips.append((span.left, span.right))
    return strips


def _side_by_side(band: list[Line]) -> Iterator[list[Line]]:
    spans = [span for line in band for span in line]
    strips = _strips(band) if 1 < len(band) <= _MOST_LINES else []
    for _, edge in sorted((a[1] - b[0], b[0]) for a, b in pairwise(strips)):
        left = lines_of(span for span in spans if span.left < edge)
        right = lines_of(span for span in spans if span.left >= edge)
        if _are_apart(left, right):
            yield from _side_by_side(left)
            yield from _side_by_side(right)
            return
    yield band


def _are_apart(left: list[Line], right: list[Line]) -> bool:
    """A table's cells are drawn a row at a time, or else share their lines."""
    ends, starts = [line[-1] for line in left], [line[0] for line in right]
    facing = [(a, b) for a in ends for b in starts if abs(a.base - b.base) < 0.25 * a.size]
    tops, bottoms = ([side[n].base for side in (ends, starts)] for n in (0, -1))
    if max(tops) > min(bottoms) + ends[0].size or _are_labels(ends, starts, facing):
        return False
    drawn = sorted(
        (span.order, side) for side, lines in enumerate((left, right)) for e in lines for span in e
    )
    in_turn = sum(a != b for (_, a), (_, b) in pairwise(drawn)) == 1
    figures = sum(is_figure(span.text) for span in starts)
    if is_figure(starts[0].text) or (figures > 1 and 3 * figures > len(starts)):
        return False
    parties = [is_of_a_party(side[0].text) for side in (ends, starts) if len(side) > 1]
    if sum(parties) > (len(facing) == len(left) == len(right)):
        return True
    if len(facing) == len(left) == len(right):
        several = len(left) > 2 and max(map(len, (*left, *right))) > 1
        return (in_turn and not several) or (_has_pairs(right) and not _has_pairs(left, 0))
    if min(len(left), len(right)) == 1:
        sizes = sorted(side[0].size for side in (ends, starts))
        return sizes[1] > 1.3 * sizes[0] or (in_turn and _has_pairs(right))
    return in_turn or _has_pairs(right) or 2 * len(facing) < min(len(left), len(right))


def _are_labels(ends: list[Span], starts: list[Span], facing: list[tuple[Span, Span]]) -> bool:
    """Labels and their values are often drawn as two blocks."""
    if not facing or len(facing) < len(ends):
        return False
    numbered = [sum(bool(re.search(r"\d", pair[n].text)) for pair in facing) for n in range(2)]
    colons = all(span.text.endswith((":", "：")) for span in ends)
    return colons or (not numbered[0] and 2 * numbered[1] > len(facing))


def _has_pairs(lines: list[Line], share: float = 0.7) -> bool:
    """Whether its lines are labels with their values."""
    return sum(bool(re.search(r"\D[:：]", line[0].text)) for line in lines) > share * len(lines)


def _is_part_of_a_table(band: list[Line], above: list[Line], below: list[Line]) -> bool:
    """A header of several lines, or a row whose cells have wrapped, has its neighbours' columns."""
    strips = _strips(band)
    if max(map(len, band)) > _MOST_ABREAST:
        return True
    if len(strips) > 2 and below and len(below[0]) > 3 and has_figures(below[0]):
        return True
    for row in [line for line in below if len(line) > 1][:1]:
        figures = [span for span in row[1:] if is_figure(span.text) or span.text.isdigit()]
        under = [sum(a < span.right and span.left < b for span in figures) for a, b in strips]
        if figures and 2 * sum(under) > len(figures) and all(under[1:]):
            return True
    alike = sum(_have_one_set_of_columns(strips, _strips(other)) for other in (above, below))
    return alike > (len(strips) < 3)


def _have_one_set_of_columns(some: list[Strip], others: list[Strip]) -> bool:
    def in_line(one: Strip, other: Strip) -> bool:
        starts, ends = one[0] - other[0], one[1] - other[1]
        return min(abs(starts), abs(ends), abs(starts + ends) / 2) < 2

    return len(some) == len(others) and all(map(in_line, some, others))
