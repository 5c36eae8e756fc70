"""How a document writes numbers and dates, which settles what one alone would leave open."""

from typing import NamedTuple

import regex

from groundwire.language.identify import language_of
from groundwire.language.lexicon import ENGLISH, languages
from groundwire.language.units import scales_in

_MOST_YEARS = 3
_DECIMAL = {
    mark: regex.compile(
        rf"(?<![\d.,])(?:\d{{1,3}}(?:[{gap}]\d{{3}})+[{mark}]\d+|\d{{1,3}}(?:[{gap}]\d{{3}}){{2,}}"
        rf"|\d+[{mark}]\d\d?|0[{mark}]\d+|\d{{1,3}}[{gap}]\d{{3}}[{mark}][-–])(?![.,]?\d)"
    )
    for mark, gap in (".,", ",.")
}
_NUMERIC_DATE = regex.compile(r"(?<![\w./-])(\d\d?)([-/.])(\d\d?)\2(?:\d{4}|\d\d)(?![\w/-]|\.\d)")
# Only where the dollar is spent does the month come first.
_DOLLAR = regex.compile(r"\$|\bUSD\b")
_OTHER_MONEY = regex.compile(r"[£€₹]|(?<!\p{L})(?:GBP|EUR|CHF|INR|MYR|RM|AUD|NZD|SGD|ZAR)(?!\p{L})")
# Nor is there such a tax where it does, but in Canada.
_OTHER_TAX = regex.compile(
    r"(?s)\A(?!.*\b(?:[HPQ]ST|Canada|CAD|[A-Z]\d[A-Z] \d[A-Z]\d)\b).*?\b(?:VAT|GST)\b"
)
_US_ADDRESS = regex.compile(r"\p{Ll}, [A-Z]{2} \d{5}\b")


class Conventions(NamedTuple):
    """None is for what the document does not show."""

    language: str | None = None
    decimal_mark: str | None = None
    day_first: bool | None = None
    years: tuple[int, ...] = ()
    """Those that it names, if they are few. A day that is given without one may lie in any."""
    scales: tuple[float, ...] = ()
    """Those that it states somewhere. A figure that is given none may be in any."""


UNKNOWN = Conventions()


def conventions_of(text: str) -> Conventions:
    language = language_of(text)
    years = {int(each) for each in regex.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", text)}
    few = tuple(sorted(years)) if len(years) <= _MOST_YEARS else ()
    day_first = _day_first(text, language)
    return Conventions(language, _decimal_mark(text), day_first, few, scales_in(text))


def _decimal_mark(text: str) -> str | None:
    """Clauses are numbered 7.6 in any language, so a point shows less than a comma does."""
    points = [each for each in _DECIMAL["."].findall(text) if not regex.fullmatch(r"\d+\.\d", each)]
    commas = _DECIMAL[","].findall(text)
    if len(points) > 2 * len(commas):
        return "."
    return "," if len(commas) > 2 * len(points) else None


def _day_first(text: str, language: str | None) -> bool | None:
    dates = [(int(one), int(other)) for one, _, other in _NUMERIC_DATE.findall(text)]
    shown = {
        one > other for one, other in dates if 0 < min(one, other) <= 12 < max(one, other) < 32
    }
    if shown or not dates:
        return shown.pop() if len(shown) == 1 else None
    if language in languages() and language != ENGLISH:
        return languages()[language].puts_day_first or None
    if _OTHER_TAX.search(text) and not _US_ADDRESS.search(text):
        return True
    if _OTHER_MONEY.search(text):
        return None if _DOLLAR.search(text) or _US_ADDRESS.search(text) else True
    return False if _US_ADDRESS.search(text) else None
