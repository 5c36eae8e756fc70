"""The stretches of time that a text names, and the time that a question is about."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from typing import Literal, NamedTuple

import regex

from groundwire.language.conventions import UNKNOWN, Conventions
from groundwire.language.dates import Date, dates_in
from groundwire.language.identify import language_of
from groundwire.language.lexicon import any_of, meanings, plain, tried_for

_YEAR = regex.compile(
    r"(?<![\p{Sc}\d#]|\d[.,])(?<!(?<!\b(?:FY|Q[1-4]))\p{Latin})(?:\bQ(?P<quarter>[1-4])[ -]?)?"
    r"(?P<year>1[0-9]{3}|20\d\d)(?:(?P<decade>(?<=0)s)|[ -]?Q(?P<quarter>[1-4]))?"
    r"(?![\d%\p{Latin}]|[.,]\d)"
)
_FISCAL = regex.compile(r"\b(?:FY ?['’]?|F)([0-4]\d)\b")


class Period(NamedTuple):
    first: date
    last: date

    def overlaps(self, other: "Period") -> bool:
        return self.first <= other.last and other.first <= self.last


class TimeAsked(NamedTuple):
    kind: Literal["now", "stated", "past", "unsaid"]
    """`past` is of an event or of an earlier state, with no date. `unsaid` is in the present
    tense, and so is about now if its answer ages at all."""
    period: Period | None = None


def time_asked(question: str, today: date) -> TimeAsked:
    language = language_of(question)
    periods = periods_in(question, Conventions(language), today)
    is_now = _words("now", language).search(question)
    # "Since 2019" and "today, of the class of 2019" reach to the present.
    if is_now or (periods and _words("since", language).search(question)):
        return TimeAsked("now")
    if periods:
        whole = Period(min(each.first for each in periods), max(each.last for each in periods))
        return TimeAsked("stated", whole)
    return TimeAsked("past" if _words("past", language).search(question) else "unsaid")


def periods_in(
    text: str, conventions: Conventions = UNKNOWN, today: date | None = None
) -> list[Period]:
    """Days, months, quarters and years. "Last year" and "5 May" are read only from a `today`."""
    dates = [each for each in dates_in(text, conventions) if not each.is_a_time]
    found = [period for each in dates for period in _of_a_date(each, today)]
    for match in _YEAR.finditer(text):
        if not any(each.start <= match.start("year") < each.end for each in dates):
            year, quarter = int(match["year"]), int(match["quarter"] or 0)
            if quarter:
                found.append(_months(year, 3 * quarter - 2, 3))
            else:
                found.append(_months(year, 1, 120 if match["decade"] else 12))
    found += [_months(2000 + int(each), 1, 12) for each in _FISCAL.findall(text)]
    if today:
        names, pattern = _relative(conventions.language)
        found += [_relative_to(today, names[plain(each)]) for each in pattern.findall(text)]
    return found


def _of_a_date(day: Date, today: date | None) -> Iterator[Period]:
    for parts in map(dict, sorted(day.readings, key=sorted)):
        if year := parts.get("year") or (today and today.year):
            month = _months(year, parts["month"], 1)
            one = month.first + timedelta(parts.get("day", 1) - 1)
            yield Period(one, one) if "day" in parts else month


def _months(year: int, month: int, count: int) -> Period:
    first, last = (divmod(12 * year + month - 1 + each, 12) for each in (0, count - 1))
    days = monthrange(last[0], last[1] + 1)[1]
    return Period(date(first[0], first[1] + 1, 1), date(last[0], last[1] + 1, days))


def _relative_to(today: date, name: str) -> Period:
    unit, steps = name.split()[0], int(name.split()[1])
    if unit == "year":
        return _months(today.year + steps, 1, 12)
    if unit == "month":
        return _months(today.year, today.month + steps, 1)
    first = today + timedelta(steps if unit == "day" else 7 * steps - today.weekday())
    return Period(first, first + timedelta(0 if unit == "day" else 6))


@cache
def _relative(language: str | None) -> tuple[dict[str, str], regex.Pattern[str]]:
    names = meanings(each.table("relative") for each in tried_for(language))
    return names, regex.compile(any_of(names), regex.IGNORECASE)


@cache
def _words(key: str, language: str | None) -> regex.Pattern[str]:
    words = (word for each in tried_for(language) for word in each.words(key))
    return regex.compile(any_of(words), regex.IGNORECASE)
