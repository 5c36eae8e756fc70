"""Processor time for a question against stand-ins, and the loop's pauses with 200 at once.

python -m benchmarks.overhead

The reranker and the verifier are off, so this is the graph and its clients. To compare two
versions, run it with each of them first on the path.
"""

import asyncio
import gc
import time
from collections import Counter

from benchmarks.services import question, services
from groundwire import aask
from groundwire.schemas.settings import Settings

SHORT = "How tall"
LONG = "At length, how tall"


async def watch_loop(pauses: list[tuple[float, float]]) -> None:
    """By the clock, and in the loop's own processor time, which a busy machine does not stretch."""
    while True:
        clock, processor = time.perf_counter(), time.thread_time()
        await asyncio.sleep(0.01)
        pauses.append((time.perf_counter() - clock - 0.01, time.thread_time() - processor))


async def measure(opening: str, numbers: range, at_once: int, settings: dict) -> str:
    slots, pauses = asyncio.Semaphore(at_once), []

    async def is_right(number: int) -> bool:
        async with slots:
            asked = question(number).replace(SHORT, opening)
            result = await aask(asked, int if opening == SHORT else str, **settings)
        return str(number) in str(result.output)

    watcher, started = asyncio.create_task(watch_loop(pauses)), time.process_time()
    right = Counter(await asyncio.gather(*map(is_right, numbers)))[True]
    spent = (time.process_time() - started) / len(numbers)
    watcher.cancel()
    clock, processor = map(max, zip(*pauses, strict=True))
    return (
        f"{right} of {len(numbers)} right, {spent * 1000:.1f} ms each; "
        f"longest pause {clock:.2f} s, or {processor:.2f} s of processor time"
    )


async def main() -> None:
    with services() as (given, _):
        settings = {name: value for name, value in given.items() if name in Settings.model_fields}
        await measure(SHORT, range(1, 3), 2, settings)
        print("a number, 20 at once:", await measure(SHORT, range(10, 70), 20, settings))
        print("a paragraph, 20 at once:", await measure(LONG, range(70, 90), 20, settings))
        print("a number, 200 at once:", await measure(SHORT, range(100, 300), 200, settings))
        gc.freeze()  # The collector no longer walks all that was imported.
        print("the same, frozen:", await measure(SHORT, range(300, 500), 200, settings))


if __name__ == "__main__":
    asyncio.run(main())
