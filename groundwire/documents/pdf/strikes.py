"""Lines drawn through text. A redline's "60" and "30" would otherwise read as "6030"."""

import ctypes
import math
from collections.abc import Callable, Iterable, Iterator
from itertools import compress
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from groundwire.documents.pdf.drawing import (
    Drawing,
    Path,
    Point,
    Rectangle,
    Text,
    annotations,
    around,
    figures_of,
    holds,
    is_one_figure,
    is_shown,
    overlaps,
    rectangle_of,
    thickness,
)
from groundwire.runtime.threads import checkpoint

_THICKEST = 6.0  # In points.
_SHORTEST = 2.0
# In sizes of the type. An underline lies below the baseline, and an overline above the capitals.
_LOWEST, _HIGHEST, _WIDEST = 0.12, 0.56, 0.4
_STEEPEST = 0.35


class _Rule(NamedTuple):
    start: Point
    end: Point
    width: float
    white: bool = False


class _Letter(NamedTuple):
    place: int
    origin: Point
    direction: Point
    advance: float
    size: float


class Strikes:
    def __init__(self, page: Any, drawing: Drawing) -> None:
        texts = [text for text in drawing.texts if thickness(text.box) > 0]
        boxes = [text.box for text in texts]
        waists = list(map(_waist, boxes))
        paths = [path for path in drawing.paths if not _is_a_box(path)]
        crossing = zip(paths, overlaps([path.box for path in paths], waists), strict=True)
        rules = [rule for path, met in crossing if met for rule in _rules(path)]
        self._marked: list[Rectangle] = []
        for note in filter(is_shown, annotations(page)):
            rules += _drawn_by(note)
            self._marked += _marked_by(note)
        lines = overlaps([around([rule.start, rule.end]) for rule in rules], waists)
        rules = list(compress(rules, lines))
        # A dot that is drawn by itself lies below the line that strikes its number.
        near = overlaps([_grown(around([rule.start, rule.end])) for rule in rules], boxes)
        self._rules = [
            (rule, [texts[n] for n in met if _could_strike(rule, texts[n])])
            for rule, met in zip(rules, near, strict=True)
        ]
        self._under = [[texts[n] for n in met] for met in overlaps(self._marked, boxes)]

    def struck(self, layer: Any, places_of: Callable[[Text], list[int]]) -> Iterator[int]:
        known: dict[int, list[_Letter]] = {}

        def letters(texts: list[Text]) -> Iterator[_Letter]:
            for text in texts:
                checkpoint()
                if text.order not in known:
                    known[text.order] = [_letter(layer, place) for place in places_of(text)]
                yield from known[text.order]

        for rule, texts in self._rules:
            yield from _crossed(rule, letters(texts))
        for box, texts in zip(self._marked, self._under, strict=True):
            yield from (each.place for each in letters(texts) if holds(box, _middle(each) * 2))


def _could_strike(rule: _Rule, text: Text) -> bool:
    """Not if it runs across a line of text, as a column's rule does, or is the paper's colour."""
    (x, y), (other_x, other_y) = rule.start, rule.end
    width, height = text.box[2] - text.box[0], text.box[3] - text.box[1]
    along, across = (width, height) if abs(other_x - x) > abs(other_y - y) else (height, width)
    return across < 2 * (along + _THICKEST) and not (rule.white and text.plain)


def _crossed(rule: _Rule, letters: Iterable[_Letter]) -> list[int]:
    """A strike starts and ends about where its text does. A table's or a chart's line goes on."""
    crossed = [letter for letter in letters if _runs_through(rule, letter)]
    if not crossed:
        return []
    distances = [math.dist(rule.start, _middle(letter)) for letter in crossed]
    whole = math.dist(rule.start, rule.end) - crossed[0].size
    spanned, covered = max(distances) - min(distances), sum(each.advance for each in crossed)
    fits = spanned > 0.55 * whole and covered > 0.2 * whole
    return [letter.place for letter in crossed] if fits or covered > 0.8 * whole else []


def _runs_through(rule: _Rule, letter: _Letter) -> bool:
    (x, y), (cos, sin) = letter.origin, letter.direction
    (start, first), (end, last) = sorted(
        ((a - x) * cos + (b - y) * sin, (b - y) * cos - (a - x) * sin) for a, b in rule[:2]
    )
    if not start < letter.advance / 2 < end or abs(last - first) > _STEEPEST * (end - start):
        return False
    # A line drawn by hand may run from the foot of a word to its top, so its middle counts too.
    heights = (
        first + (last - first) * (letter.advance / 2 - start) / (end - start),
        (first + last) / 2,
    )
    through = any(_LOWEST < height / letter.size < _HIGHEST for height in heights)
    return through and rule.width < _WIDEST * letter.size


