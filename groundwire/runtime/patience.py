"""A call that waits behind others of its question is not stalled: servers may take them in turn."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar

_waiting: ContextVar[dict[asyncio.Timeout, float] | None] = ContextVar("waiting", default=None)


@contextmanager
def waiting_together() -> Iterator[None]:
    token = _waiting.set({})
    try:
        yield
    finally:
        _waiting.reset(token)


@asynccontextmanager
async def patience(seconds: float | None, is_queued: bool) -> AsyncIterator[None]:
    """A timeout. That of a call which may be queued starts again whenever another is answered."""
    waiting = _waiting.get()
    waiting = {} if waiting is None else waiting
    async with asyncio.timeout(seconds) as limit:
        if is_queued and seconds:
            waiting[limit] = seconds
        try:
            yield
        finally:
            waiting.pop(limit, None)
    now = asyncio.get_running_loop().time()
    for other, own in waiting.items():
        if not other.expired() and (other.when() or now) < now + 0.9 * own:
            other.reschedule(now + own)
