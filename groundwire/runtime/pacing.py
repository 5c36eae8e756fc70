"""Keeping the event loop's turns short, however many questions have work at the same moment."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar
from weakref import WeakKeyDictionary

from groundwire.runtime.sharing import stir

T = TypeVar("T")
R = TypeVar("R")

_STEPS_IN_A_TURN = 4

_queues: WeakKeyDictionary[asyncio.AbstractEventLoop, deque[asyncio.Future[None]]] = (
    WeakKeyDictionary()
)


async def take_turn() -> None:
    """Only a few callers go on in each turn of the loop, in the order of their coming."""
    stir()
    loop = asyncio.get_running_loop()
    queue = _queues.setdefault(loop, deque())
    if not queue:
        loop.call_soon(_admit, loop, queue)
    queue.append(turn := loop.create_future())
    await turn


async def side_by_side(work: Callable[[T], Awaitable[R]], items: Sequence[T], most: int) -> list[R]:
    """What comes of each item, with only a few under way at once. A failure ends the others."""
    results: dict[int, R] = {}
    waiting = enumerate(items)

    async def worker() -> None:
        for number, item in waiting:
            results[number] = await work(item)

    workers = [asyncio.create_task(worker()) for _ in range(min(most, len(items)))]
    try:
        await asyncio.gather(*workers)
    finally:
        for each in workers:
            each.cancel()
    return [results[number] for number in range(len(items))]


def _admit(loop: asyncio.AbstractEventLoop, queue: deque[asyncio.Future[None]]) -> None:
    for _ in range(min(len(queue), _STEPS_IN_A_TURN)):
        if not (turn := queue.popleft()).cancelled():
            turn.set_result(None)
    if queue:
        loop.call_soon(_admit, loop, queue)
