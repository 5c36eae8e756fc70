"""Work that one node starts and a later one collects.

LangGraph ends a step only when all its nodes have ended, so work that is to overlap the next
steps has to run beside the graph. The state holds a ticket for it, and so stays plain JSON.
"""

import asyncio
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from groundwire.runtime.events import Event, emit, withholding

_tasks: dict[str, asyncio.Task[tuple[Any, list[Event]]]] = {}


def start(work: Callable[[], Awaitable[Any]]) -> str:
    async def quietly() -> tuple[Any, list[Event]]:
        with withholding() as events:
            return await work(), events

    _forget_oldest()
    ticket = uuid.uuid4().hex
    _tasks[ticket] = asyncio.create_task(quietly())
    return ticket


async def collect(ticket: str | None) -> Any:
    """None if the work is gone, as when a paused thread goes on in another process."""
    task = _tasks.pop(ticket or "", None)
    if task is None or task.get_loop() is not asyncio.get_running_loop():
        return None
    outcome, events = await task
    for event in events:
        emit(event)
    return outcome


def abandon(ticket: str | None) -> None:
    if task := _tasks.pop(ticket or "", None):
        with suppress(RuntimeError):  # Its loop has closed.
            task.get_loop().call_soon_threadsafe(task.cancel)


def _forget_oldest(most: int = 2000) -> None:
    """A run that is stopped between two nodes never comes for its work."""
    if len(_tasks) >= most:
        for ticket, task in list(_tasks.items())[: most // 2]:
            if task.done():
                _tasks.pop(ticket, None)
