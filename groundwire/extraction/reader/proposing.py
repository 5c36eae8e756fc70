"""A value for each blank, such that one stretch of text fills only one."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from groundwire.extraction.candidates import Candidate
from groundwire.extraction.reader.blanks import Blank
from groundwire.extraction.reader.guesses import LIKELY, Guess, guesses
from groundwire.extraction.reader.questions import cross_question, questions_for
from groundwire.extraction.reader.values import may_hold
from groundwire.extraction.reader.windows import Run, Windows, blanked, read
from groundwire.language.words import keys_of
from groundwire.runtime.threads import checkpoint
from groundwire.verification.mentions import Mention
from groundwire.verification.wording import answers_the_question

_SURE, _SURE_TWICE = 0.9, 0.8
_FURTHER_ROUNDS = 2


def propose(blanks: Mapping[Blank, Collection[int]], windows: Windows) -> list[Candidate]:
    """Each blank comes with the numbers of its sources."""
    found = [(b, each) for b, among in blanks.items() for each in _found(b, windows, among)]
    chosen: dict[Blank, list[Guess]] = {blank: [] for blank in blanks}
    taken: dict[bool, list[Mention]] = {False: [], True: []}
    # Of two that are about as likely, the one from the more promising window comes first.
    for blank, guess in sorted(found, key=lambda pair: -round(pair[1].chance, 1)):
        own, mention = chosen[blank], guess.mention
        full = any(_says_the_same(guess, each) for each in own) if blank.many else own
        if full or guess.chance < LIKELY:
            continue
        # One of the parties may be the landlord too, but the landlord is not the tenant.
        rivals = taken[blank.many]
        if not (mention and any(_coincide(mention, other) for other in rivals)):
            own.append(guess)
            rivals += filter(None, [mention])
    return [
        Candidate(blank.field, each.value, [windows.quote(each.line)])
        for blank, own in chosen.items()
        for each in sorted(own, key=_place)
    ]


def _found(blank: Blank, windows: Windows, among: Collection[int]) -> list[Guess]:
    found: list[Guess] = []
    for question in questions_for(blank):
        found += _answers(question, blank, windows, among)
        if sure := [each for each in found if each.chance > _SURE]:
            # Once the names have been listed, a weaker guess is a heading or a defined term.
            return sure if blank.asks_for_names else found
    return found


def _answers(
    question: str, blank: Blank, windows: Windows, among: Collection[int]
) -> Iterator[Guess]:
    """The reader gives one answer, so for a list it is asked again without those that it gave."""
    runs = windows.choose(question, among, partial(may_hold, blank))
    for _ in range(1 + _FURTHER_ROUNDS * (blank.many and blank.kind != "choice")):
        checkpoint()
        found = guesses(blank, read(question, runs))
        yield from _doubted(found, blank, windows, runs)
        given = [each.mention for each in found if each.mention and each.chance >= LIKELY]
        lines = {mention.line.index for mention in given}
        runs = [blanked(run, given) for run in runs if any(line.index in lines for line in run)]


def _doubted(
    found: list[Guess], blank: Blank, windows: Windows, runs: Sequence[Run]
) -> list[Guess]:
    """The reader finds something of the right kind even where there is no answer."""
    if blank.kind in ("choice", "boolean"):
        return found
    if answers_the_question(blank.about):
        return [replace(each, chance=windows.weighed(each.chance, each.line)) for each in found]
    if blank.asks_for_names:
        return [each for each in found if not windows.is_no_name(str(each.value))]
    if windows.is_long and (again := cross_question(blank)):
        sure = [each for each in found if each.chance > _SURE_TWICE]
        second = guesses(blank, read(again, runs)) if sure else []
        confirmed = {each.line for each in second if each.chance > _SURE_TWICE}
        return [each for each in sure if each.line in confirmed]
    return found


def _coincide(one: Mention, other: Mention) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return one.line.index == other.line.index and 2 * shared >= one.end - one.start


def _says_the_same(one: Guess, other: Guess) -> bool:
    first, second = keys_of(str(one.value)), keys_of(str(other.value))
    return first <= second or second <= first


def _place(guess: Guess) -> tuple[int, int]:
    return guess.line.index, guess.mention.start if guess.mention else 0
