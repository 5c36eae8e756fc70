"""Numbers in a text, in whatever spelling and unit, so that code can compare them."""

from dataclasses import dataclass
from math import isclose
from typing import NamedTuple

import regex
from text_to_num import find_numbers


class Unit(NamedTuple):
    kind: str
    size: float


MOST_DIGITS = 15
"""A float holds no more. A longer number is an identifier, and is compared as a word."""

WIDEST_TOLERANCE = 0.015

_DAY = 86400
_UNITS = {
    name: Unit(kind, size)
    for kind, sizes in {
        "time": {
            "ms millisecond": 0.001,
            "sec second": 1,
            "min minute": 60,
            "h hr hour": 3600,
            "day": _DAY,
            "week": 7 * _DAY,
            "month": 365 / 12 * _DAY,
            "yr year": 365 * _DAY,
        },
        "length": {
            "mm millimetre millimeter": 0.001,
            "cm centimetre centimeter": 0.01,
            "inch inche": 0.0254,
            "ft foot feet": 0.3048,
            "m metre meter": 1,
            "km kilometre kilometer": 1000,
            "mi mile": 1609.344,
        },
        "mass": {
            "mg milligram": 0.001,
            "g gram": 1,
            "lb": 453.592,
            "kg kilogram": 1000,
            "tonne": 1e6,
        },
        "share": {"% percent pct percentage": 0.01},
    }.items()
    for names, size in sizes.items()
    for name in names.split()
}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9, "tn": 1e12}
_SCALE = "|".join(_SCALES)

_DIGITS = regex.compile(
    r"(?P<minus>(?<![\w)%])[-−–](?=\p{Sc}?\d)\p{Sc}?)?(?<![\d]|\d[.,](?=\d{3}))"
    r"(?P<digits>\d{1,3}(?:(?P<gap>[,.' ’])\d{3})(?:(?P=gap)\d{3})*(?!\d)(?:(?!(?P=gap))[.,]\d+)?"
    r"|\d{1,2}(?:,\d\d)+,\d{3}|\d+(?:\.\d+|,\d\d?(?![\d,]))?|(?<![\w.])\.\d+)(?P<power>e[-+]?\d\d?\b)?"
    rf"(?:[ -]?(?P<scale>{_SCALE})s?\b| ?(?P<short>{'|'.join(_SHORT_SCALES)})\b)?",
    regex.IGNORECASE,
)
_WORD = regex.compile(r"\p{L}+|[^\s-]")
# A contract repeats a number before its unit: "two (2) calendar years".
_UNIT_AFTER = regex.compile(
    r"(?: ?\(\d+\)|\))?[ -]?(?:(?:calendar|business|working|full) )?(%|per ?cent\b|\p{L}+\b)"
)
_STATED_SCALE = regex.compile(
    rf"(?:\bin|\(|\p{{Sc}}|\b(?:USD|EUR|GBP)) ?(?:\p{{Sc}} ?)?({_SCALE})s?\b"
    r"|['’(\p{Sc}](000)s?\b",
    regex.IGNORECASE,
)


@dataclass(frozen=True)
class Number:
    start: int
    end: int
    readings: tuple[float, ...]
    """What it may mean, the likeliest first: 1.200 is 1.2, or 1200 in Germany."""
    unit: Unit | None = None
    leeway: float = 0
    """How far a number may be from this one and still be rounded to it, as 1.2 million is."""

    def is_stated_by(self, other: "Number") -> bool:
        factor, leeway, tolerance = 1.0, self.leeway, 5e-16
        if self.unit and other.unit and self.unit != other.unit:
            if self.unit.kind != other.unit.kind:
                return False
            # A month is 30 days, near enough, and converted lengths are rounded.
            factor = other.unit.size / self.unit.size
            tolerance = WIDEST_TOLERANCE if self.unit.kind == "time" else 0.002
        theirs = [reading * factor for reading in other.readings]
        if other.unit and other.unit.kind == "share":
            theirs += [reading * other.unit.size for reading in other.readings if not self.unit]
        return any(
            isclose(mine, reading, rel_tol=tolerance, abs_tol=leeway)
            for mine in self.readings
            for reading in theirs
        )


