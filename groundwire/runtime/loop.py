"""One background event loop, so that a single async implementation serves sync callers too.

anyio's blocking portal cannot hand work back to the thread that waits, nor outlive a fork.
"""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextvars import ContextVar, copy_context
from queue import SimpleQueue
from typing import Any, TypeVar

from groundwire.errors import UsageError

T = TypeVar("T")

_Errands = SimpleQueue[Callable[[], None] | None]
_caller: ContextVar[_Errands | None] = ContextVar("groundwire_caller", default=None)
_starting = threading.Lock()
_running: tuple[asyncio.AbstractEventLoop, threading.Thread] | None = None


def _shared_loop() -> asyncio.AbstractEventLoop:
    global _running
    with _starting:
        if _running is None or not _running[1].is_alive():  # A fork leaves the thread behind.
            loop = asyncio.new_event_loop()
            _running = loop, threading.Thread(target=loop.run_forever, daemon=True)
            _running[1].start()
        return _running[0]


def run_sync(coroutine: Coroutine[Any, Any, T]) -> T:
    """Wait for a coroutine, even inside a notebook's running loop. Ctrl-C cancels it."""
    if _running and _running[1] is threading.current_thread():
        coroutine.close()
        raise UsageError("A listener or an async resource cannot call ask or generate. Use aask.")
    errands: _Errands = SimpleQueue()
    token = _caller.set(errands)
    future = asyncio.run_coroutine_threadsafe(coroutine, _shared_loop())
    _caller.reset(token)
    future.add_done_callback(lambda _: errands.put(None))
    try:
        while errand := errands.get():
            errand()
        return future.result()
    finally:
        future.cancel()


async def on_shared_loop(coroutine: Coroutine[Any, Any, T]) -> T:
    """For async clients, which belong to one loop while their callers come from many."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(coroutine, _shared_loop()))


async def on_callers_thread(function: Callable[[], T]) -> T:
    """Run a user's blocking function where `run_sync` waits: sqlite3 objects allow no other."""
    errands = _caller.get()
    if errands is None:
        return await asyncio.to_thread(function)
    outcome: Future[T] = Future()
    context = copy_context()

    def errand() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(context.run(function))
            except Exception as error:
                outcome.set_exception(error)

    errands.put(errand)
    return await asyncio.wrap_future(outcome)
