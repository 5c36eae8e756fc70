"""Writing tables that a spreadsheet opens safely: whole or not at all, and with text as text."""

import csv
import json
import re
from collections.abc import Sequence
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any

from groundwire.errors import InputError
from groundwire.files.tables import Row, as_text
from groundwire.schemas.events import warn

_MAX_SHEET_TEXT = 32_767  # Excel's limit on a cell.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[\d.,]+([eE][+-]?\d+)?%?")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"The name {path} must end in one of {', '.join(_WRITERS)}.")


def write_table(path: Path, columns: Sequence[str], rows: Sequence[Row]) -> None:
    check_table_name(path)
    draft = path.with_name(f".{path.name}.draft")
    try:
        try:
            _WRITERS[path.suffix.lower()](draft, columns, rows)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. If it is open elsewhere, close it."
        ) from error


def _write_delimited(path: Path, columns: Sequence[str], rows: Sequence[Row], dialect: str) -> None:
    # Without the byte order mark, Excel takes UTF-8 for a legacy encoding.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file, dialect)
        writer.writerow(map(_inert, columns))
        writer.writerows([_inert(row[name]) for name in columns] for row in rows)


def _inert(cell: Any) -> str:
    """CSV has no types, so an apostrophe is the one way to say that a cell is not a formula."""
    text = cell if isinstance(cell, str) else as_text(cell)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def _write_workbook(path: Path, columns: Sequence[str], rows: Sequence[Row]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        # A sheet keeps 15 digits, so a longer whole number is safe only as text.
        exact = isinstance(value, int) and abs(value) < 10**15
        if exact or isinstance(value, float | date | time | timedelta | None):
            return value
        text = _NOT_IN_XML.sub("", value if isinstance(value, str) else as_text(value))
        if len(text) > _MAX_SHEET_TEXT:
            warn(f"A cell was cut to xlsx's {_MAX_SHEET_TEXT:,} characters. CSV keeps it whole.")
        typed = WriteOnlyCell(sheet, text[:_MAX_SHEET_TEXT])
        typed.data_type = "s"
        if _FORMULA.match(text):
            typed.quotePrefix = True  # It stays text when the cell is edited, too.
        return typed if text else None

    with path.open("wb") as file:
        sheet.append([cell(name) for name in columns])
        for row in rows:
            sheet.append([cell(row[name]) for name in columns])
        book.save(file)


def _write_json_lines(path: Path, columns: Sequence[str], rows: Sequence[Row]) -> None:
    # A lone surrogate has no UTF-8 form, and its Python escape is also its JSON escape.
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        for row in rows:
            record = {name: row[name] for name in columns}
            print(json.dumps(record, ensure_ascii=False, default=as_text), file=file)


_WRITERS = {
    ".csv": lambda *table: _write_delimited(*table, dialect="excel"),
    ".tsv": lambda *table: _write_delimited(*table, dialect="excel-tab"),
    ".xlsx": _write_workbook,
    ".jsonl": _write_json_lines,
}