def numbers_in(text: str, scales: tuple[float, ...] = ()) -> list[Number]:
    """`scales` are what a table around the text says that its figures are in."""
    found = [
        _from_digits(match, scales)
        for match in _DIGITS.finditer(text)
        if not (match["digits"].isdigit() and len(match["digits"]) > MOST_DIGITS)
    ]
    words = list(_WORD.finditer(text))
    for spelt in find_numbers([_Token(word[0]) for word in words], "en", 0):
        start, end = words[spelt.start].start(), words[spelt.end - 1].end()
        if not any(each.start < end and start < each.end for each in found):
            rounded = _SCALES.get(words[spelt.end - 1][0].lower(), 0) / 2
            found.append(Number(start, end, (spelt.value,), _unit_after(text, end), rounded))
    return sorted(found, key=lambda number: number.start)


def number_in_field(value: float, wording: str) -> Number:
    """A typed value, whose unit and scale stand in its field's name: `revenue_millions`."""
    words = _WORD.findall(wording.lower())
    scales = [_SCALES[word] for each in words if (word := each.removesuffix("s")) in _SCALES]
    unit = next(filter(None, map(unit_named, reversed(words))), None)
    return Number(0, len(str(value)), (value, *(value * scale for scale in scales)), unit)


def scales_stated(text: str) -> tuple[float, ...]:
    found = _STATED_SCALE.findall(text)
    return tuple({_SCALES[word.lower() or "thousand"] for word, _ in found})


def unit_named(word: str) -> Unit | None:
    word = word.lower().replace(" ", "")
    return _UNITS.get(word) or (_UNITS.get(word.removesuffix("s")) if len(word) > 2 else None)


def _unit_after(text: str, end: int) -> Unit | None:
    after = _UNIT_AFTER.match(text, end)
    return unit_named(after[1]) if after else None


def _from_digits(match: regex.Match[str], scales: tuple[float, ...]) -> Number:
    text, digits, gap = match.string, match["digits"], match["gap"]
    plain = digits.replace(gap, "") if gap else digits
    plain = plain.replace(",", "." if plain.count(",") == 1 else "")
    readings = [float(plain + (match["power"] or ""))]
    if gap == "." and digits.count(".") == 1 and "," not in digits:
        plain = digits
        readings = [float(digits), *readings[: digits[0] != "0"]]
    elif gap == " ":  # Or they are a table's cells.
        readings += [float(part.replace(",", ".")) for part in digits.split()]
    start, end, unit, leeway = *match.span(), None, 0.0
    scale = _SCALES.get((match["scale"] or "").lower())
    if short := match["short"]:
        # "$5m" is money and "5 m" a length, but a bare "5m" may be either.
        unit = None if regex.search(r"\p{Sc} ?$", text[:start][-2:]) else unit_named(short)
        if not (unit and text[match.start("short") - 1] == " "):
            readings += [reading * _SHORT_SCALES[short.lower()] for reading in readings]
    if scale:
        readings = [reading * scale for reading in readings]
        leeway = scale / 10 ** len(plain.partition(".")[2]) / 2
    else:
        readings += [reading * each for reading in readings for each in scales]
    if match["minus"]:  # A dash before a number may also be only a dash.
        readings = [-each for each in readings] + readings * match["minus"].startswith("–")
    elif regex.search(r"\(\p{Sc}?$", text[:start][-2:]) and text[end : end + 1] == ")":
        readings += [-each for each in readings]  # As accounts show a loss.
    return Number(start, end, tuple(readings), unit or _unit_after(text, end), leeway)


class _Token(NamedTuple):
    """A word as text2num takes it."""

    word: str

    def text(self) -> str:
        return self.word

    def nt_separated(self, previous: object) -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return False
