"""Blocking work that stops when nobody waits for it any more.

No thread can be interrupted, and a process waits for its threads before it ends. So long work calls
`checkpoint` between its steps. anyio's own check hears only its cancel scopes, not asyncio's.
"""

import asyncio
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import Context, ContextVar, copy_context
from typing import ParamSpec, TypeVar

from filelock import BaseFileLock, Timeout

P = ParamSpec("P")
T = TypeVar("T")

_LOCK_POLL_SECONDS = 0.1
_unwanted: ContextVar[Callable[[], bool] | None] = ContextVar("groundwire_unwanted", default=None)


class Abandoned(BaseException):
    """As with cancellation, no handler of errors takes it."""


def checkpoint() -> None:
    """Raises `Abandoned` if this work is no longer wanted. In any other thread it does nothing."""
    if (unwanted := _unwanted.get()) and unwanted():
        raise Abandoned


def stoppably(items: Iterable[T]) -> Iterator[T]:
    """Each item in turn, with a checkpoint before it."""
    for item in items:
        checkpoint()
        yield item


def stoppable(unwanted: Callable[[], bool]) -> Context:
    """A copy of this context, in which a checkpoint raises once `unwanted` says so."""
    context = copy_context()
    context.run(_unwanted.set, unwanted)
    return context


async def in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """`asyncio.to_thread`, but once the caller is cancelled the work ends at a checkpoint."""
    left = threading.Event()
    context = stoppable(left.is_set)
    try:
        return await asyncio.to_thread(lambda: context.run(work, *args, **kwargs))
    finally:
        left.set()


def in_background(work: Callable[[], None], name: str) -> threading.Thread:
    """Work that outlives its question. When the program ends, it ends at its next checkpoint."""

    def run() -> None:
        _unwanted.set(lambda: not threading.main_thread().is_alive())
        with suppress(Abandoned):
            work()

    # Threads inherit being daemons, and a daemon that is killed in native code aborts the process.
    thread = threading.Thread(target=run, name=name, daemon=False)
    thread.start()
    return thread


@contextmanager
def holding(lock: "threading.Lock | BaseFileLock") -> Iterator[None]:
    """`with lock`, where the wait is a checkpoint too."""
    while True:
        with suppress(Timeout):
            if lock.acquire(timeout=_LOCK_POLL_SECONDS):
                break
        checkpoint()
    try:
        yield
    finally:
        lock.release()
