"""What a page draws, in order: its pieces of text, and the paint that may hide them."""

import ctypes
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from groundwire.documents.symbols import embedded_symbols
from groundwire.documents.unseen import TINY_POINTS
from groundwire.runtime.threads import checkpoint

Point = tuple[float, float]
Rectangle = tuple[float, float, float, float]  # Left, bottom, right and top, in the page's points.

UNSHOWN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW

_DARK, _LIGHT = 150, 190  # Any colour with a channel below the first shows on one above the second.
_WHITE, _SEE_THROUGH = 250, 200
_HAIRLINE = 2.0
_MOST_SEGMENTS = 2000
_PAIRS_AT_ONCE = 1_000_000
_MORE_THAN_A_GLYPH = re.compile(r"\d.*\d|[a-z]{4}|\S\s+\S", re.ASCII | re.IGNORECASE)
_NO_PAINT = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP, pdfium.FPDF_ANNOT_TEXT)


class Colour(NamedTuple):
    darkest: int  # Of its channels.
    opacity: int

    @property
    def is_faint(self) -> bool:
        """White is not, since it is for dark grounds."""
        return self.opacity < _SEE_THROUGH or _DARK <= self.darkest < _WHITE


class Text(NamedTuple):
    handle: Any
    order: int
    box: Rectangle
    mode: int
    unpainted: bool  # As the layer of a scan is.
    plain: bool  # Dark, opaque, and in no layer: it shows unless something is in its way.
    clipped: bool
    small: bool
    symbols: dict[int, str]  # What its characters show as, if its font is one of symbols.
    colour: Colour


class Paint(NamedTuple):
    order: int
    box: Rectangle
    light: bool = False
    picture: bool = False


class Path(NamedTuple):
    handle: Any
    box: Rectangle
    matrix: PdfMatrix | None  # Of the forms that it stands in.
    pen: float  # The width of its stroke.
    white: bool


