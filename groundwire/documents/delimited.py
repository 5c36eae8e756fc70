"""CSV and TSV files as documents."""

from collections.abc import Iterator
from pathlib import Path

from groundwire.documents.headers import is_figure, preamble
from groundwire.documents.parts import File, Grid, GridCell, Part, stopping
from groundwire.runtime.events import warn
from groundwire.spreadsheets import split_cells


def read(file: File) -> Iterator[Part]:
    separator, lines = split_cells(Path(file.place), file.text())
    rows = [[GridCell(" ".join(text.split())) for text in cells] for _, cells in stopping(lines)]
    start = preamble(rows)
    yield from ("; ".join(cell.text for cell in row if cell.text) for row in rows[:start])
    if not rows:
        return
    header = rows[start]
    long = (number for number, cells in lines[start:] if any(cells[len(header) :]))
    if number := next(long, None):
        warn(
            f"Line {number} of {file.place} has more cells than its header, so values may be "
            f"under the wrong names. Put double quotes around a cell that holds {separator!r}."
        )
    figures = sum(is_figure(cell.text) for cell in header)
    yield Grid(rows[start:], header_rows=int(not figures))
