"""What is looked up for a field or a question."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import regex

from groundwire.language.conventions import Conventions
from groundwire.language.dates import Date, dates_in
from groundwire.language.figures import Figure
from groundwire.language.identify import language_of
from groundwire.language.labels import NUMBER, Term, concept_of, kind_of, terms_of
from groundwire.language.periods import Period, periods_in
from groundwire.language.units import MONEY, SHARE, UNSAID, Measure, measure_asked
from groundwire.language.words import keys_of, tidy
from groundwire.verification import wording
from groundwire.verification.cutting import Assertion
from groundwire.verification.lookup.entries import Entry

Kind = Literal["number", "date", "text"]

_FOR_A_NAME = regex.compile(r"(?i)^(?:who|whom)\b|\b(?:name|company|firm)$")
_FOR_A_SHARE = regex.compile(r"(?i)\b(?:rate|ratio|margin|proportion|share|growth|yield|pct)\b")
_FOR_A_YEAR = regex.compile(r"(?i)\b(?:year|when|date|built|born|vintage|\p{L}{3,}ed)\b")
_FOR_A_TIME = regex.compile(r"(?i)^when\b|\b(?:which|what) (?:fiscal )?(?:year|date)")
_EXAMPLE = regex.compile(r"(?i)\b(?:e\.g\.|eg\b|for example|such as|like\b|format|example)")
# Such a description says when or how, and not what.
_CIRCUMSTANCE = regex.compile(
    r"(?i)(?:for|at|in|as|on|during|from|of|per|(?:the )?(?:latest|most recent|current))\b"
)
_LONGEST_CURRENCY = 20
_WHOSE = ("company", "company name", "business", "business name", "organisation", "organization")


@dataclass(frozen=True)
class Ask:
    words: str
    """What a label would say."""
    kind: Kind
    hints: str = ""
    """What may tell apart values of one label, such as a year or whose it is."""
    measure: Measure = UNSAID
    is_question: bool = False
    names: frozenset[str] = frozenset()
    """A document that has none of these is about something else."""
    in_english_sentences: bool = False

    @cached_property
    def language(self) -> str | None:
        return language_of(self.words) if self.is_question else None

    @cached_property
    def terms(self) -> list[Term]:
        """Without the scale or the unit that the value is wanted in, which code converts to."""
        terms = terms_of(self.words, self.language)
        telling = (each for each in terms if each.concept or not self._is_its_measure(each))
        # Times are compared as periods, whatever their spelling.
        dated = {n for each in dates_in(self.words) for n in range(each.start, each.end)}
        return [
            each.as_a_filler() if each.start in dated or periods_in(each.key) else each
            for each in list(telling) or terms
        ]

    @cached_property
    def periods(self) -> list[Period]:
        return periods_in(f"{self.words}; {self.hints}", Conventions(self.language))

    @cached_property
    def concept(self) -> str | None:
        return concept_of(" ".join(self.words[each.start : each.end] for each in self.terms))

    @cached_property
    def is_for_a_name(self) -> bool:
        named = kind_of(self.concept) == "name" or _FOR_A_NAME.search(self.words)
        return self.kind == "text" and bool(named)

    @cached_property
    def is_for_a_share(self) -> bool:
        said = f"{self.words} {self.hints}"
        is_named = any(term.concept == "percentage" for term in terms_of(said))
        unit = self.measure.unit
        return is_named or bool(_FOR_A_SHARE.search(self.words) or (unit and unit.kind == SHARE))

    def admits(self, entry: Entry) -> bool:
        """Whether it is of the right kind."""
        quantity, usual = entry.quantity, self._usual_kind
        if (entry.origin == "english") != self.in_english_sentences:
            return False
        if entry.origin == "form" and concept_of(entry.label) != self.concept:
            return False
        if self.is_question and _FOR_A_TIME.search(self.words):
            # An early year looks like any other number.
            is_bare = quantity and regex.fullmatch(
                r"\d{3,4}", entry.line.text[quantity.start : quantity.end]
            )
            is_a_year = isinstance(quantity, Figure) and is_bare and not quantity.unit
            return isinstance(quantity, Date) or bool(
                is_a_year or (quantity and quantity.kind == "year")
            )
        if self.kind == "date" or (usual == "date" and self.kind == "text"):
            return isinstance(quantity, Date)
        if self.kind == "text" and usual != "amount":
            return self._admits_as_text(entry)
        if isinstance(quantity, Figure):
            return self._admits_figure(quantity, entry)
        return bool(quantity and quantity.part("year") and self._may_be_for_a_year)

    def _admits_as_text(self, entry: Entry) -> bool:
        quantity, usual = entry.quantity, self._usual_kind
        if self.concept == "currency":
            is_named = concept_of(entry.label or entry.column) == "currency"
            return is_named and bool(entry.meant or len(entry.mention.text) <= _LONGEST_CURRENCY)
        if self.concept == "term":
            return isinstance(quantity, Figure) and quantity.kind == "duration"
        if quantity is None:
            return usual != "code" or any(map(str.isdigit, entry.mention.text))
        if usual == "words" or (usual == "code" and isinstance(quantity, Date)):
            return False
        return not self.is_for_a_name and (entry.is_whole or entry.origin != "cell")

    def _admits_figure(self, figure: Figure, entry: Entry) -> bool:
        """A year, a percentage, a duration or a page number is no amount."""
        if not entry.is_whole and entry.cell and regex.fullmatch(r"20\d\d", entry.mention.text):
            return self._may_be_for_a_year  # Within words, its table's scale is not for it.
        wanted, own, is_amount = self.measure.unit, figure.own.unit, self._usual_kind == "amount"
        if figure.role:  # Yet a cell under "Price" may hold 2000, and so many may be counted.
            is_counted = entry.origin == "sentence" and "how m" in self.words.lower()
            is_figure = figure.role == "year" and (entry.is_whole or is_counted)
            return is_figure or not (is_amount or wanted)
        if self.concept == "quantity" and own:
            return own.kind not in (MONEY, SHARE)
        is_for_money = wanted.kind == MONEY if wanted else is_amount and not self.is_question
        if is_for_money and figure.kind in ("percentage", "duration") and not self.is_for_a_share:
            return False
        return not (wanted and own and wanted.kind != own.kind)

    @cached_property
    def _usual_kind(self) -> str | None:
        is_a_code = self.terms and self.terms[-1].concept == NUMBER and not self.is_question
        return "code" if is_a_code else kind_of(self.concept)

    @property
    def _may_be_for_a_year(self) -> bool:
        return bool(_FOR_A_YEAR.search(f"{self.words} {self.hints}"))

    def _is_its_measure(self, term: Term) -> bool:
        word = self.words[term.start : term.end]
        return term.start > 0 and measure_asked(f"of {word}") != UNSAID


def ask_for_a_column(assertion: Assertion, kind: Kind) -> Ask:
    """Its row says whose it is, so only the field's own name counts."""
    name = assertion.fields[-1] if assertion.fields else ""
    return Ask(name, kind, measure=measure_asked(name, assertion.description))


def asks_for(assertion: Assertion, kind: Kind) -> list[Ask]:
    """By its name first. A description may only help, so it is a hint, and then a second try."""
    label, measure = wording.label_of(assertion), wording.measure_wanted(assertion)
    question, description = tidy(assertion.question or ""), tidy(assertion.description)
    description = _EXAMPLE.split(description)[0]
    names = wording.names_asked(assertion)
    hints = "; ".join(filter(None, [assertion.subject or question, description]))
    asks = []
    if label:
        words = "vendor" if label in _WHOSE else label
        asks += [
            Ask(each, kind, hints, measure, names=names) for each in dict.fromkeys([label, words])
        ]
    if wording.answers_the_question(assertion):
        asks.insert(0, Ask(question, kind, description, measure, True, names))
    said = regex.split(r"[.;:(]|, ", description)[0]
    is_a_name = keys_of(said) - keys_of(label) and not _CIRCUMSTANCE.match(said)
    if is_a_name:
        asks.append(Ask(said, kind, f"{label}; {hints}", measure, True, names))
    return asks
