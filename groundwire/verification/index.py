"""Which lines may have a value, so that no claim has to go through all the sources."""

import threading
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import accumulate, islice
from typing import Generic, TypeVar

import numpy as np
import regex

from groundwire.language.dates import Date
from groundwire.language.figures import WIDEST_TOLERANCE, Figure
from groundwire.language.units import MONEY
from groundwire.language.words import CURRENCIES, keys_of, pieces_of
from groundwire.runtime.threads import checkpoint, holding, stoppably
from groundwire.verification.evidence import Evidence, Indices, Line, indices_of, those_in
from groundwire.verification.mentions import Mention, Quantity, Sought

T = TypeVar("T")

_MOST_LINES = 200
_NONE: Indices = np.array([], np.intp)


class Index:
    """Each of its tables is made when it is first needed. It may be used from several threads."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self._numbers = _Once(lambda: _Numbers(evidence.lines))
        self._dates = _Once(lambda: _by_date_part(evidence.lines))
        self._squeezed = _Once(lambda: _Joined([pieces_of(e.text) for e in self._all_lines()]))
        self._capitals = _Once(lambda: _Joined([_capitals(e.text) for e in self._all_lines()]))
        self._by_key: dict[str, Indices] = {}

    def mentions(
        self, sought: Sought, asked: frozenset[str] = frozenset(), most: int = _MOST_LINES
    ) -> list[Mention]:
        """Where very many lines may have the value, those are read that fit `asked` best."""
        keys = sought.keys - CURRENCIES if sought.figures else sought.keys
        among = _shared([*map(self._with_key, keys), *map(self._near, sought.figures)])
        if not (sought.keys or sought.figures):  # Such as "The Who".
            among = np.unique(indices_of(self.spelling(sought.text)))
        lines = sorted(self.evidence.best(asked, most, among), key=lambda line: line.index)
        if (found := sought.mentions(lines)) or not sought.has_other_spelling:
            return found
        initials = "".join(_capitals(sought.text))
        others = [*self.spelling(sought.text), *self.spelling(initials), *self.spelt_out(initials)]
        return sought.mentions([self.evidence.lines[n] for n in np.unique(indices_of(others))])

    def with_digits(self, number: str) -> list[Line]:
        """Some of the lines that have each of its runs of digits."""
        among = _shared([*map(self._with_key, keys_of(number))])
        return [self.evidence.lines[n] for n in among[:_MOST_LINES]]

    def spelling(self, text: str, open_start: bool = False) -> list[Line]:
        """The lines in which these letters and digits begin, whatever their case and gaps."""
        return self._lines(self._squeezed().find("".join(pieces_of(text)), open_start))

    def spelt_out(self, acronym: str) -> list[Line]:
        """The lines in which capitalised words with these initials follow one another."""
        return self._lines(self._capitals().find(acronym)) if len(acronym) > 1 else []

    def _all_lines(self) -> Iterator[Line]:
        return stoppably([*self.evidence.lines, *self.evidence.titles])

    def _lines(self, places: Iterator[int]) -> list[Line]:
        lines, titles = self.evidence.lines, self.evidence.titles
        found = dict.fromkeys(islice(places, _MOST_LINES))
        return [lines[n] if n < len(lines) else titles[n - len(lines)] for n in found]

    def _with_key(self, key: str) -> Indices:
        if key not in self._by_key:
            self._by_key[key] = indices_of(self.evidence.holding(key))
        return self._by_key[key]

    def _near(self, figure: Quantity) -> Indices:
        if isinstance(figure, Figure):
            return self._numbers().near(figure)
        found = _NONE
        for reading in figure.readings:
            found = np.union1d(found, _shared([self._dates().get(e, _NONE) for e in reading]))
        return found


class _Once(Generic[T]):
    """`cached_property`, but its lock is this object's own, and the wait for it can be stopped."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make, self._lock = make, threading.Lock()
        self._made: list[T] = []

    def __call__(self) -> T:
        with holding(self._lock):
            self._made = self._made or [self._make()]
        return self._made[0]


class _Numbers:
    """Every size that a number may be compared by, in order."""

    def __init__(self, lines: Sequence[Line]) -> None:
        pairs = [(s, e.index) for e in stoppably(lines) for n in e.numbers for s in _sizes(n)]
        table = np.array(sorted(pairs)).reshape(-1, 2)
        self._sizes, self._lines = table[:, 0].copy(), table[:, 1].astype(np.intp)
        self._found: dict[Figure, Indices] = {}

    def near(self, number: Figure) -> Indices:
        if number not in self._found:
            unit = number.unit.size if number.unit and number.unit.kind != MONEY else 0
            found = [_NONE]
            for size in _sizes(number):
                spread = number.leeway * max(unit, 1) + size * (
                    2 * WIDEST_TOLERANCE if unit else 1e-9
                )
                start = np.searchsorted(self._sizes, size - spread)
                found.append(
                    self._lines[start : np.searchsorted(self._sizes, size + spread, "right")]
                )
            self._found[number] = np.unique(np.concatenate(found))
        return self._found[number]


def _sizes(number: Figure) -> set[float]:
    """In full, as it is shown, and in the base of its unit. The sign is compared later."""
    based = (value * number.unit.size for value in number.values if number.unit)
    return set(map(abs, (*number.values, *number.readings, *based)))


class _Joined:
    """The pieces of some lines as one string, in which a match begins and ends with a piece."""

    def __init__(self, lines: Sequence[Sequence[str]]) -> None:
        texts = ["".join(pieces) for pieces in lines]
        self._text = "".join(texts)
        self._starts = list(accumulate(map(len, texts), initial=0))
        self._edges = bytearray(b"\1")
        for pieces in stoppably(lines):
            self._edges += b"".join(b"\1".rjust(len(piece), b"\0") for piece in pieces)

    def find(self, text: str, open_start: bool = False) -> Iterator[int]:
        at = -1
        while text and (at := self._text.find(text, at + 1)) >= 0:
            checkpoint()
            if (open_start or self._edges[at]) and self._edges[at + len(text)]:
                yield bisect_right(self._starts, at) - 1


def _shared(lists: list[Indices]) -> Indices:
    return reduce(those_in, sorted(lists, key=len)) if lists else _NONE


def _capitals(text: str) -> list[str]:
    if regex.fullmatch(r"\p{Lu}{2,6}", text):
        return list(text)
    return regex.findall(r"\b\p{Lu}", text)


def _by_date_part(lines: Sequence[Line]) -> dict[tuple[str, int], Indices]:
    def parts(date: Date) -> frozenset[tuple[str, int]]:
        return frozenset(("year", year) for year in date.years).union(*date.readings)

    found = defaultdict(list)
    for line in stoppably(lines):
        for part in frozenset().union(*map(parts, line.dates)):
            found[part].append(line)
    return {part: indices_of(holders) for part, holders in found.items()}
