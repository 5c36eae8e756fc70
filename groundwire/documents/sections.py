"""A reader's parts, gathered into sections under their headings."""

import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from groundwire.documents.parts import Heading, Page, Part, Table, Title, stopping
from groundwire.documents.rows import UNITS, labelled_rows
from groundwire.documents.wrapping import BREAK, Hyphens
from groundwire.text import encodable

MAX_READ_CHARACTERS = 50_000_000  # A table's rows repeat its column names.

_TYPOGRAPHY = re.compile("[\xad\x00\ufb00-\ufb06]")  # Soft hyphens and ligatures hide words.
_CAPTION = re.compile(r"(?:Table|Tabelle|Tableau|Tabla|表) ?[\dIVX]+\b.{0,200}$", re.IGNORECASE)


class Section(NamedTuple):
    """Within a paragraph, each list item and each line of code has a line of its own."""

    headings: tuple[str, ...]  # The outermost first.
    paragraphs: list[str]
    page: int | None = None


def gather(parts: Iterable[Part]) -> tuple[str, list[Section]]:
    """The first title, and the sections. A heading with nothing under it becomes a paragraph."""
    title, page, size = "", None, 0
    path: list[Heading] = []
    sections: list[Section] = []
    before: deque[str] = deque(maxlen=3)
    bare = False

    def add(paragraphs: Iterable[str], *captions: str) -> None:
        nonlocal size, bare
        headings = tuple(dict.fromkeys(filter(None, (*(each.text for each in path), *captions))))
        for paragraph in filter(None, map(_tidy, stopping(paragraphs))):
            if not sections or (sections[-1].headings, sections[-1].page) != (headings, page):
                sections.append(Section(headings, [], page))
            sections[-1].paragraphs.append(paragraph)
            bare, size = False, size + len(paragraph)
            if size > MAX_READ_CHARACTERS:
                raise OverflowError(f"its text comes to over {MAX_READ_CHARACTERS:,} characters")

    for part in stopping(chain(parts, [Heading(0, "")])):
        match part:
            case str():
                add([part])
                before.extend(filter(None, [part]))
            case Title(text):
                title = title or _line(text)
            case Page(number):
                page = number
            case Table():
                add(labelled_rows(part), *map(_line, _captions(part, before)))
                before.clear()
            case Heading(level, text):
                before.clear()
                if bare and level <= path[-1].level:
                    add([path.pop().text])
                path = [heading for heading in path if heading.level < level]
                if text := _line(text):
                    path.append(Heading(level, text))
                    bare = True
    return title.replace(BREAK, "-"), _mended(sections)


def _captions(table: Table, before: Sequence[str]) -> Iterator[str]:
    """A table's name and units often stand in the lines above it, or alone in a cell at its top."""
    yield table.caption or next(filter(_CAPTION.match, reversed(before)), "")
    inside = (UNITS.fullmatch(cell.text) for row in table.rows[:5] for cell in row[:3])
    above = (UNITS.search(text[-300:]) for text in reversed(before))
    yield next(
        (units[0] for units in chain(inside, above) if units and units[0] not in table.caption), ""
    )


def _tidy(text: str) -> str:
    def plain(found: re.Match[str]) -> str:
        return unicodedata.normalize("NFKC", found[0].strip("\xad\x00"))

    return unicodedata.normalize("NFC", _TYPOGRAPHY.sub(plain, encodable(text))).strip()


def _line(text: str) -> str:
    return " ".join(_tidy(text).split())


def _mended(sections: list[Section]) -> list[Section]:
    def texts() -> Iterator[str]:
        return (text for each in sections for text in (*each.headings, *each.paragraphs))

    if not any(BREAK in text for text in texts()):
        return sections
    mend = Hyphens(stopping(texts())).mend
    return [
        Section(tuple(map(mend, headings)), list(map(mend, stopping(paragraphs))), page)
        for headings, paragraphs, page in sections
    ]
