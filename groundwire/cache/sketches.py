"""A shortlist of near vectors from their signs alone, in a thirty-second of their memory.

sqlite-vec would do this, but many builds of Python, and macOS's SQLite, cannot load an extension.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from groundwire.models.protocols import Vectors

Row = tuple[int, float, float, bytes]
"""A record's number, the times of its retrieval and expiry, and its sketch."""

_SLACK_ROWS = 1000
_IGNORED_SHARE = 0.4


def sketch(vector: Vectors) -> bytes:
    """One bit per dimension, in whole 64-bit words."""
    return np.packbits(np.pad(vector > 0, (0, -len(vector) % 64))).tobytes()


class Sketches:
    """Those of one scope. Rows are only ever added with rising numbers, so it follows cheaply."""

    def __init__(self, dimensions: int, rows: Sequence[Row]) -> None:
        self.last = 0
        self._first_size = len(rows)
        self._numbers = np.empty(0, np.int64)
        self._times = np.empty((2, 0))
        self._words = np.empty((ceil(dimensions / 64), 0), np.uint64)
        self.extend(rows)

    @property
    def bloated(self) -> bool:
        """Whether so much was added that many rows may stand for deleted records."""
        return len(self._numbers) > 2 * self._first_size + _SLACK_ROWS

    def extend(self, rows: Sequence[Row]) -> None:
        if not rows:
            return
        numbers, retrieved, expires, sketches = zip(*rows, strict=True)
        words = np.frombuffer(b"".join(sketches), np.uint64).reshape(len(rows), -1)
        self.last = max(numbers)
        self._numbers = np.append(self._numbers, numbers)
        self._times = np.append(self._times, [retrieved, expires], axis=1)
        self._words = np.ascontiguousarray(np.append(self._words, words.T, axis=1))

    def shortlist(self, vector: Vectors, now: float, since: float, limit: int) -> list[int]:
        # Where the vector is near zero, a sign says little, and counting it only adds noise.
        telling = sketch(np.abs(vector) - np.quantile(np.abs(vector), _IGNORED_SHARE) + 1e-9)
        signs, masks = (np.frombuffer(bits, np.uint64) for bits in (sketch(vector), telling))
        distances = np.zeros(len(self._numbers), np.int32)
        for column, sign, mask in zip(self._words, signs, masks, strict=True):
            distances += np.bitwise_count((column ^ sign) & mask)
        fresh = np.flatnonzero((self._times[0] > since) & (self._times[1] > now))
        if len(fresh) > limit:
            fresh = fresh[np.argpartition(distances[fresh], limit)[:limit]]
        return [int(number) for number in self._numbers[fresh]]

    def discard(self, numbers: Sequence[int]) -> None:
        self._times[1, np.isin(self._numbers, numbers)] = -np.inf
