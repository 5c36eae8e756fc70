"""How well each entry answers an ask, as named signals that `weights.json` weighs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from math import log, log1p

import regex

from groundwire.language.figures import Figure
from groundwire.language.labels import (
    NUMBER,
    TOTAL,
    Term,
    are_one_name,
    are_opposed,
    kind_of,
    terms_of,
)
from groundwire.language.proper_names import has_legal_form
from groundwire.language.words import keys_listed, keys_of, pieces_of
from groundwire.verification.lookup.asks import Ask
from groundwire.verification.lookup.entries import Entry

Signals = dict[str, float]

# They say more of a total, and make it no other thing.
_NEUTRAL = (TOTAL, "with_tax", "amount", "person", None)
_GENERAL = (None, "amount", NUMBER, "with_tax")
_SPANS = ("quarter", "year_to_date")
# What stands beside "VAT 20%" is an amount, and no percentage.
_OF_A_RATE = regex.compile(r"(?<=\d) ?%")
_UNRELATED = 0.35
_NEARLY_AS_LARGE = 0.99


class Said:
    """The terms of some text, among which another's are sought."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self.terms = list(terms)
        self.keys = {term.key for term in self.terms}
        self.concepts = {term.concept for term in self.terms if term.concept}
        self._plain = {term.key for term in self.terms if term.concept in _GENERAL}

    def has(self, term: Term) -> bool:
        """ "Due date" has the word of `date`, but names another thing."""
        keys = self.keys if term.concept in _GENERAL else self._plain
        return term.key in keys or term.concept in self.concepts


class Match:
    def __init__(self, entry: Entry, ask: Ask) -> None:
        self.entry, self._ask = entry, ask
        label = entry.label if ask.is_question else _OF_A_RATE.sub("", entry.label)
        self.label, self.column, self.groups, self.beside = (
            Said(terms_of(each, entry.line.conventions.language))
            for each in (label, entry.column, entry.groups, entry.beside)
        )
        is_a_code = regex.fullmatch(r"\S*\d{3}\S*", entry.label)
        if is_a_code or not any(term.concept or term.is_a_word for term in self.label.terms):
            self.label, self.column = self.column, self.label  # A code or a date names nothing.
        self.near = Said([*self.label.terms, *self.column.terms, *self.groups.terms])

    @cached_property
    def far(self) -> Said:
        notes = self.entry.cell.notes if self.entry.cell else ()
        texts = self.entry.line.title, *(note.text for note in notes)
        return Said(term for text in texts for term in terms_of(text))

    def has(self, term: Term) -> bool:
        return self.near.has(term) or self.beside.has(term)

    def suits(self, hint: Term) -> bool:
        """A balance is of a day, so it is as much the quarter's as the year's."""
        is_of_a_day = hint.concept in _SPANS and self.near.concepts.isdisjoint(_SPANS)
        return self.has(hint) or (is_of_a_day and bool(self.entry.periods))

    @property
    def is_of_another_time(self) -> bool:
        asked, own = self._ask.periods, self.entry.periods
        return bool(asked and own) and not any(a.overlaps(b) for a in asked for b in own)

    @property
    def is_another_thing(self) -> bool:
        """As a customer is to `customer_address`, a tax to `tax_rate`, and gross to net."""
        ask, figure = self._ask, self.entry.quantity
        if are_opposed({term.key for term in ask.terms}, self.near.keys):
            return True
        is_a_term = self.entry.origin == "definition" and " " not in ask.words + self.entry.label
        if is_a_term and not are_one_name(ask.words, self.entry.label):
            return True
        if ask.is_question or not ask.terms or self.is_exact:
            return False
        if ask.is_for_a_share and isinstance(figure, Figure):
            return figure.kind != "percentage"
        head = ask.terms[-1]
        is_specific = kind_of(head.concept) in ("words", "code") and head.concept not in _GENERAL
        return (
            is_specific
            and not head.is_filler
            and not self.near.has(head)
            and any(map(self.near.has, ask.terms))
        )

    @cached_property
    def is_exact(self) -> bool:
        said, asked = self.label, Said(self._ask.terms)
        is_all = not _extra(said, asked) or (
            self._ask.concept == TOTAL and "with_tax" in said.concepts
        )
        # "Total" under "Amortization of assets" has the words of `total_assets`, and is not it.
        leans = [
            term for term in _telling(asked.terms) if not (said.has(term) or self.column.has(term))
        ]
        if leans and not self._ask.is_question and _extra(self.groups, asked):
            return False
        return is_all and all(map(self.has, _telling(asked.terms)))


