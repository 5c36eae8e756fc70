"""One list from several readings: one place is one row, and equal rows at two places are two."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import regex

from groundwire.extraction.candidates import OWN, Candidate
from groundwire.generation.spelling import spell

Place = tuple[int, int]

_A_FIGURE_OR_A_DAY = regex.compile(r"\W*\d[\d\Wtz]*")


class _Row(NamedTuple):
    item: Candidate
    reading: int
    place: Place | None
    order: Place
    """Its place, or else that of the row before it."""


def joined(readings: Sequence[Sequence[Candidate]]) -> list[list[Candidate]]:
    """Each row as its pieces. Only one that holds a list of rows itself can have several."""
    if len(readings) == 1:
        return [[item] for item in readings[0]]
    rows = list(chain(*(_rows(items, number) for number, items in enumerate(readings))))
    first = {row.place for row in rows if row.reading == 0}
    if any(row.place not in first for row in rows):
        rows.sort(key=lambda row: row.order)
    else:  # Later readings only mend the first, whose order may be the one that was asked for.
        ranks = {row.place: n for n, row in reversed(list(enumerate(rows)))}
        rows = [
            row
            for _, row in sorted(
                enumerate(rows), key=lambda e: ranks[e[1].place] if e[1].place else e[0]
            )
        ]
    wholes: list[list[_Row]] = []
    for row in rows:
        if wholes and _goes_on(wholes[-1], row):
            wholes[-1].append(row)
        else:
            wholes.append([row])
    return [[row.item for row in pieces] for pieces in _once_each(_one_reading_a_place(wholes))]


def gist(value: Any) -> str:
    """What a value says, whatever its quotes, case and spacing."""
    if isinstance(value, dict):
        said = sorted(key for key in value if key != "quote" and value[key] is not None)
        return spell([[key, gist(value[key])] for key in said or value])
    if isinstance(value, list):
        return spell(sorted(map(gist, value)))
    return (
        " ".join(value.casefold().split()).rstrip(".") if isinstance(value, str) else spell(value)
    )


def _rows(items: Sequence[Candidate], reading: int) -> Iterator[_Row]:
    places = [(e.spans[0]["source"], e.spans[0]["start"]) if e.spans else None for e in items]
    order = next(filter(None, places), (2**31, reading))
    for item, place in zip(items, places, strict=True):
        order = place or order
        yield _Row(item, reading, place, order)


def _goes_on(pieces: Sequence[_Row], row: _Row) -> bool:
    """Whether it is the same group of rows, which a cut has gone through."""
    field, values = row.item.field, [pieces[0].item.value, row.item.value]
    if not field.is_record or row.reading in (each.reading for each in pieces):
        return False
    inner = {key for key, each in field.members.items() if each.item and each.item.members}
    if not (inner and all(isinstance(value, dict) for value in values)):
        return False
    own = [key for key in values[0] if key not in inner and all(e.get(key) for e in values)]
    return all(gist(values[0][key]) == gist(values[1][key]) for key in own)


def _one_reading_a_place(wholes: Sequence[list[_Row]]) -> list[list[_Row]]:
    """Of the readings that have rows at a place, the one that makes most of it stands."""
    worth: dict[Place, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for row, *_ in wholes:
        if row.place:
            worth[row.place][row.reading] += _worth(row.item)
    best = {place: max(own, key=own.__getitem__) for place, own in worth.items()}
    return [e for e in wholes if e[1:] or not e[0].place or best[e[0].place] == e[0].reading]


def _once_each(wholes: Sequence[list[_Row]]) -> Iterator[list[_Row]]:
    """A name that several parts mention is one item. A row with a figure is an event of its own."""
    first: dict[str, _Row] = {}
    for pieces in wholes:
        row, said = pieces[0], gist(pieces[0].item.value)
        earlier = first.setdefault(said, row)
        holder = row.item.field.parent
        is_a_set = holder is not None and any(form.get("uniqueItems") for form in holder.forms)
        is_an_event = (
            "mapping" in row.item.notes.get(OWN, {})
            or (isinstance(row.item.value, dict) and any(map(str.isdecimal, said)))
            or not isinstance(row.item.value, dict | str)
            or _A_FIGURE_OR_A_DAY.fullmatch(said)
        )
        is_apart = row.place and earlier.place and is_an_event and not is_a_set
        if pieces[1:] or earlier.reading == row.reading or is_apart:
            yield pieces


def _worth(item: Candidate) -> int:
    def values(value: Any) -> int:
        parts = value.values() if isinstance(value, dict) else value
        return sum(map(values, parts)) if isinstance(value, dict | list) else value is not None

    # A doubted row gives way to any other.
    return 1 if item.is_doubted else 2 * values(item.value)
