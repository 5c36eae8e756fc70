"""Identical work that is in flight at one time is done once."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")


@dataclass
class _Flight(Generic[T]):
    task: asyncio.Task[T]
    waiting: int = 0


class Flights(Generic[T]):
    """Callers on one event loop share a task, which is cancelled once all of them have left."""

    def __init__(self) -> None:
        self._flights: dict[Hashable, _Flight[T]] = {}

    async def join(self, name: Hashable, start: Callable[[], Coroutine[Any, Any, T]]) -> T:
        key = asyncio.get_running_loop(), name
        if key not in self._flights:
            self._flights[key] = _Flight(asyncio.create_task(start()))
        flight = self._flights[key]
        flight.waiting += 1
        try:
            return await asyncio.shield(flight.task)
        finally:
            flight.waiting -= 1
            if not flight.waiting:
                del self._flights[key]
                flight.task.cancel()
