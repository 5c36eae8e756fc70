"""How a server's requests share the processor: heavy work pauses while light work is going on.

Threads take the interpreter in turn, so with a few long jobs about, each of a short request's many
small steps would wait for all of them. No request need be known as heavy beforehand: it is so once
its threads have computed several times as long as another's.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

_LIGHT_SECONDS = 0.2
_TIMES_AS_HEAVY = 4
# A request that has been silent so long waits for a model, or for a lock that heavy work holds.
_STIRRING_SECONDS = 0.05
_LOOK_SECONDS = 0.002
_NAP_SECONDS = 0.02
# However many light requests come, the heavy ones together keep about a fifth of the time.
_RUN_SECONDS, _PAUSE_SECONDS = 0.05, 0.2


@dataclass(eq=False)
class _Request:
    computed: float = 0
    stirred: float = field(default_factory=time.monotonic)


_requests: set[_Request] = set()
_current: ContextVar[_Request | None] = ContextVar("groundwire_request", default=None)
_may_pause = ContextVar("groundwire_may_pause", default=True)


@contextmanager
def sharing() -> Iterator[None]:
    """All the work within is one request's. Work outside any request is never paused."""
    _requests.add(request := _Request())
    token = _current.set(request)
    try:
        yield
    finally:
        _current.reset(token)
        _requests.remove(request)


@contextmanager
def unpaused() -> Iterator[None]:
    """For work under a lock that other requests need: to pause there would hold them up."""
    token = _may_pause.set(False)
    try:
        yield
    finally:
        _may_pause.reset(token)


def stir() -> None:
    """Says that the request is at work just now."""
    if request := _current.get():
        request.stirred = time.monotonic()


class Stint:
    """One piece of a request's work. It is made and used in the thread that does the work."""

    def __init__(self, left: threading.Event) -> None:
        self._request, self._left = _current.get(), left
        self._counted = time.thread_time()
        self._next_look = self._pausable = self._paused = 0.0

    def count(self) -> None:
        if self._request:
            before, self._counted = self._counted, time.thread_time()
            self._request.computed += self._counted - before
            stir()

    def give_way(self) -> None:
        if not self._request or time.monotonic() < self._next_look or not _may_pause.get():
            return
        self.count()
        while self._counted >= self._pausable and (heavy := _heavy_beside_light(self._request)):
            if self._left.wait(_NAP_SECONDS):
                break
            self._paused += _NAP_SECONDS
            if self._paused > heavy * _PAUSE_SECONDS:
                self._paused, self._pausable = 0, self._counted + _RUN_SECONDS
        self._next_look = time.monotonic() + _LOOK_SECONDS


def _heavy_beside_light(own: _Request) -> int:
    """How many requests are to pause, if this is one of them, and else 0."""
    if own.computed < _LIGHT_SECONDS:
        return 0
    requests, since = list(_requests), time.monotonic() - _STIRRING_SECONDS
    least = min((each.computed for each in requests if each.stirred > since), default=own.computed)
    bound = max(_LIGHT_SECONDS, _TIMES_AS_HEAVY * least)
    return sum(each.computed > bound for each in requests) if own.computed > bound else 0
