"""Finds a value by its label or its headers, as a person reads a form or a table.

The type narrows the entries, and a few weights share out the chance among them and "none of these".
The no-key reader proposes the likeliest, and the local verifier asks how likely a given value is.
`scripts/fit_lookup.py` makes the weights.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import groupby
from math import exp
from pathlib import Path

from groundwire.language.clauses import ENDS, MADE, STARTS
from groundwire.language.definitions import defined_by
from groundwire.language.figures import Figure
from groundwire.language.labels import TOTAL, are_one_name, concept_of, other_names, terms_of
from groundwire.language.proper_names import has_legal_form
from groundwire.language.words import keys_of
from groundwire.runtime.threads import checkpoint, stoppably
from groundwire.verification import wording
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Evidence, Line, Sources
from groundwire.verification.lookup.asks import Ask, Kind, asks_for
from groundwire.verification.lookup.comparisons import comparison_in
from groundwire.verification.lookup.contracts import PARTY, SAID_OF_ITSELF, Contract, may_state
from groundwire.verification.lookup.definitions import defined_in
from groundwire.verification.lookup.entries import Entry, currencies_in, entries_of
from groundwire.verification.lookup.letterheads import LABEL, as_a_name, domains_in, letterheads
from groundwire.verification.lookup.likeness import likenesses
from groundwire.verification.lookup.signals import Match, Said, Signals, signals_of
from groundwire.verification.lookup.tables import Grid, grids_in

WEIGHTS = Path(__file__).with_name("weights.json")
LIKELY = 0.5

_MOST_LINES = 120
_AT_A_GLANCE = 2400
_MOST_SIFTED = 400
_MOST_ENTRIES = 200
_MOST_COMPARED = 40
_OF_A_LATER_TABLE = 0.1


@dataclass(frozen=True)
class Options:
    """The entries that could answer one ask, each with its chance. The rest is for none of them."""

    chances: dict[Entry, float]
    outdated: Sequence[Entry] = ()
    """Those whose headers name another time than the one that is asked about."""

    @cached_property
    def ranked(self) -> list[tuple[Entry, float]]:
        """Each value once, at its likeliest place, with the chance of all its places."""
        same: dict[object, list[Entry]] = defaultdict(list)
        for entry in sorted(self.chances, key=lambda entry: -self.chances[entry]):
            same[entry.identity].append(entry)
        summed = ((own[0], sum(self.chances[each] for each in own)) for own in same.values())
        return sorted(summed, key=lambda pair: -pair[1])

    @property
    def best(self) -> float:
        return self.ranked[0][1] if self.chances else 0

    def alone(self, entry: Entry) -> float:
        """Its chance if it had no rivals, as an item of a list has none."""
        own = self.chances.get(entry, 0)
        return own / (own + self.of_none)

    @cached_property
    def of_none(self) -> float:
        return max(1 - sum(self.chances.values()), 1e-9)

    def chance_of(self, holds: Callable[[Entry], bool]) -> float:
        return sum(chance for entry, chance in self.chances.items() if holds(entry))


class Lookup:
    """All of it blocks, and may be used from several threads."""

    def __init__(self, evidence: Evidence, sources: Sources) -> None:
        self.evidence, self._sources = evidence, sources
        self._entries: dict[Line, list[Entry]] = {}
        self._options: dict[object, Options] = {}

    def options(
        self, assertion: Assertion, kind: Kind, among: Collection[int] | None = None
    ) -> Options:
        """`among` are the numbers of the sources to look in."""
        found = [Options({})]
        for ask in asks_for(assertion, kind):
            if (key := (ask, among and frozenset(among))) not in self._options:
                self._options[key] = self._weighed(ask, among)
            found.append(self._options[key])
            if found[-1].best >= LIKELY:
                break
        return max(reversed(found), key=lambda each: each.best)

    def stated(self, assertion: Assertion, kind: Kind) -> Options:
        """A field's figure in an English sentence that names it, as "The rent is 900" does."""
        asks = (replace(each, in_english_sentences=True) for each in asks_for(assertion, kind))
        first = next((each for each in asks if not each.is_question and kind != "text"), None)
        return self._weighed(first, None) if first else Options({})

    def sieve_for(self, assertion: Assertion) -> Callable[[Line], bool]:
        """Whether a line could state it. A long contract names much of its kind in passing."""
        is_a_field = not wording.answers_the_question(assertion) and not assertion.subject
        concept = concept_of(wording.label_of(assertion))
        if is_a_field and self._is_one_contract:
            return partial(may_state, concept)
        # Even in a short one, the reader takes the day it was made for the day it starts.
        contracts = self._contracts if is_a_field and concept in (STARTS, ENDS) else ()
        making = {entry.line.index for each in contracts for entry in each.entries(MADE)}
        return lambda line: line.index not in making

    @cached_property
    def grids(self) -> list[Grid]:
        return grids_in(self.evidence, self._sources)

    def entries(self, line: Line) -> list[Entry]:
        if line not in self._entries:
            own = entries_of(line, next(iter(self.evidence.before(line)), None))
            is_a_row = line.cells and line.cells[0].column_headers
            self._entries[line] = own if is_a_row else [*own, *defined_in(line)]
        return self._entries[line]

    def matches(self, ask: Ask, among: Collection[int] | None = None) -> list[Match]:
        """The entries of the right kind, in their order. Of very many, those nearest the ask."""
        lines = [each for each in self._lines(ask) if among is None or each.source in among]
        entries = [each for line in stoppably(lines) for each in self.entries(line)]
        if ask.is_for_a_name:
            documents = self.evidence.documents
            entries = [as_a_name(each, documents[each.line.source]) for each in entries]
        if ask.concept == LABEL or (
            ask.is_for_a_name and any(t.concept == LABEL for t in ask.terms)
        ):
            entries += self._letterheads
        if ask.concept == "currency":
            entries += [each for line in lines for each in currencies_in(line)]
        entries = self._with_what_contracts_say(ask, entries)
        own = (each for each in entries if ask.admits(each) and self._may_be_about(ask, each.line))
        found = (Match(each, ask) for each in own)
        matches = [each for each in found if not each.is_another_thing]
        if any(each.is_exact and each.entry.origin == "cell" for each in matches):
            matches = [each for each in matches if each.entry.origin not in ("form", "letterhead")]
        if ask.concept in SAID_OF_ITSELF and not ask.is_question and self._is_one_contract:
            matches = [each for each in matches if each.is_exact]
        if ask.concept == TOTAL and len(ask.terms) > 1 and not ask.is_question:
            # "Balance due" may stand for the total, but not beside one.
            matches = [
                m for m in matches if keys_of(m.entry.label) == keys_of(ask.words)
            ] or matches
        if not ask.is_question and any(_is_left_blank(ask, line) for line in lines):
            matches = [each for each in matches if each.is_exact]
        if self._is_long and not ask.is_question:
            matches = [each for each in matches if each.is_exact] or matches
        scaled = {_shown(m.entry) for m in matches if _scale(m.entry) > 1}
        # A figure that is repeated without its scale is no other figure.
        matches = [m for m in matches if _scale(m.entry) > 1 or _shown(m.entry) not in scaled]
        nearest = sorted(matches, key=lambda m: (not m.is_exact, -sum(map(m.has, ask.terms))))
        kept = set(nearest[:_MOST_ENTRIES])
        return [each for each in matches if each in kept]

    def signals(self, ask: Ask, matches: Sequence[Match]) -> dict[Entry, Signals]:
        near: dict[str, float] = {}
        if matches and not any(each.is_exact for each in matches):
            nearest = sorted(matches, key=lambda match: -sum(map(match.has, ask.terms)))
            labels = list(dict.fromkeys(_label(each.entry) for each in nearest))[:_MOST_COMPARED]
            languages = {ask.language, *(each.entry.line.conventions.language for each in matches)}
            near = dict(zip(labels, likenesses(ask.words, labels, languages), strict=True))
        known = [
            t for t in ask.terms if self.evidence.holding(t.key) or any(m.has(t) for m in matches)
        ]
        return signals_of(ask, matches, lambda entry: near.get(_label(entry), 0), known)

    def _weighed(self, ask: Ask, among: Collection[int] | None) -> Options:
        checkpoint()
        if comparison := comparison_in(ask):
            return Options(comparison.answers(self._weighed(comparison.row, among).chances))
        matches = self.matches(ask, among)
        timely = [each for each in matches if not each.is_of_another_time]
        weights = _weights()
        odds = {
            entry: exp(weights["bias"] + sum(weights[name] * each for name, each in own.items()))
            for entry, own in self.signals(ask, timely).items()
        }
        if self._is_long and not ask.is_question:
            odds = _first_table_first(odds)
        whole = 1 + sum(odds.values())
        chances = {entry: own / whole for entry, own in odds.items()}
        return Options(chances, [each.entry for each in matches if each.is_of_another_time])

    def _with_what_contracts_say(self, ask: Ask, entries: list[Entry]) -> list[Entry]:
        contracts = self._contracts if ask.kind == "text" and ask.concept != PARTY else ()
        if cast := [entry for each in contracts for entry in each.in_the_role(ask.words)]:
            return cast
        if all(term.concept != PARTY for term in ask.terms):
            said = (e for each in self._contracts for e in each.entries(ask.concept, ask.words))
            return [*entries, *said]
        parties = [entry for each in self._contracts for entry in each.entries(PARTY)]
        if len(ask.terms) > 1 and not ask.is_question:  # "Receiving Party" is only a role.
            return [*entries, *parties]
        is_a_contract = any(each.is_one for each in self._contracts)
        labelled = (each for each in entries if each.origin == "cell")
        return parties or [
            e for e in labelled if not is_a_contract or has_legal_form(e.mention.text)
        ]

    def _lines(self, ask: Ask) -> list[Line]:
        if not self._is_long:
            return self.evidence.lines
        own, others = keys_of(ask.words), keys_of("; ".join(other_names(ask.words)))
        near = (self.evidence.best(keys, _MOST_SIFTED) for keys in (own, others) if keys)
        labelled = dict.fromkeys(line for lines in near for line in lines)
        found = [
            *self.evidence.best(own | keys_of(ask.hints), _MOST_LINES // 3),
            *sorted(labelled, key=lambda line: _distance(ask, line))[: _MOST_LINES // 2],
        ]
        # A value may stand under its label, and a document's first lines have some that need none.
        following = (self.evidence.lines[each.index + 1 : each.index + 2] for each in found)
        indices = {
            *found,
            *(line for lines in following for line in lines),
            *self.evidence.lines[:20],
        }
        return sorted(indices, key=lambda line: line.index)

    @property
    def _is_long(self) -> bool:
        return len(self.evidence.lines) > _MOST_LINES

    def _may_be_about(self, ask: Ask, line: Line) -> bool:
        return not ask.names or not ask.names.isdisjoint(self._keys[self._document(line)])

    def _document(self, line: Line) -> object:
        return self._sources[line.source]["url"] or line.source

    @cached_property
    def _keys(self) -> dict[object, set[str]]:
        keys: dict[object, set[str]] = defaultdict(set)
        for line in self.evidence.lines:
            keys[self._document(line)].update(line.keys)
        for number, source in enumerate(self._sources):
            keys[source["url"] or number].update(keys_of(f"{source['title']} {source['url']}"))
        return keys

    @cached_property
    def _is_one_contract(self) -> bool:
        """And too long a one to be read at a glance."""
        is_alone = len(self.evidence.urls) == 1 and self.evidence.characters > _AT_A_GLANCE
        return is_alone and any(each.is_one for each in self._contracts)

    @cached_property
    def _contracts(self) -> list[Contract]:
        opening = (n for n, source in enumerate(self._sources) if not source.get("place"))
        documents = dict.fromkeys(self._sources[n]["url"] or n for n in opening)
        lines = groupby(self.evidence.lines, self._document)
        return [Contract([*own]) for name, own in lines if name in documents]

    @cached_property
    def _letterheads(self) -> list[Entry]:
        sources = groupby(stoppably(self.evidence.lines), lambda line: line.source)
        found = [
            entry
            for number, lines in sources
            for opens in [not self._sources[number].get("place")]
            for entry in letterheads(list(lines), self.evidence.documents[number], opens)
        ]
        domains = domains_in(line.text for line in self.evidence.lines[:_MOST_SIFTED])
        return [replace(each, domains=domains) for each in found]


def _first_table_first(odds: dict[Entry, float]) -> dict[Entry, float]:
    """A long report gives its own figures first, and later its parts' under the same names."""
    tables = {e: e.cell.table.number for e in odds if e.cell and e.cell.table}
    first = next((number for entry, number in tables.items() if odds[entry] > 1), None)
    is_later = {entry for entry, number in tables.items() if first is not None and number > first}
    return {
        entry: own * (_OF_A_LATER_TABLE if entry in is_later else 1) for entry, own in odds.items()
    }


def _is_left_blank(ask: Ask, line: Line) -> bool:
    """Where "Phone:" has nothing after it, an "Emergency phone" is not meant."""
    label, colon, value = line.text.partition(":")
    return bool(colon) and not value.strip(" _.") and are_one_name(ask.words, label)


def _scale(entry: Entry) -> float:
    return entry.quantity.scale if isinstance(entry.quantity, Figure) else 1


def _shown(entry: Entry) -> object:
    return entry.label, entry.quantity and entry.quantity.readings


def _distance(ask: Ask, line: Line) -> float:
    """Roughly, how far its nearest label is from the ask: so "Total assets" is found among the
    many lines that have both words."""
    labels = {header.text for cell in line.cells for header in cell.row_headers[-1:]}
    labels |= {each.term for each in defined_by(line.text)}
    asked = Said(ask.terms)

    def distance(label: str) -> float:
        said = Said(terms_of(label))
        lacking = sum(term.weight for term in ask.terms if not said.has(term))
        return 2 * lacking + sum(term.weight for term in said.terms if not asked.has(term))

    return min(map(distance, labels or [line.text[:60]]))


def _label(entry: Entry) -> str:
    return " ".join(filter(None, [entry.label, entry.column]))[:120]


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_bytes())
    return weights
