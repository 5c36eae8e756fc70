"""What one document's reading adds to the shared states: its stack, held bytes and quotes.

Everything here is immutable or is replaced whole, so a copy shares it and costs the same at any
depth or size.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import cache
from typing import Any, Protocol, cast

from groundwire.validator.limits import MAX_DEPTH
from groundwire.validator.shapes import Shape, Shapes
from groundwire.validator.sources import Quote, Sources
from groundwire.validator.states import State
from groundwire.validator.violation import Fault, pointer

View = bytes | bytearray | memoryview
Key = str | int | None
Seen = tuple[frozenset[Hashable], ...]
# Quotes in document order: a tree of pairs whose leaves are (outer frame, key, start, end).
Trail = tuple[Any, ...]
Found = dict[Shape, Trail]
Frame = tuple["Frame | None", "Place", Key, int, Seen, tuple[int, int], Found | None]
Spilled = tuple["Spilled | None", bytes]

NOT_HELD = -1


class Place(Protocol):
    """Where a value goes."""

    nested: bool
    options: Shapes

    def close(self, run: Run, shapes: Shapes, end: int, found: Found | None = None) -> State: ...
    def gathered(self, earlier: Found | None, found: Found) -> Found: ...


class Keyed(Protocol):
    """The object that a key is in."""

    wide: bool

    def close_key(self, run: Run, key: str) -> State: ...
    def wanted_key(self) -> str: ...


class Run:
    __slots__ = (
        "base",
        "depth",
        "done",
        "found",
        "held",
        "index",
        "item_start",
        "key",
        "laps",
        "mark",
        "members",
        "offset",
        "outer",
        "seen",
        "settled",
        "slot",
        "sources",
        "spilled",
        "start",
        "state",
        "token_start",
        "view",
    )

    def __init__(self, root: State, sources: Sources) -> None:
        self.state = root
        self.sources = sources
        self.view: View = b""  # the buffer, only while it is being fed
        self.base = 0  # the offset of its first byte
        self.offset = 0  # how far the document has been read, before this buffer
        self.settled = 0  # where the last finished value ends
        self.done = False
        self.token_start = 0
        self.laps = 0  # of the string being read, if its length is counted
        self.members = cast(Keyed, None)  # set when a key opens: the object that it is in

        # Bytes of earlier buffers, from `mark` on, for values that are judged when they close.
        self.mark = NOT_HELD
        self.held = b""
        self.spilled: Spilled | None = None

        # The innermost open container; those around it wait in `outer`.
        self.outer: Frame | None = None
        self.depth = 0
        self.slot = cast(Place, root)  # where the value being read goes
        self.key: Key = None  # of that value
        self.index = 0
        self.seen: Seen = ()  # undeclared keys, or items that must be unique
        self.start = NOT_HELD
        self.item_start = 0
        self.found: Found | None = None

    def copy(self) -> Run:
        twin = Run.__new__(Run)
        twin.state, twin.sources, twin.view = self.state, self.sources, b""
        twin.base = twin.offset = self.offset
        twin.settled, twin.done = self.settled, self.done
        twin.token_start, twin.mark, twin.held = self.token_start, self.mark, self.held
        twin.spilled, twin.outer, twin.depth = self.spilled, self.outer, self.depth
        twin.slot, twin.key, twin.index = self.slot, self.key, self.index
        twin.seen, twin.start, twin.item_start = self.seen, self.start, self.item_start
        twin.found, twin.members, twin.laps = self.found, self.members, self.laps
        return twin

    def push(self, at: int, hold: bool) -> None:
        if self.depth >= MAX_DEPTH:
            raise Fault("limit", f"at most {MAX_DEPTH} levels of nesting")
        place = (self.start, self.item_start)
        self.outer = (self.outer, self.slot, self.key, self.index, self.seen, place, self.found)
        self.depth += 1
        self.key, self.index, self.seen, self.found = None, 0, (), None
        self.start, self.item_start = at if hold else NOT_HELD, at + 1
        if hold and self.mark == NOT_HELD:
            self.mark = at

    def pop(self, shapes: Shapes, end: int) -> State:
        """Closes a container that turned out to have these shapes."""
        if self.start == self.mark != NOT_HELD:
            self.mark, self.held, self.spilled = NOT_HELD, b"", None
        found = self.found
        assert self.outer
        self.outer, self.slot, self.key, self.index, self.seen, place, self.found = self.outer
        self.start, self.item_start = place
        self.depth -= 1
        return self.slot.close(self, shapes, end, found)

    def path(self) -> str:
        return _path(self.outer, self.key)

    def begin_token(self, at: int) -> None:
        self.token_start = at
        if self.mark == NOT_HELD:
            self.mark = at

    def end_token(self, end: int) -> bytes:
        start, base = self.token_start, self.base
        written = (
            bytes(self.view[start - base : end - base])
            if start >= base
            else self.written(start, end)
        )
        if self.mark == start:
            self.mark, self.held, self.spilled = NOT_HELD, b"", None
        return written

    def written(self, start: int, end: int) -> bytes:
        """Bytes of the document from a held offset up to one in the present buffer."""
        owed = self.base - start
        if owed <= 0:
            return bytes(self.view[-owed : end - self.base])
        if self.spilled is None:
            return self.held[-owed:] + bytes(self.view[: end - self.base])
        pieces = [bytes(self.view[: end - self.base])]
        rest: Spilled | None = (self.spilled, self.held)
        while rest and owed > 0:
            rest, piece = rest
            pieces.append(piece[-owed:])
            owed -= len(piece)
        return b"".join(reversed(pieces))

    def let_go(self) -> None:
        """Drops a buffer that has the whole document so far, but for what must be held."""
        if self.mark != NOT_HELD:
            self.held, self.spilled = self.written(self.mark, self.offset), None
        self.view, self.base = b"", self.offset

    def remember(self, member: Hashable) -> bool:
        """False if it was seen before. Sets of like size are merged, as in a binary counter."""
        seen, newest = self.seen, frozenset([member])
        for earlier in seen:
            if member in earlier:
                return False
        while seen and len(seen[-1]) <= len(newest):
            seen, newest = seen[:-1], newest | seen[-1]
        self.seen = (*seen, newest)
        return True

    def quotes(self) -> list[Quote]:
        """Open values count as if they closed now, with the first shape that has quotes."""
        found: Found | None = None
        innermost = (self.outer, self.slot, self.key, 0, (), (0, 0), self.found)
        for _, slot, key, *_, earlier in _frames(innermost):
            in_value = key is not None or not slot.nested
            found = slot.gathered(earlier, found) if found and in_value else earlier
        quotes, pending = [], list((found or {}).values())[:1]
        locate = cache(self.sources.locate)
        while pending:
            trail = pending.pop()
            if len(trail) == 4:
                outer, key, start, end = trail
                quotes.append(Quote(_path(outer, key), *locate(start, end)))
            else:
                pending += reversed(trail)
        return quotes


def _frames(frame: Frame | None) -> Iterator[Frame]:
    """From this container out to the document."""
    while frame:
        yield frame
        frame = frame[0]


def _path(outer: Frame | None, key: Key) -> str:
    keys = [key, *(frame[2] for frame in _frames(outer))]
    return pointer(each for each in reversed(keys) if each is not None)
