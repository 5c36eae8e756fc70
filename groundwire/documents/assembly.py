"""A reader's parts, put together as a document: one text, and blocks over it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import accumulate, groupby

from groundwire.documents.blocks import TableBlocks, TableRow, labelled_cells, paragraph_block
from groundwire.documents.grids import Shape, shaped
from groundwire.documents.model import Block, Document, Gap, Table, Word
from groundwire.documents.notes import LINES_ABOVE, captions_of, notes_of, standing_units
from groundwire.documents.packed import packed_print, packed_words
from groundwire.documents.parts import (
    Grid,
    GridCell,
    Heading,
    Labelled,
    Page,
    Paragraph,
    Part,
    Printed,
    Published,
    Title,
    stopping,
)
from groundwire.documents.unseen import has_tags, warn_of_unseen, without_tags
from groundwire.documents.wrapping import BREAK, Hyphens
from groundwire.schemas.places import Label, Span
from groundwire.text import encodable

MAX_READ_CHARACTERS = 50_000_000

# Soft hyphens, ligatures and the shapes of Arabic letters hide words.
_TYPOGRAPHY = re.compile("[\xad\x00\ufb00-\ufb06\ufb50-\ufdc7\ufe70-\ufefc]")
_ADDED_BETWEEN_WORDS = 8


def assembled(given: Iterable[Part], place: str) -> Document:
    """It has the first title and the first date. A heading with nothing under it is a paragraph."""
    parts = list(map(_held, stopping(given)))
    assembly = _Assembly(_cleaner(parts, place), [part for part in parts if isinstance(part, Grid)])
    for part in stopping([*parts, Heading(0, "")]):
        assembly.add(part)
    return assembly.document()


def _held(part: Part) -> Part:
    if isinstance(part, Paragraph):
        return part._replace(words=packed_print(part.words))
    return Paragraph(part) if isinstance(part, str) else part


class _Assembly:
    def __init__(self, clean: Callable[[str], str], grids: list[Grid]) -> None:
        self._clean = clean
        self._pieces: list[str] = []
        self._length = 0
        self._blocks: list[Block] = []
        self._texts_above: list[str] = []
        self._path: list[Heading] = []
        self._page: int | None = None
        self._title = ""
        self._published: datetime | None = None
        self._gaps: list[Gap] = []
        self._standing: Label | None = None
        self._table: TableBlocks | None = None
        self._tables = self._numbered(grids)

    def add(self, part: Part) -> None:
        match part:
            case Paragraph(text, words, opens_with_label):
                self._paragraph(self._clean(text), words, opens_with_label)
            case Heading(level, text, words):
                self._heading(Heading(level, self._line(text), words))
            case Grid():
                self._grid(*next(self._tables))
            case Labelled(cells):
                self._labelled([cell._replace(text=self._clean(cell.text)) for cell in cells])
            case Title(text):
                self._title = self._title or self._line(text)
            case Published(date):
                self._published = self._published or date
            case Page(number):
                self._page = number
            case Gap(reason, pages):
                self._gaps.append(Gap(encodable(reason), pages))

    def document(self) -> Document:
        text, gaps = "".join(self._pieces), tuple(self._gaps)
        return Document(text, self._blocks, self._title, published=self._published, gaps=gaps)

    def _paragraph(
        self, text: str, words: Sequence[Printed], opens_with_label: bool = False
    ) -> None:
        if text:
            span = self._write(text)
            placed = self._placed(text, span, words)
            self._keep(paragraph_block(text, span, self._page, placed, opens_with_label), text)
            self._standing = standing_units(self._blocks[-1], text) or self._standing

    def _heading(self, heading: Heading) -> None:
        last = self._blocks[-1] if self._blocks else None
        if last and last.kind == "heading" and self._path and heading.level <= self._path[-1].level:
            self._blocks[-1] = last._replace(kind="paragraph", headings=last.headings[:-1])
        self._path = [each for each in self._path if each.level < heading.level]
        if heading.text:
            self._path.append(heading)
            self._paragraph(heading.text, heading.words)
            self._blocks[-1] = self._blocks[-1]._replace(kind="heading")

    def _labelled(self, cells: Sequence[GridCell]) -> None:
        if cells:
            span, places, words = self._write_cells(cells, _after_labels(cells), "\n\n")
            found = labelled_cells(cells, places, self._page)
            self._keep(Block("labelled", span, self._page, cells=found, words=words))

    def _numbered(self, grids: list[Grid]) -> Iterator[tuple[Shape, int, int]]:
        """Each with its table's number, and how many rows that has on all its pages."""
        shapes = [shaped(self._cleaned(grid)) for grid in grids]
        numbers = list(accumulate((not grid.continues for grid in grids), initial=-1))[1:]
        rows: Counter[int] = Counter()
        for shape, number in zip(shapes, numbers, strict=True):
            rows[number] += shape.rows
        return ((shape, n, rows[n]) for shape, n in zip(shapes, numbers, strict=True))

    def _cleaned(self, grid: Grid) -> Grid:
        def row(cells: list[GridCell]) -> list[GridCell]:
            made = {
                id(e): e if _is_clean(e.text) else e._replace(text=self._line(e.text))
                for e in cells
            }
            return [made[id(cell)] for cell in cells]

        return grid._replace(
            rows=list(map(row, stopping(grid.rows))), caption=self._line(grid.caption)
        )

    def _grid(self, shape: Shape, number: int, rows: int) -> None:
        before = self._table if self._table and self._table.table.number == number else None
        above = zip(self._blocks[-LINES_ABOVE:], self._texts_above, strict=True)
        notes = notes_of(shape, list(above), self._page, self._standing)
        self._paragraph(shape.caption, ())
        table = self._table = TableBlocks(shape, Table(number, (), notes, rows), self._page, before)
        captions = list(captions_of(shape, table.table.notes))
        for place, row in enumerate(table.rows()):
            span, places, words = self._write_cells(
                row.cells, _gaps(row), "\n" if place else "\n\n"
            )
            self._keep(table.block(row, span, places, words), captions=captions)

    def _write_cells(
        self, cells: Sequence[GridCell], gaps: Iterable[str], joint: str
    ) -> tuple[Span, list[Span], tuple[Word, ...]]:
        """`gaps` has what stands before each cell."""
        pieces = [
            piece for gap, cell in zip(gaps, cells, strict=True) for piece in (gap, cell.text)
        ]
        span = self._write("".join(pieces), joint)
        edges = list(accumulate(map(len, pieces), initial=span.start))
        places = list(map(Span, edges[1::2], edges[2::2]))
        placed = zip(cells, places, strict=True)
        words = (
            w for cell, at in placed if cell.words for w in self._placed(cell.text, at, cell.words)
        )
        return span, places, tuple(words)

    def _write(self, text: str, joint: str = "\n\n") -> Span:
        joint = joint if self._pieces else ""
        self._pieces += joint, text
        self._length += len(joint) + len(text)
        if self._length > MAX_READ_CHARACTERS:
            raise OverflowError(f"its text comes to over {MAX_READ_CHARACTERS:,} characters")
        return Span(self._length - len(text), self._length)

    def _keep(self, block: Block, text: str = "", captions: Sequence[str] = ()) -> None:
        names = (*(heading.text for heading in self._path), *captions)
        headings = tuple(dict.fromkeys(filter(None, names)))
        words = packed_words(block.words, self._page)
        self._blocks.append(block._replace(headings=headings, words=words))
        self._texts_above = [*self._texts_above, text][-LINES_ABOVE:]

    def _placed(self, text: str, span: Span, words: Sequence[Printed]) -> tuple[Word, ...]:
        """The text was made of these words in this order, with little added or dropped."""
        placed, done, missed = [], 0, 0
        for word in words:
            spelled = word.text if _is_clean(word.text) else _tidy(word.text)
            reach = done + missed + len(spelled) + _ADDED_BETWEEN_WORDS
            for form in filter(None, (spelled, spelled.rstrip("-‐."))):
                if (at := text.find(form, done, reach)) >= 0:
                    done, missed = at + len(form), 0
                    placed.append(
                        Word(Span(span.start + at, span.start + done), self._page, word.box)
                    )
                    break
            else:
                missed += len(spelled) + 1
        return tuple(placed)

    def _line(self, text: str) -> str:
        return " ".join(self._clean(text).split())


