"""A value for each slot, such that one stretch of text fills only one."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from groundwire.claims.mentions import Mention
from groundwire.claims.wording import answers_the_question, as_question
from groundwire.claims.words import keys_of
from groundwire.reading.candidates import LIKELY, Candidate, candidates
from groundwire.reading.slots import Keys, Proposal, Slot
from groundwire.reading.spans import may_hold
from groundwire.reading.windows import Windows, blanked, read
from groundwire.runtime.threads import checkpoint

_NAME = "What is its name?"
_SURE = 0.9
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


def _found(slot: Slot, windows: Windows, among: Collection[int]) -> Iterator[Candidate]:
    """The reader finds a name best when it is asked most plainly."""
    for question in dict.fromkeys([as_question(slot.about), *[_NAME] * slot.is_own_name]):
        found = list(_answers(question, slot, windows, among))
        yield from found
        if any(each.chance > _SURE for each in found):
            break


def _answers(
    question: str, slot: Slot, windows: Windows, among: Collection[int]
) -> Iterator[Candidate]:
    """The reader gives one answer, so for a list it is asked again without those that it gave."""
    runs = windows.choose(question, among, partial(may_hold, slot))
    for _ in range(1 + _FURTHER_ROUNDS * (slot.many and slot.kind != "choice")):
        checkpoint()
        found = candidates(slot, read(question, runs))
        if answers_the_question(slot.about) and slot.kind not in ("choice", "boolean"):
            found = [replace(e, chance=windows.weighed(e.chance, e.line)) for e in found]
        yield from found
        given = [each.mention for each in found if each.mention and each.chance >= LIKELY]
        lines = {mention.line.index for mention in given}
        runs = [blanked(run, given) for run in runs if any(line.index in lines for line in run)]


def _coincide(one: Mention, other: Mention) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return one.line.index == other.line.index and 2 * shared >= one.end - one.start


def _says_the_same(one: Candidate, other: Candidate) -> bool:
    first, second = keys_of(str(one.value)), keys_of(str(other.value))
    return first <= second or second <= first


def _place(candidate: Candidate) -> tuple[int, int]:
    return candidate.line.index, candidate.mention.start if candidate.mention else 0
