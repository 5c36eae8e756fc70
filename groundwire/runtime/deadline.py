"""The limit on a whole question's time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from groundwire.errors import DeadlineError


@asynccontextmanager
async def deadline(seconds: float, spent: float = 0) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds - spent) as limit:
            yield
    except TimeoutError:
        if not limit.expired():
            raise
        raise DeadlineError(f"No answer within {seconds:g} s. Raise timeout to wait on.") from None
