"""HTTP clients that are kept for their connections."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Generic, Protocol, TypeVar

_MOST_IDLE = 256
# Out of the garbage collector's reach until they are closed. It would free their descriptors first,
# and the late closing would then deafen the loop to whichever sockets had got those numbers.
_unclosed: dict[int, object] = {}


class _Client(Protocol):
    async def aclose(self) -> None: ...


C = TypeVar("C", bound=_Client)


class Clients(Generic[C]):
    """One for each request in flight: a client's own pool scans all its connections each time."""

    def __init__(self, make: Callable[[], C]) -> None:
        self._make = make
        # A connection belongs to the loop that opened it.
        self._idle: dict[asyncio.AbstractEventLoop, tuple[list[C], object]] = {}

    @asynccontextmanager
    async def lent(self) -> AsyncIterator[C]:
        loop = asyncio.get_running_loop()
        if loop not in self._idle:
            life = self._life(loop)
            self._idle[loop] = await anext(life), life
        idle, _ = self._idle[loop]
        client = idle.pop() if idle else self._make()
        try:
            yield client
        finally:
            if loop in self._idle and len(idle) < _MOST_IDLE:
                idle.append(client)
            else:
                await client.aclose()

    async def _life(self, loop: asyncio.AbstractEventLoop) -> AsyncIterator[list[C]]:
        """A generator, because a loop that shuts down closes those and has no other hook."""
        idle: list[C] = []
        _unclosed[id(idle)] = idle
        try:
            yield idle
        finally:
            self._idle.pop(loop, None)
            del _unclosed[id(idle)]
            for client in idle:
                await client.aclose()
