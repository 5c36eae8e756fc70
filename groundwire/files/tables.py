"""Reading CSV, TSV, xlsx and JSONL files as people and spreadsheets save them."""

import csv
import io
import json
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, time
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from groundwire.errors import InputError
from groundwire.files.text import MAX_FILE_BYTES, read_bytes, read_text
from groundwire.runtime.events import warn

MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 20_000_000
MAX_UNPACKED_BYTES = 5 * MAX_FILE_BYTES

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_FORMULA = re.compile(rb"<(\w+:)?f[ />]")
_TOP_ROWS = 50  # The header is looked for among these.
_TOP_CHARACTERS = 1_000_000

Row = dict[str, Any]
_Cells = Sequence[Any]


@dataclass(frozen=True)
class Table:
    """Every row has every column. Cells keep the type that the file gave them: see `as_text`."""

    path: Path | str
    columns: list[str]
    rows: list[Row]

    def find(self, name: str) -> str | None:
        """The file's own spelling of an optional column, whatever its case and padding."""
        matches = [column for column in self.columns if folded(column) == folded(name)]
        return matches[0] if matches else None

    def column(self, name: str) -> str:
        """The file's own spelling of a required column."""
        found = self.find(name)
        if found is None:
            there = ", ".join(repr(column[:60]) for column in self.columns[:30])
            raise InputError(f"{self.path} has no column {name!r}. Its columns are {there}.")
        return found


def read_table(path: str | Path, columns: Iterable[str] = (), encoding: str | None = None) -> Table:
    """The rows that are not empty. `columns` must be there, and tell the header from a title."""
    path, required = Path(path), list(columns)
    suffix = path.suffix.lower()
    if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"{suffix} files cannot be read. Save {path} as .xlsx or CSV.")
    if suffix in JSON_SUFFIXES:
        header, body = _json_lines(path, encoding)
    elif suffix in WORKBOOK_SUFFIXES:
        header, body = _workbook(path, required)
    else:
        header, body = _delimited(path, required, encoding)
    table = _table(path, header, body)
    for name in required:
        table.column(name)
        if sum(folded(as_text(cell)) == folded(name) for cell in header) > 1:
            raise InputError(f"{path} has more than one column {name!r}. Rename the others.")
    return table


def table_of(given: Any, columns: Iterable[str] = ()) -> Table:
    """Mappings, or a DataFrame of pandas or Polars. Empty rows stay, to keep the others' places."""
    if hasattr(given, "notna"):
        given = given.astype(object).where(given.notna(), None).to_dict("records")
    elif hasattr(given, "to_dicts"):
        given = given.to_dicts()
    records = list(islice(given, MAX_ROWS + 1)) if isinstance(given, Iterable) else [given]
    if not all(isinstance(record, Mapping) for record in records):
        raise InputError("A table is a file's path, a DataFrame, or a list of dicts.")
    rows = (
        {str(name): None if _is_missing(cell) else cell for name, cell in record.items()}
        for record in records
    )
    name = "The table"
    return _table(name, *_aligned(name, rows)) if records else Table(name, list(columns), [])


def _is_missing(cell: Any) -> bool:
    """NaN, and pandas' NaT."""
    return isinstance(cell, float | datetime) and cell != cell


def as_text(cell: Any) -> str:
    """A cell as one would type it: no padding, ISO dates, and nothing for null."""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False)
    return "" if cell is None else str(_whole(cell)).strip()


def _whole(cell: Any) -> Any:
    """Many programs save 12 as 12.0."""
    return (
        int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell
    )


