"""What a contract says of itself. It names many other days, periods and firms in passing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain, islice, takewhile

import regex

from groundwire.language import clauses
from groundwire.language.clauses import ENDS, LAW, MADE, STARTS, TERM
from groundwire.language.definitions import defined_by
from groundwire.language.figures import Figure
from groundwire.language.labels import are_one_name, concept_of, kind_of
from groundwire.language.lexicon import pattern_of
from groundwire.runtime.threads import stoppably
from groundwire.schemas.places import Span
from groundwire.verification.evidence import Line
from groundwire.verification.lookup.entries import Entry, quantities_in, words_of
from groundwire.verification.lookup.parties import Party
from groundwire.verification.lookup.preambles import parties_in

PARTY = "party"

_FIRST_PAGE, _FRONT_LINES, _HEAD_LINES = 4000, 600, 25
_OFTEN, _A_SHORT_LINE = 3, 80
_NEAR_ITS_VERB = 150
_A_MONTH = 28 * 86400
_LABELS = {MADE: "agreement date", STARTS: "effective date", ENDS: "end date", TERM: "term"}
SAID_OF_ITSELF = (PARTY, "date", *_LABELS)


class Contract:
    def __init__(self, lines: Sequence[Line]) -> None:
        """Any document's lines, from its start."""
        self._lines = lines
        lengths = accumulate(len(each.text) for each in lines)
        self._opening = 1 + sum(1 for _ in takewhile(lambda sum: sum < _FIRST_PAGE, lengths))

    @cached_property
    def is_one(self) -> bool:
        """Any text may speak of "this plan" once."""
        naming = sum(clauses.names_itself(line.text) for line in self._lines[:_FRONT_LINES])
        return naming >= _OFTEN or bool(naming and self.parties)

    @cached_property
    def parties(self) -> list[Party]:
        return parties_in(self._lines[:_FRONT_LINES], self._opening)

    def in_the_role(self, label: str) -> list[Entry]:
        """The parties that its opening calls so. Two who are one "Tenant" are one value."""
        names = [e.name for e in self.parties if any(are_one_name(label, r) for r in e.roles)]
        if len(names) == 2 and names[0].line is names[1].line and not label.endswith("s"):
            both = names[0]._replace(end=names[1].end)
            names = [both] if both.text == " and ".join(each.text for each in names) else names
        return [Entry(name, label, "definition") for name in names]

    def entries(self, concept: str | None, label: str = "") -> list[Entry]:
        if concept == PARTY:
            return [Entry(each.name, PARTY, "definition") for each in self.parties]
        if concept == TERM:
            return [entry for line in stoppably(self._lines) for entry in _terms(line)]
        if concept not in (MADE, STARTS, ENDS, "date") or not self.is_one:
            return []
        if concept == MADE:
            return self._made
        if concept == "date":
            return [replace(each, label="date") for each in self._made]
        found = [*self._dates(concept)]
        is_for_its_effect = concept == STARTS and "effective" in label.lower()
        if is_for_its_effect and not found and not self._starts_on_another_day:
            # It takes effect when it is made, though the job or the tenancy may start later.
            return [replace(each, label=_LABELS[STARTS]) for each in self._made]
        return found

    @cached_property
    def _made(self) -> list[Entry]:
        return [*islice(chain(self._dates(MADE), self._by_a_line_of_its_own()), 1)]

    def _dates(self, concept: str) -> Iterator[Entry]:
        cues = clauses.cues_of(concept)
        for number, line in enumerate(stoppably(self._lines)):
            is_cued = cues.search(line.text) or (
                concept == ENDS and clauses.cues_of(STARTS).search(line.text)
            )
            if is_cued and regex.search(r"\d", line.text):
                said, done = list[str](), 0
                for day in (each for each in line.dates if each.value):
                    is_a_range = pattern_of("until").fullmatch(line.text[done : day.start].strip())
                    done = day.end
                    if is_a_range and STARTS in said:
                        said = [ENDS]
                    else:
                        said = clauses.concepts_of_a_date(
                            line.text, day.start, number < _HEAD_LINES
                        )
                    if concept in said:
                        yield Entry(words_of(line, day), _LABELS[concept], "definition", day)

    def _by_a_line_of_its_own(self) -> Iterator[Entry]:
        """At the head of a letter or on a cover, or else where all who sign give one day."""
        signed = []
        for number, line in enumerate(stoppably(self._lines)):
            for day in line.dates if len(line.text) < _A_SHORT_LINE else ():
                lead, rest = line.text[: day.start].strip(" :"), line.text[day.end :].strip(" .")
                is_labelled = concept_of(regex.split(r"\d", lead)[-1]) == "date"
                entry = Entry(words_of(line, day), _LABELS[MADE], "definition", day)
                if day.value and number < _HEAD_LINES and not rest and (is_labelled or not lead):
                    yield entry
                signed += [entry] * is_labelled
        if len({each.identity for each in signed}) == 1:
            yield signed[0]

    @property
    def _starts_on_another_day(self) -> bool:
        """As one does that defines its "Effective Date" by an event, or leaves it blank."""
        return any(clauses.starts_at_an_event(line.text) for line in self._lines) or any(
            concept_of(each.term) == STARTS and not pattern_of("its_own_day").search(line.text)
            for line in self._lines
            for each in defined_by(line.text)
        )


def may_state(concept: str | None, line: Line) -> bool:
    """Whether a contract's sentence could give what its `entries` do not."""
    if concept == LAW:
        return bool(clauses.cues_of(LAW).search(line.text))
    if kind_of(concept) == "amount":
        has_digits = regex.search(r"\d", line.text)
        return bool(has_digits) and any(figure.kind == "money" for figure in line.numbers)
    return concept not in SAID_OF_ITSELF


def _terms(line: Line) -> Iterator[Entry]:
    done, cues = 0, clauses.cues_of(TERM)
    for figure in quantities_in(line, Span(0, len(line.text))) if cues.search(line.text) else ():
        is_period = isinstance(figure, Figure) and figure.kind == "duration" and figure.unit
        if is_period and figure.start >= done and figure.unit.size >= _A_MONTH:  # type: ignore[union-attr]
            words = words_of(line, figure)
            lead, done = line.text[done : words.start].rpartition(";")[2], words.end
            is_another = pattern_of("other_periods").search(line.text, max(done - 90, 0), done + 30)
            if (
                cues.search(lead[-_NEAR_ITS_VERB:])
                and clauses.is_about_itself(lead)
                and not (is_another or pattern_of("choosing").search(lead))
            ):
                yield Entry(words, _LABELS[TERM], "definition", figure, is_whole=False)
