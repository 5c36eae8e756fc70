"""Tick boxes that are drawn, and so are in no text. Their pixels tell their state."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from groundwire.documents.pdf.drawing import (
    Path,
    Rectangle,
    figures_of,
    holds,
    length,
    overlaps,
    thickness,
)
from groundwire.documents.pdf.ink import View
from groundwire.documents.pdf.rules import Lattice, as_read
from groundwire.documents.pdf.spans import Word

_SMALLEST, _LARGEST = 6.0, 19.0  # In points.
_MOST_BOXES = 400
_FURTHEST_WORD = 2.0  # In heights of the text.
_INK = 60
_TICKS = frozenset("xX×✓✔✗✘34")  # ZapfDingbats has its ticks at 3 and 4.


def with_ticks(
    words: list[Word], paths: list[Path], lattices: list[Lattice], page: Any, degrees: int
) -> list[Word]:
    """With ☒ or ☐ for each box that stands beside a word, in place of any mark typed in it."""
    boxes = _outermost([path.box for path in paths if _is_square(path)])
    found = [
        (box, *met) for box in boxes if (met := _beside(as_read(box, degrees), words, lattices))
    ]
    if not found:
        return words
    view = View(page, [box for box, _, _ in found])
    pixels = view.drawn()
    states = [_state(pixels[view.at(box)]) for box, _, _ in found]
    # Icons and a chart's keys look like ticked boxes, but have no empty one among them.
    if "☐" not in states and not any(path.pen for path in paths if _is_square(path)):
        return words
    typed = {id(word) for _, _, inside in found for word in inside}
    made = [word for word in words if id(word) not in typed]
    for (_, tick, _), state in zip(found, states, strict=True):
        line = (n for n, word in enumerate(made) if abs(word.base - tick.base) < tick.size / 3)
        if state and (level := list(line)):  # In its turn, as if it had been typed.
            after = [n + 1 for n in level if made[n].left < tick.left]
            made.insert(max(after, default=level[0]), tick._replace(text=state))
    return made


def _is_square(path: Path) -> bool:
    """Or round. Either way, all of its points lie on its edge."""
    left, bottom, right, top = box = path.box
    if not (thickness(box) > _SMALLEST and length(box) < min(_LARGEST, 1.2 * thickness(box))):
        return False
    points = [point for figure in figures_of(path) for point in figure]
    inset = (min(x - left, right - x, y - bottom, top - y) for x, y in points)
    return len(points) > 4 and max(inset) < path.pen + 0.16 * thickness(box)


def _outermost(boxes: list[Rectangle]) -> Iterator[Rectangle]:
    """A box is often filled and then outlined, and a chosen one may hold a smaller one."""
    boxes = sorted(boxes, key=length, reverse=True) if len(boxes) <= _MOST_BOXES else []
    middles = [((a + c) / 2, (b + d) / 2) * 2 for a, b, c, d in boxes]
    met = overlaps(middles, boxes)
    return (box for n, (box, others) in enumerate(zip(boxes, met, strict=True)) if others[0] == n)


def _beside(
    box: Rectangle, words: list[Word], lattices: list[Lattice]
) -> tuple[Word, list[Word]] | None:
    """The box as a word of the line that it stands in, and the marks that are typed in it."""
    left, top, right, bottom = box
    level = [word for word in words if top - 1 < word.base - word.size / 3 < bottom + 1]
    inside = [word for word in level if left < (word.left + word.right) / 2 < right]
    is_in_a_cell = any(
        e.columns[0] < left < e.columns[-1] and e.rows[0] < top < e.rows[-1] for e in lattices
    )
    near = [
        word
        for word in level
        if (is_in_a_cell or max(word.left - right, left - word.right) < _FURTHEST_WORD * word.size)
        and (word.left > right - 1 or word.right < left + 1)
        and any(map(str.isalnum, word.text))
    ]
    if not near or right - left < 0.55 * near[0].size:
        return None
    if any(word.text not in _TICKS or not holds(box, (word.left, top) * 2) for word in inside):
        return None
    return Word("", left, right, near[0].base, near[0].size), inside


def _state(pixels: Any) -> str:
    """Nothing if it is one patch of colour, as a bullet is."""
    height, width = pixels.shape[:2]
    grey = pixels.min(axis=2).astype(int)
    inner = grey[
        round(0.27 * height) : round(0.73 * height), round(0.27 * width) : round(0.73 * width)
    ]
    if not inner.size or np.ptp(grey) < _INK / 2:
        return ""
    if np.ptp(inner) > _INK:
        return "☒"
    if inner.mean() > grey.min() + _INK / 2:
        return "☐"
    ring = grey[height // 2, width // 8 : width - width // 8]
    return "☒" if np.ptp(ring) > _INK else ""
