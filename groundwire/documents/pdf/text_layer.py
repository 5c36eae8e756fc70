"""The words that a PDF page holds as text, each with its place."""

import ctypes
import math
import re
from collections.abc import Iterator
from itertools import islice
from statistics import median
from typing import Any

import pypdfium2.raw as pdfium

from groundwire.documents.headers import is_figure
from groundwire.documents.pdf.direction import RIGHT_TO_LEFT, Glyph, shown_words
from groundwire.documents.pdf.spans import NARROW_GAP, Word
from groundwire.runtime.threads import checkpoint

_LINE_END_HYPHEN = "\x02"  # PDFium's mark, after which it leaves out the line break.
_FILLER = "\ufdd3"
# Symbol and Wingdings keep these among the characters for private use, also when renamed.
_SPELLINGS = str.maketrans(
    f"{_LINE_END_HYPHEN}\uf0b7\uf0a7\uf06d\uf0b0\uf0b1\uf0a3\uf0b3\uf02d\uf02b\uf03d\uf03c\uf03e\uf0b4",
    "-••µ°±≤≥−+=<>×",
    _FILLER,
)
_HALVES = re.compile(r"[\ud800-\udbff][\udc00-\udfff]")
_LEVEL = 0.08
_WORD = re.compile(r"[^\s\x00\x02]+\x02?|\x02")
_LINE = re.compile(r"[^\s\x00\x02][^\r\n\x02]*\x02?")
_DIGIT = re.compile(r"\d")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi|cmbx", re.IGNORECASE)


def words_by_direction(layers: list[tuple[Any, str]]) -> list[tuple[int, list[Word]]]:
    """By degrees, the commonest first. A stamp up the margin is thus kept out of the lines."""
    directions: dict[int, list[Word]] = {}
    for text_page, text in layers:
        _add_words(_Layer(text_page.raw), text, directions)
    return sorted(directions.items(), key=lambda each: -sum(len(w.text) + 1 for w in each[1]))


def _add_words(layer: "_Layer", text: str, directions: dict[int, list[Word]]) -> None:
    spaces = [space.start() for space in islice(re.finditer(" ", text), 100)]
    has_spaces = sum(map(layer.is_generated, spaces)) < 0.9 * len(spaces)
    typed: set[int] = set()  # The sizes of type in which a space was typed.
    for line in _LINE.finditer(text):
        checkpoint()
        words = directions.setdefault(layer.face(line.start()), [])
        if RIGHT_TO_LEFT.search(line[0]):
            words += layer.by_their_places(line)
            continue
        for number, found in enumerate(_WORD.finditer(text, *line.span())):
            last = words[-1] if number and words else None
            # A tight table's cells stand no further apart than words, but no space was typed there.
            leaps = last and has_spaces and layer.is_generated(found.start() - 1)
            if last and not leaps:
                typed.add(round(last.size))
            if last and not leaps and (following := layer.following(last, found)):
                words.append(following)
                continue
            # PDFium may start a line within a word, so there only the gap tells of a space.
            pieces = layer.words(found[0], found.start(), True if number else None)
            for piece in (piece for piece in pieces if piece.text):
                if leaps and last and last is words[-1] and abs(piece.base - last.base) < 0.5:
                    piece = piece._replace(parted=piece.left - last.right > 0.15 * last.size)
                words.append(piece)
    for words in directions.values():
        for place, word in enumerate(words):
            if word.parted and not _may_be_a_cell(words[place - 1], word, typed):
                words[place] = word._replace(parted=False)


def _may_be_a_cell(last: Word, word: Word, typed: set[int]) -> bool:
    are_figures = is_figure(last.text) and is_figure(word.text)
    return word.text != "." and (are_figures or round(word.size) in typed)


def characters(text_page: Any) -> str:
    """One for each of PDFium's places. Its own text is quicker, but leaves some places out."""
    count = text_page.count_chars()
    text = str(text_page.get_text_range())
    if len(text) == count:
        return text.replace("\ufffe", _LINE_END_HYPHEN)
    codes = (pdfium.FPDFText_GetUnicode(text_page.raw, place) for place in range(count))
    return _HALVES.sub(_whole, "".join(chr(min(code, 0x10FFFF)) for code in codes))


def _whole(halves: re.Match[str]) -> str:
    """PDFium counts a character beyond the basic plane as two, so a filler keeps the count."""
    return halves[0].encode("utf-16", "surrogatepass").decode("utf-16") + _FILLER


