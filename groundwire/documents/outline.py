"""The blocks of a text that must stay as it is: a search's result, or a caller's own source."""

import re
from collections.abc import Iterator
from itertools import groupby

from groundwire.documents.blocks import TableBlocks, paragraph_block
from groundwire.documents.grids import shaped
from groundwire.documents.model import Block, Document, Table
from groundwire.documents.notes import LINES_ABOVE, notes_of
from groundwire.documents.parts import Grid, GridCell, stopping
from groundwire.schemas.places import Span

_BREAK = re.compile(r"\n\s*\n| \[\.\.\.\] ")  # Search services put the latter between excerpts.
_LINE = re.compile(r"[^\r\n]+")
_BETWEEN_BARS = re.compile(r"(?:\\\||[^|])*\|?")
_BETWEEN_TABS = re.compile(r"[^\t]*\t?")


def outlined(text: str, page: int | None = None) -> Document:
    """Paragraphs, and tables whose cells have bars or tabs between them."""
    blocks: list[Block] = []
    tables = 0
    for span, grid in stopping(_stretches(text)):
        if grid is None:
            blocks.append(paragraph_block(span.of(text), span, page))
            continue
        shape = shaped(grid)
        notes = notes_of(shape, [(e, e.span.of(text)) for e in blocks[-LINES_ABOVE:]], page)
        table = TableBlocks(shape, Table(tables, (), notes, shape.rows), page)
        tables += 1
        for row in table.rows():
            places = [cell.span or span for cell in row.cells]
            blocks.append(table.block(row, _line_around(text, places, span), places))
    return Document(text, blocks)


def _paragraphs(text: str) -> Iterator[Span]:
    start = 0
    for gap in _BREAK.finditer(text):
        yield Span(start, gap.start())
        start = gap.end()
    yield Span(start, len(text))


def _stretches(text: str) -> Iterator[tuple[Span, Grid | None]]:
    for paragraph in _paragraphs(text):
        lines = [Span(*line.span()) for line in _LINE.finditer(text, *paragraph)]
        ruled = any(_is_rule(line.of(text)) for line in lines)
        prose: list[Span] = []
        for cells, run in groupby(lines, lambda line: _cell_pattern(line.of(text), ruled)):  # noqa: B023
            rows = list(run)
            if cells and (grid := _grid(text, rows, cells)):
                yield from _prose(text, prose)
                yield Span(rows[0].start, rows[-1].end), grid
                prose = []
            else:
                prose += rows
        yield from _prose(text, prose)


def _prose(text: str, lines: list[Span]) -> Iterator[tuple[Span, None]]:
    if lines and (span := Span(lines[0].start, lines[-1].end).stripped(text)).of(text):
        yield span, None


def _is_rule(line: str) -> bool:
    return "-" in line and "|" in line and not line.strip(" \t|:=-")


def _cell_pattern(line: str, ruled: bool) -> re.Pattern[str] | None:
    line = line.strip()
    if "|" in line and (ruled or (line.startswith("|") and line.endswith("|"))):
        return _BETWEEN_BARS
    return _BETWEEN_TABS if "\t" in line else None


def _grid(text: str, lines: list[Span], cells: re.Pattern[str]) -> Grid | None:
    rows: list[list[GridCell]] = []
    for line in stopping(lines):
        if _is_rule(line.of(text)):
            rows = [[cell._replace(heads=True) for cell in row] for row in rows[:1]] + rows[1:]
            continue
        found = [each for each in cells.finditer(text, *line) if each[0]]
        spans = [Span(*each.span()).stripped(text, "|* \t\xa0") for each in found]
        rows.append([GridCell(span.of(text), span=span) for span in spans])
    # A tab also follows a clause's number, so it takes rows that are alike to make a table.
    alike = len(rows) > 1 and len({len(row) for row in rows}) == 1
    return Grid(rows) if rows and (alike or cells is _BETWEEN_BARS) else None


def _line_around(text: str, cells: list[Span], table: Span) -> Span:
    start = max(text.rfind("\n", table.start, cells[0].start) + 1, table.start)
    end = text.find("\n", cells[-1].end, table.end)
    return Span(start, table.end if end < 0 else end).stripped(text)
