"""Reading CSV, TSV, xlsx and JSONL files as people and spreadsheets save them."""

from collections.abc import Iterable
from pathlib import Path

from groundwire.errors import InputError
from groundwire.spreadsheets.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES
from groundwire.spreadsheets.records import read_json_lines, table_of
from groundwire.spreadsheets.separated import read_separated, split_cells
from groundwire.spreadsheets.table import (
    Row,
    Table,
    as_text,
    build_table,
    folded,
    names_beside,
    unused_name,
)
from groundwire.spreadsheets.workbook import read_workbook

__all__ = [
    "JSON_SUFFIXES",
    "MAX_CELLS",
    "MAX_COLUMNS",
    "MAX_ROWS",
    "MAX_UNPACKED_BYTES",
    "WORKBOOK_SUFFIXES",
    "Row",
    "Table",
    "as_text",
    "build_table",
    "folded",
    "names_beside",
    "read_table",
    "split_cells",
    "table_of",
    "unused_name",
]

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


def read_table(path: str | Path, columns: Iterable[str] = (), encoding: str | None = None) -> Table:
    """The rows that are not empty. `columns` must be there, and tell the header from a title."""
    path, required = Path(path), list(columns)
    suffix = path.suffix.lower()
    if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"{suffix} files cannot be read. Save {path} as .xlsx or CSV.")
    if suffix in JSON_SUFFIXES:
        header, body = read_json_lines(path, encoding)
    elif suffix in WORKBOOK_SUFFIXES:
        header, body = read_workbook(path, required)
    else:
        header, body = read_separated(path, required, encoding)
    table = build_table(path, header, body)
    for name in required:
        table.column(name)
        if sum(folded(as_text(cell)) == folded(name) for cell in header) > 1:
            raise InputError(f"{path} has more than one column {name!r}. Rename the others.")
    return table