class Drawing:
    def __init__(self, page: Any) -> None:
        self.texts: list[Text] = []
        self.paints: list[Paint] = []
        self.paths: list[Path] = []
        self._order = 0
        self._opacity = 255  # Of the forms that are being drawn.
        self._fonts: dict[int, dict[int, str]] = {}
        self._edges = [ctypes.c_float() for _ in range(4)]
        self._channels = [ctypes.c_uint() for _ in range(4)]
        self._name = (pdfium.FPDF_WCHAR * 4)()
        self._length = ctypes.c_ulong()
        count = pdfium.FPDFPage_CountObjects(page.raw)
        self._add((pdfium.FPDFPage_GetObject(page.raw, n) for n in range(count)), None, False)
        for note in annotations(page):
            if pdfium.FPDFAnnot_GetSubtype(note) not in _NO_PAINT and is_shown(note):
                self.paints.append(Paint(self._order + 1, rectangle_of(note)))

    def _add(self, handles: Iterator[Any], matrix: PdfMatrix | None, clipped: bool) -> None:
        for handle in handles:
            self._order += 1
            if not self._order % 1000:
                checkpoint()
            kind = pdfium.FPDFPageObj_GetType(handle)
            if kind == pdfium.FPDF_PAGEOBJ_FORM:
                count, own = pdfium.FPDFFormObj_CountObjects(handle), matrix_of(handle, matrix)
                inner = (pdfium.FPDFFormObj_GetObject(handle, n) for n in range(count))
                outer, (_, alpha) = (
                    self._opacity,
                    self._colour(pdfium.FPDFPageObj_GetFillColor, handle),
                )
                self._opacity = min(outer, alpha)
                self._add(inner, own, clipped or _is_cut(handle))
                self._opacity = outer
                continue
            left, bottom, right, top = self._edges
            pdfium.FPDFPageObj_GetBounds(handle, left, bottom, right, top)
            box = left.value, bottom.value, right.value, top.value
            box = matrix.on_rect(*box) if matrix else box
            if kind == pdfium.FPDF_PAGEOBJ_TEXT:
                self._add_text(handle, box, matrix, clipped or _is_cut(handle))
            elif kind == pdfium.FPDF_PAGEOBJ_PATH:
                self._add_path(handle, box, matrix)
            else:
                picture = kind == pdfium.FPDF_PAGEOBJ_IMAGE
                self.paints.append(Paint(self._order, box, picture=picture))

    def _add_text(
        self, handle: Any, box: Rectangle, matrix: PdfMatrix | None, clipped: bool
    ) -> None:
        _drop_replacement(handle)
        mode = pdfium.FPDFTextObj_GetTextRenderMode(handle)
        filled = mode == pdfium.FPDF_TEXTRENDERMODE_FILL
        darkest, alpha = self._colour(pdfium.FPDFPageObj_GetFillColor, handle)
        unpainted = mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE or (filled and not alpha)
        # PDFium does not tell which layer a form is in, so its text is never plain.
        plain = filled and darkest < _DARK and not matrix and not self._in_layer(handle)
        small = thickness(box) < 1.5 * TINY_POINTS and _type_size(handle, matrix) <= TINY_POINTS
        colour = Colour(darkest, min(alpha, self._opacity))
        traits = unpainted, plain, clipped, small, self._symbols(handle)
        self.texts.append(Text(handle, self._order, box, mode, *traits, colour))

    def _symbols(self, handle: Any) -> dict[int, str]:
        if (key := address(font := pdfium.FPDFTextObj_GetFont(handle))) not in self._fonts:
            pdfium.FPDFFont_GetBaseFontName(font, name := ctypes.create_string_buffer(128), 128)
            self._fonts[key] = embedded_symbols(name.value.decode("latin-1"))
        return self._fonts[key]

    def _add_path(self, handle: Any, box: Rectangle, matrix: PdfMatrix | None) -> None:
        filled, stroked, pen = ctypes.c_int(), ctypes.c_int(), ctypes.c_float()
        pdfium.FPDFPath_GetDrawMode(handle, filled, stroked)
        get = pdfium.FPDFPageObj_GetStrokeColor if stroked else pdfium.FPDFPageObj_GetFillColor
        darkest, alpha = self._colour(get, handle)
        width = 0.0
        if stroked:
            pdfium.FPDFPageObj_GetStrokeWidth(handle, pen)
            own = matrix_of(handle, matrix)
            width = pen.value * math.sqrt(abs(own.a * own.d - own.b * own.c))
        if (filled and thickness(box) > _HAIRLINE) or width > _HAIRLINE:
            light = not stroked and darkest > _LIGHT and not self._in_layer(handle)
            self.paints.append(Paint(self._order, box, light))
        if alpha and (filled or stroked):
            self.paths.append(Path(handle, box, matrix, width, darkest == 255))

    def _colour(self, get: Any, handle: Any) -> tuple[int, int]:
        """Its darkest channel, and its opacity. An unknown colour is taken for grey."""
        red, green, blue, alpha = self._channels
        if not get(handle, red, green, blue, alpha):
            return _DARK, 255
        return min(red.value, green.value, blue.value), alpha.value

    def _in_layer(self, handle: Any) -> bool:
        """Of optional content, or one that is blended with the page."""
        for mark in _marks(handle):
            pdfium.FPDFPageObjMark_GetName(mark, self._name, 8, self._length)
            if self._length.value == 6 and self._name[:2] == [*b"OC"]:
                return True
        return bool(pdfium.FPDFPageObj_HasTransparency(handle))


def _marks(handle: Any) -> list[Any]:
    count = pdfium.FPDFPageObj_CountMarks(handle)
    return [pdfium.FPDFPageObj_GetMark(handle, number) for number in range(count)] if count else []


def _drop_replacement(handle: Any) -> None:
    """PDFium reads a mark's ActualText for what is drawn. It is trusted for one glyph alone."""
    for mark in _marks(handle):
        if pdfium.FPDFPageObjMark_GetParamValueType(mark, b"ActualText"):
            size = ctypes.c_ulong()
            pdfium.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", None, 0, size)
            given = (ctypes.c_ubyte * size.value)()
            pdfium.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", given, len(given), size)
            if _MORE_THAN_A_GLYPH.search(_decoded(bytes(given))):
                pdfium.FPDFPageObjMark_RemoveParam(handle, mark, b"ActualText")


def _decoded(string: bytes) -> str:
    return string.decode("utf-16" if string.startswith(b"\xfe\xff") else "latin-1", "replace")


