"""Keeping the event loop's turns short, however many questions have work at the same moment."""

import asyncio
from collections import deque
from weakref import WeakKeyDictionary

_STEPS_IN_A_TURN = 4

_queues: WeakKeyDictionary[asyncio.AbstractEventLoop, deque[asyncio.Future[None]]] = (
    WeakKeyDictionary()
)


async def take_turn() -> None:
    """Only a few callers go on in each turn of the loop, in the order of their coming."""
    loop = asyncio.get_running_loop()
    queue = _queues.setdefault(loop, deque())
    if not queue:
        loop.call_soon(_admit, loop, queue)
    queue.append(turn := loop.create_future())
    await turn


def _admit(loop: asyncio.AbstractEventLoop, queue: deque[asyncio.Future[None]]) -> None:
    for _ in range(min(len(queue), _STEPS_IN_A_TURN)):
        if not (turn := queue.popleft()).cancelled():
            turn.set_result(None)
    if queue:
        loop.call_soon(_admit, loop, queue)