def _gaps(row: TableRow) -> Iterator[str]:
    """A tab for each column, so that a cell stands under its header."""
    if row.kind == "labelled":
        yield from _after_labels(row.cells)
        return
    tabs = 0
    for _, run in groupby(row.cells if row.kind == "paragraph" else row.places, id):
        cell, *more = run
        if cell.text:
            yield "\t" * tabs
            tabs = 0
        tabs += 1 + len(more)


def _after_labels(cells: Sequence[GridCell]) -> list[str]:
    return ["", *(" " if cell.text.endswith((":", "：")) else "\t" for cell in cells[:-1])]


def _is_clean(text: str) -> bool:
    return text.isascii() and text.isprintable() and "  " not in f" {text} "


def _tidy(text: str) -> str:
    def plain(found: re.Match[str]) -> str:
        return unicodedata.normalize("NFKC", found[0].strip("\xad\x00"))

    return unicodedata.normalize(
        "NFC", _TYPOGRAPHY.sub(plain, encodable(without_tags(text)))
    ).strip()


def _cleaner(parts: Sequence[Part], place: str) -> Callable[[str], str]:
    """A hyphen at a line's end is settled by how the whole document spells the word."""

    def texts() -> Iterator[str]:
        for part in stopping(parts):
            if isinstance(part, Paragraph | Heading | Title):
                yield part.text
            elif isinstance(part, Grid | Labelled):
                rows = part.rows if isinstance(part, Grid) else [part.cells]
                yield from (" ".join(cell.text for cell in row) for row in stopping(rows))

    unusual = [text for text in texts() if not text.isascii() or BREAK in text]
    if any(map(has_tags, unusual)):
        warn_of_unseen(place)
    if not any(BREAK in text for text in unusual):
        return _tidy
    mend = Hyphens(map(_tidy, texts())).mend
    return lambda text: mend(_tidy(text))
