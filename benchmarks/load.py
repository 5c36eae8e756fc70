"""Many questions at once, and a long run in which a tenth of all calls are faulty. Linux only.

python -m benchmarks.load burst
python -m benchmarks.load soak
"""

import asyncio
import gc
import sys
import threading
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.overhead import watch_loop
from benchmarks.services import question, services
from groundwire import GroundwireError, aask


async def outcome(number: int, settings: dict) -> str:
    try:
        result = await aask(question(number), int, **settings)
    except GroundwireError as error:
        return type(error).__name__
    quoted = all(f"Tower {number} " in citation.quote for citation in result.citations)
    return "right" if result.output == number and quoted else "WRONG"


async def burst(cache: Path) -> None:
    with services() as (settings, searches):
        settings["cache"] = cache
        reranked = {name: value for name, value in settings.items() if name != "reranker"}
        await outcome(1, reranked)
        for name, numbers, chosen in (
            ("identical", [7] * 200, settings),
            ("different, reranked", range(100, 300), reranked),
        ):
            pauses, before, started = [], searches(), time.perf_counter()
            watcher = asyncio.create_task(watch_loop(pauses))
            outcomes = Counter(await asyncio.gather(*(outcome(n, chosen) for n in numbers)))
            watcher.cancel()
            print(
                f"200 {name}: {dict(outcomes)} in {time.perf_counter() - started:.1f} s, "
                f"{searches() - before} searches; longest pause {max(pauses)[0]:.2f} s"
            )


def footprint() -> str:
    gc.collect()
    megabytes = int(Path("/proc/self/statm").read_text().split()[1]) * 4096 // 2**20
    sockets = sum(each.is_socket() for each in Path("/proc/self/fd").iterdir())
    return f"{megabytes} MB, {threading.active_count()} threads, {sockets} sockets"


async def soak(cache: Path) -> None:
    with services(fault_rate=0.1) as (settings, _):
        settings |= {"cache": cache, "cache_size": 1000, "stall_timeout": 5, "timeout": 120}
        slots, outcomes = asyncio.Semaphore(50), Counter()

        async def limited(number: int) -> None:
            async with slots:
                outcomes[await outcome(number, settings)] += 1

        for first in range(0, 2000, 400):
            # Each question comes four times, so that hits and misses mix.
            await asyncio.gather(*(limited(1 + first + n % 100) for n in range(400)))
            print(f"{first + 400} questions: {dict(outcomes)}; {footprint()}")


if __name__ == "__main__":
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        asyncio.run({"burst": burst, "soak": soak}[sys.argv[1]](Path(folder) / "cache.db"))
