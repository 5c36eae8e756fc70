"""Whether a page shows something that its text cannot say: a scan, a photograph or a chart."""

from itertools import pairwise

from groundwire.documents.pdf.drawing import (
    Drawing,
    Rectangle,
    area,
    core,
    figures_of,
    is_one_figure,
    overlaps,
    thickness,
)

_LEAST_SHARE = 0.03  # Of the page. A logo has less.
_LEAST_BAR, _LEAST_CURVE = 5, 30  # In points.


def has_pictures(drawing: Drawing, frame: Rectangle) -> bool:
    if sum(area(e.box) for e in drawing.paints if e.picture) > _LEAST_SHARE * area(frame):
        return True
    # A table's shading has words on it, and a chart's bars and slices have few.
    fills = [core(e.box) for e in drawing.paints if not e.light and thickness(e.box) > _LEAST_BAR]
    if sum(not met for met in overlaps(fills, [text.box for text in drawing.texts])) > 1:
        return True
    large = (e for e in drawing.paths if thickness(e.box) > _LEAST_CURVE and not is_one_figure(e))
    return any(
        min(abs(x - next_x), abs(y - next_y)) > 2 * _LEAST_BAR
        for path in large
        for figure in figures_of(path)
        for (x, y), (next_x, next_y) in pairwise(figure)
    )
