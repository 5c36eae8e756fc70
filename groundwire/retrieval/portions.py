"""Evidence for each thing that must be found, dealt out into as few readings as will hold it."""

import heapq
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from groundwire.retrieval.needs import Need
from groundwire.retrieval.snippets import identity, joined
from groundwire.runtime.allowance import BYTES_PER_TOKEN
from groundwire.runtime.events import warn
from groundwire.schemas.settings import Settings
from groundwire.schemas.state import Part, Ranked

CALLS_AT_ONCE = 32

_MARKUP_BYTES = 30
_LONGEST_SOURCE = 3000
_LONGEST_SWEEP = 24


@dataclass(frozen=True)
class Budget:
    """What a kind of model is given."""

    tokens: int
    """In one reading."""
    snippets: int
    """For the question, and for each of a schema's values."""
    sweep_tokens: int
    """The most that is read from end to end, in several readings, so that a list is complete."""
    question_tokens: int
    """For a question without fields, which is always one reading."""
    most: int | None = None
    """The most snippets in all."""
    apart: bool = False
    """Whether each field has a reading to itself."""
    thorough: bool = False
    """Whether it writes a long answer in parts, and weighs what they disagree on."""
    sweeps_always: bool = False
    """Whether a document of several readings is read from end to end for more than lists."""

    longest_sweep: int = _LONGEST_SWEEP
    """In readings."""

    def under(self, settings: Settings, context: int | None) -> "Budget":
        """What the caller has set binds. Else sources get half of a context that is known."""
        # The other half is for the prompts' fixed parts, and for verifying.
        budget = replace(self, sweep_tokens=min(self.sweep_tokens, settings.budget_tokens // 2))
        if context and (half := context // 2) < self.tokens:
            # So short a context means a small machine, on which each reading takes long.
            budget = replace(budget, tokens=half, question_tokens=half, sweeps_always=False)
        if count := settings.top_n:
            budget = replace(budget, tokens=budget.question_tokens, snippets=count, most=count)
        if tokens := settings.context_tokens:
            budget = replace(budget, tokens=tokens, question_tokens=tokens)
        return budget

    @property
    def room(self) -> int:
        return self.tokens * BYTES_PER_TOKEN

    @property
    def room_for_a_question(self) -> int:
        return self.question_tokens * BYTES_PER_TOKEN

    @property
    def room_for_a_sweep(self) -> int:
        return min(self.sweep_tokens, self.longest_sweep * self.tokens) * BYTES_PER_TOKEN


SCRIPTED_BUDGET = Budget(tokens=24_000, snippets=8, sweep_tokens=48_000, question_tokens=24_000)
"""A script has its replies in turn, so it cannot follow calls that were not foreseen."""
REMOTE_BUDGET = replace(
    SCRIPTED_BUDGET, sweep_tokens=sys.maxsize, thorough=True, sweeps_always=True
)
EMBEDDED_BUDGET = Budget(
    tokens=1600, snippets=5, sweep_tokens=3600, question_tokens=4000, apart=True
)
READER_BUDGET = replace(
    EMBEDDED_BUDGET, sweep_tokens=sys.maxsize, longest_sweep=sys.maxsize, sweeps_always=True
)
"""The reader looks up labels and picks its own passages, so a long document costs it little."""


class Queue(NamedTuple):
    """Evidence in the order of its use. Without a need, it serves every field."""

    need: Need | None
    snippets: Sequence[Ranked]
    share: float = 1
    is_all: bool = True
    """False if there was more to be found."""

    @property
    def field(self) -> str | None:
        return self.need.path[0] if self.need and self.need.path else None

    @property
    def least(self) -> Sequence[Ranked]:
        """What it must have in a reading."""
        return self.snippets[: 2 if self.need else 1]


class Portion(NamedTuple):
    fields: list[str] | None
    snippets: list[Ranked]


def deal(queues: Sequence[Queue], budget: Budget) -> list[Portion]:
    """Fields go in groups if the best of each one's evidence does not fit together."""
    room, most = budget.room, budget.most

    def serving(fields: Sequence[str]) -> list[Queue]:
        return [queue for queue in queues if queue.field is None or queue.field in fields]

    def fits(fields: Sequence[str]) -> bool:
        best = (each for queue in serving(fields) for each in queue.least)
        return size({identity(each): each for each in best}.values()) <= room

    groups: list[list[str]] = [[]]
    for field in dict.fromkeys(queue.field for queue in queues if queue.field is not None):
        if groups[-1] and most is None and (budget.apart or not fits([*groups[-1], field])):
            groups.append([])
        groups[-1].append(field)
    return [
        Portion(fields if len(groups) > 1 else None, _fill(serving(fields), room, most))
        for fields in groups
    ]


def _fill(queues: Sequence[Queue], room: int, most: int | None) -> list[Ranked]:
    """The queue that has had least goes next, so that no field starves while another feasts."""
    chosen: dict[object, Ranked] = {}
    turns = [(0.0, number, 0) for number in range(len(queues))]
    while turns and len(chosen) != most:
        had, number, place = heapq.heappop(turns)
        if place == len(queues[number].snippets):
            continue
        snippet = queues[number].snippets[place]
        known = chosen.get(identity(snippet))
        cost = 0 if known else _cost(snippet, chosen)
        if cost <= room or not chosen:
            room -= cost
            scores = (each["score"] for each in (snippet, known) if each)
            best = max((score for score in scores if score is not None), default=None)
            chosen[identity(snippet)] = {**snippet, "score": best}
        heapq.heappush(turns, (had + size([snippet]) / queues[number].share, number, place + 1))
    return list(chosen.values())


def _cost(snippet: Ranked, chosen: dict[object, Ranked]) -> int:
    """One that joins a neighbour needs no title of its own."""
    url, place = snippet["url"], snippet.get("place", -2)
    neighbours = (chosen.get((url, place + step)) for step in (-1, 1))
    if any(each and _same_section(each, snippet) for each in neighbours):
        return len(snippet["text"].encode()) + 2
    return size([snippet])


def warn_of_cuts(queues: Sequence[Queue], portions: Sequence[Portion]) -> None:
    cut, starved = [], []
    for queue in queues:
        if queue.need and queue.snippets:
            own = (each for each in portions if each.fields is None or queue.field in each.fields)
            shown = {identity(snippet) for portion in own for snippet in portion.snippets}
            given = sum(identity(snippet) in shown for snippet in queue.snippets)
            name = ".".join(queue.need.path) or "the answer"
            starved += [name] * (not given)
            cut += [name] * (
                queue.need.many
                and given > 0
                and not (queue.is_all and given == len(queue.snippets))
            )
    cure = "Raise context_tokens, and top_n if it is set."
    if cut:
        warn(f"Only the best passages were read for {_listed(cut)}: items may be missing. {cure}")
    if starved:
        warn(f"No evidence for {_listed(starved)} had room in the prompt. {cure}")


def _listed(names: list[str]) -> str:
    return ", ".join(dict.fromkeys(names))


def size(snippets: Iterable[Ranked]) -> int:
    return sum(len(f"{each['title']}{each['text']}".encode()) + _MARKUP_BYTES for each in snippets)


def passages(snippets: Sequence[Ranked]) -> list[Ranked]:
    """Document by document and in each one's own order, with neighbours joined."""
    first = {url: n for n, url in enumerate(dict.fromkeys(each["url"] for each in snippets))}
    runs: list[list[Ranked]] = []
    length = 0
    for each in sorted(snippets, key=lambda each: (first[each["url"]], each.get("place", 0))):
        last = runs[-1][-1] if runs else None
        follows = last and each.get("place") == last.get("place", -2) + 1
        opens_a_block = "joint" not in each or "\t" in each["text"]
        is_full = length > _LONGEST_SOURCE and opens_a_block
        if not (last and follows and _same_section(last, each) and not is_full):
            runs.append([])
            length = 0
        runs[-1].append(each)
        length += len(each["text"]) + 2

    def best(run: list[Ranked]) -> float | None:
        return max((each["score"] for each in run if each["score"] is not None), default=None)

    def whole(run: list[Ranked]) -> Ranked:
        passage: Ranked = {**joined(run), "score": best(run)}
        if "place" in run[0]:  # By this, a document's opening is known.
            passage["place"] = run[0]["place"]
        return passage

    return list(map(whole, runs))


def _same_section(one: Ranked, other: Ranked) -> bool:
    return all(one.get(key) == other.get(key) for key in ("url", "title", "page", "metadata"))


def laid_out(portions: Sequence[Portion]) -> tuple[list[Ranked], list[Part]]:
    """Every source once, and the readings that point at them."""
    sources: list[Ranked] = []
    numbers: dict[object, int] = {}
    readings = []
    for fields, snippets in portions:
        own = []
        for source in passages(snippets):
            number = numbers.setdefault((identity(source), source["text"]), len(sources))
            sources += [source] * (number == len(sources))
            own.append(number)
        readings.append(Part(fields=fields, sources=own))
    return sources, readings
