"""What the reader of any format is given, and the parts that it finds there."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, TypeVar

from groundwire.documents.text import decode
from groundwire.errors import InputError
from groundwire.runtime.threads import checkpoint

T = TypeVar("T")

MAX_TEXT_CHARACTERS = 10_000_000

_READS_THE_SAME_UNRAISED = re.compile(r"st|nd|rd|th|[^\w+−-]*")


class File(NamedTuple):
    place: str  # A path or an address.
    content: bytes
    encoding: str | None = None
    folder: Path | None = None  # Where the files that it refers to lie, if it is on disk.

    def text(self) -> str:
        text = decode(self.content, self.place, self.encoding)
        if len(text) > MAX_TEXT_CHARACTERS:
            raise InputError(
                f"{self.place} has over {MAX_TEXT_CHARACTERS:,} characters. Split it up."
            )
        return text.replace("\r\n", "\n").replace("\r", "\n")


class Title(NamedTuple):
    text: str


class Page(NamedTuple):
    number: int | None


class Heading(NamedTuple):
    """It ends every heading of its level or a greater one. Without text, it does only that."""

    level: int
    text: str


class Cell(NamedTuple):
    text: str
    heads: bool = False  # Marked or styled as a header.
    across: int = 1
    down: int = 1


class Table(NamedTuple):
    """As in HTML, a row leaves out the places that a merged cell covers."""

    rows: list[list[Cell]]
    caption: str = ""
    header_rows: int | None = None  # None leaves it to be told from the cells.


Part = str | Title | Page | Heading | Table  # A string is a paragraph.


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
