"""Making blocks of what has its place in the text: which words label each value."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from groundwire.documents.grids import Shape
from groundwire.documents.headers import Row, filled, is_figure, names_a_total
from groundwire.documents.labelled import has_box, labelled_in
from groundwire.documents.model import Block, Cell, Kind, Table, Word, overlapping
from groundwire.documents.parts import GridCell, stopping
from groundwire.schemas.places import Box, Label, Span, around

_INDENT = 0.003  # Of the page's width.


def is_total(row: Block) -> bool:
    """Whether a table's row is named as the sum of others."""
    return any(names_a_total(cell.text) for cell in row.cells[:2])


def paragraph_block(
    own: str,
    span: Span,
    page: int | None,
    words: tuple[Word, ...] = (),
    opens_with_label: bool = False,
) -> Block:
    """`own` is its text."""

    def box(part: Span) -> Box | None:
        return around(word.box for word in overlapping(words, part.moved(span.start)))

    cells = tuple(
        Cell(
            value.of(own),
            value.moved(span.start),
            (Label(label.of(own), page, box(label)),) if label else (),
            page,
            box(value),
            ticked=ticked,
        )
        for label, value, ticked in labelled_in(own, opens_with_label)
    )
    return Block("paragraph", span, page, cells=cells, words=words)


def labelled_cells(
    cells: Sequence[GridCell], places: Sequence[Span], page: int | None, table: Table | None = None
) -> tuple[Cell, ...]:
    """Of labels and values in turn."""
    found: list[Cell] = []
    for label, value, place in zip(cells[::2], cells[1::2], places[1::2], strict=True):
        cell = Cell(
            value.text,
            place,
            (label.label(page),),
            page,
            value.box,
            table,
            across=0,
            shown=value.shown,
        )
        options = (
            cell._replace(text=at.of(value.text), span=at.moved(place.start), ticked=ticked)
            for _, at, ticked in (labelled_in(value.text) if has_box(value.text) else ())
            if ticked is not None
        )
        found += list(options) or [cell]
    return tuple(found)


class TableRow(NamedTuple):
    kind: Kind
    places: Row
    cells: list[GridCell]
    """Those with text, each once."""


class _Group(NamedTuple):
    label: Label
    indent: float
    indents: bool = False
    """Whether its rows stand further in than it does."""

    def is_left_at(self, indent: float, sums: bool) -> bool:
        level = self.indents and not sums
        return indent < self.indent + (_INDENT if level else -_INDENT)


class TableBlocks:
    """Gives a table's rows in order, and makes a block of each once it is in the text."""

    def __init__(
        self, shape: Shape, table: Table, page: int | None, before: "TableBlocks | None" = None
    ) -> None:
        """`table` still lacks its columns. `before` is its part on the page before."""
        self._shape, self._page = shape, page
        columns = tuple(tuple(cell.label(page) for cell in cells) for cells in shape.columns)
        table = before.table if before else table
        self.table: Table = table._replace(columns=columns) if any(columns) else table
        self._row: int = before._row if before else 0
        self._groups: list[_Group] = before._groups if before else []

    def rows(self) -> Iterator[TableRow]:
        for kind, places in stopping(self._shape.lines):
            yield TableRow(kind, places, filled(places))

    def block(
        self, row: TableRow, span: Span, places: Sequence[Span], words: tuple[Word, ...] = ()
    ) -> Block:
        """`places` are those of the row's cells in the text."""
        cells: tuple[Cell, ...] = ()
        if row.kind == "labelled":
            cells = labelled_cells(row.cells, places, self._page, self.table)
            if len(cells) == 1 and any(self.table.columns) and self._row:  # A sum under its column.
                cells = (cells[0]._replace(column=row.places.index(row.cells[1]), across=1),)
        elif row.kind == "row":
            cells = tuple(self._cells(row, places))
            self._row += 1
        elif row.kind == "paragraph" and row.cells[0].span is None:
            text = "\t".join(cell.text for cell in row.cells)
            cells = paragraph_block(text, span, self._page, words).cells
        elif row.kind == "group":
            self._open_group(row.cells[0])
        return Block(row.kind, span, self._page, cells=cells, table=self.table, words=words)

    def _cells(self, row: TableRow, places: Sequence[Span]) -> Iterator[Cell]:
        page, stubs = self._page, _stubs(row)
        groups = self._groups_over(row.places[0])
        names = tuple(stub.label(page) for stub in stubs)
        column, spans = 0, iter(places)
        for _, run in groupby(row.places, id):
            cell, *more = run
            if cell.text:
                level = next((n for n, stub in enumerate(stubs) if stub is cell), None)
                grid = self.table, self._row, column, 1 + len(more)
                headers = groups + names[:level]
                yield Cell(cell.text, next(spans), headers, page, cell.box, *grid, cell.shown)
            column += 1 + len(more)

    def _open_group(self, cell: GridCell) -> None:
        self._groups = [each for each in self._groups if each.indent < cell.indent - _INDENT]
        self._groups.append(_Group(cell.label(self._page), cell.indent))

    def _groups_over(self, first: GridCell) -> tuple[Label, ...]:
        """A group ends where its rows' indentation does, or else with its total."""
        if not self._groups:
            return ()
        sums = not first.text or names_a_total(first.text)
        while first.text and self._groups and self._groups[-1].is_left_at(first.indent, sums):
            self._groups.pop()
        labels = tuple(group.label for group in self._groups)
        if self._groups and sums:
            self._groups.pop()
        elif self._groups and first.indent > self._groups[-1].indent + _INDENT:
            self._groups[-1] = self._groups[-1]._replace(indents=True)
        return labels


def _stubs(row: TableRow) -> list[GridCell]:
    """The cells that name a row: its first words, and the next if those span several rows."""
    words = [
        cell for cell in row.cells if not is_figure(cell.text) and any(map(str.isalnum, cell.text))
    ]
    if not words:
        return [row.places[0]] if row.places[0].text else []
    return words[: 1 + (words[0].down > 1)]
