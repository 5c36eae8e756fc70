"""Dates and times of day in a text, in whatever spelling, so that code can compare them."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import regex
from dateutil.parser import parse
from text_to_num import alpha2digit

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|(?-i:May|MAY)|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_DAY = r"\d\d?(?: ?(?:st|nd|rd|th))?\b"
_SPELT_DAY = r"(?:twenty[- ]|thirty[- ])?(?:first|second|third|\p{L}{3,8}th)(?= day| of)"
_YEAR = r"(?:[ ,-]+(?:of )?\d{4}\b)"
_DATE = regex.compile(
    rf"(?<![\w.:/])(?:(?:{_DAY}|{_SPELT_DAY})\.?(?: day)?(?: of)?[ -]{_MONTH}{_YEAR}?"
    rf"|{_MONTH} (?:the )?{_DAY}{_YEAR}?|{_MONTH}{_YEAR}"
    r"|(?P<iso>\d{4}(?:[-/.]\d\d?[-/.]\d\d?|-(?:0\d|1[0-2]))(?!\d))"
    r"|\d\d?(?P<gap>[-/.])\d\d?(?P=gap)(?:\d{4}|\d\d)\b(?!\.\d)|\d\d?/\d{4}\b"
    r"|\d\d?(?:[:.]\d\d)? ?[ap]\.?m\b)|(?<![\d:+-])\d\d?:\d\d(?::\d\d)?(?!\d)",
    regex.IGNORECASE,
)
_MOST_YEARS = 3
_PARTS = ("year", "month", "day", "hour", "minute")
# What a spelling leaves out shows as a difference between the two.
_DEFAULTS = datetime(2000, 1, 1, 0, 0), datetime(2004, 3, 2, 1, 0)

Parts = frozenset[tuple[str, int]]


@dataclass(frozen=True)
class Date:
    start: int
    end: int
    readings: frozenset[Parts]
    """What it may mean: 03/04/2021 is in March or in April."""
    years: tuple[int, ...] = ()
    """Where it names no year, those that it may lie in."""

    def is_stated_by(self, other: "Date") -> bool:
        """May 2012 is stated by 22 May 2012, but not the other way round."""
        dated = (each | {("year", year)} for each in other.readings for year in other.years)
        return any(mine <= theirs for theirs in (*other.readings, *dated) for mine in self.readings)

    @property
    def is_a_time(self) -> bool:
        return self.part("hour") is not None

    def part(self, name: str) -> int | None:
        return dict(min(self.readings, key=sorted)).get(name)


def years_in(text: str) -> tuple[int, ...]:
    """None if there are many, as then a day's year is anyone's guess."""
    years = {int(each) for each in regex.findall(r"\b(?:19|20)\d\d\b", text)}
    return tuple(years) if len(years) <= _MOST_YEARS else ()


def dates_in(text: str, years: tuple[int, ...] = ()) -> list[Date]:
    found = []
    for match in _DATE.finditer(text):
        spelling = regex.sub(r"(?i) day|the |(?<=\d) (?=st|nd|rd|th)", "", match[0])
        spelling = regex.sub(r"(?i)\.(?=\d\d ?[ap])", ":", alpha2digit(spelling, "en", 0))
        readings = set()
        for day_first in (False, True) if match["gap"] else (False,):
            with suppress(ValueError, OverflowError):
                one, other = (parse(spelling, default=d, dayfirst=day_first) for d in _DEFAULTS)
                given = (name for name in _PARTS if getattr(one, name) == getattr(other, name))
                parts = {name: getattr(one, name) for name in given}
                if "hour" not in parts:
                    del parts["minute"]
                readings.add(frozenset(parts.items()))
        if readings:
            named = {name for each in readings for name, _ in each}
            yearless = "day" in named and "year" not in named
            found.append(Date(*match.span(), frozenset(readings), years * yearless))
    return found
