"""CSV and TSV, with whatever separator they were saved."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from groundwire.documents.parts import stopping
from groundwire.documents.text import MAX_FILE_BYTES, read_text
from groundwire.errors import InputError
from groundwire.spreadsheets.header import TOP_ROWS, filled_width, header_place, names_held
from groundwire.spreadsheets.limits import (
    MAX_COLUMNS,
    check_size,
)
from groundwire.spreadsheets.table import (
    Cells,
    folded,
)

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_TOP_CHARACTERS = 1_000_000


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


def read_separated(
    path: Path, required: Sequence[str], encoding: str | None, may_lack: bool = False
) -> tuple[Cells, list[Cells]]:
    """With `may_lack`, the required names only help to find the header."""
    separator, lines = split_cells(path, read_text(path, encoding), required)
    if not lines:
        return [], []
    start = header_place([row for _, row in lines[:TOP_ROWS]], required)
    header = lines[start][1]
    if may_lack or names_held(header, required) == len(set(map(folded, required))):
        for number, row in lines[start:]:
            if filled_width(row) > len(header):
                raise InputError(
                    f"Line {number} of {path} has {filled_width(row)} cells and its header has "
                    f"{len(header)}. Put double quotes around a cell that holds {separator!r}."
                )
    return header, [row[: len(header)] for _, row in lines[start + 1 :]]


def _fit(text: str, separator: str, required: Sequence[str]) -> tuple[int, float, int]:
    """How well a separator reveals the required names, and then how evenly it cuts the rows."""
    # csv.Sniffer fails on a title line, on short rows and on a single column.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    top = [row[: MAX_COLUMNS + 1] for row in islice(filter(filled_width, reader), TOP_ROWS)]
    if not top:
        return 0, 1, 0  # Nothing but this separator: an empty sheet.
    header, *body = top[header_place(top, required) :]
    even = 1 + sum(len(row) == len(header) for row in body) if len(header) > 1 else 0
    return names_held(header, required), even / len(top), len(header)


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
        for row in stopping(reader):
            if quoted and _pairs_stray_quotes(row, separator):
                raise csv.Error
            if width := filled_width(row):
                lines.append((number, row))
                check_size(path, len(lines) - 1, width)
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
