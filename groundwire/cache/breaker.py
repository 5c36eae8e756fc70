"""Keeps a broken part from costing its time-out on every call."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from groundwire.errors import CacheError

_SHORTEST_REST, _LONGEST_REST = 1.0, 60.0
_REST_PER_SECOND_LOST = 10


class Breaker:
    """Repeats the last failure at once for a while, longer the slower it was, then tries again."""

    def __init__(self) -> None:
        self._failure: str | None = None
        self._rest = self._until = 0.0

    @contextmanager
    def guard(self) -> Iterator[None]:
        start = monotonic()
        trying_again = False
        if (failure := self._failure) is not None:
            if start < self._until:
                raise CacheError(failure)
            trying_again = True
            self._until = start + self._rest  # The others do not wait along with this caller.
        try:
            yield
        except CacheError as error:
            rest = _REST_PER_SECOND_LOST * (monotonic() - start)
            self._rest = min(max(rest, _SHORTEST_REST), _LONGEST_REST)
            self._until = monotonic() + self._rest
            self._failure = str(error)
            raise
        if trying_again:
            self._failure = None
