"""In which year a row's figure is largest, or over a bound. The answer is a cell's header."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import regex

from groundwire.language.figures import Figure
from groundwire.language.labels import terms_of
from groundwire.language.lexicon import pattern_of
from groundwire.language.numbers import numbers_in
from groundwire.language.words import keys_listed, keys_of
from groundwire.verification.lookup.asks import Ask
from groundwire.verification.lookup.entries import Entry
from groundwire.verification.mentions import Mention

_WHICH_YEAR = regex.compile(r"(?i)(?:^|, )(?:in )?(?:which|what) (?:fiscal |financial )?years?\b")
_YEAR = regex.compile(r"(?<![\d,.])(?:19|20)\d\d(?![,.]?\d)")


class Comparison(NamedTuple):
    row: Ask
    sign: int
    """1 for more, and -1 for less."""
    bound: Figure | None
    years: frozenset[str]
    """Those that it is among, if it names any."""

    def answers(self, chances: Mapping[Entry, float]) -> dict[Entry, float]:
        """From the chances of the row's cells. Nothing unless just one year is the answer."""
        dated = [each for each in chances if each.is_whole and _YEAR.search(each.column)]
        best = max(dated, key=chances.__getitem__, default=None)
        row = [
            (entry, entry.quantity, str(entry.periods[0].last.year))
            for entry in dated
            if best and entry.line is best.line and _measured(entry) == _measured(best)
            if isinstance(entry.quantity, Figure) and len(entry.periods) == 1
        ]
        figures = {year: e for _, e, year in row if not self.years or year in self.years}
        if len(figures) < 2 or len(row) > len({year for *_, year in row}):
            return {}
        found, chance = self._chosen(figures), sum(chances[entry] for entry, *_ in row)
        return {
            replace(entry, mention=header, quantity=_as_a_year(header), column=""): chance
            for entry, _, year in row
            if found == {year}
            for at in [entry.line.text.rfind(year, 0, entry.mention.start)]
            if at >= 0
            for header in [Mention(entry.line, at, at + len(year))]
        }

    def _chosen(self, figures: Mapping[str, Figure]) -> set[str]:
        negatives = sum(each.value < 0 for each in figures.values())
        is_an_outflow = bool(keys_of(self.row.words) & keys_listed("outflows"))
        is_signed = self.bound is not None and self.bound.value < 0
        if negatives and not is_signed and (is_an_outflow or negatives == len(figures)):
            return set()  # A larger loss is a smaller figure.
        if self.bound is None:
            furthest = max(self.sign * each.value for each in figures.values())
            return {year for year, each in figures.items() if self.sign * each.value == furthest}
        bounds = {year: _in_the_scale_of(each, self.bound) for year, each in figures.items()}
        return {year for year, e in figures.items() if self.sign * (e.value - bounds[year]) > 0}


def comparison_in(ask: Ask) -> Comparison | None:
    opening = _WHICH_YEAR.search(ask.words) if ask.is_question else None
    if not opening:
        return None
    rest, years = ask.words[opening.end() :], frozenset(_YEAR.findall(ask.words[: opening.start()]))
    ways = [(pattern_of(key).search(rest), sign) for key, sign in (("more", 1), ("less", -1))]
    found = [(way, sign) for way, sign in ways if way]
    if len(found) != 1:
        return None
    [(way, sign)] = found
    words, after, bound = rest[: way.start()], rest[way.end() :], None
    if than := regex.match(r" than (?:\p{Sc}|(?=[-−\d]))", after):
        bound = next(iter(numbers_in(after[than.end() :])), None)
    if not bound and regex.search(r"\bthan\b", after):
        return None
    row = replace(ask, words=words if bound else words + after, kind="number")
    return Comparison(row, sign, bound, years)


def _measured(entry: Entry) -> list[str]:
    """What its column says besides the time, as "Men" or "Revenues"."""
    return [term.key for term in terms_of(entry.column) if term.is_a_word and not term.is_filler]


def _in_the_scale_of(cell: Figure, bound: Figure) -> float:
    """Where only one of the two has a scale, it is the other's if that brings them closer."""
    shown = bound.readings[0]
    meant = (bound.value, shown * cell.scale) if 1 in (cell.scale, bound.scale) else (bound.value,)
    size = abs(cell.value) + 1
    return min(meant, key=lambda each: max(size / (abs(each) + 1), (abs(each) + 1) / size))


def _as_a_year(header: Mention) -> Figure:
    place = header.start, header.end
    return Figure(*place, (float(header.text),), role="year", whole=place)
