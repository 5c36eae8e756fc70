"""Dates and times of day in a text, in whatever spelling, so that code can compare them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache

import regex

from groundwire.language.conventions import UNKNOWN, Conventions
from groundwire.language.lexicon import ENGLISH, any_of, languages, listed, meanings, plain
from groundwire.language.numerals import number_named

_SPELT_DAY = (
    r"(?:twenty[- ]|thirty[- ])?(?:first|second|third|\p{L}{3,8}th)(?= day| of)|premier|primero"
)
_NUMERAL = "[〇零○一二三四五六七八九十]"
_NUMERIC = (
    r"(?P<year>\d{4})(?:(?P<gap>[-/.])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)|-(?P<month>0\d|1[0-2]))"
    r"(?!\d)|(?P<one>\d\d?)(?P<gap>[-/.]|\. )(?P<other>\d\d?)(?P=gap)(?P<year>\d{4}|\d\d)\b(?!\.\d)"
    r"|(?P<month>\d\d?)/(?P<year>\d{4})\b"
)
_IN_CHARACTERS = (
    rf"(?:(?P<year>\d{{4}}|{_NUMERAL}{{4}}) ?[年년] ?)?(?P<month>\d\d?|{_NUMERAL}{{1,2}}) ?[月월]"
    rf"(?: ?(?P<day>\d\d?|{_NUMERAL}{{1,3}}) ?[日号號일])?"
)
# What follows the time of an ISO date is its zone.
_TIME = (
    r"(?<![\w.:/])(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d)(?::\d\d)?)? ?(?P<half>[ap])\.?m\b"
    r"|(?<![\d:+]|T[\d:.]{5,15}-|(?:UTC|GMT)-)(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::\d\d)?(?!\d)"
    r"|(?<![\w.:])(?P<hour>\d\d?)(?:\.(?P<minute>\d\d))? Uhr\b"
)
_LAST_OF_THIS_CENTURY = 68

Parts = frozenset[tuple[str, int]]


@dataclass(frozen=True)
class Date:
    start: int
    end: int
    readings: frozenset[Parts]
    """What it may mean: 03/04/2021 is in March or in April, unless its document shows which."""
    years: tuple[int, ...] = ()
    """Where it names no year, those that it may lie in."""

    def is_stated_by(self, other: "Date") -> bool:
        """May 2012 is stated by 22 May 2012, but not the other way round."""
        dated = (each | {("year", year)} for each in other.readings for year in other.years)
        return any(mine <= theirs for theirs in (*other.readings, *dated) for mine in self.readings)

    @property
    def is_a_time(self) -> bool:
        return self.part("hour") is not None

    @property
    def is_settled(self) -> bool:
        return len(self.readings) == 1

    @property
    def value(self) -> date | None:
        """None unless it names one day, with its year."""
        year, month, day = map(self.part, ("year", "month", "day"))
        return date(year, month, day) if self.is_settled and year and month and day else None

    def part(self, name: str) -> int | None:
        return dict(min(self.readings, key=sorted)).get(name)


@lru_cache(maxsize=256)  # The reader of numbers asks again.
def dates_in(text: str, conventions: Conventions = UNKNOWN) -> list[Date]:
    if not regex.search(r"\d|月| of ", text):
        return []
    found = []
    for match in _pattern().finditer(text):
        if readings := frozenset(filter(_exists, _readings(match, conventions))):
            yearless = match["day"] and not match["year"]
            found.append(Date(*match.span(), readings, conventions.years if yearless else ()))
    return found


@cache
def _months() -> dict[str, str]:
    return meanings(language.months for language in languages().values()) | {"sept": "9"}


@cache
def _pattern() -> regex.Pattern[str]:
    month = rf"(?P<name>{any_of(_months())})\.?"
    link = rf"(?: {any_of(['day', 'day of', 'of', 'the', 'de', 'del'])})?"
    day = rf"(?P<day>\d\d?(?!\d)|{_SPELT_DAY})(?: ?{any_of(listed('ordinal_endings'))})?"
    year = rf"(?:{link}[ ,/-]{{0,3}}(?P<year>\d{{4}})(?!\d))"
    short_year = r"(?:(?:[/-]|['’ ](?=\d\d(?: \d\d?:|\s*$)))(?P<year>\d\d)(?![\d:]))"
    return regex.compile(
        rf"(?<![\p{{Latin}}\d/]|\d[.:,])(?:{day}\.?{link}[ /-]?{month}(?:{year}|{short_year})?"
        rf"|{month}{link} {day}(?![\w:]|[.,]\d\d?\b){year}?|{month}{year}"
        rf"|{_NUMERIC}|{_IN_CHARACTERS})|{_TIME}",
        regex.IGNORECASE,
    )


def _readings(match: regex.Match[str], conventions: Conventions) -> Iterator[Parts]:
    said = {name: match[name] for name in ("year", "month", "day", "hour", "minute")}
    parts = {name: _number(words) for name, words in said.items() if words}
    if said["year"] and len(said["year"]) == 2:
        parts["year"] += 2000 if parts["year"] <= _LAST_OF_THIS_CENTURY else 1900
    if said["hour"]:
        parts.setdefault("minute", 0)
        if match["half"]:
            parts["hour"] = parts["hour"] % 12 + 12 * (match["half"] in "pP")
    if name := match["name"]:
        if not (said["year"] or _is_surely_a_month(name, conventions.language)):
            return
        parts["month"] = int(_months()[plain(name)])
    if not match["one"]:
        if parts.keys() != {"month"}:
            yield frozenset(parts.items())
        return
    one, other = int(match["one"]), int(match["other"])
    day_first = conventions.day_first
    if day_first is None and "." in match["gap"]:
        day_first = True
    orders = [one > 12] if max(one, other) > 12 else {day_first} - {None} or {False, True}
    for order in orders:
        day, month = (one, other) if order else (other, one)
        yield frozenset((parts | {"day": day, "month": month}).items())


def _is_surely_a_month(name: str, language: str | None) -> bool:
    """Without a year, "5 may" and "2 ago" are words."""
    own = languages().get(language or ENGLISH, languages()[ENGLISH])
    names = meanings([own.months]).keys() | {"sept"}
    return name != "may" and (plain(name) in names or len(name) > 4)


def _number(words: str) -> int:
    return int(words) if words.isdecimal() else int(number_named(words) or 0)


def _exists(reading: Parts) -> bool:
    parts = dict(reading)
    try:
        date(parts.get("year", 2000), parts.get("month", 1), parts.get("day", 1))
    except ValueError:
        return False
    return parts.get("hour", 0) <= 24 and parts.get("minute", 0) < 60
