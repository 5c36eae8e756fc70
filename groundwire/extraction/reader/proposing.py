"""A value for each blank, such that one stretch of text fills only one."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from groundwire.extraction.candidates import Candidate
from groundwire.extraction.reader.blanks import Blank
from groundwire.extraction.reader.guesses import LIKELY, Guess, guesses
from groundwire.extraction.reader.labelled import (
    confirmed,
    in_the_answering_sentence,
    looked_up,
    runner_up,
    through_terms,
)
from groundwire.extraction.reader.questions import questions_for
from groundwire.extraction.reader.values import may_hold, value_at, value_of
from groundwire.extraction.reader.windows import Windows, blanked, read
from groundwire.language.identify import language_of
from groundwire.language.labels import usual_description
from groundwire.language.lexicon import ENGLISH
from groundwire.language.words import keys_of
from groundwire.runtime.threads import checkpoint
from groundwire.verification.evidence import Line
from groundwire.verification.local import examine
from groundwire.verification.local.findings import weighed
from groundwire.verification.lookup.entries import Entry, is_a_sentence
from groundwire.verification.mentions import Mention
from groundwire.verification.wording import answers_the_question, as_question, label_of

_SURE, _SURE_OF_A_PERIOD = 0.9, 0.97
_TORN = 0.25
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
        if (full and not (blank.many and guess.cell)) or guess.chance < LIKELY:
            continue
        # One of the parties may be the landlord too, but the landlord is not the tenant.
        rivals = taken[blank.many]
        if guess.is_labelled or not (
            mention and any(_coincide(mention, other) for other in rivals)
        ):
            own.append(guess)
            rivals += filter(None, [mention])
    return [
        Candidate(blank.field, each.value, [windows.quote(each.line, cell=each.cell)])
        for blank, own in chosen.items()
        for each in sorted(own, key=_place)
    ]


def _found(blank: Blank, windows: Windows, among: Collection[int]) -> list[Guess]:
    """By its label if it has one, and else in what the sentences say."""
    checkpoint()
    options = windows.options(blank, among)
    found, is_inferred = looked_up(blank, options), blank.kind in ("choice", "boolean")
    labelled = [each for each in found if each.chance >= LIKELY]
    # A clause under a heading holds the value, and a contract has more parties than one.
    is_partial = any(
        is_a_sentence(str(each.value)) and usual_description(label_of(blank.about))
        for each in labelled
    )
    if labelled and not is_partial and not (blank.asks_for_names and len(labelled) == 1):
        return found
    if options.best >= LIKELY and not (labelled or blank.many) and not is_inferred:
        return []  # Its entry has two readings, and whatever else there is means something else.
    is_torn = (
        options.best > _TORN and len(options.ranked) > 1 and not answers_the_question(blank.about)
    )
    if is_torn and not labelled and blank.kind in ("integer", "number"):
        return []  # Several cells bear its name, and a sentence's figure is none the likelier.
    is_foreign = {windows.language, language_of(blank.about.question or "")} - {ENGLISH, None}
    if is_foreign and not is_inferred:
        return labelled or [*in_the_answering_sentence(blank, windows.inquiry.evidence)] * (
            not blank.many
        )
    found, entry = [], runner_up(blank, options)
    for question in questions_for(blank):
        found += confirmed(blank, [*_answers(question, blank, windows, among, entry)], entry)
        if sure := [each for each in found if each.chance > _SURE]:
            # Once the names have been listed, a weaker guess is a heading or a defined term.
            found = sure if blank.asks_for_names else found
            break
    if blank.many or is_inferred:
        return [*labelled, *found]
    best = sorted(found, key=lambda each: -round(each.chance, 1))
    if not best or best[0].chance < LIKELY:
        return looked_up(blank, windows.inquiry.lookup.stated(blank.about, blank.looked_up_as))
    return [*_second_thoughts(blank, best[:1], windows), *best]


def _second_thoughts(blank: Blank, found: list[Guess], windows: Windows) -> Iterator[Guess]:
    """The value that the verifier would rather have."""
    for guess in (each for each in found if each.chance >= LIKELY and each.mention):
        assertion = replace(blank.about, value=guess.value)
        finding = examine(assertion, windows.inquiry)
        if (
            finding.rival
            and weighed(finding)[0] < LIKELY
            and (given := value_at(blank, finding.rival))
        ):
            other = replace(guess, value=given[0], line=given[1].line, mention=given[1], cell=None)
            yield from confirmed(blank, [other], None)


def _answers(
    question: str, blank: Blank, windows: Windows, among: Collection[int], entry: Entry | None
) -> Iterator[Guess]:
    """The reader gives one answer, so for a list it is asked again without those that it gave."""
    is_any = blank.many or blank.is_own_name or blank.kind in ("choice", "boolean")
    is_any = is_any or answers_the_question(blank.about)
    terms = [
        term for term, own in windows.definitions.items() if any(value_of(blank, e) for e in own)
    ]

    may_state = windows.inquiry.lookup.sieve_for(blank.about)

    def is_entry(line: Line) -> bool:
        return bool(entry and entry.line.index == line.index)

    def is_read(line: Line) -> bool:
        is_text = is_any or is_entry(line) or not (line.cells and line.cells[0].column_headers)
        return is_text and may_state(line)

    def is_promising(line: Line) -> bool:
        is_told = is_any or is_entry(line) or is_a_sentence(line.text)
        return is_told and (may_hold(blank, line) or any(term in line.text for term in terms))

    runs = windows.choose(question, among, is_promising, is_read)
    for _ in range(1 + _FURTHER_ROUNDS * (blank.many and blank.kind != "choice")):
        checkpoint()
        readings = read(question, runs)
        found = [*through_terms(blank, readings, windows.definitions), *guesses(blank, readings)]
        found = [each for each in found if not windows.is_a_header(each.line)]
        yield from _doubted(found, blank, windows)
        given = [each.mention for each in found if each.mention and each.chance >= LIKELY]
        lines = {mention.line.index for mention in given}
        runs = [blanked(run, given) for run in runs if any(line.index in lines for line in run)]


def _doubted(found: list[Guess], blank: Blank, windows: Windows) -> list[Guess]:
    """The reader finds something of the right kind even where there is no answer."""
    if blank.kind in ("choice", "boolean"):
        return found
    if answers_the_question(blank.about):
        return [replace(each, chance=windows.weighed(each.chance, each.line)) for each in found]
    if blank.asks_for_names:
        return [each for each in found if not windows.is_no_name(str(each.value))]
    if windows.is_long and as_question(blank.about).startswith("How long"):
        # A long text has many periods, and the reader takes any of them.
        return [each for each in found if each.chance > _SURE_OF_A_PERIOD]
    return found


def _coincide(one: Mention, other: Mention) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return one.line.index == other.line.index and 2 * shared >= one.end - one.start


def _says_the_same(one: Guess, other: Guess) -> bool:
    first, second = keys_of(str(one.value)), keys_of(str(other.value))
    return first <= second or second <= first


def _place(guess: Guess) -> tuple[int, int]:
    return guess.line.index, guess.mention.start if guess.mention else 0
