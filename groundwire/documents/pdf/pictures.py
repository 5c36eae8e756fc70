"""The picture of a PDF's page, and where on it a quote stands."""

import ctypes
import io
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
import regex

from groundwire.documents.pdf import is_scan
from groundwire.documents.pdf.forms import entries
from groundwire.documents.pdf.ocr import recognised
from groundwire.documents.pdf.sight import Sight
from groundwire.documents.pdf.spans import Word
from groundwire.documents.pdf.turns import PDFIUM
from groundwire.errors import InputError
from groundwire.runtime.threads import checkpoint

_PIXELS = 1500
_QUALITY = 45
_BLANK = 200
_MARGIN = 0.025
_FEW_WORDS = 25
_NEARBY = 8
_MOST_WORDS = 10_000  # More cannot be made out in a picture of this size.
# Scripts without spaces have a token for each character. PDFium joins a broken word with \x02.
_TOKEN = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[[\w\x02]--[\p{Han}\p{Hiragana}\p{Katakana}]]+",
    regex.V1,
)


class Box(NamedTuple):
    """In fractions of the picture, from its top left."""

    left: float
    top: float
    right: float
    bottom: float


class Picture:
    """`image` is WebP. It leaves out blank margins at the sides, so that the text shows larger."""

    def __init__(self, path: Path, number: int) -> None:
        checkpoint()
        try:
            with PDFIUM.turn(), closing(pypdfium2.PdfDocument(path)) as pdf:
                pdf.init_forms()
                with closing(pdf[number - 1]) as page, closing(Sight(page)) as sight:
                    scale = _PIXELS / max(page.get_size())
                    with closing(page.render(scale)) as bitmap:
                        image, pixels = bitmap.to_pil().copy(), bitmap.to_numpy().copy()
                    tokens = [
                        *islice(_printed(page, sight), _MOST_WORDS),
                        *_filled_in(page, pdf.formenv),
                    ]
                    scanned = len(tokens) < _FEW_WORDS and is_scan(page, bool(tokens))
        except (OSError, pypdfium2.PdfiumError) as error:
            raise InputError(f"Page {number} of {path.name} cannot be drawn: {error}") from error
        if scanned and find_spec("rapidocr"):
            lines, turns, _ = recognised(pixels, 1)
            if turns:  # It is shown as it was read.
                image, pixels, tokens = (
                    image.rotate(90 * turns, expand=True),
                    np.rot90(pixels, turns),
                    [],
                )
            tokens += _scanned(lines, *image.size)
        self.sides = _sides(pixels)
        left, right = (round(side * image.width) for side in self.sides)
        image = image.crop((left, 0, right, image.height))
        self.width, self.height = image.size
        content = io.BytesIO()
        image.save(content, "WEBP", quality=_QUALITY, method=2)
        self.image = content.getvalue()
        self._words, self._boxes = [word for word, _ in tokens], [boxes for _, boxes in tokens]
        self._places = defaultdict[str, list[int]](list)
        for place, word in enumerate(self._words):
            self._places[word].append(place)

    def boxes(self, text: str, start: int, end: int) -> list[Box]:
        """Those of `text[start:end]`, one for each line. There are none unless most of it is found.

        The text was read from this page, but put in order, and a table's cells were given their
        headings. So each word goes where the most of its neighbours stand around it.
        """
        found = list(_TOKEN.finditer(text))
        words = [_folded(each[0]) for each in found]
        quoted = [at for at, each in enumerate(found) if each.end() > start and each.start() < end]
        places: list[int] = []
        for at in quoted:
            following = places[-1] + 1 if places else len(self._words)
            goes_on = self._words[following : following + 2] == words[at : at + 2]
            if (place := following if goes_on else self._place(words, at)) is not None:
                places.append(place)
        if len(places) < len(quoted) * 0.6:
            return []
        lines = _by_line(box for place in sorted(set(places)) for box in self._boxes[place])
        left, width = self.sides[0], self.sides[1] - self.sides[0]
        return [
            line._replace(left=(line.left - left) / width, right=(line.right - left) / width)
            for line in lines
        ]

    def _place(self, words: list[str], at: int) -> int | None:
        checkpoint()
        around = set(words[max(at - _NEARBY, 0) : at + _NEARBY + 1])

        def fit(place: int) -> tuple[int, int]:
            nearby = self._words[max(place - _NEARBY, 0) : place + _NEARBY + 1]
            run = sum(_run(words, at, self._words, place, step) for step in (-1, 1))
            return run, len(around.intersection(nearby))

        best = max(self._places.get(words[at], ()), key=fit, default=None)
        return best if best is not None and fit(best)[1] >= min(len(around), 2) else None


