"""Where each row of an answer stands in the sources, found by its values.

A model quotes little, since a quote for each row would double its reply. A place proves nothing: it
tells equal rows apart, and shows the verifier where to look.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from math import log
from typing import Any, NamedTuple

import regex

from groundwire.generation.withholding import ancestry, kind_of
from groundwire.language.words import keys_of, pieces_of, words_in
from groundwire.runtime.threads import stoppably
from groundwire.schemas.drafts import Located
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Evidence, Line

Keys = frozenset[str]

_FIGURE = regex.compile(r"\d++(?:[.,'’]\d++)*+")
_SPACED_FIGURE = regex.compile(r"\b\d{1,3}(?: \d{3})++(?:[.,]\d++)?\b")
_KEYS_FOLLOWED, _LINES_PER_KEY = 4, 30
# A row's other lines are this near to its first.
_FURTHEST, _MOST_LINES = 12, 8
_OVER_A_LABEL, _FEW_ROWS = 20, 8


class Place(NamedTuple):
    lines: list[Line]
    """The one that has most of the row comes first."""
    is_echo: bool = False
    """Whether equal rows before it have taken every line that states it."""


def span_of(line: Line) -> Located:
    return Located(path="", source=line.source, start=line.start, end=line.end)


class Placer:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._lines = evidence, evidence.lines
        self._keys = [
            _words(line.keys).union(_figures(line.text)) for line in stoppably(self._lines)
        ]
        self._holding: dict[str, list[int]] = defaultdict(list)
        for number, keys in enumerate(self._keys):
            for key in keys:
                self._holding[key].append(number)
        # Whole numbers, so that a sum does not depend on its order.
        count = len(self._lines)
        self._weights = {
            key: round(1000 * log(1 + count / len(e))) for key, e in self._holding.items()
        }

    def places(self, rows: Sequence[Sequence[Assertion]]) -> list[Place]:
        """Rows are mostly written in the order in which they stand, and that settles a tie."""
        found: dict[str, Place] = {}
        following: dict[str, int] = {}
        taken: dict[Any, Counter[int]] = defaultdict(Counter)
        # What many rows have in common, such as their unit, says little of where each one is.
        shared = Counter(key for row in rows for key in {k for e in row for k in _keys_of(e.value)})
        for row in stoppably(sorted(rows, key=lambda row: _pointer(row).count("/"))):
            at, holder = _pointer(row), _pointer(row).rpartition("/")[0]
            outer = (found[e].lines for e in ancestry(holder) if e in found and found[e].lines)
            start = following.get(holder, next((lines[0].index for lines in outer), 0))
            equals = taken[holder, repr([(kind_of(each.path), each.value) for each in row])]
            known = self._evidence.under(span for each in row for span in each.spans)
            found[at] = (
                Place(list(dict.fromkeys(known)))
                if known
                else self._place(row, start, equals, shared)
            )
            equals.update(line.index for line in known[:1])
            if found[at].lines and row[0].row is not None:
                following[holder] = found[at].lines[0].index
        return [found[_pointer(row)] for row in rows]

    def holding(
        self, value: Any, near: Sequence[Line] = (), label: Keys = frozenset()
    ) -> list[Line]:
        """The lines that have all of a value, those of `near` first."""
        keys = _keys_of(value)
        if own := [line for line in near if keys and keys <= self._keys[line.index]]:
            return own
        numbers = [n for n in self._candidates(keys, 0, self._weights) if keys <= self._keys[n]]
        return self._evidence.ranked(label, (self._lines[n] for n in sorted(numbers)))

    def among(self, value: Any, lines: Sequence[Line]) -> list[Line]:
        """Those that have most of a value."""
        keys = _keys_of(value)
        most = max((len(keys & self._keys[line.index]) for line in lines), default=0)
        return [line for line in lines if most and len(keys & self._keys[line.index]) == most]

    def _place(
        self, row: Sequence[Assertion], start: int, equals: Counter[int], shared: Counter[str]
    ) -> Place:
        values = [_keys_of(each.value) for each in row if not each.choices]
        quoted = (_keys_of(each.quote) for each in row)
        keys, label = frozenset().union(*values, *quoted), keys_of(" ".join(row[0].fields))
        weights = {key: self._weights.get(key, 0) for key in label}
        weights |= {
            key: _OVER_A_LABEL * self._weights.get(key, 0) // (shared[key] or 1) for key in keys
        }
        telling = [each for each in values if any(shared[key] <= _FEW_ROWS for key in each)]
        # Its line must have its own number, however common that is in the text.
        numbers = (_keys_of(each.value) for each in row if isinstance(each.value, int | float))
        own = min(filter(None, numbers), key=lambda e: max(map(shared.__getitem__, e)), default=())
        weights |= dict.fromkeys(own, sum(weights.values()))
        wanted = keys | label
        scores = {
            n: sum(map(weights.__getitem__, wanted & self._keys[n]))
            for n in self._candidates(keys, start, weights)
        }
        if not scores:
            return Place([])
        in_order = sorted(scores, key=lambda n: (-scores[n], (n - start) % len(self._lines)))
        # Another wording of the same row has other words, but the same figures.
        figures = (keys & self._keys[in_order[0]]) - _words(keys) or keys & self._keys[in_order[0]]
        same = [n for n in in_order if figures <= self._keys[n]]
        is_short = len(values) < 2
        free = (n for n in same if not equals[n] or equals[n] < self._times(values, n))
        anchor = next(free, None)
        if anchor is None:
            return Place(self._with_the_rest(in_order[0], telling), is_echo=not is_short)
        equals[anchor] += 1
        return Place(self._with_the_rest(anchor, telling))

    def _candidates(self, keys: Keys, start: int, weights: Mapping[str, int]) -> set[int]:
        """By the weightiest keys and from `start` on, so that every row costs the same."""
        held = sorted(keys & self._holding.keys(), key=lambda key: (-weights[key], key))
        lists = [self._holding[key] for key in held]
        found = set()
        for numbers in lists[:_KEYS_FOLLOWED]:
            first = min(bisect_left(numbers, start), max(len(numbers) - _LINES_PER_KEY, 0))
            found.update(numbers[first : first + _LINES_PER_KEY])
        return found

    def _times(self, values: Sequence[Keys], line: int) -> int:
        """How many such rows one line may state."""
        text = self._lines[line].text
        counts = Counter([*(word.key for word in words_in(text)), *_figures(text)])
        return max((min(counts[key] for key in keys) for keys in values if keys), default=1)

    def _with_the_rest(self, anchor: int, values: Sequence[Keys]) -> list[Line]:
        """And the lines nearby that have what it lacks of each value."""
        chosen = [anchor]
        nearby = range(max(anchor - _FURTHEST, 0), min(anchor + _FURTHEST + 1, len(self._lines)))
        for keys in values:
            while (lacking := keys.difference(*(self._keys[n] for n in chosen))) and (
                len(chosen) < _MOST_LINES
            ):
                best = max(nearby, key=lambda n: (len(lacking & self._keys[n]), -abs(n - anchor)))
                if len(lacking & self._keys[best]) < min(len(keys), 2):
                    break
                chosen.append(best)
        return [self._lines[n] for n in chosen]


def _pointer(row: Sequence[Assertion]) -> str:
    return row[0].path if row[0].row is None else row[0].row


def _keys_of(value: Any) -> Keys:
    return _keys_of_text("" if isinstance(value, bool) else str(value))


@lru_cache(maxsize=16384)  # A row is placed when it is written, and again when it is verified.
def _keys_of_text(text: str) -> Keys:
    return _words(keys_of(text)).union(_figures(text))


def _words(keys: Keys) -> Keys:
    return frozenset(key for key in keys if not key.lstrip("#").isdecimal())


def _figures(text: str) -> Iterator[str]:
    """Their digits alone, which are the same in any grouping, language and scale."""
    for figure in (*_FIGURE.findall(text), *_SPACED_FIGURE.findall(text)):
        runs = pieces_of(figure)
        is_a_date = len(runs) == 3 and len(runs[1]) < 3
        yield from (f"#{each.strip('0') or 0}" for each in ["".join(runs), *runs * is_a_date])
