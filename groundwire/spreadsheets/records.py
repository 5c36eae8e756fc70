"""Rows that name their own cells: JSON objects, mappings and DataFrames."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from groundwire.documents.parts import stopping
from groundwire.documents.text import read_text
from groundwire.errors import InputError
from groundwire.spreadsheets.limits import MAX_ROWS, check_size
from groundwire.spreadsheets.table import Cells, Row, Table, build_table, folded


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
    return build_table(name, *_aligned(name, rows)) if records else Table(name, list(columns), [])


def _is_missing(cell: Any) -> bool:
    """NaN, and pandas' NaT."""
    return isinstance(cell, float | datetime) and cell != cell


def read_json_lines(path: Path, encoding: str | None) -> tuple[Cells, list[Cells]]:
    text = read_text(path, encoding)
    if text.count("{") > MAX_ROWS:  # Counted first, so that a refusal holds none in memory.
        check_size(path, sum(1 for _ in islice(_objects(path, text), MAX_ROWS + 1)), 1)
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


def _aligned(path: Path | str, found: Iterable[Row]) -> tuple[Cells, list[Cells]]:
    records: list[Row] = []
    spellings: dict[str, str] = {}
    for record in stopping(found):
        records.append(_respelled(record, spellings))
        check_size(path, len(records), len(spellings))
    header = list(dict.fromkeys(name for record in records for name in record))
    return header, [[record.get(name) for name in header] for record in records]


def _respelled(record: Row, spellings: dict[str, str]) -> Row:
    """Each key as it was first spelled, unless two keys of this record would then be one."""
    respelled = {spellings.setdefault(folded(name), name): value for name, value in record.items()}
    return respelled if len(respelled) == len(record) else record
