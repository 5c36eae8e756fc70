"""The tables on a sheet, and their cells' values as text, whatever the workbook's format."""

from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from typing import Any

from groundwire.documents.headers import is_figure
from groundwire.documents.office.number_formats import formatted, rounded
from groundwire.documents.parts import Grid, GridCell, stopping

BLANK = GridCell("")


def valued(value: Any, form: str, heads: bool) -> GridCell:
    """`form` is its number format."""
    text = _written(value, form)
    shown = rounded(value, form) if isinstance(value, float) else text
    return GridCell(text, heads, shown=shown if shown != text else "")


def tables_in(rows: Iterable[list[GridCell]]) -> Iterator[Grid]:
    """After an empty row, a new table starts only with a row that looks like a header."""
    table: list[list[GridCell]] = []
    lone: list[list[GridCell]] = []  # Lines of one cell since the gap: a title, or a note.
    gap = False
    for row in rows:
        filled = {id(cell): cell for cell in row if cell.text}.values()
        if not filled:
            table, lone, gap = table + lone if lone else table, [], True
        elif gap and len(filled) == 1:
            lone.append(row)
        else:
            if gap and table and not any(is_figure(cell.text) for cell in filled):
                followed_figures = any(is_figure(cell.text) for cell in table[-1])
                if all(cell.heads for cell in filled) or (followed_figures and lone):
                    yield _table(table)
                    table = []
            table += [*lone, row]
            lone, gap = [], False
    if table or lone:
        yield _table(table + lone)


def _table(rows: list[list[GridCell]]) -> Grid:
    used = sorted({column for row in rows for column, cell in enumerate(row) if cell.text})
    return Grid([[row[n] for n in used if n < len(row)] for row in stopping(rows)])


def _written(value: Any, form: str) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if isinstance(value, timedelta):  # Hours that are added up go on past 24.
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if type(value) in (int, float):
        return formatted(value, form)
    return " ".join(str(value).replace("_x000D_", "").split())
