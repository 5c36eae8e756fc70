"""Progress and warnings, from wherever they arise to whoever is listening.

Listeners live in a context variable, so they follow a question into its tasks and threads, and
questions that run side by side do not hear each other.
"""

import asyncio
import inspect
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from typing import Any, Literal, NotRequired, TypeVar

from typing_extensions import TypedDict

T = TypeVar("T")

_QUIET_SECONDS = 2.0


class Event(TypedDict):
    """`message` is for people. `value` is a partial's object, a dropped try's violation, or a
    download's megabytes, `done` and `total`."""

    type: Literal["step", "loading", "partial", "dropped", "warning"]
    message: str
    value: NotRequired[Any]


Listener = Callable[[Event], object]

_log = logging.getLogger("groundwire")
_LEVELS = {
    "step": logging.DEBUG,
    "loading": logging.INFO,
    "dropped": logging.INFO,
    "warning": logging.WARNING,
}
_listeners: ContextVar[tuple[Listener, ...]] = ContextVar("groundwire_listeners", default=())


@contextmanager
def listening(*listeners: Listener | None) -> Iterator[None]:
    token = _listeners.set((*_listeners.get(), *(each for each in listeners if each is not None)))
    try:
        yield
    finally:
        _listeners.reset(token)


@asynccontextmanager
async def reporting_to(listener: Listener | None) -> AsyncIterator[None]:
    """For a caller's own listener. If it is async, each call is awaited in turn before the end."""
    loop = asyncio.get_running_loop()
    calls: asyncio.Queue[Awaitable[object] | None] = asyncio.Queue()

    def hear(event: Event) -> None:
        if listener and inspect.isawaitable(call := listener(event)):
            loop.call_soon_threadsafe(calls.put_nowait, call)

    async def await_each() -> None:
        failures = []
        while call := await calls.get():
            try:
                await call
            except Exception as error:  # The later calls are made already, and must be awaited.
                failures.append(error)
        if failures:
            raise failures[0]

    awaiting = asyncio.create_task(await_each())
    try:
        with listening(listener and hear):
            yield
    except asyncio.CancelledError:
        awaiting.cancel()
        raise
    finally:
        loop.call_soon(calls.put_nowait, None)
        await awaiting


@contextmanager
def withholding() -> Iterator[list[Event]]:
    """Collect events unheard, for work that outlives the step that started it."""
    held: list[Event] = []
    token = _listeners.set((held.append,))
    try:
        yield held
    finally:
        _listeners.reset(token)


def emit(event: Event) -> None:
    # With no logging set up, Python would print a warning that a listener has shown already.
    if event["type"] in _LEVELS and (_log.hasHandlers() or not _listeners.get()):
        _log.log(_LEVELS[event["type"]], "%s", event["message"])
    for listener in _listeners.get():
        listener(event)


def step(message: str) -> None:
    emit({"type": "step", "message": message})


def progress(doing: str, parts: Sequence[T]) -> Iterator[T]:
    """Each part in turn. If they take long, listeners hear how far it has got."""
    due = time.monotonic() + _QUIET_SECONDS
    for done, part in enumerate(parts):
        if time.monotonic() >= due:
            emit({"type": "loading", "message": f"{doing}: {100 * done // len(parts)}%"})
            due = time.monotonic() + _QUIET_SECONDS
        yield part


def warn(message: str) -> None:
    """Report something degraded. Within a question, it ends up in `Result.warnings`."""
    emit({"type": "warning", "message": message})
