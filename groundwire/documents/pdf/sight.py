"""A page's text as a person sees it: without what is hidden or struck out."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import compress, count, groupby
from typing import Any

import pypdfium2.raw as pdfium

from groundwire.documents.pdf.drawing import Drawing, Text, address, area, core, overlaps
from groundwire.documents.pdf.ink import switch, switched
from groundwire.documents.pdf.looks import Looks
from groundwire.documents.pdf.marks import marks_among
from groundwire.documents.pdf.strikes import Strikes
from groundwire.documents.pdf.text_layer import characters
from groundwire.documents.unseen import TINY_POINTS
from groundwire.runtime.threads import checkpoint

MAX_PAGE_CHARACTERS = 200_000

_WORD = re.compile(r"[^\s\x00]+")


class Sight:
    """Each of `layers` is a text page of PDFium's and its characters, with spaces for the unseen.

    PDFium drops text that repeats other text in the same place, and the one that it keeps may be
    the hidden one. So wholly hidden text is switched off, for as long as the page is open, and
    text that has other text pasted over a part of it is read as a layer of its own.
    Watermarks and stamps are kept apart, in `marks`.
    """

    def __init__(self, page: Any) -> None:
        self._opened: list[_Layer] = []
        self._page = page
        drawing, layer = Drawing(page), self._open()
        looks = Looks(page, drawing)
        hidden = [*looks.hidden, *(t for t in drawing.texts if t.small and layer.is_tiny(t))]
        if gone := list(filter(layer.places_of, hidden)):
            switch(gone, on=False)
            layer = self._open()
        off = {text.order for text in gone}
        shown = [text for text in drawing.texts if text.order not in off]
        cut = [text for text in looks.partly if any(True for _ in layer.unseen(text, looks))]
        met = overlaps([core(text.box) for text in cut], [text.box for text in shown])
        marks = {text.order: text for text in marks_among(shown, page.get_bbox())}
        patched = {t.order for t, others in zip(cut, met, strict=True) if others[1:]} - marks.keys()
        layers = [layer]
        if patched or marks:
            rest = {text.order for text in shown} - patched - marks.keys()
            kept = filter(None, (rest, patched, marks))
            layers = [self._without([t for t in shown if t.order not in some]) for some in kept]
        strikes = Strikes(page, drawing)
        self.left_out = bool(gone)
        self.layers: list[tuple[Any, str]] = []
        for layer in layers:
            unseen = {place for text in hidden for place in layer.places_of(text)}
            unseen.update(place for text in cut for place in layer.unseen(text, looks))
            unseen.update(strikes.struck(layer.handle.raw, layer.places_of))
            self.left_out |= bool(unseen)
            self.layers.append((layer.handle, layer.spelled(shown, unseen)))
        self.marks = [self.layers.pop()] if marks else []
        self.drawing = drawing

    def close(self) -> None:
        for layer in self._opened:
            layer.handle.close()

    def _open(self) -> "_Layer":
        self._opened.append(_Layer(self._page.get_textpage()))
        return self._opened[-1]

    def _without(self, texts: list[Text]) -> "_Layer":
        with switched(texts, on=False):
            return self._open()


class _Layer:
    def __init__(self, handle: Any) -> None:
        if handle.count_chars() > MAX_PAGE_CHARACTERS:
            raise OverflowError(f"a page has over {MAX_PAGE_CHARACTERS:,} characters")
        self.handle, self._text = handle, characters(handle)

    def places_of(self, text: Text) -> list[int]:
        """Without its spaces."""
        return self._places.get(address(text.handle), [])

    def unseen(self, text: Text, looks: Looks) -> Iterator[int]:
        checkpoint()
        for _, run in groupby(enumerate(self.places_of(text)), lambda pair: pair[1] - pair[0]):
            places = [place for _, place in run]
            word = [self.handle.get_charbox(place) for place in places]
            yield from compress(places, looks.unseen(text, word))

    def is_tiny(self, text: Text) -> bool:
        """A font of bitmaps states no true size, so the room that its letters take must agree."""
        places = self.places_of(text)
        has_letters = any(self._text[place].isalnum() for place in places)
        return has_letters and 0 < area(text.box) < len(places) * TINY_POINTS**2

    def spelled(self, texts: list[Text], unseen: set[int]) -> str:
        changes = {
            place: self._text[place].translate(text.symbols)
            for text in texts
            if text.symbols
            for place in self.places_of(text)
        } | dict.fromkeys(unseen, " ")
        return "".join(map(changes.get, count(), self._text)) if changes else self._text

    @cached_property
    def _places(self) -> dict[int, list[int]]:
        """Most pages never need this, and most words are in one piece."""
        places = defaultdict[int, list[int]](list)
        for word in _WORD.finditer(self._text):
            start, end = word.span()
            if (first := self._owner(start)) == self._owner(end - 1):
                places[first] += range(start, end)
            else:
                for place in range(start, end):
                    places[self._owner(place)].append(place)
        return places

    def _owner(self, place: int) -> int:
        return address(pdfium.FPDFText_GetTextObject(self.handle.raw, place))
