"""The moves that may finish a document from each state, shortest first."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import cast

from groundwire.validator import characters
from groundwire.validator.matchers import FREE
from groundwire.validator.numbers import Number, plain_endings
from groundwire.validator.run import Run
from groundwire.validator.shapes import Shape, Shapes
from groundwire.validator.strings import Echo, Role, Text
from groundwire.validator.structure import Colon, Items, KeyAhead, Literal, Members, Slot

_LOOKAHEAD = 6
_OUT_OF_SIGHT = 10_000
_SCALAR_COSTS = {"number": 1, "null": 4, "boolean": 5}
_OPENINGS = {
    "object": [b"{"],
    "array": [b"["],
    "string": [b'"'],
    "boolean": [b"false", b"true"],
    "null": [b"null"],
}


def moves(run: Run) -> Iterator[bytes]:
    match run.state.as_text(run.offset) if isinstance(run.state, Echo) else run.state:
        case Slot() as slot:
            yield from _values(run, slot)
        case Literal() as literal:
            yield literal.word[literal.count :]
        case Number() as number:
            yield from _number_endings(run, number)
        case Text() as text:
            yield from _characters(run, text)
        case Colon():
            yield b":"
        case KeyAhead() as ahead:
            yield from _keys(ahead.members)
        case Members() as members:
            if not all(map(members.lack, members.shapes)):
                yield b"}"
            yield from _keys(members) if members.empty else [b","]
        case Items() as items:
            if not all(map(items.lack, items.shapes)):
                yield b"]"
            yield from [b","] if items.count else _values(run, items.slot)


def _values(run: Run, slot: Slot) -> Iterator[bytes]:
    ways = [(shape, kind) for shape in slot.options for kind in sorted(shape.kinds)]
    ways.sort(key=lambda way: _burden(slot, way[0]) + _cost(*way, _LOOKAHEAD))
    tried = set()
    for shape, kind in ways:
        for move in _numbers(run, shape, "") if kind == "number" else _OPENINGS[kind]:
            if move not in tried:
                tried.add(move)
                yield move


def _numbers(run: Run, shape: Shape, text: str) -> Iterator[bytes]:
    """Endings with the delimiter, so that the number is judged at once."""
    endings = islice(plain_endings(shape, text), 10 + run.index)
    return (ending.encode() + delimiter for ending in endings for delimiter in _delimiters(run))


def _delimiters(run: Run) -> list[bytes]:
    return [b" "] if not run.depth else [b"]" if isinstance(run.key, int) else b"}", b","]


def _number_endings(run: Run, state: Number) -> Iterator[bytes]:
    text = run.written(run.token_start, run.offset).decode()
    yield from _delimiters(run)
    for shape in state.shapes:
        yield from _numbers(run, shape, text)
    stem = "" if "e" in text.lower() else "e" if state.complete else "1e"
    for power in range(40):
        for ending in (f"{stem}{power}", f"{stem}-{power}"):
            yield from (ending.encode() + delimiter for delimiter in _delimiters(run))


def _keys(members: Members) -> Iterator[bytes]:
    for shape in sorted(members.shapes, key=lambda shape: _owed(shape, members.seen, _LOOKAHEAD)):
        for key in shape.missing(members.seen)[:1]:
            yield json.dumps(key, ensure_ascii=False).encode(errors="replace")
    yield b'"'


def _characters(run: Run, state: Text) -> Iterator[bytes]:
    lanes = list(state.lanes)
    if state.role is Role.KEY:
        members, written = cast(Members, run.members), run.written(run.token_start, run.offset)
        yield from (k[len(written) :] for k in _keys(members) if k.startswith(written) and k[1:])
    else:
        lanes.sort(key=lambda lane: _burden(cast(Slot, run.slot), lane[0]) if lane[0] else 0)
    ranges = characters.decode(state.pending) if state.pending else characters.EVERY_CHARACTER
    assert not isinstance(ranges, str)
    for _, way in lanes:
        if not state.pending and all(matcher.complete for matcher in way):
            yield b'"'
        guides = sorted(way, key=lambda matcher: matcher.complete) or [FREE]
        for character in chain(*(guides[0].choices(low, high) for low, high in ranges)):
            yield from characters.spellings(character, state.pending)


def _burden(slot: Slot, shape: Shape) -> int:
    """What the enclosing object will still need if its value takes this shape."""
    seen = getattr(slot, "seen", None)
    if seen is None:
        return 0
    return min(
        _owed(parent, seen, _LOOKAHEAD) for parent, shapes in slot.demands if shape in shapes
    )


def _owed(shape: Shape, seen: int, depth: int) -> int:
    return sum(len(key) + 4 + _least(shape.member(key), depth) for key in shape.missing(seen))


def _least(shapes: Shapes, depth: int) -> int:
    costs = (_cost(shape, kind, depth) for shape in shapes for kind in shape.kinds)
    return min(costs, default=_OUT_OF_SIGHT)


@lru_cache(maxsize=4096)
def _cost(shape: Shape, kind: str, depth: int) -> int:
    """About how long the shortest such value is."""
    if kind == "string":
        return 2 + shape.length.least + 10 * (shape.quote + bool(shape.matchers))
    if kind in _SCALAR_COSTS:
        return _SCALAR_COSTS[kind]
    if not depth:
        return _OUT_OF_SIGHT
    if kind == "object":
        return 2 + _owed(shape, 0, depth - 1)
    count = shape.item_count.least
    return 2 + (count * (1 + _least(shape.item(0), depth - 1)) if count else 0)
