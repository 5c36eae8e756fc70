"""The lines that are ruled on a page, and the lattices that they make."""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from groundwire.documents.pdf.drawing import (
    Path,
    Rectangle,
    around,
    figures_of,
    is_one_figure,
    length,
    thickness,
)
from groundwire.runtime.threads import checkpoint

NEAR = 3.0  # In points. Two rules this close are one, and meet.

_SHORTEST = 5.0
_MOST_RULES = 1500  # More are a map or a chart.


class Rule(NamedTuple):
    """It stands `at` one place, down or along the page as it is read, and runs the other way."""

    at: float
    start: float
    end: float

    def passes(self, place: float) -> bool:
        return self.start - NEAR < place < self.end + NEAR


class Lattice(NamedTuple):
    """Rules that meet one another."""

    level: list[Rule]
    upright: list[Rule]

    @property
    def rows(self) -> list[float]:
        return _edges(self.level, self.upright)

    @property
    def columns(self) -> list[float]:
        return _edges(self.upright, self.level)

    def mirrored(self) -> "Lattice":
        level = [Rule(at, -end, -start) for at, start, end in self.level]
        return Lattice(level, [rule._replace(at=-rule.at) for rule in self.upright])


def lattices(paths: Iterable[Path], degrees: int) -> list[Lattice]:
    """Those with at least two columns, the smallest first, since one may lie within another."""
    boxes = [as_read(box, degrees) for path in paths if not path.white for box in _strokes(path)]
    upright = _merged(Rule((a + c) / 2, b, d) for a, b, c, d in boxes if d - b > c - a)
    if not upright:
        return []
    level = _merged(Rule((b + d) / 2, a, c) for a, b, c, d in boxes if d - b <= c - a)
    if not level or len(level) + len(upright) > _MOST_RULES:
        return []
    found = (each for each in _connected(level, upright) if len(each.level) > 1)
    wide = [each for each in found if len(each.columns) > 2]
    return sorted(wide, key=lambda each: np.ptp(each.rows) * np.ptp(each.columns))


def as_read(box: Rectangle, degrees: int) -> Rectangle:
    """Its left, top, right and bottom, along and below lines that run in this direction."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return around([(x * cos + y * sin, x * sin - y * cos) for x, y in (box[:2], box[2:])])


def _strokes(path: Path) -> Iterator[Rectangle]:
    if thickness(path.box) <= NEAR + path.pen:
        boxes = [path.box]
    elif path.pen:
        boxes = [around(ends) for points in figures_of(path) for ends in pairwise(points)]
    else:
        boxes = [] if is_one_figure(path) else list(map(around, figures_of(path)))
    return (box for box in boxes if thickness(box) <= NEAR + path.pen and length(box) > _SHORTEST)


def _merged(rules: Iterable[Rule]) -> list[Rule]:
    """Many programs draw each side of each cell by itself."""
    lines: list[list[Rule]] = []
    for rule in sorted(rules):
        if not lines or rule.at - lines[-1][0].at > NEAR:
            lines.append([])
        lines[-1].append(rule)
    merged: list[Rule] = []
    for line in lines:
        for number, rule in enumerate(sorted(line, key=lambda rule: rule.start)):
            if number and rule.start < merged[-1].end + NEAR:
                merged[-1] = merged[-1]._replace(end=max(merged[-1].end, rule.end))
            else:
                merged.append(rule._replace(at=line[0].at))
    return merged


def _connected(level: list[Rule], upright: list[Rule]) -> Iterator[Lattice]:
    (y, left, right), (x, top, bottom) = np.array(level).T[:, :, None], np.array(upright).T
    meets = (left - NEAR < x) & (x < right + NEAR) & (top - NEAR < y) & (y < bottom + NEAR)
    waiting = meets.any(axis=1)
    while waiting.any():
        checkpoint()
        own = np.arange(len(level)) == waiting.argmax()
        while (
            grown := meets[:, (crossed := meets[own].any(axis=0))].any(axis=1)
        ).sum() > own.sum():
            own = grown
        waiting &= ~own
        yield Lattice(
            [level[n] for n in own.nonzero()[0]], [upright[n] for n in crossed.nonzero()[0]]
        )


def _edges(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """A table need not have a frame, so it reaches as far as any of its rules."""
    edges = sorted({rule.at for rule in rules})
    first, last = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return (
        [first] * (first < edges[0] - _SHORTEST) + edges + [last] * (last > edges[-1] + _SHORTEST)
    )
