"""A value for each slot, such that one stretch of text fills only one."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from groundwire.claims.mentions import Mention
from groundwire.claims.wording import answers_the_question
from groundwire.claims.words import keys_of
from groundwire.reading.candidates import LIKELY, Candidate, candidates
from groundwire.reading.questions import cross_question, questions_for
from groundwire.reading.slots import Keys, Proposal, Slot
from groundwire.reading.spans import may_hold
from groundwire.reading.windows import Run, Windows, blanked, read
from groundwire.runtime.threads import checkpoint

_SURE, _SURE_TWICE = 0.9, 0.8
_FURTHER_ROUNDS = 2


def propose(
    slots: Sequence[Slot], windows: Windows, among: Mapping[Keys, Collection[int]]
) -> dict[Keys, list[Proposal]]:
    """`among` has the numbers of each slot's sources."""
    found = [(slot, each) for slot in slots for each in _found(slot, windows, among[slot.keys])]
    chosen: dict[Keys, list[Candidate]] = {slot.keys: [] for slot in slots}
    taken: dict[bool, list[Mention]] = {False: [], True: []}
    # Of two that are about as likely, the one from the more promising window comes first.
    for slot, candidate in sorted(found, key=lambda pair: -round(pair[1].chance, 1)):
        own, mention = chosen[slot.keys], candidate.mention
        full = any(_says_the_same(candidate, each) for each in own) if slot.many else own
        if full or candidate.chance < LIKELY:
            continue
        # One of the parties may be the landlord too, but the landlord is not the tenant.
        rivals = taken[slot.many]
        if not (mention and any(_coincide(mention, other) for other in rivals)):
            own.append(candidate)
            rivals += filter(None, [mention])
    return {
        keys: [Proposal(each.value, windows.quote(each.line)) for each in sorted(own, key=_place)]
        for keys, own in chosen.items()
    }


def _found(slot: Slot, windows: Windows, among: Collection[int]) -> list[Candidate]:
    found: list[Candidate] = []
    for question in questions_for(slot):
        found += _answers(question, slot, windows, among)
        if sure := [each for each in found if each.chance > _SURE]:
            # Once the names have been listed, a weaker guess is a heading or a defined term.
            return sure if slot.asks_for_names else found
    return found


def _answers(
    question: str, slot: Slot, windows: Windows, among: Collection[int]
) -> Iterator[Candidate]:
    """The reader gives one answer, so for a list it is asked again without those that it gave."""
    runs = windows.choose(question, among, partial(may_hold, slot))
    for _ in range(1 + _FURTHER_ROUNDS * (slot.many and slot.kind != "choice")):
        checkpoint()
        found = candidates(slot, read(question, runs))
        yield from _doubted(found, slot, windows, runs)
        given = [each.mention for each in found if each.mention and each.chance >= LIKELY]
        lines = {mention.line.index for mention in given}
        runs = [blanked(run, given) for run in runs if any(line.index in lines for line in run)]


def _doubted(
    found: list[Candidate], slot: Slot, windows: Windows, runs: Sequence[Run]
) -> list[Candidate]:
    """The reader finds something of the right kind even where there is no answer."""
    if slot.kind in ("choice", "boolean"):
        return found
    if answers_the_question(slot.about):
        return [replace(each, chance=windows.weighed(each.chance, each.line)) for each in found]
    if slot.asks_for_names:
        return [each for each in found if not windows.is_no_name(str(each.value))]
    if windows.is_long and (again := cross_question(slot)):
        sure = [each for each in found if each.chance > _SURE_TWICE]
        second = candidates(slot, read(again, runs)) if sure else []
        confirmed = {each.line for each in second if each.chance > _SURE_TWICE}
        return [each for each in sure if each.line in confirmed]
    return found


def _coincide(one: Mention, other: Mention) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return one.line.index == other.line.index and 2 * shared >= one.end - one.start


def _says_the_same(one: Candidate, other: Candidate) -> bool:
    first, second = keys_of(str(one.value)), keys_of(str(other.value))
    return first <= second or second <= first


def _place(candidate: Candidate) -> tuple[int, int]:
    return candidate.line.index, candidate.mention.start if candidate.mention else 0