@lru_cache(maxsize=MAX_COLUMNS)
def folded(name: str) -> str:
    """What two spellings of one column name have in common."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_\-\u200b\ufeff]+", " ", plain).strip()


def _table(path: Path | str, header: _Cells, body: Sequence[_Cells]) -> Table:
    width = max(map(len, (header, *body)))
    _check_size(path, len(body), width)
    names: dict[int, str] = {}
    taken = {folded(as_text(cell)) for cell in header}
    seen: set[str] = set()
    for place in range(width):
        name = as_text(header[place]) if place < len(header) else ""
        if not name and not any(as_text(row[place]) for row in body if place < len(row)):
            continue
        if not name or folded(name) in seen:
            name = unused_name(name or f"column {place + 1}", taken)
        names[place] = name
        seen.add(folded(name))
        taken.add(folded(name))
    if not names:
        raise InputError(f"{path} is empty.")
    rows = [{name: row[i] if i < len(row) else "" for i, name in names.items()} for row in body]
    return Table(path, list(names.values()), rows)


def unused_name(name: str, taken: set[str]) -> str:
    """`name`, or else `name (2)` and so on. `taken` holds folded names."""
    candidate, number = name, 1
    while folded(candidate) in taken:
        number += 1
        candidate = f"{name} ({number})"
    return candidate


def names_beside(wishes: Iterable[str], others: Iterable[str]) -> dict[str, str]:
    """For each wish, a name that neither the others nor an earlier wish has."""
    taken, names = set(map(folded, others)), {}
    for wish in wishes:
        names[wish] = unused_name(wish, taken)
        taken.add(folded(names[wish]))
    return names


def _check_size(path: Path | str, rows: int, columns: int) -> None:
    for size, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if size > limit:
            raise InputError(f"{path} has over {limit:,} {what}. Split it up.")


def _width(row: _Cells) -> int:
    """Spreadsheets pad rows with empty cells, which do not count."""
    return next((place for place in range(len(row), 0, -1) if as_text(row[place - 1])), 0)


def _holds(row: _Cells, required: Sequence[str]) -> int:
    return len({folded(as_text(cell)) for cell in row} & set(map(folded, required)))


def _header_place(top: Sequence[_Cells], required: Sequence[str]) -> int:
    """The first row with the most required names. A title is narrower than the usual row."""
    filled = [sum(bool(as_text(cell)) for cell in row) for row in top]
    usual = max(Counter(filled).items(), key=lambda pair: pair[::-1], default=(0, 0))[0]

    def merit(place: int) -> tuple[int, bool]:
        names = _holds(top[place], required)
        return names, filled[place] >= (min(usual, 2) if names else usual)

    return max(range(len(top)), key=merit, default=0)


def split_cells(
    path: Path, text: str, required: Sequence[str] = ()
) -> tuple[str, list[tuple[int, list[str]]]]:
    """The separator, and each row that is not empty with its line's number."""
    text = text.lstrip("\ufeff")
    csv.field_size_limit(MAX_FILE_BYTES)
    if declared := re.match(r'"?sep=([^\r\n"])"?[,;\t ]*(?=[\r\n])', text, re.IGNORECASE):
        separator, text = declared[1], text[declared.end() :]
    else:
        top = text[:_TOP_CHARACTERS]
        separator = max((_NO_SEPARATOR, *_SEPARATORS), key=lambda one: _fit(top, one, required))
    try:
        lines = _lines(path, text, separator, quoted=True)
    except _BrokenQuotesError:
        if separator != "\t":
            raise
        lines = _lines(path, text, separator, quoted=False)  # Most programs write TSV unquoted.
    return separator, lines


def _delimited(
    path: Path, required: Sequence[str], encoding: str | None
) -> tuple[_Cells, list[_Cells]]:
    separator, lines = split_cells(path, read_text(path, encoding), required)
    if not lines:
        return [], []
    start = _header_place([row for _, row in lines[:_TOP_ROWS]], required)
    header = lines[start][1]
    if _holds(header, required) == len(set(map(folded, required))):
        for number, row in lines[start:]:
            if _width(row) > len(header):
                raise InputError(
                    f"Line {number} of {path} has {_width(row)} cells and its header has "
                    f"{len(header)}. Put double quotes around a cell that holds {separator!r}."
                )
    return header, [row[: len(header)] for _, row in lines[start + 1 :]]


def _fit(text: str, separator: str, required: Sequence[str]) -> tuple[int, float, int]:
    """How well a separator reveals the required names, and then how evenly it cuts the rows."""
    # csv.Sniffer fails on a title line, on short rows and on a single column.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    top = [row[: MAX_COLUMNS + 1] for row in islice(filter(_width, reader), _TOP_ROWS)]
    if not top:
        return 0, 1, 0  # Nothing but this separator: an empty sheet.
    header, *body = top[_header_place(top, required) :]
    even = 1 + sum(len(row) == len(header) for row in body) if len(header) > 1 else 0
    return _holds(header, required), even / len(top), len(header)


class _BrokenQuotesError(InputError):
    pass


def _lines(path: Path, text: str, separator: str, quoted: bool) -> list[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text, newline=None),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,  # Otherwise a stray quote swallows the rest of the file in silence.
    )
    lines, number = [], 1
    try:
        for row in reader:
            if quoted and _pairs_stray_quotes(row, separator):
                raise csv.Error
            if width := _width(row):
                lines.append((number, row))
                _check_size(path, len(lines) - 1, width)
            number = reader.line_num + 1
    except csv.Error:
        raise _BrokenQuotesError(
            f"Line {number} of {path} has a cell that starts with a double quote and does not end "
            "with one. Put quotes around the whole cell, and double those inside it."
        ) from None
    return lines


def _pairs_stray_quotes(row: Sequence[str], separator: str) -> bool:
    """Two ditto or inch marks can pass for the quotes around all that lies between them."""
    for cell in row:
        if separator in cell and ("\n" in cell or separator == "\t"):
            if {cell[0], cell[-1]} in ({separator}, {separator, "\n"}):
                return True
            widths = {line.count("\t") + 1 for line in "\t".join(row).split("\n") if line}
            if separator == "\t" and widths == {len(row)}:
                return True
    return False


