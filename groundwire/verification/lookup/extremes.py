"""In which year a row's figure is largest or smallest. The answer is a cell's header."""

from collections.abc import Mapping
from dataclasses import replace

import regex

from groundwire.language.figures import Figure
from groundwire.language.lexicon import pattern_of
from groundwire.verification.lookup.asks import Ask
from groundwire.verification.lookup.entries import Entry, words_of

_WHICH_YEAR = regex.compile(
    r"(?i)^(?:in )?(?:which|what) (?:fiscal |financial )?year\b(?!.*\bthan\b)"
)


def ask_for_the_row(ask: Ask) -> Ask | None:
    """None unless it asks for such a year."""
    opening = _WHICH_YEAR.match(ask.words) if ask.is_question else None
    rest = ask.words[opening.end() :] if opening else ""
    ways = [pattern_of(key) for key in ("more", "less") if pattern_of(key).search(rest)]
    return replace(ask, words=ways[0].sub("", rest), kind="number") if len(ways) == 1 else None


def extreme_year(ask: Ask, chances: Mapping[Entry, float]) -> dict[Entry, float]:
    """Nothing where a year has several figures, or a figure is negative: a loss may be either."""
    best = max(chances, key=chances.__getitem__, default=None)
    row = [e for e in chances if best and e.line is best.line and e.periods and e.is_whole]
    sizes = {e: e.quantity.value for e in row if isinstance(e.quantity, Figure)}
    years = {each.periods[0].last.year for each in sizes}
    if not 1 < len(sizes) == len(years) == len({*sizes.values()}) or min(sizes.values()) < 0:
        return {}
    chosen = (max if pattern_of("more").search(ask.words) else min)(sizes, key=sizes.__getitem__)
    line, year = chosen.line, chosen.periods[0].last.year
    headers = [e for e in line.numbers if e.value == year and e.end <= chosen.mention.start]
    chance = sum(chances[each] for each in sizes)
    return {
        replace(chosen, mention=words_of(line, each), quantity=each, column=""): chance
        for each in headers[-1:]
    }
