"""Chunks that a server sends after the fault, at one chunk every 10 ms.

python -m benchmarks.abort
"""

import asyncio
from itertools import product

from pydantic import BaseModel

from groundwire import aask, ask
from tests.standins.chat import Say
from tests.standins.world import QUESTION, QUOTE, answer, running_world

RUNS = 5
CHUNK_BYTES = 4
PADDING = "and so on " * 60
GOOD = answer({"floors": 32, "notes": ""})
FAULTS = {
    "wrong type": answer({"floors": "many", "notes": PADDING}),
    "unknown key": answer({"colour": "white", "floors": 32, "notes": PADDING}),
    "invented quote": answer({"floors": 32, "notes": ""}, f"{QUOTE[:21]}quite {PADDING}"),
}
CALLS = {"sync": ask, "async": lambda *args, **kwargs: asyncio.run(aask(*args, **kwargs))}


class Tower(BaseModel, extra="forbid"):
    floors: int
    notes: str


def chunks_after_fault(world, reply, strategy, call) -> int:
    world.say(Say(reply, interval=0.01, chunk_size=CHUNK_BYTES), GOOD)
    result = call(QUESTION, Tower, **world.settings(strategy=strategy))
    aborted = world.calls()[-2]
    aborted.over.wait()
    return aborted.chunks_sent - (result.attempts[0].violation.offset // CHUNK_BYTES + 1)


def main() -> None:
    with running_world() as world:
        chunks_after_fault(world, FAULTS["wrong type"], "tool", ask)  # Imports are not measured.
        for fault, strategy, mode in product(FAULTS, ("tool", "prompt"), CALLS):
            counts = [
                chunks_after_fault(world, FAULTS[fault], strategy, CALLS[mode]) for _ in range(RUNS)
            ]
            print(f"{fault:15} {strategy:7} {mode:6} most {max(counts)}  {counts}")


if __name__ == "__main__":
    main()
