"""Constraints on a string that are followed a character at a time."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from groundwire.validator.violation import Fault, counted, one_of

LAP = 256
LAST_CODE_POINT = 0x10FFFF
PLAIN_CHARACTERS = "a0A1bcdefghijklmnopqrstuvwxyz23456789BCDEFGHIJKLMNOPQRSTUVWXYZ-_. "


class Matcher(ABC):
    """What a constraint still asks of the rest of a string. Immutable."""

    __slots__ = ()

    @property
    @abstractmethod
    def complete(self) -> bool:
        """Whether the string may end here."""

    @abstractmethod
    def after(self, character: str) -> Matcher | None:
        """What is left to ask once the character is read; None if nothing can follow it."""

    @abstractmethod
    def choices(self, low: int, high: int) -> Iterator[str]:
        """Characters of a code point range that may come next, those nearest an end first.

        Not all of them, but at least one if there is any.
        """

    @abstractmethod
    def fault(self, closing: bool) -> Fault:
        """Why the next character, or the closing mark, was refused."""


@dataclass(frozen=True, slots=True)
class Length(Matcher):
    """Counts a lap at a time, so that a long string goes through the same few states again.

    `least` and `most` are the bounds. `need` and `room` are the same, seen from the start of the
    lap and no farther than its end. The run counts the laps.
    """

    least: int
    most: float
    need: int
    room: float
    first_lap: bool
    count: int = 0

    @classmethod
    def of(cls, least: int, most: float, laps: int = 0) -> Length:
        need, room = (min(max(bound - laps * LAP, 0), LAP + 1) for bound in (least, most))
        return cls(least, most, int(need), room, first_lap=not laps)

    @property
    def complete(self) -> bool:
        return self.count >= self.need

    def after(self, character: str) -> Matcher | None:
        if self.count >= self.room:
            return None
        if self.most == math.inf and self.count + 1 >= self.need:
            return FREE
        return Length(self.least, self.most, self.need, self.room, self.first_lap, self.count + 1)

    def choices(self, low: int, high: int) -> Iterator[str]:
        if self.count < self.room:
            yield from (c for c in PLAIN_CHARACTERS if low <= ord(c) <= high)
            yield chr(low)

    def fault(self, closing: bool) -> Fault:
        bound, count = ("least", self.least) if closing else ("most", self.most)
        return Fault("length", f"a string of at {bound} {counted(count, 'character')}")


FREE = Length.of(0, math.inf)


class Words(Matcher):
    """One of a list of strings: a trie that grows only where it is walked."""

    __slots__ = ("_children", "_depth", "_end", "_start", "_words")

    def __init__(self, words: list[str], start: int, end: int, depth: int) -> None:
        self._words, self._start, self._end, self._depth = words, start, end, depth
        self._children: dict[str, Words] = {}

    @classmethod
    def of(cls, words: Iterable[str]) -> Words:
        ordered = sorted(words)
        return cls(ordered, 0, len(ordered), 0)

    @property
    def remaining(self) -> list[str]:
        return self._words[self._start : self._end]

    @property
    def word(self) -> str | None:
        first = self._words[self._start]
        return first if len(first) == self._depth else None

    @property
    def complete(self) -> bool:
        return self.word is not None

    def after(self, character: str) -> Words | None:
        if character not in self._children:
            start, end = self._seek(ord(character)), self._seek(ord(character) + 1)
            if start == end:
                return None
            self._children[character] = Words(self._words, start, end, self._depth + 1)
        return self._children[character]

    def choices(self, low: int, high: int) -> Iterator[str]:
        words = sorted(self._words[self._seek(low) : self._seek(high + 1)], key=len)
        return iter(dict.fromkeys(word[self._depth] for word in words))

    def fault(self, closing: bool) -> Fault:
        return Fault("enum", one_of(self.remaining))

    def _seek(self, code_point: int) -> int:
        def next_code_point(word: str) -> int:
            return ord(word[self._depth]) if len(word) > self._depth else -1

        return bisect_left(self._words, code_point, self._start, self._end, key=next_code_point)
