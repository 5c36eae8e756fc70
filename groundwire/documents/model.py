"""A document: one text, and blocks over it that know their pages, boxes and headers."""

from bisect import bisect, bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

from groundwire.language.identify import language_of
from groundwire.schemas.places import Box, Label, Span, around

Kind = Literal["heading", "paragraph", "labelled", "header", "group", "row"]
"""A table is a block for each of its rows. A `group` is a line that names the rows under it."""

PROSE: tuple[Kind, ...] = ("heading", "paragraph")

_SAME_LINE_GAP = 0.04  # Of the page's width.


class Word(NamedTuple):
    span: Span
    page: int | None
    box: Box


class Gap(NamedTuple):
    """A part of a document that could not be read."""

    reason: str
    pages: tuple[int, ...] = ()


class Table(NamedTuple):
    """What every part of a table knows of the whole."""

    number: int
    """Which of the document's tables it is, on however many pages it stands."""
    columns: tuple[tuple[Label, ...], ...]
    """The headers of each column, the outermost first."""
    notes: tuple[Label, ...]
    """What may give its figures a scale or a unit, the nearest first: its caption, say."""
    rows: int
    """How many blocks of the kind `row` it has."""


class Cell(NamedTuple):
    """A table's cell, or a labelled value, whose label is its row header."""

    text: str
    span: Span
    row_headers: tuple[Label, ...] = ()
    page: int | None = None
    box: Box | None = None
    table: Table | None = None
    row: int = 0
    column: int = 0
    across: int = 1
    """How many columns it covers. A labelled value is in none."""
    shown: str = ""
    """A spreadsheet's figure as its format rounds it, if that is not `text`."""
    ticked: bool | None = None
    """The state of the box that stands by it, if it is an option on a form."""

    @property
    def column_headers(self) -> tuple[Label, ...]:
        over = self.table.columns[self.column : self.column + self.across] if self.table else ()
        return tuple(dict.fromkeys(label for labels in over for label in labels))

    @property
    def headers(self) -> tuple[Label, ...]:
        return self.row_headers + self.column_headers

    @property
    def notes(self) -> tuple[Label, ...]:
        return self.table.notes if self.table else ()


class Block(NamedTuple):
    """In the text, a row is a line with tabs between its cells. Empty cells are not in `cells`."""

    kind: Kind
    span: Span
    page: int | None = None
    headings: tuple[str, ...] = ()
    """Those that it stands under, the outermost first."""
    cells: tuple[Cell, ...] = ()
    table: Table | None = None
    words: Sequence[Word] = ()
    """Only a PDF and a picture have them."""

    @property
    def box(self) -> Box | None:
        return around(word.box for word in self.words)

    def stated(self, text: str) -> tuple[str, list[Span]]:
        """So that it can be understood alone, and where each cell stands in that. For models."""
        if self.kind in PROSE:
            return self.span.of(text), [cell.span.moved(-self.span.start) for cell in self.cells]
        if not self.cells:
            parts = (part.strip() for part in self.span.of(text).replace("|", "\t").split("\t"))
            return "; ".join(filter(None, parts)), []
        # The cell that names a row has no row headers but those of the row's groups.
        groups = min((cell.row_headers for cell in self.cells), key=len)
        stated, places = "".join(f"{e.text}: " for e in groups if self.kind == "row"), list[Span]()
        for cell in self.cells:
            name = _name(cell) if self.kind == "row" else _joined(cell.row_headers)
            repeats = cell.ticked is not None and f"{name}: " in stated
            stated += ("; " if places else "") + (f"{name}: " if name and not repeats else "")
            stated += {None: "", True: "☒ ", False: "☐ "}[cell.ticked]
            places.append(Span(len(stated), len(stated) + len(cell.text)))
            stated += f"{cell.text} (shown as {cell.shown})" if cell.shown else cell.text
        return stated, places

    def clipped(self, span: Span, text: str) -> "Block":
        """What lies within a range of the document's text."""
        if span.start <= self.span.start and self.span.end <= span.end:
            return self

        def clipped(cell: Cell) -> Cell:
            kept = cell.span.within(span)
            return cell if kept == cell.span else cell._replace(span=kept, text=kept.of(text))

        return self._replace(
            span=self.span.within(span),
            cells=tuple(map(clipped, overlapping(self.cells, span))),
            words=tuple(
                w._replace(span=w.span.within(span)) for w in overlapping(self.words, span)
            ),
        )

    def moved(self, by: int) -> "Block":
        return self._replace(
            span=self.span.moved(by),
            cells=tuple(cell._replace(span=cell.span.moved(by)) for cell in self.cells),
            words=tuple(Word(span.moved(by), page, box) for span, page, box in self.words),
        )


