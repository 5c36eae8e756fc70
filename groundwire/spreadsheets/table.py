"""A table, its cells as text, and its columns' names."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from groundwire.errors import InputError
from groundwire.spreadsheets.limits import MAX_COLUMNS, check_size

Row = dict[str, Any]
Cells = Sequence[Any]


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


def as_text(cell: Any) -> str:
    """A cell as one would type it: no padding, ISO dates, and nothing for null."""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False)
    return "" if cell is None else str(whole_number(cell)).strip()


def whole_number(cell: Any) -> Any:
    """Many programs save 12 as 12.0."""
    return (
        int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell
    )


@lru_cache(maxsize=MAX_COLUMNS)
def folded(name: str) -> str:
    """What two spellings of one column name have in common."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_\-\u200b\ufeff]+", " ", plain).strip()


def build_table(path: Path | str, header: Cells, body: Sequence[Cells]) -> Table:
    check_size(path, len(body), max(map(len, (header, *body))))
    names = column_names(header, body)
    if not names:
        raise InputError(f"{path} is empty.")
    rows = [{name: row[i] if i < len(row) else "" for i, name in names.items()} for row in body]
    return Table(path, list(names.values()), rows)


def column_names(header: Cells, body: Sequence[Cells]) -> dict[int, str]:
    """A distinct name for each place that has a name or a cell."""
    width = max(map(len, (header, *body)))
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
    return names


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