class _Layer:
    """A call for each character is most of the cost, so most words are placed by their ends."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle
        self._box, self._matrix = pdfium.FS_RECTF(), pdfium.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._font = ctypes.create_string_buffer(128)
        self._cos, self._sin = 1.0, 0.0

    def face(self, place: int) -> int:
        """Turn to the direction of this character's line, and give it in degrees."""
        pdfium.FPDFText_GetMatrix(self._handle, place, self._matrix)
        degrees = round(math.degrees(math.atan2(self._matrix.b, self._matrix.a)) / 15) * 15 % 360
        self._cos, self._sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        return degrees

    def is_generated(self, place: int) -> bool:
        return bool(pdfium.FPDFText_IsGenerated(self._handle, place) == 1)

    def following(self, last: Word, found: re.Match[str]) -> Word | None:
        """A word that merely goes on along the line, as most do, is taken to be like the last."""
        if last.bold or self._sin or self._cos < 0 or found[0] == "$":
            return None
        handle, x, y = self._handle, self._x, self._y
        start, end = found.span()
        for place in range(end - 1, start - 1, -1) if _DIGIT.search(found[0]) else (end - 1, start):
            pdfium.FPDFText_GetCharOrigin(handle, place, x, y)
            if abs(y.value + last.base) > _LEVEL * last.size:
                return None
        if not -last.size < x.value - last.right < NARROW_GAP * last.size:
            return None
        pdfium.FPDFText_GetLooseCharBox(handle, end - 1, self._box)
        text = found[0].translate(_SPELLINGS)
        return (
            Word(text, x.value, self._box.right, last.base, last.size, spaced=True)
            if text
            else None
        )

    def words(self, text: str, start: int, spaced: bool | None) -> Iterator[Word]:
        """A word is cut where it leaves its baseline or leaps a gap."""
        bold = self._is_bold(start)
        pdfium.FPDFText_GetMatrix(self._handle, start, self._matrix)
        left, right, base = self._place(start)
        size = self._size(start)
        last = self._place(start + len(text) - 1)
        even = abs(last[2] - base) < _LEVEL * size and 0 < last[1] - left < len(text) * size
        if even and (len(text) < 3 or not _DIGIT.search(text)):
            yield Word(text.translate(_SPELLINGS), left, last[1], base, size, bold, spaced)
            return
        piece = ""
        for place, character in enumerate(text, start):
            begins, ends, height = self._place(place)
            if piece and (abs(height - base) > _LEVEL * size or begins - right > size / 2):
                yield Word(piece.translate(_SPELLINGS), left, right, base, size, bold, spaced)
                piece, spaced = "", None
            if not piece:
                pdfium.FPDFText_GetMatrix(self._handle, place, self._matrix)
                left, right, base, size = begins, ends, height, self._size(place)
            # PDFium sorts by place, so a sign that is printed over its first digit may follow it.
            is_over = piece.isdigit() and character in "$€£¥" and begins < left + size / 10
            piece = character + piece if is_over else piece + character
            left, right = min(left, begins), max(right, ends)
        yield Word(piece.translate(_SPELLINGS), left, right, base, size, bold, spaced)

    def by_their_places(self, line: re.Match[str]) -> Iterator[Word]:
        """PDFium guesses the order of letters that run backward, so only their places are used."""
        size = self._size(line.start())
        glyphs = [
            Glyph(line.string[place].translate(_SPELLINGS), *self._place(place), place)
            for found in _WORD.finditer(line.string, *line.span())
            for place in range(*found.span())
        ]
        for run in shown_words(glyphs, size):
            place, base = run[0].place, median(glyph.base for glyph in run)
            pdfium.FPDFText_GetMatrix(self._handle, place, self._matrix)
            text, look = "".join(e.text for e in run), (self._size(place), self._is_bold(place))
            yield Word(text, run[0].left, run[-1].right, base, *look, spaced=True)

    def _is_bold(self, place: int) -> bool:
        pdfium.FPDFText_GetFontInfo(self._handle, place, self._font, len(self._font), None)
        return bool(_BOLD.search(self._font.value))

    def _place(self, place: int) -> tuple[float, float, float]:
        box, cos, sin = self._box, self._cos, self._sin
        pdfium.FPDFText_GetLooseCharBox(self._handle, place, box)
        pdfium.FPDFText_GetCharOrigin(self._handle, place, self._x, self._y)
        x, y = self._x.value, self._y.value
        left = x * cos + y * sin
        width = box.top - box.bottom if abs(sin) > abs(cos) else box.right - box.left
        return left, left + width, x * sin - y * cos

    def _size(self, place: int) -> float:
        """The height of a line. A font of bitmaps states no true size, so there the box tells."""
        scale = math.hypot(self._matrix.c, self._matrix.d)
        size = 1.15 * scale * pdfium.FPDFText_GetFontSize(self._handle, place)
        return float(size if 2 < size < 200 else max(self._box.top - self._box.bottom, 1))
