"""What each run showed in each row, and what a person has put in its place.

A table's file is only a view of this. Each row there bears a stamp that names the row and the run
that wrote it, so a cell is compared with what that very run put there.
"""

import re
from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

Role = Literal["input", "field", "about", "own"]
"""Whose a column is: the input's, the schema's, Groundwire's, or a person's own."""

Texts = dict[str, str]
"""By column key. An empty cell may be left out."""

UNRECORDED = "\0"
"""In place of a cell's text, where a release did not record it."""

_STAMP = re.compile(r"gw-([0-9a-f]{10})-(\d{1,9})-([0-9a-f]{4})", re.IGNORECASE)


def column_key(role: Role, name: str) -> str:
    """It stays the same when the column's heading changes."""
    return f"{role}:{name}"


def role_of(key: str) -> str:
    return key.partition(":")[0]


def name_of(key: str) -> str:
    return key.partition(":")[2]


class Stamp(NamedTuple):
    """`check` tells whether a row's values are still the run's, should the ledger be lost."""

    row: str
    run: int
    check: str

    def __str__(self) -> str:
        return f"gw-{self.row}-{self.run}-{self.check}"


def read_stamp(cell: Any) -> Stamp | None:
    found = _STAMP.fullmatch(cell.strip().lower()) if isinstance(cell, str) else None
    return Stamp(found[1], int(found[2]), found[3]) if found else None


def check_of(cells: Texts) -> str:
    values = sorted(text for key, text in cells.items() if text and role_of(key) == "field")
    return sha256(ascii(values).encode()).hexdigest()[:4]


class Decision(BaseModel):
    """What a person has settled for a cell. The value is JSON data.

    Words that they `selected` in a document are its citation, and `start` is their place there.
    """

    value: Any
    kind: Literal["edited", "selected", "confirmed", "accepted", "chosen", "absent"] = "edited"
    quote: str | None = None
    url: str | None = None
    page: int | None = None
    start: int | None = None

    @property
    def is_own(self) -> bool:
        """Whether the value is the person's, and not one that they vouch for."""
        return self.kind in ("edited", "selected")


class Correction(Decision):
    """A decision, and the first run that can have shown it.

    `answer` is the text that it stands in for. It is None while nobody knows whether the value
    was typed or is an earlier answer.
    """

    column: str
    run: int
    answer: str | None
    unplaced: bool = False


class Entry(BaseModel):
    """One row, whether or not it is still in the table.

    `inputs` and `documents` are what it is recognised by. `changes` has, by run, the cells that
    the run changed, or None if the row left the table. `taken` has the edits that were read from a
    run's table already, since a window that stays open saves them again.
    """

    name: str = ""
    inputs: Texts = {}
    documents: str = ""
    changes: dict[int, Texts | None] = {}
    taken: dict[int, Texts] = {}
    corrections: dict[str, Correction] = {}

    def versions(self) -> Iterator[tuple[int, Texts | None]]:
        cells: Texts | None = None
        for run, changed in self.changes.items():
            cells = None if changed is None else (cells or {}) | changed
            yield run, cells

    def shown(self, run: int) -> Texts | None:
        return [None, *(cells for since, cells in self.versions() if since <= run)][-1]

    def note(self, run: int, cells: Texts | None) -> bool:
        """Returns whether this is news."""
        before = self.shown(run)
        if cells is None:
            changed = None
        else:
            old = before or {}
            keys = old | cells
            changed = {k: cells.get(k, "") for k in keys if cells.get(k, "") != old.get(k, "")}
        if news := bool(changed) or (before is None) != (cells is None):
            self.changes[run] = changed
        return news


class Ledger(BaseModel):
    """`run` counts the runs that changed the table. `columns` has, by run, each key's heading.

    `digest` is that of the file last written, if no person had saved the workbook by then.
    `sheets` has the digests of all that was written to each of a workbook's further sheets.
    `copies` has the run of each portable copy that a workbook was given, by its digest.
    """

    run: int = 0
    rows: dict[str, Entry] = {}
    columns: dict[int, dict[str, str]] = {}
    digest: str | None = None
    sheets: dict[str, list[str]] = {}
    copies: dict[str, int] = {}

    def headings(self, run: int) -> dict[str, str]:
        return [{}, *(names for since, names in self.columns.items() if since <= run)][-1]

    def shown(self, run: int) -> dict[str, Texts]:
        """The table as that run wrote it."""
        rows = ((row, entry.shown(run)) for row, entry in self.rows.items())
        return {row: cells for row, cells in rows if cells is not None}

    def knows(self, stamp: Stamp) -> bool:
        cells = self.rows[stamp.row].shown(stamp.run) if stamp.row in self.rows else None
        return stamp.run <= self.run and cells is not None and check_of(cells) == stamp.check

    def record(self, headings: dict[str, str], rows: Mapping[str, Texts]) -> None:
        run = self.run + 1
        news = [entry.note(run, rows.get(row)) for row, entry in self.rows.items()]
        if list(headings.items()) != list(self.headings(run).items()):
            self.columns[run] = headings
        if any(news) or run in self.columns:
            self.run = run

    def rekey(self, old: str, new: str) -> None:
        """One column takes over another's cells."""
        by_key: list[dict[str, Any] | None] = [*self.columns.values()]
        for entry in self.rows.values():
            by_key += [entry.corrections, *entry.changes.values(), *entry.taken.values()]
        for each in by_key:
            if each and old in each:
                each[new] = each.pop(old)
