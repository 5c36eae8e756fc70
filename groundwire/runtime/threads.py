"""Blocking work that stops when nobody waits for it any more.

No thread can be interrupted, and a process waits for its threads before it ends. So long work calls
`checkpoint` between its steps. anyio's own check hears only its cancel scopes, not asyncio's.
"""

import asyncio
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import Context, ContextVar, copy_context
from functools import cache
from typing import ParamSpec, TypeVar

from filelock import BaseFileLock, Timeout

from groundwire.runtime.sharing import Stint, stir

P = ParamSpec("P")
T = TypeVar("T")

_MOST_THREADS = 256
_LOCK_POLL_SECONDS = 0.1
_unwanted: ContextVar[Callable[[], bool] | None] = ContextVar("groundwire_unwanted", default=None)


class Abandoned(BaseException):
    """As with cancellation, no handler of errors takes it."""


def checkpoint() -> None:
    """Raises `Abandoned` if this work is no longer wanted. In any other thread it does nothing.

    On a server, it is also where heavy work pauses for light work.
    """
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

    def run() -> T:
        stint = Stint(left)

        def unwanted() -> bool:
            stint.give_way()
            return left.is_set()

        try:
            return stoppable(unwanted).run(work, *args, **kwargs)
        finally:
            stint.count()

    stir()
    try:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(_threads(os.getpid()), copy_context().run, run)
    finally:
        left.set()


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    """asyncio's own pool is so small that a few long jobs fill it. A fork needs a new one."""
    return ThreadPoolExecutor(_MOST_THREADS, thread_name_prefix="groundwire")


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