def signals_of(
    ask: Ask, matches: Sequence[Match], likeness: Callable[[Entry], float], known: Collection[Term]
) -> dict[Entry, Signals]:
    """Of those that bear on the ask at all. `known` are its terms that the sources have."""
    compared = dict(zip(matches, _among_its_like(ask, matches), strict=True))
    weights, hinted = _weights(ask.terms, matches), _hints(ask, matches)
    allowed, telling = Said([*ask.terms, *terms_of(ask.hints)]), _telling(ask.terms)
    labelled = {term for term in telling if any(match.has(term) for match in matches)}

    def signals(match: Match) -> Signals:
        lacking = [term for term in telling if not (match.has(term) or match.far.has(term))]
        in_prose = (term for term in lacking if term in known and term not in labelled)
        return {
            **_of_its_words(match, ask, weights, allowed),
            **_of_its_kind(match.entry, ask),
            **compared[match],
            "hinted": _share(hinted, match.suits) - 1 if hinted else 0,
            "likeness": max(likeness(match.entry) - _UNRELATED, 0),
            "lacking_a_rivals": log1p(sum(term.weight for term in lacking if term in labelled)),
            "lacking_the_texts": log1p(sum(term.weight for term in in_prose)),
            "to_be_computed": any(term.key in keys_listed("computing") for term in lacking),
        }

    def is_related(match: Match) -> bool:
        """What else a row says may answer a question, but it is no field's label."""
        has = match.has if ask.is_question else match.near.has
        return any(map(has, telling)) or likeness(match.entry) > _UNRELATED

    return {match.entry: signals(match) for match in filter(is_related, matches)}


def _hints(ask: Ask, matches: Sequence[Match]) -> dict[Term, float]:
    """Those that tell the best entries apart. The rest say how to write the value."""
    asked, rivals = Said(ask.terms), [each for each in matches if each.is_exact] or matches
    new = (term for term in terms_of(ask.hints) if not (asked.has(term) or term.is_filler))
    new = (term for term in new if " " not in term.key)  # Nor does the unit that it is wanted in.
    return _weights([term for term in new if any(each.has(term) for each in rivals)], rivals)


def _of_its_words(match: Match, ask: Ask, weights: dict[Term, float], allowed: Said) -> Signals:
    label, covered = match.label, _share(weights, match.has)
    is_total = TOTAL in label.concepts | match.column.concepts
    return {
        "covered": covered,
        "covered_by_label": _share(weights, label.has),
        "unrelated": not covered,
        "exact": match.is_exact,
        "exact_question": match.is_exact and ask.is_question,
        "label_extra": log1p(_extra(label, allowed)),
        "column_extra": log1p(_extra(match.column, allowed)),
        "groups_extra": log1p(_extra(match.groups, allowed)),
        "other_concept": any(t.concept not in _NEUTRAL and not allowed.has(t) for t in label.terms),
        "is_total": is_total
        and (ask.is_question or not match.is_exact)
        and all(term.concept != TOTAL for term in ask.terms),
        "with_tax": "with_tax" in label.concepts,
    }