@dataclass(frozen=True)
class Document:
    """The title is the document's own, or else its file's name, if that has letters."""

    text: str
    blocks: Sequence[Block]
    title: str = ""
    name: str = ""
    published: datetime | None = None
    warnings: tuple[str, ...] = ()
    gaps: tuple[Gap, ...] = ()
    """Their reasons are among the warnings."""

    @cached_property
    def language(self) -> str | None:
        """As a code such as "de". None if it cannot be told."""
        return language_of(self.text)

    @property
    def cells(self) -> list[Cell]:
        return [cell for block in self.blocks for cell in block.cells]

    @property
    def words(self) -> list[Word]:
        return [word for block in self.blocks for word in block.words]

    def rows(self, table: Table) -> list[Block]:
        rows = (block for block in self.blocks if block.kind == "row")
        return [row for row in rows if row.table and row.table.number == table.number]

    def blocks_in(self, span: Span) -> Sequence[Block]:
        return overlapping(self.blocks, span)

    def cells_in(self, span: Span) -> list[Cell]:
        return [cell for block in self.blocks_in(span) for cell in overlapping(block.cells, span)]

    def boxes(self, span: Span) -> list[Box]:
        """What to highlight: a box for each line."""
        lines: list[Box] = []
        for block in self.blocks_in(span):
            for word in overlapping(block.words, span):
                whole = around([lines[-1], word.box]) if lines else None
                if whole and _adjoin(lines[-1], word.box):
                    lines[-1] = whole
                else:
                    lines.append(word.box)
        return lines

    def excerpt(self, span: Span) -> "Document":
        """A range of it as a document of its own. Its cells keep their headers."""
        blocks = [each.clipped(span, self.text).moved(-span.start) for each in self.blocks_in(span)]
        return Document(span.of(self.text), blocks, self.title, self.name, self.published)

    def statements(self) -> Iterator[str]:
        """Each block as it can be understood alone. Rows say what their header does."""
        has_rows = any(block.kind == "row" for block in self.blocks)
        said = (block for block in self.blocks if block.kind != "header" or not has_rows)
        return (block.stated(self.text)[0] for block in said)


Placed = TypeVar("Placed", Block, Cell, Word)


def overlapping(items: Sequence[Placed], span: Span) -> Sequence[Placed]:
    """Of those that stand in the text's order."""
    first = bisect(items, span.start, key=lambda item: item.span.end)
    return items[first : bisect_left(items, span.end, key=lambda item: item.span.start)]


def _name(cell: Cell) -> str:
    if cell.across == 1 or not cell.table:
        return _joined(cell.column_headers)
    over = cell.table.columns[cell.column : cell.column + cell.across]
    return " / ".join(dict.fromkeys(filter(None, map(_joined, over))))


def _joined(labels: Sequence[Label]) -> str:
    return " ".join(label.text for label in labels)


def _adjoin(one: Box, other: Box) -> bool:
    middle = (other.top + other.bottom) / 2
    gap = max(one.left, other.left) - min(one.right, other.right)
    return one.top < middle < one.bottom and gap < _SAME_LINE_GAP
