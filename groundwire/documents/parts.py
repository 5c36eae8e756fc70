"""What the reader of any format is given, and the parts that it finds there."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, TypeVar

from groundwire.documents.model import Gap
from groundwire.documents.text import decode
from groundwire.errors import InputError
from groundwire.runtime.threads import checkpoint
from groundwire.schemas.places import Box, Label, Span, around

T = TypeVar("T")

MAX_TEXT_CHARACTERS = 10_000_000

PICTURE_LINE = "[Picture of page {}]"
"""Stands for a page's picture in the text, so that it can be found, counted and quoted."""

_READS_THE_SAME_UNRAISED = re.compile(r"st|nd|rd|th|[^\w+−-]*")


class File(NamedTuple):
    place: str  # A path or an address.
    content: bytes
    encoding: str | None = None
    folder: Path | None = None  # Where the files that it refers to lie, if it is on disk.
    pictures: bool = False  # Whether a model will be shown its pages' pictures.

    def text(self) -> str:
        text = decode(self.content, self.place, self.encoding)
        if len(text) > MAX_TEXT_CHARACTERS:
            raise InputError(
                f"{self.place} has over {MAX_TEXT_CHARACTERS:,} characters. Split it up."
            )
        return text.replace("\r\n", "\n").replace("\r", "\n")


class Printed(NamedTuple):
    """A word on a page."""

    text: str
    box: Box


class Title(NamedTuple):
    text: str


class Published(NamedTuple):
    date: datetime | None


class Page(NamedTuple):
    number: int | None


class Paragraph(NamedTuple):
    """Each list item and each line of code has a line of its own. A bare string will do for one."""

    text: str
    words: Sequence[Printed] = ()
    opens_with_label: bool = False
    """Whether its first line is set as the label of the next."""


class Heading(NamedTuple):
    """It ends every heading of its level or a greater one. Without text, it does only that."""

    level: int
    text: str
    words: Sequence[Printed] = ()


class GridCell(NamedTuple):
    text: str
    heads: bool = False
    """Whether it is marked or styled as a header."""
    across: int = 1
    down: int = 1
    words: Sequence[Printed] = ()
    shown: str = ""
    """A spreadsheet's figure as its format rounds it."""
    span: Span | None = None
    """Where it stands, if the document's text is given."""

    @property
    def box(self) -> Box | None:
        return around(word.box for word in self.words) if self.words else None

    @property
    def indent(self) -> float:
        return self.words[0].box.left if self.words else 0

    def label(self, page: int | None) -> Label:
        return Label(self.text.rstrip(":： ") or self.text, page, self.box)

    def followed_by(self, other: "GridCell") -> "GridCell":
        span = self.span and other.span and Span(self.span.start, other.span.end)
        return self._replace(
            text=self.text + other.text, words=(*self.words, *other.words), span=span
        )


class Grid(NamedTuple):
    """A table. As in HTML, a row leaves out the places that a merged cell covers."""

    rows: list[list[GridCell]]
    caption: str = ""
    header_rows: int | None = None
    """None leaves it to be told from the cells."""
    continues: bool = False
    """Whether it goes on with the last table, in the same columns."""


class Labelled(NamedTuple):
    cells: Sequence[GridCell]
    """Labels and their values, in turn."""


Part = str | Paragraph | Heading | Grid | Labelled | Title | Published | Page | Gap


def is_picture_line(text: str) -> bool:
    return bool(re.fullmatch(r"\[?Picture of page \d+\]?", text))


def stopping(items: Iterable[T]) -> Iterator[T]:
    """Each in turn, unless the reading is no longer wanted."""
    for item in items:
        checkpoint()
        yield item


def raised(text: str, after: str = "") -> str:
    """Run into its neighbours, a power or a footnote's mark would make another number."""
    mark = text.strip()
    if _READS_THE_SAME_UNRAISED.fullmatch(mark) or mark.startswith("["):
        return text
    alone = mark.lstrip("-−").isalnum() and not (text[len(text.rstrip()) :] + after)[:1].isalnum()
    return text.replace(mark, f"^{mark}" if alone or mark.startswith("(") else f"^({mark})")


def lowered(text: str, before: str) -> str:
    """H2O is written as people search for it; only digits that would join a number are marked."""
    return f"_{text}" if text[:1].isdigit() and (not before or before[-1].isdigit()) else text


def joined_runs(runs: list[tuple[str, int]]) -> str:
    """Each run of text comes with its shift: above zero if raised, below if lowered."""
    merged = [
        ("".join(text for text, _ in alike), shift)
        for shift, alike in groupby((run for run in runs if run[0]), key=itemgetter(1))
    ]
    texts = ["", *(text for text, _ in merged), ""]
    return "".join(
        raised(text, after) if shift > 0 else lowered(text, before) if shift < 0 else text
        for (text, shift), before, after in zip(merged, texts, texts[2:], strict=False)
    )