_Token = tuple[str, list[Box]]


def _run(one: list[str], at: int, other: list[str], place: int, step: int) -> int:
    """For how many words two texts go on alike, forwards or backwards."""
    for length in range(4 * _NEARBY):
        at, place = at + step, place + step
        if not (0 <= at < len(one) and 0 <= place < len(other) and one[at] == other[place]):
            return length
    return 4 * _NEARBY


def _folded(token: str) -> str:
    return unicodedata.normalize("NFKC", token.replace("\x02", "")).casefold()


def _printed(page: Any, sight: Sight) -> Iterator[_Token]:
    for layer, text in sight.layers:
        for token in _TOKEN.finditer(text):
            rectangles = range(layer.count_rects(token.start(), len(token[0])))
            yield _folded(token[0]), [_shown(page, *layer.get_rect(n)) for n in rectangles]


def _filled_in(page: Any, form: Any) -> Iterator[_Token]:
    for _, value in entries(page, form).values:
        for word, (left, top, right, bottom) in _spread(value):
            yield word, [_shown(page, left, -bottom, right, -top)]


def _scanned(lines: list[Word], width: int, height: int) -> Iterator[_Token]:
    for line in lines:
        for word, (left, top, right, bottom) in _spread(line):
            yield word, [Box(left / width, top / height, right / width, bottom / height)]


def _spread(line: Word) -> Iterator[tuple[str, Box]]:
    """Only the line's ends are known, so its letters are taken to be equally wide."""
    letter = (line.right - line.left) / len(line.text)
    top, bottom = line.base - 0.8 * line.size, line.base + 0.2 * line.size
    for token in _TOKEN.finditer(line.text):
        left, right = (line.left + letter * end for end in token.span())
        yield _folded(token[0]), Box(left, top, right, bottom)


def _sides(pixels: Any) -> tuple[float, float]:
    """The middle half of the page is always kept."""
    columns = (pixels.min(axis=0).min(axis=1) < _BLANK).nonzero()[0] / pixels.shape[1]
    left, right = columns.min(initial=0.25), columns.max(initial=0.75)
    return max(float(left) - _MARGIN, 0), min(float(right) + _MARGIN, 1)


def _shown(page: Any, left: float, bottom: float, right: float, top: float) -> Box:
    """From the page's own coordinates, which know nothing of its rotation or its crop."""
    whole, x, y, corners = 10_000, ctypes.c_int(), ctypes.c_int(), []
    for corner in ((left, bottom), (right, top)):
        pdfium.FPDF_PageToDevice(page.raw, 0, 0, whole, whole, 0, *corner, x, y)
        corners.append((x.value / whole, y.value / whole))
    across, down = zip(*corners, strict=True)
    return Box(min(across), min(down), max(across), max(down))


def _by_line(boxes: Iterable[Box]) -> list[Box]:
    lines: list[Box] = []
    for box in boxes:
        last = lines[-1] if lines else None
        if last and last.top < box.bottom and box.top < last.bottom and _gap(last, box) < 0.04:
            lines[-1] = Box(*map(min, last[:2], box[:2]), *map(max, last[2:], box[2:]))
        else:
            lines.append(box)
    return lines


def _gap(one: Box, other: Box) -> float:
    return max(one.left, other.left) - min(one.right, other.right)