def _is_cut(handle: Any) -> bool:
    """PDFium drops a clipping rectangle that holds the whole object."""
    return bool(pdfium.FPDFClipPath_CountPaths(pdfium.FPDFPageObj_GetClipPath(handle)) >= 0)


def _type_size(handle: Any, outer: PdfMatrix | None) -> float:
    size, matrix = ctypes.c_float(), matrix_of(handle, outer)
    pdfium.FPDFTextObj_GetFontSize(handle, size)
    return abs(size.value) * min(math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d))


def matrix_of(handle: Any, outer: PdfMatrix | None) -> PdfMatrix:
    pdfium.FPDFPageObj_GetMatrix(handle, raw := pdfium.FS_MATRIX())
    return PdfMatrix.from_raw(raw).multiply(outer) if outer else PdfMatrix.from_raw(raw)


def figures_of(path: Path) -> list[list[Point]]:
    """The points of each, in the page's terms. One path may draw many."""
    checkpoint()
    matrix, x, y = matrix_of(path.handle, path.matrix), ctypes.c_float(), ctypes.c_float()
    figures: list[list[Point]] = []
    for number in range(min(pdfium.FPDFPath_CountSegments(path.handle), _MOST_SEGMENTS)):
        segment = pdfium.FPDFPath_GetPathSegment(path.handle, number)
        if not figures or pdfium.FPDFPathSegment_GetType(segment) == pdfium.FPDF_SEGMENT_MOVETO:
            figures.append([])
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        figures[-1].append(matrix.on_point(x.value, y.value))
    return figures


def is_one_figure(path: Path) -> bool:
    """Of four corners, as a cell's shading or its frame is. This spares reading them."""
    return bool(pdfium.FPDFPath_CountSegments(path.handle) == 5)


def address(handle: Any) -> int:
    """Two handles of one object are not equal, but their addresses are."""
    return ctypes.addressof(handle.contents) if handle else 0


def annotations(page: Any) -> Iterator[Any]:
    for number in range(pdfium.FPDFPage_GetAnnotCount(page)):
        checkpoint()
        with _opened(page, number) as note:
            yield note


@contextmanager
def _opened(page: Any, number: int) -> Iterator[Any]:
    note = pdfium.FPDFPage_GetAnnot(page, number)
    try:
        yield note
    finally:
        pdfium.FPDFPage_CloseAnnot(note)


def is_shown(note: Any) -> bool:
    return not pdfium.FPDFAnnot_GetFlags(note) & UNSHOWN


def rectangle_of(note: Any) -> Rectangle:
    pdfium.FPDFAnnot_GetRect(note, box := pdfium.FS_RECTF())
    return around([(box.left, box.bottom), (box.right, box.top)])


def around(points: Sequence[tuple[float, float]]) -> Rectangle:
    across, up = zip(*points, strict=True)
    return min(across), min(up), max(across), max(up)


def thickness(box: Rectangle) -> float:
    return min(box[2] - box[0], box[3] - box[1])


def length(box: Rectangle) -> float:
    return max(box[2] - box[0], box[3] - box[1])


def area(box: Rectangle) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def core(box: Rectangle) -> Rectangle:
    """Without the edge that a neighbour may touch."""
    edge = thickness(box) / 5
    return box[0] + edge, box[1] + edge, box[2] - edge, box[3] - edge


def holds(box: Rectangle, inner: Rectangle) -> bool:
    return box[0] <= inner[0] and box[1] <= inner[1] and inner[2] <= box[2] and inner[3] <= box[3]


def overlaps(some: Sequence[Rectangle], others: Sequence[Rectangle]) -> Iterator[list[int]]:
    """For each of `some`, the places of the others that it meets."""
    left, bottom, right, top = np.array(others).reshape(-1, 4).T
    step = _PAIRS_AT_ONCE // (len(others) + 1) + 1
    for start in range(0, len(some), step):
        checkpoint()
        one = np.array(some[start : start + step]).T[:, :, None]
        met = (one[0] <= right) & (left <= one[2]) & (one[1] <= top) & (bottom <= one[3])
        for row, any_met in zip(met, met.any(axis=1), strict=True):
            yield row.nonzero()[0].tolist() if any_met else []
