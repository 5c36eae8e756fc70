"""Where a reply stands in its JSON, and whether the model has lost its way there."""

from collections import Counter
from dataclasses import dataclass, field

_LONGEST_STRING = 2000
_LONGEST_LIST = 50
_LONGEST_NUMBER = 40
_LONGEST_LOOP, _SHORTEST_RUN = 400, 60
_REPEATS = 3
_TELLING_ITEM = 16
"""Bytes from which equal items mean a loop. Numbers and labels repeat for good reasons."""


@dataclass
class _List:
    start: int
    item_start: int
    items: Counter[bytes] = field(default_factory=Counter)


class RunawayWatch:
    """Follows bytes that the validator has already accepted."""

    def __init__(self) -> None:
        self.text = bytearray()
        self._open: list[_List | None] = []
        self._string: int | None = None
        self._escaped = False
        self._digits = 0

    def feed(self, piece: bytes) -> None:
        for byte in piece:
            self._step(chr(byte))
            self.text.append(byte)

    def _step(self, mark: str) -> None:
        if self._string is not None:
            if mark == '"' and not self._escaped:
                self._string = None
            self._escaped = mark == "\\" and not self._escaped
            return
        self._digits = self._digits + 1 if mark.isdigit() else 0
        inside = len(self.text) + 1
        if mark == '"':
            self._string = inside
        elif mark in "[{":
            self._open.append(_List(inside, inside) if mark == "[" else None)
        elif mark in "]}":
            self._open.pop()
        elif mark == "," and (current := self._open[-1]):
            current.items[self._item(current)] += 1
            current.item_start = inside

    def pads(self, piece: bytes) -> bool:
        """Whether the piece is layout, which costs a pass of the model and says nothing."""
        spaces = self._string is None and b"  " in self.text[-1:] + piece
        return spaces or any(mark in piece for mark in b"\n\r\t")

    def innermost_size(self) -> int:
        """Bytes so far of the string or list that `closer` would end."""
        if self._string is not None:
            return len(self.text) - self._string
        current = self._open[-1] if self._open else None
        return len(self.text) - current.start if current else 0

    def closer(self) -> bytes:
        """The mark that ends the innermost string or list, or nothing inside an object."""
        if self._string is not None:
            return b'"'
        return b"]" if self._open and self._open[-1] else b""

    def rambles(self) -> bool:
        """Whether the innermost string or list is in a loop, or longer than any good one."""
        if self._string is not None:
            string = self.text[self._string :]
            return len(string) > _LONGEST_STRING or _loops(string)
        if not (self._open and (current := self._open[-1])):
            return False
        item = self._item(current)
        repeated = len(item) >= _TELLING_ITEM and current.items[item] >= _REPEATS - 1
        return repeated or current.items.total() >= _LONGEST_LIST - 1

    def in_endless_number(self) -> bool:
        return self._digits > _LONGEST_NUMBER

    def _item(self, current: _List) -> bytes:
        return bytes(self.text[current.item_start :].strip())


def _loops(text: bytearray) -> bool:
    periods = range(1, min(len(text) // _REPEATS, _LONGEST_LOOP) + 1)
    runs = (text[-size:] * max(_REPEATS, _SHORTEST_RUN // size) for size in periods)
    return any(map(text.endswith, runs))
