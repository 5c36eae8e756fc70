"""Stand-in chat and search for made-up towers, in a process of their own.

Each tower's height is its number, so a result that belongs to another question shows. The
process is separate so that its threads and sockets are not counted as Groundwire's.
"""

import multiprocessing
import random
import re
from contextlib import contextmanager

from tests.standins.chat import Say, failure
from tests.standins.search import HANG_UP, page
from tests.standins.world import answer, running_world

CHAT_DELAY, SEARCH_DELAY = 0.5, 1.0
_TOPICS = ("height", "history", "visitors")


def question(number: int) -> str:
    return f"How tall is Tower {number}?"


def _number(text: str) -> int:
    return int(re.findall(r"Tower (\d+)", text)[-1])


def _fact(number: int) -> str:
    return f"Tower {number} is {number} metres tall."


def _pages(query: str) -> list[dict]:
    number = _number(query)
    return [
        page(
            f"{_fact(number)} This page on its {topic} was found for the query {query!r}. It goes "
            "on for a sentence or two, as the results of a search engine usually do.",
            f"https://towers.example/{number}/{topic}/{len(query)}",
        )
        for topic in _TOPICS
    ]


def _answer(call):
    number = _number(re.findall(r"Question: .*", call.prompt)[-1])
    if "At length" in call.prompt:
        return Say(answer(f"{_fact(number)} " * 40, _fact(number)), delay=CHAT_DELAY)
    return answer(number, _fact(number))


def _queries(call):
    number = _number(call.prompt)
    return {"queries": [f"Height of Tower {number}", f"Tower {number} in metres"]}


def _serve(pipe, fault_rate: float, instant: bool) -> None:
    chance = random.Random(0)
    chat_faults = [
        failure(429),
        failure(500),
        Say('{"', ending="drop"),
        Say('{"', ending="cut"),
        Say('{"', ending="stall"),
        Say('{"', ending="length"),
        Say(answer(1, "Tower 1 is a quote that no source holds.")),
        Say(answer("tall")),
    ]

    def sometimes(faults):
        return chance.choice(faults) if chance.random() < fault_rate else None

    with running_world() as world:
        world.chat_delay, world.search.delay = (0, 0) if instant else (CHAT_DELAY, SEARCH_DELAY)
        world.replies |= {"answer": _answer, "split": _queries}
        world.chat.script = lambda call: sometimes(chat_faults) or world.reply(call)
        world.search.results = _pages
        world.search.faults = lambda query: sometimes([429, 500, 503, HANG_UP])
        pipe.send(world.settings(retrieve="auto", subquestions=3))
        while pipe.recv():
            pipe.send(len(world.search.requests))


@contextmanager
def services(fault_rate: float = 0.0, instant: bool = False):
    """Yields the settings, and a function that counts the searches made so far."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(
        target=_serve, args=(theirs, fault_rate, instant)
    )
    process.start()

    def searches() -> int:
        ours.send(True)
        return ours.recv()

    try:
        yield ours.recv(), searches
    finally:
        process.terminate()
