"""A warm question's time against the critical path of its services.

python -m benchmarks.latency
"""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.services import CHAT_DELAY, SEARCH_DELAY, question, services
from groundwire import ask

RUNS = 7
# A miss waits for the judge, the splitter, a search and the answer. A repeat, for the answer.
CRITICAL_PATH = {"search": 3 * CHAT_DELAY + SEARCH_DELAY, "cache": CHAT_DELAY}


def timed(number: int, route: str, settings: dict):
    time.sleep(1)  # The cache finishes embedding the last question's snippets.
    started = time.perf_counter()
    result = ask(question(number), int, **settings)
    assert (result.output, result.route, result.warnings) == (number, route, [])
    return time.perf_counter() - started, result


def main() -> None:
    with services() as (settings, _), TemporaryDirectory() as folder:
        settings["cache"] = Path(folder) / "cache.db"
        timed(1, "search", settings)
        taken = {}
        for route, path in CRITICAL_PATH.items():
            taken[route] = median(timed(100 + n, route, settings)[0] for n in range(RUNS))
            print(f"{route:7} {taken[route]:.3f} s, {taken[route] / path:.3f} of {path} s")
        print(f"a hit is {taken['search'] / taken['cache']:.1f} times as fast as a miss")

        del settings["reranker"]
        results = [timed(200 + n, "search", settings)[1] for n in range(4)]
        print(f"reranker {median(each.usage.seconds['rerank'] for each in results[1:]):.3f} s")


if __name__ == "__main__":
    main()
