"""What a person did to a table, found by comparing it with what was written."""

import math
import re
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from groundwire.batch.progress import Written
from groundwire.files.tables import Row, Table, as_text, folded
from groundwire.files.workbook_writer import MAX_TEXT, NOT_IN_XML

_ESCAPE = re.compile(r"""^'(?=\s|[=+\-@＝＋－＠])|(?<=[;,\s"])'(?=[=+\-@＝＋－＠])""")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?(e[+-]?\d+)?", re.IGNORECASE)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d)?")

Texts = dict[str, Any]
"""A row by its columns' folded names."""


@dataclass
class Edits:
    """`cells` has a person's values for each row that was written, by folded column name.

    `columns` has each column that they added, with the one that it follows.
    """

    cells: dict[int, Row] = field(default_factory=dict)
    columns: dict[str, str | None] = field(default_factory=dict)
    strange_rows: int = 0


def find_edits(table: Table, written: Written, inputs: list[str], naming: list[str]) -> Edits:
    ours, status = set(map(key_of, written.columns)), key_of(written.status_column)
    about = set(map(key_of, written.columns[written.columns.index(written.status_column) :]))
    before = zip(table.columns, [None, *table.columns], strict=False)
    edits = Edits(columns={name: left for name, left in before if key_of(name) not in ours})
    rows, baseline = keyed(table.rows), rows_of(written)
    for row, place in zip(rows, paired(rows, baseline, inputs, naming), strict=True):
        if place is None:
            edits.strange_rows += 1
            continue
        was = baseline[place]
        # It was saved from a window that had been open since before the row was answered.
        stale = row.get(status) in ("pending", "failed") and row[status] != was[status]
        if changes := {
            name: cell
            for name, cell in row.items()
            if was.get(name, "") is not None
            and not (stale and (name in about or not as_text(cell)))
            and not is_same(was.get(name, ""), cell)
        }:
            edits.cells[place] = changes
    return edits


def keyed(rows: Sequence[Row]) -> list[Texts]:
    keys = {name: key_of(name) for name in rows[0]} if rows else {}
    return [{key: row[name] for name, key in keys.items()} for row in rows]


def rows_of(written: Written) -> list[Texts]:
    keys = list(map(key_of, written.columns))
    return [dict(zip(keys, row, strict=True)) for row in written.rows]


def key_of(column: str) -> str:
    return folded(_ESCAPE.sub("", column))


def paired(
    rows: Sequence[Texts], others: Sequence[Texts], inputs: list[str], naming: list[str]
) -> list[int | None]:
    """For each row, the place of the same one among the others, however they were sorted."""
    places: list[int | None] = [None] * len(rows)
    free = dict.fromkeys(range(len(others)))
    ways: list[tuple[list[str], Callable[[Any], object]]] = [
        (inputs, as_text),
        (inputs, _loosely),
        (naming, _loosely),
    ]
    for columns, form in ways if rows and others else ():
        names = [key for key in map(key_of, columns) if key in rows[0] and key in others[0]]
        waiting = defaultdict[object, deque[int]](deque)
        for other in free if names else ():
            waiting[tuple(form(others[other][name]) for name in names)].append(other)
        for place, row in enumerate(rows):
            if places[place] is None and (alike := waiting[tuple(form(row[n]) for n in names)]):
                places[place] = other = alike.popleft()
                del free[other]
    return places


def is_same(written: str, cell: Any) -> bool:
    """Whether a cell is what was written, as the file or a spreadsheet program gives it back."""
    read = as_text(cell)
    if read == written:
        return True
    if _NUMBER.fullmatch(written) and _NUMBER.fullmatch(read):
        was, now = (float(text.replace(",", ".")) for text in (written, read))
        # A program drops leading zeros and digits past the 15th. Only a person adds them.
        added = re.match(r"0\d", read) or (read.isdecimal() and len(read) > 15)
        return math.isclose(was, now, rel_tol=1e-14) and not added
    if _ISO_DATE.fullmatch(written) and _ISO_DATE.fullmatch(read):
        return _date_parts(written) == _date_parts(read)
    if _ISO_DATE.fullmatch(written):
        return _loosely(written) == _loosely(read)
    old, new = _plainly(written), _plainly(read)
    # Saved in a legacy encoding, a letter that it lacks becomes a question mark.
    return len(old) == len(new) and all(
        ours == theirs or (theirs == "?" and not ours.isascii())
        for ours, theirs in zip(old, new, strict=True)
    )


def _plainly(text: str) -> str:
    text = _ESCAPE.sub("", NOT_IN_XML.sub("", text))
    text = text.lower() if text.lower() in ("true", "false") else text
    return " ".join(text[: MAX_TEXT - 1000].split())


def _loosely(cell: Any) -> object:
    """Without what a program may change: a number's form, and a date's order and seconds."""
    text = _plainly(as_text(cell))
    if _NUMBER.fullmatch(text):
        return float(text.replace(",", "."))
    if re.fullmatch(r"\d+([-/.])\d+\1\d+([T ]\d+:\d+(:\d+)?)?", text):
        parts = _date_parts(text)
        return (*sorted(part % 100 for part in parts[:3]), *parts[3:5])
    return text


def _date_parts(text: str) -> list[int]:
    return [*map(int, re.findall(r"\d+", text)), 0, 0, 0][:6]