def _of_its_kind(entry: Entry, ask: Ask) -> Signals:
    figure = entry.quantity if isinstance(entry.quantity, Figure) else None
    is_share = bool(figure and figure.kind == "percentage")
    is_count = bool(figure and figure.step == 1 and figure.kind != "money" and figure.value < 100)
    signals: Signals = {
        "question": ask.is_question,
        f"from_{entry.origin.replace('english', 'sentence')}": 1,
        "words_for_a_question": ask.is_question and entry.quantity is None,
        "after_a_figure": bool(regex.search(r"\d[.,]\d\d\s*$", entry.label)),
        "other_unit": bool(figure) and is_share != ask.is_for_a_share,
        "time_unsaid": bool(ask.periods and not entry.periods),
        "nought": bool(figure and figure.value == 0),
        "bare_count": is_count and kind_of(ask.concept) == "amount",
    }
    if entry.origin == "letterhead":
        name = entry.mention.text
        signals["legal_form"] = has_legal_form(name)
        signals["trade"] = bool(keys_of(name) & keys_listed("trades"))
        signals["over_an_address"] = bool(regex.search(r"\d", entry.beside))
        letters = "".join(pieces_of(name))
        is_its = any(each in letters or letters[:8] in each for each in entry.domains)
        signals["own_domain"], signals["other_domain"] = is_its, bool(entry.domains) and not is_its
        signals["digits"] = bool(regex.search(r"\d", name))
        signals["one_word"] = " " not in name and name.isascii()
    return signals


def _among_its_like(ask: Ask, matches: Sequence[Match]) -> list[Signals]:
    """Of several that bear one label: the latest, the first, or for a total the largest."""
    alike: dict[object, list[Entry]] = defaultdict(list)
    rows: dict[object, list[Entry]] = defaultdict(list)
    for match in matches:
        alike[_meaning(match)].append(match.entry)
        rows[match.entry.line, match.entry.label].append(match.entry)
    totals = [match.entry for match in matches if ask.concept == TOTAL and match.is_exact]
    largest = max(map(_size, totals), default=0)
    last = {match.entry.identity: number for number, match in enumerate(matches)}
    sizes = [_size(match.entry) for match in matches] if totals else []
    counts = Counter(match.entry.identity for match in matches)

    places = {entry: place for own in alike.values() for place, entry in enumerate(own)}
    ends = {k: [period.last for e in own for period in e.periods] for k, own in alike.items()}
    latest = {meaning: max(own, default=None) for meaning, own in ends.items()}

    def compared(match: Match) -> Signals:
        entry, place = match.entry, places[match.entry]
        row, own = rows[entry.line, entry.label], entry.periods
        is_older = own and not ask.periods and max(own).last != latest[_meaning(match)]
        return {
            "older": bool(is_older),
            "later_in_row": row[0] is not entry and not ask.is_question,
            "later": log1p(place) * (entry.origin != "letterhead" and not totals),
            "lower": log1p(place) * (entry.origin == "letterhead"),
            "smaller_total": _size(entry) < _NEARLY_AS_LARGE * largest,
            "rounded_later": any(
                0 < abs(size - _size(entry)) < (1 - _NEARLY_AS_LARGE) * min(size, 10)
                for size in sizes[last[entry.identity] :]
            ),
            "repeated": log(counts[entry.identity]),
        }

    return list(map(compared, matches))


def _meaning(match: Match) -> object:
    return match.entry.origin, frozenset(t.concept or t.key for t in match.label.terms)


def _size(entry: Entry) -> float:
    return abs(entry.quantity.value) if isinstance(entry.quantity, Figure) else 0


def _weights(terms: Sequence[Term], matches: Sequence[Match]) -> dict[Term, float]:
    """One that few entries have tells more."""
    counts = {term: sum(match.has(term) for match in matches) for term in terms}
    return {
        t: t.weight * (1 + log((len(matches) + 1) / (max(n, 1) + 1)) / 4) for t, n in counts.items()
    }


def _share(weights: dict[Term, float], holds: Callable[[Term], bool]) -> float:
    return sum(weight for term, weight in weights.items() if holds(term)) / (
        sum(weights.values()) or 1
    )


def _telling(terms: Sequence[Term]) -> list[Term]:
    """Without fillers, and without "total", unless there is nothing else."""
    telling = [term for term in terms if not term.is_filler]
    return [term for term in telling if term.concept != TOTAL] or telling or list(terms)


def _extra(said: Said, allowed: Said) -> float:
    """How many words it has that were not asked for. Figures and units are none."""
    extra = (term for term in said.terms if not allowed.has(term) and not term.is_filler)
    worded = (term for term in extra if term.concept or term.is_a_word)
    return sum(term.weight for term in worded if term.concept not in (TOTAL, "with_tax"))
