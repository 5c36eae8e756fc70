"""Whether text leaves a mark, found by drawing its page with it and without it.

This one test serves for every way of hiding: colour, transparency, clipping, cover and layers.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium
from pypdfium2 import PdfBitmap

from groundwire.documents.pdf.drawing import Rectangle, Text, area, around, core
from groundwire.runtime.threads import checkpoint

_SCALE = 1.5
_MOST_PIXELS = 4_000_000
_FEWEST_PIXELS = 3
_MOST_SHEETS = 12
_PRINT = 48  # Print differs from its paper by more than this, and the grain of paper by less.


class View:
    """The part of a page that holds these boxes, as pixels."""

    def __init__(self, page: Any, boxes: Sequence[Rectangle]) -> None:
        self._page, whole = page, page.get_bbox()
        left, bottom, right, top = around([end for box in boxes for end in (box[:2], box[2:])])
        left, bottom = max(left - 1, whole[0]), max(bottom - 1, whole[1])
        right, top = max(min(right + 1, whole[2]), left), max(min(top + 1, whole[3]), bottom)
        scale = min(_SCALE, math.sqrt(_MOST_PIXELS / (area((left, bottom, right, top)) + 1)))
        self._scale, self._left, self._top = scale, left, top
        self.shape = int((top - bottom) * scale) + 1, int((right - left) * scale) + 1
        placing = whole[0] - left, top - whole[3], whole[2] - whole[0], whole[3] - whole[1]
        self._placing = [round(scale * each) for each in placing]

    def drawn(self) -> Any:
        checkpoint()
        height, width = self.shape
        with closing(PdfBitmap.new_native(width, height, pdfium.FPDFBitmap_BGR)) as bitmap:
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
            upright = -pdfium.FPDFPage_GetRotation(self._page) % 4
            pdfium.FPDF_RenderPageBitmap(
                bitmap, self._page, *self._placing, upright, pdfium.FPDF_ANNOT
            )
            return bitmap.to_numpy().copy()

    def at(self, box: Rectangle) -> tuple[slice, slice]:
        scale, left, top = self._scale, self._left, self._top
        down = _pixels((top - box[3]) * scale, (top - box[1]) * scale)
        return down, _pixels((box[0] - left) * scale, (box[2] - left) * scale)

    def has_print(self, pixels: Any, box: Rectangle) -> bool:
        part = pixels[self.at(box)]
        return bool(part.size and np.ptp(part, axis=(0, 1)).max() > _PRINT)


class Ink:
    """`doubted` are those of the page's `texts` that will be asked about."""

    def __init__(self, page: Any, texts: Sequence[Text], doubted: Sequence[Text]) -> None:
        self._view = view = View(page, [text.box for text in doubted])
        self._changes: dict[int, Any] = {}
        with switched(texts, on=False):
            self._ground = view.drawn()
            for sheet in _apart(doubted, view):
                with switched(sheet, on=True):
                    pixels = view.drawn()
                change = np.maximum(pixels, self._ground) - np.minimum(pixels, self._ground)
                self._changes |= dict.fromkeys((text.order for text in sheet), change)

    def strength(self, text: Text, box: Rectangle) -> int:
        """By how much the text changes the page within this box, from 0 to 255."""
        return int(self._changes[text.order][self._view.at(box)].max(initial=0))

    def has_print(self, box: Rectangle) -> bool:
        """Whether something shows there without any of the page's text, as a scan's letters do."""
        return self._view.has_print(self._ground, box)


def _pixels(start: float, end: float) -> slice:
    """Letters are moved to whole pixels, so a narrow one is looked for beside its place too."""
    spare = max(_FEWEST_PIXELS - (end - start), 0) / 2
    return slice(max(int(start - spare), 0), max(math.ceil(end + spare), 0))


def switch(texts: Sequence[Text], *, on: bool) -> None:
    """Text that is off is neither drawn nor read. The file is not changed."""
    for text in texts:
        pdfium.FPDFPageObj_SetIsActive(text.handle, on)


@contextmanager
def switched(texts: Sequence[Text], *, on: bool) -> Iterator[None]:
    switch(texts, on=on)
    try:
        yield
    finally:
        switch(texts, on=not on)


def _apart(texts: Sequence[Text], view: View) -> list[list[Text]]:
    """In sheets on which none overlaps another, so that none gets credit for another's ink."""
    sheets: list[tuple[list[Text], Any]] = []
    for text in (text for text in texts if not text.unpainted):
        inner = view.at(core(core(text.box)))
        free = next((sheet for sheet in sheets if not sheet[1][inner].any()), None)
        if free is None and len(sheets) < _MOST_SHEETS:
            sheets.append(([], np.zeros(view.shape, bool)))
        sheet, taken = free or sheets[-1]
        sheet.append(text)
        taken[view.at(core(text.box))] = True
    return [sheet for sheet, _ in sheets]
