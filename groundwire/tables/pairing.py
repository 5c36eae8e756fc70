"""Telling which rows are the same in two lists, without ever guessing between unlike ones."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from hashlib import sha256
from itertools import count, product
from pathlib import PurePath
from typing import Any, TypeVar

from groundwire.spreadsheets import as_text, folded
from groundwire.tables.ledger import Entry, Ledger, column_key
from groundwire.tables.requests import Request, Work

Known = TypeVar("Known")
Cells = Mapping[str, Any]
Way = Callable[[Cells], Hashable]
"""What two rows must have in common, or None if a row cannot be told by it."""

_DOCUMENTS = "documents"


def paired(
    rows: Mapping[int, Cells], known: Mapping[Known, Cells], ways: Iterable[Way]
) -> dict[int, Known]:
    """Each way is tried on the rows that the earlier ones left."""
    pairs: dict[int, Known] = {}
    left, free = dict(rows), dict(known)
    for way in ways:
        if not (left and free):
            break
        alike = defaultdict[Hashable, tuple[list[int], list[Known]]](lambda: ([], []))
        for place, row in left.items():
            alike[way(row)][0].append(place)
        for name, row in free.items():
            alike[way(row)][1].append(name)
        alike.pop(None, None)
        for places, names in alike.values():
            few = len(places) <= len(names) or _are_twins(left, places)
            if few and _are_twins(free, names):
                for place, name in zip(places, names, strict=False):
                    pairs[place] = name
                    del left[place], free[name]
    return pairs


def _are_twins(rows: Mapping[Any, Cells], names: list[Any]) -> bool:
    return all(rows[name] == rows[names[0]] for name in names)


def by(keys: Iterable[str], form: Callable[[Any], Hashable] = as_text) -> Way:
    chosen = list(keys)

    def way(row: Cells) -> Hashable:
        forms = tuple(form(row.get(key)) for key in chosen)
        return None if all(each == "" for each in forms) else forms

    return way


def input_key(column: str) -> str:
    return column_key("input", folded(column))


def identify(work: Work, ledger: Ledger) -> list[str]:
    """Each row's name in the ledger, which gains an entry for those that are new.

    A row with documents of its own is known by their content before their names.
    """
    now = {place: _entry(work, place) for place in range(len(work.requests))}
    rows = {place: _cells(entry) for place, entry in now.items()}
    held = {key for entry in ledger.rows.values() for key in entry.inputs}
    inputs = [key for key in map(input_key, work.table.columns) if key in held]
    naming, finding = (list(map(input_key, names)) for names in (work.naming, work.finding))
    asking = [key for key in naming if key not in finding]

    def by_content(keys: list[str], form: Callable[[Any], Hashable] = as_text) -> Way:
        return lambda row: (row[_DOCUMENTS], by(keys, form)(row)) if row[_DOCUMENTS] else None

    ways = [
        by_content(inputs),
        by_content(naming, lambda cell: PurePath(as_text(cell)).name),
        by_content([key for key in inputs if key not in finding]),
        by_content(asking),
        lambda row: (by(inputs)(row),) if inputs else None,
        by(naming),
    ]
    pairs: dict[int, str] = {}
    in_table = ledger.shown(ledger.run)
    # A row that has left the table yields to one that is still there.
    known = [
        {name: _cells(entry) for name, entry in ledger.rows.items() if (name in in_table) == is_in}
        for is_in in (True, False)
    ]
    for way, free in product(ways, known):
        for place, name in paired(rows, free, [way]).items():
            pairs[place] = name
            del rows[place], free[name]

    names = RowNames(ledger)
    for place, entry in now.items():
        pairs[place] = pairs.get(place) or names.new(entry.name)
        kept = ledger.rows.setdefault(pairs[place], entry)
        kept.name, kept.inputs = entry.name, entry.inputs
        kept.documents = entry.documents or kept.documents
    return [pairs[place] for place in now]


class RowNames:
    """The same rows get the same names, so a table is understood even without its ledger."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._counts = defaultdict[str, Iterator[int]](count)

    def new(self, label: str) -> str:
        names = (sha256(ascii((label, n)).encode()).hexdigest()[:10] for n in self._counts[label])
        return next(name for name in names if name not in self._ledger.rows)


def _entry(work: Work, place: int) -> Entry:
    row, request = work.table.rows[place], work.requests[place]
    return Entry(
        name=", ".join(as_text(row[column]) for column in work.naming),
        inputs={input_key(column): as_text(cell) for column, cell in row.items()},
        documents=request.content if isinstance(request, Request) else "",
    )


def _cells(entry: Entry) -> Cells:
    return entry.inputs | {_DOCUMENTS: entry.documents}
