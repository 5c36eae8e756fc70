"""Identical work that is in flight at one time is done once."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from groundwire.runtime.events import Event, emit, withholding

T = TypeVar("T")


@dataclass
class _Flight(Generic[T]):
    task: asyncio.Task[tuple[T, list[Event]]]
    waiting: int = 0


class Flights(Generic[T]):
    """Callers on one event loop share a task, which is cancelled once all of them have left."""

    def __init__(self) -> None:
        self._flights: dict[Hashable, _Flight[T]] = {}

    async def join(self, name: Hashable, start: Callable[[], Coroutine[Any, Any, T]]) -> T:
        async def quietly() -> tuple[T, list[Event]]:
            with withholding() as events:
                return await start(), events

        key = asyncio.get_running_loop(), name
        if key not in self._flights:
            self._flights[key] = _Flight(asyncio.create_task(quietly()))
        flight = self._flights[key]
        flight.waiting += 1
        try:
            outcome, events = await asyncio.shield(flight.task)
            for event in events:  # A warning concerns every caller, not just the first.
                emit(event)
            return outcome
        finally:
            flight.waiting -= 1
            if not flight.waiting:
                del self._flights[key]
                flight.task.cancel()
