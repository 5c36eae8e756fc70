"""Running heads, footers and page numbers: lines in a margin that come again on other pages."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from groundwire.documents.pdf.rules import Lattice
from groundwire.documents.pdf.spans import Line, text_of

_MARGIN = 0.12  # Of the page's height.
_MOST_LINES = 3
_MOST_UNNUMBERED_PAGES = 30
_NUMBER = re.compile(r"\b\d{1,5}\b")
_ONLY_A_NUMBER = re.compile(r"\W*(?:page\W*)?\d+(?:\W*(?:of)?\W*\d+)?\W*", re.IGNORECASE)


class Sheet(NamedTuple):
    number: int
    lines: list[Line]
    top: float
    bottom: float
    lattices: list[Lattice]


class Margins:
    """A running head stays where it first stands, since it may be all that names the document."""

    def __init__(self, pages: int) -> None:
        self._enough = 2 if pages < 5 else 3
        self._seen: Counter[str] = Counter()
        self._kept: set[str] = set()

    def note(self, sheet: Sheet) -> None:
        lines = (line for edge in _edges(sheet) for line in edge)
        self._seen.update({key for line in lines for key in _keys(line, sheet.number)})

    def body(self, sheet: Sheet) -> list[Line]:
        dropped = set()
        for edge in _edges(sheet):
            for line in edge:
                keys = {key for key in _keys(line, sheet.number) if self._seen[key] >= self._enough}
                if not keys:
                    break
                if keys & self._kept or _ONLY_A_NUMBER.fullmatch(text_of(line)):
                    dropped.add(id(line))
                self._kept |= keys
        return [line for line in sheet.lines if id(line) not in dropped] or sheet.lines


def _edges(sheet: Sheet) -> Iterator[list[Line]]:
    """The outer lines that a gap parts from the text. A table's repeated header has none."""
    margin = _MARGIN * (sheet.bottom - sheet.top)
    for lines, edge in ((sheet.lines, sheet.top), (sheet.lines[::-1], sheet.bottom)):
        count = 0
        for place, (line, inner) in enumerate(pairwise(lines[: _MOST_LINES + 1]), 1):
            outer = abs(line[0].base - edge) < margin
            if not outer and not (place == 1 and text_of(line).isdigit()):
                break
            gap = abs(inner[0].base - line[0].base) / line[0].size
            heads_a_table = edge == sheet.top and 1 < len(line) <= len(inner) and gap < 3.5
            if gap > 1.7 and not heads_a_table:
                count = place
        yield lines[:count]


def _keys(line: Line, page: int) -> Iterator[str]:
    """Only a number that keeps step with the pages may differ: a total on each page is text."""
    text = text_of(line)
    yield text
    for number in _NUMBER.finditer(text):
        before, after, behind = text[: number.start()], text[number.end() :], page - int(number[0])
        apart = _ONLY_A_NUMBER.fullmatch(text) or number[0] in (line[0].text, line[-1].text)
        if abs(behind) < _MOST_UNNUMBERED_PAGES and (apart or _names_a_page(before, after)):
            yield f"{before}\n{behind}\n{after}"


def _names_a_page(before: str, after: str) -> bool:
    return bool(
        re.search(r"(?i)(?:\b(?:page|seite|página|pagina|p\.)|[|–—·第]|\b[A-Z]-) ?$", before[-10:])
        or re.match(r" ?(?:/|of) ?\d+$| \|", after)
    )
