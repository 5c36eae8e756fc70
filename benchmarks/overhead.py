"""Processor time for a question against stand-ins, and the loop's pauses with 200 at once.

python -m benchmarks.overhead [--profile]

The reranker and the verifier are off, so this is the graph and its clients. It uses only what
every version offers: to compare two, run it with each of them first on the path.
"""

import asyncio
import cProfile
import pstats
import sys
import time
from collections import Counter

from benchmarks.load import outcome, watch_loop
from benchmarks.services import services
from groundwire.schemas.settings import Settings

KNOWN = Settings.model_fields


async def measure(name: str, numbers: range, at_once: int, settings: dict) -> None:
    slots, pauses = asyncio.Semaphore(at_once), []

    async def limited(number: int) -> str:
        async with slots:
            return await outcome(number, settings)

    watcher, started = asyncio.create_task(watch_loop(pauses)), time.process_time()
    outcomes = Counter(await asyncio.gather(*map(limited, numbers)))
    spent = (time.process_time() - started) / len(numbers)
    watcher.cancel()
    print(f"{name}: {dict(outcomes)}, {spent * 1000:.1f} ms each, worst pause {max(pauses):.2f} s")


async def main() -> None:
    with services() as (settings, _):
        settings = {k: v for k, v in (settings | {"verifier": "off"}).items() if k in KNOWN}
        await outcome(1, settings)
        profile = cProfile.Profile(time.thread_time)
        if "--profile" in sys.argv:
            profile.enable()
        await measure("20 at once", range(10, 70), 20, settings)
        if "--profile" in sys.argv:
            pstats.Stats(profile).sort_stats("cumulative").print_stats(150)
        else:
            await measure("200 at once", range(100, 300), 200, settings)


if __name__ == "__main__":
    asyncio.run(main())
