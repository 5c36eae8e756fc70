"""Writing tables that a spreadsheet opens safely: whole or not at all, and with text as text."""

import csv
import io
import json
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time, timedelta
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from groundwire.errors import InputError
from groundwire.files.tables import Row, as_text
from groundwire.runtime.events import warn

_MAX_SHEET_TEXT = 32_767  # Excel's limit on a cell.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[\d.,]+([eE][+-]?\d+)?%?")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in _ENCODERS:
        raise InputError(f"The name {path} must end in one of {', '.join(_ENCODERS)}.")


def encode_table(path: Path, columns: Sequence[str], rows: Sequence[Row]) -> bytes:
    """The content for a file of this name."""
    return _ENCODERS[path.suffix.lower()](columns, rows)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def replace_file(path: Path, content: bytes) -> None:
    """A kill leaves the old file or the new one, never a part of either."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.draft")
    with writing(path):
        try:
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def keep_earlier(why: str, *paths: Path) -> None:
    """Copy files that belong together: `a.csv` to `a.earlier-1.csv`, `a.csv.x` likewise."""
    stem = paths[0].stem
    for number in count(1):
        copies = {
            path: path.with_name(f"{stem}.earlier-{number}{path.name.removeprefix(stem)}")
            for path in paths
        }
        if not any(copy.exists() for copy in copies.values()):
            break
    with writing(paths[0].parent):
        kept = [str(shutil.copy2(path, copies[path])) for path in paths if path.exists()]
    if kept:
        warn(f"{why} What was there is kept in {' and '.join(kept)}.")


def _delimited(columns: Sequence[str], rows: Sequence[Row], separator: str) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(row[name]) for name in columns] for row in rows)
    # Without the byte order mark, Excel takes UTF-8 for a legacy encoding.
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _inert(cell: Any) -> str:
    """CSV has no types, so an apostrophe is the one way to say that a cell is not a formula."""
    text = cell if isinstance(cell, str) else as_text(cell)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def _workbook(columns: Sequence[str], rows: Sequence[Row]) -> bytes:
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

    sheet.append([cell(name) for name in columns])
    for row in rows:
        sheet.append([cell(row[name]) for name in columns])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _json_lines(columns: Sequence[str], rows: Sequence[Row]) -> bytes:
    return b"".join(json_line({name: row[name] for name in columns}) for row in rows)


def json_line(data: object) -> bytes:
    # A lone surrogate has no UTF-8 form, and its Python escape is also its JSON escape.
    text = json.dumps(data, ensure_ascii=False, default=as_text)
    return text.encode(errors="backslashreplace") + b"\n"


_ENCODERS: dict[str, Callable[[Sequence[str], Sequence[Row]], bytes]] = {
    ".csv": partial(_delimited, separator=","),
    ".tsv": partial(_delimited, separator="\t"),
    ".xlsx": _workbook,
    ".jsonl": _json_lines,
}