def _workbook(path: Path, required: Sequence[str]) -> tuple[_Cells, list[_Cells]]:
    """The first visible sheet with the most required names."""
    from openpyxl import load_workbook

    content = io.BytesIO(read_bytes(path))
    try:
        parts = ZipFile(content)
        if sum(part.file_size for part in parts.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path} unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB. Split it.")
        with (
            warnings.catch_warnings(action="ignore"),  # They concern styles and extensions.
            closing(load_workbook(content, read_only=True, data_only=True)) as book,
        ):
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            tops = [list(islice(_sheet_rows(path, sheet), _TOP_ROWS)) for sheet in sheets]
            names = [max((_holds(row, required) for row in top), default=-1) for top in tops]
            best = names.index(max(names))
            rows = list(_sheet_rows(path, sheets[best]))[_header_place(tops[best], required) :]
            if any(
                _FORMULA.search(parts.read(name)) for name in parts.namelist() if "sheet" in name
            ):
                with closing(load_workbook(content, read_only=True)) as formulas:
                    _warn_of_unsaved(path, sheets[best], formulas[sheets[best].title])
    except InputError:
        raise
    except Exception as error:  # A damaged workbook raises whatever its zip or XML reader does.
        raise InputError(
            f"{path} is not an xlsx workbook, or is damaged or has a password. Save it again."
        ) from error
    return (rows[0], rows[1:]) if rows else ([], [])


def _warn_of_unsaved(path: Path, values: Any, formulas: Any) -> None:
    """A program may write a formula without working it out. One that gives "" has the type str."""
    formulas.reset_dimensions()
    unsaved = [
        formula.coordinate
        for pair in zip(values.iter_rows(), formulas.iter_rows(), strict=True)
        for value, formula in zip(*pair, strict=True)
        if formula.data_type == "f" and value.value is None and value.data_type != "str"
    ]
    if unsaved:
        warn(
            f"Formulas with no saved value are read as empty in {path}: {len(unsaved):,}, "
            f"the first in {unsaved[0]}. Open it in a spreadsheet program, and save it."
        )


def _sheet_rows(path: Path, sheet: Any) -> Iterator[_Cells]:
    sheet.reset_dimensions()  # Some programs declare a size that cuts off their own rows.
    count = scanned = 0
    for cells in sheet.iter_rows():
        scanned += len(cells) or 1  # Empty cells take time too.
        if scanned > MAX_CELLS:
            raise InputError(f"{path} has over {MAX_CELLS:,} cells. Delete its empty ones.")
        row = [_sheet_value(cell) for cell in cells]
        if width := _width(row):
            _check_size(path, count, width)
            count += 1
            yield row[:width]


def _sheet_value(cell: Any) -> Any:
    value = _whole(cell.value)
    if isinstance(value, str):
        return value.replace("_x000D_", "")
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # A postcode, shown with its zeros.
    return "" if value is None else value


def _json_lines(path: Path, encoding: str | None) -> tuple[_Cells, list[_Cells]]:
    text = read_text(path, encoding)
    if text.count("{") > MAX_ROWS:  # Counted first, so that a refusal holds none in memory.
        _check_size(path, sum(1 for _ in islice(_objects(path, text), MAX_ROWS + 1)), 1)
    return _aligned(path, filter(None, _objects(path, text)))


def _objects(path: Path, text: str) -> Iterator[Row]:
    """One object a line. Objects that span lines, or stand in one array, are as unambiguous."""
    decoder, content = json.JSONDecoder(), re.compile(r"[^\s,\ufeff]")
    start, end, in_array = 0, 0, False
    try:
        while ahead := content.search(text, end):
            start, end = ahead.span()
            if ahead[0] == ("]" if in_array else "["):
                in_array = not in_array
            elif ahead[0] == "{":
                record, end = decoder.raw_decode(text, start)
                yield record
            else:
                raise ValueError("it holds another kind of value")
        if in_array:
            raise ValueError("the array does not end")
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", text.count("\n", 0, start) + 1)
        reason = getattr(error, "msg", error)
        raise InputError(f"Line {line} of {path} is not a JSON object: {reason}.") from None


def _aligned(path: Path | str, found: Iterable[Row]) -> tuple[_Cells, list[_Cells]]:
    records: list[Row] = []
    spellings: dict[str, str] = {}
    for record in found:
        records.append(_respelled(record, spellings))
        _check_size(path, len(records), len(spellings))
    header = list(dict.fromkeys(name for record in records for name in record))
    return header, [[record.get(name) for name in header] for record in records]


def _respelled(record: Row, spellings: dict[str, str]) -> Row:
    """Each key as it was first spelled, unless two keys of this record would then be one."""
    respelled = {spellings.setdefault(folded(name), name): value for name, value in record.items()}
    return respelled if len(respelled) == len(record) else record