def _letter(layer: Any, place: int) -> _Letter:
    x, y, box, matrix = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF(), pdfium.FS_MATRIX()
    pdfium.FPDFText_GetCharOrigin(layer, place, x, y)
    pdfium.FPDFText_GetLooseCharBox(layer, place, box)
    pdfium.FPDFText_GetMatrix(layer, place, matrix)
    angle = math.atan2(matrix.b, matrix.a)
    sides = box.right - box.left, box.top - box.bottom
    advance, height = sides if abs(matrix.a) > abs(matrix.b) else sides[::-1]
    size = math.hypot(matrix.c, matrix.d) * pdfium.FPDFText_GetFontSize(layer, place)
    size = size if size > 2 else max(height, 1)  # A font of bitmaps states no true size.
    return _Letter(place, (x.value, y.value), (math.cos(angle), math.sin(angle)), advance, size)


def _middle(letter: _Letter) -> Point:
    (x, y), (cos, sin) = letter.origin, letter.direction
    along, up = letter.advance / 2, letter.size / 3
    return x + along * cos - up * sin, y + along * sin + up * cos


def _waist(box: Rectangle) -> Rectangle:
    """Where a strike would cross: clear of the rules that touch the tails and tops of letters."""
    left, bottom, right, top = box
    edge = 0.3 * thickness(box)
    return left + edge, bottom + edge, right - edge, top - edge


def _grown(box: Rectangle) -> Rectangle:
    return box[0] - _THICKEST, box[1] - _THICKEST, box[2] + _THICKEST, box[3] + _THICKEST


def _is_a_box(path: Path) -> bool:
    return thickness(path.box) > 2 * _THICKEST and is_one_figure(path)


def _rules(path: Path) -> Iterator[_Rule]:
    for figure in figures_of(path):
        yield from (rule._replace(white=path.white) for rule in _as_rule(figure, path.pen))


def _as_rule(points: list[Point], pen: float) -> Iterator[_Rule]:
    """The line that a figure makes, if it is long and thin."""
    left, bottom, right, top = around(points)
    axis = int(top - bottom > right - left)
    low, high = (bottom, top) if axis else (left, right)
    if high - low < _SHORTEST:
        return
    ends = (around([p for p in points if abs(p[axis] - edge) < 0.5]) for edge in (low, high))
    (x, y), end = (((box[0] + box[2]) / 2, (box[1] + box[3]) / 2) for box in ends)
    span = math.dist((x, y), end)
    offsets = [((b - y) * (end[0] - x) - (a - x) * (end[1] - y)) / span for a, b in points]
    if (width := pen + max(offsets) - min(offsets)) < min(_THICKEST, span / 2):
        yield _Rule((x, y), end, width)


def _drawn_by(note: Any) -> Iterator[_Rule]:
    kind = pdfium.FPDFAnnot_GetSubtype(note)
    figures: list[Any] = []
    if kind == pdfium.FPDF_ANNOT_LINE:
        figures.append(ends := [pdfium.FS_POINTF(), pdfium.FS_POINTF()])
        pdfium.FPDFAnnot_GetLine(note, *ends)
    elif kind == pdfium.FPDF_ANNOT_POLYLINE:
        figures.append(_points(pdfium.FPDFAnnot_GetVertices, note))
    elif kind == pdfium.FPDF_ANNOT_INK:
        strokes = range(pdfium.FPDFAnnot_GetInkListCount(note))
        figures += (_points(pdfium.FPDFAnnot_GetInkListPath, note, n) for n in strokes)
    elif kind == pdfium.FPDF_ANNOT_SQUARE:
        left, bottom, right, top = rectangle_of(note)
        yield from _as_rule([(x, y) for x in (left, right) for y in (bottom, top)], 0)
    for figure in filter(len, figures):
        yield from _as_rule([(point.x, point.y) for point in figure], 0)


def _points(get: Any, *arguments: Any) -> Any:
    points = (pdfium.FS_POINTF * get(*arguments, None, 0))()
    get(*arguments, points, len(points))
    return points


def _marked_by(note: Any) -> Iterator[Rectangle]:
    if pdfium.FPDFAnnot_GetSubtype(note) != pdfium.FPDF_ANNOT_STRIKEOUT:
        return
    if not (count := pdfium.FPDFAnnot_CountAttachmentPoints(note)):
        yield rectangle_of(note)
    for number in range(count):
        pdfium.FPDFAnnot_GetAttachmentPoints(note, number, quad := pdfium.FS_QUADPOINTSF())
        yield around([(getattr(quad, f"x{n}"), getattr(quad, f"y{n}")) for n in "1234"])
