"""Which of a page's pieces of text show."""

from typing import Any

import pypdfium2.raw as pdfium

from groundwire.documents.pdf.drawing import (
    Drawing,
    Paint,
    Rectangle,
    Text,
    area,
    around,
    core,
    holds,
    length,
    overlaps,
    thickness,
)
from groundwire.documents.pdf.ink import Ink
from groundwire.documents.unseen import FAINTEST
from groundwire.runtime.threads import checkpoint

OUTLINES = 200  # So many drawings and no text are letters that were turned into curves.

_FINE_POINTS = 2
_STAMP_POINTS = 600  # The length of the text that a scan may carry as a stamp or a number.


class Looks:
    """Which pieces of text are `hidden`, and which may be `partly` so.

    Drawing a page is slow, so it is done only for text that is unusual or has paint in its way.
    """

    def __init__(self, page: Any, drawing: Drawing) -> None:
        self.hidden: list[Text] = []
        self.partly: list[Text] = []
        self._drawing, self._frame = drawing, page.get_bbox()
        self._scan: set[int] = set()
        pictured = sum(area(paint.box) for paint in drawing.paints if paint.picture)
        self._mostly_pictures = pictured > area(self._frame) / 2
        only_a_layer = self._mostly_pictures and all(text.unpainted for text in drawing.texts)
        met = overlaps([core(t.box) for t in drawing.texts], [p.box for p in drawing.paints])
        doubted: list[tuple[Text, list[Paint]]] = []
        for text, places in zip(drawing.texts, met, strict=True):
            paints = [drawing.paints[place] for place in places]
            if only_a_layer and paints and paints[-1].picture:
                continue
            if self._is_off_page(text) or (text.unpainted and not self._could_be_scan(paints)):
                self.hidden.append(text)
            # Text with no extent is spaces, or is in a font that this machine lacks.
            elif text.unpainted or (
                thickness(text.box) > 0 and (not text.plain or self._is_hindered(text, paints))
            ):
                doubted.append((text, paints))
        if doubted:
            self._ink = Ink(page, drawing.texts, [text for text, _ in doubted])
            self._judge(doubted, only_a_layer)

    def unseen(self, text: Text, word: list[Rectangle]) -> list[bool]:
        """For each letter of a word of `text`, which is one of `partly`."""
        if text.order in self._scan:  # OCR places words well, but not their letters.
            whole = around([end for box in word for end in (box[:2], box[2:])])
            return [thickness(whole) > 0 and not self._ink.has_print(core(whole))] * len(word)
        return [thickness(box) > 0 and not self._leaves_a_mark(text, box) for box in word]

    def _judge(self, doubted: list[tuple[Text, list[Paint]]], only_a_layer: bool) -> None:
        under_scan: list[tuple[Text, list[Paint]]] = []
        for text, paints in doubted:
            checkpoint()
            if text.mode == pdfium.FPDF_TEXTRENDERMODE_CLIP:  # What is painted next fills it.
                self.hidden += [] if self._ink.has_print(text.box) else [text]
            elif not text.unpainted and self._leaves_a_mark(text, text.box):
                self.partly += [text] if self._is_hindered(text, paints) else []
            elif text.unpainted or any(p.picture and p.order > text.order for p in paints):
                under_scan.append((text, paints))
            else:
                self.hidden.append(text)
        if not (only_a_layer or self._is_scan([text for text, _ in under_scan])):
            self.hidden += (text for text, _ in under_scan)
            return
        for text, paints in under_scan:
            if any(paint.picture for paint in paints) and not paints[-1].picture:
                self._scan.add(text.order)  # Something was painted over this part of the scan.
                self.partly.append(text)

    def _leaves_a_mark(self, text: Text, box: Rectangle) -> bool:
        """A dot or a dash is so fine that it comes out paler than its letters."""
        faintest = FAINTEST if thickness(box) > _FINE_POINTS else FAINTEST / 4
        return self._ink.strength(text, core(box)) > faintest

    def _is_scan(self, layer: list[Text]) -> bool:
        """Whether this unseen text spells out print that is seen, and is the page's main text."""
        own = sum(length(text.box) for text in layer)
        printed = sum(length(text.box) for text in layer if self._ink.has_print(text.box))
        apart = {text.order for text in (*layer, *self.hidden)}
        rest = sum(length(text.box) for text in self._drawing.texts if text.order not in apart)
        main = own > 1.5 * rest or (self._mostly_pictures and own > _STAMP_POINTS)
        return main and printed > own / 2

    def _could_be_scan(self, paints: list[Paint]) -> bool:
        return len(self._drawing.paths) > OUTLINES or any(paint.picture for paint in paints)

    def _is_off_page(self, text: Text) -> bool:
        (left, bottom, right, top), frame = text.box, self._frame
        return bool(right < frame[0] or top < frame[1] or left > frame[2] or bottom > frame[3])

    def _is_hindered(self, text: Text, paints: list[Paint]) -> bool:
        """Whether some of its letters may show and others not."""
        if text.clipped or not holds(self._frame, text.box):
            return True
        if text.plain:
            return any(paint.order > text.order or not paint.light for paint in paints)
        return bool(paints)
