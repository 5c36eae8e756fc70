"""Scales and units: their words, what a table's notes give a cell, and what a field asks for."""

import re
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import regex

from groundwire.language.lexicon import (
    ENGLISH,
    NOT_IN_A_WORD,
    any_of,
    languages,
    listed,
    meanings,
    pattern_of,
    plain,
    tried_for,
)

MONEY, TIME, SHARE = "money", "time", "share"

_DAY = 86400
_SIZES = {
    TIME: {
        "millisecond": 0.001,
        "second": 1,
        "minute": 60,
        "hour": 3600,
        "day": _DAY,
        "week": 7 * _DAY,
        "fortnight": 14 * _DAY,
        "month": 365 / 12 * _DAY,
        "year": 365 * _DAY,
        "decade": 3650 * _DAY,
    },
    "length": {
        "millimetre": 0.001,
        "centimetre": 0.01,
        "inch": 0.0254,
        "foot": 0.3048,
        "metre": 1,
        "kilometre": 1000,
        "mile": 1609.344,
    },
    "mass": {"milligram": 0.001, "gram": 1, "pound": 453.592, "kilogram": 1000, "tonne": 1e6},
    SHARE: {"percent": 0.01, "basis_point": 0.0001},
}
_SHARED_SIGNS = {"$": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP", "¥": "JPY CNY"}
# Of the hundreds of codes, many are words too: ALL, TOP, CUP.
_CODES = """USD EUR GBP JPY CNY CHF CAD AUD NZD SGD HKD TWD INR MYR IDR THB KRW VND AED SAR ILS
ZAR NGN KES BRL MXN ARS CLP SEK NOK DKK PLN CZK HUF UAH"""


class Unit(NamedTuple):
    kind: str
    size: float = 1
    currency: str = ""
    """A code, or a sign that several currencies share."""

    def converts_to(self, other: "Unit") -> bool:
        one, two = sorted((self.currency, other.currency), key=len)
        return self.kind == other.kind and (one == two or two in _SHARED_SIGNS.get(one, "").split())


class Measure(NamedTuple):
    """What figures are counted in. None is for what is not said."""

    scale: float | None = None
    unit: Unit | None = None


UNSAID = Measure()

_UNITS = {name: Unit(kind, size) for kind in _SIZES for name, size in _SIZES[kind].items()}


class Vocabulary:
    """The words for scales and units that a text in one language may have, as patterns too."""

    def __init__(self, language: str | None) -> None:
        own = tried_for(language)
        # Scales are borrowed freely, but the French "an" is no year in "5 an hour".
        every = [*own, *languages().values()]
        english = {*languages()[ENGLISH].words("function_words")} if own[0].code == ENGLISH else ()
        units = meanings(each.table("units") for each in own)
        units |= {code.lower(): code for code in _CODES.split()}
        self.units = {
            word: _UNITS.get(name) or Unit(MONEY, 1, name)
            for word, name in units.items()
            if word not in english
        }
        short = meanings(each.table("short_scales") for each in every)
        scales = meanings(each.table("scales") for each in every)
        self.scales = {word: float(size) for word, size in (short | scales).items()}
        if own[0].code == ENGLISH:
            self.scales |= {w: float(short[w]) for w in meanings([own[0].table("short_scales")])}
            scales = {
                word: size for word, size in scales.items() if self.scales[word] == float(size)
            }
        money = [word for word, unit in self.units.items() if unit.kind == MONEY]
        self.currency = rf"(?:{any_of(money)}|\p{{Sc}})"
        self.unit = rf"(?:{any_of(self.units)}|\p{{Sc}})"
        self.scale = any_of(scales)
        self.short_scale = "(?:" + "|".join(sorted(short, key=len, reverse=True)) + ")"
        self.glued = rf"(?:{_CODES.replace(chr(10), ' ').replace(' ', '|')}){NOT_IN_A_WORD}"
        # Much quicker than `stated_scale`, both to compile and to run.
        hints = "|".join(word for word in scales if word[2:] or not word.isascii())
        self.hint_of_a_scale = re.compile(
            rf"(?<!\d )(?:{hints})|[^\d,.]000|[$£€][mk]|[tkm](?:eur|usd|€)"
        )
        self.link = any_of(word for each in own for word in each.words("links"))

    def unit_of(self, word: str) -> Unit:
        return self.units.get(plain(word)) or Unit(MONEY, 1, word)

    def size_of(self, stated: regex.Match[str]) -> float:
        return 1e3 if stated["noughts"] else self.scales[plain(stated["word"])]

    @cached_property
    def stated_scale(self) -> regex.Pattern[str]:
        """ "in millions", "(thousands)", "£m", "TEUR" or "$'000", but not "$5 million"."""
        lead = rf"(?:{any_of(listed('measured_in'))}[:： ]*|^|[(（,]\s*)"
        return regex.compile(
            rf"(?:{lead}(?:{self.currency} ?)?|{self.currency}['’ ]?)(?P<word>{self.scale})"
            rf"(?! {self.link} (?!{self.currency}|shares|units))"
            rf"|(?<![\d.,])(?:{self.currency}|\b{self.glued[: -len(NOT_IN_A_WORD)]}) ?"
            rf"(?P<word>{self.short_scale})(?!\w)"
            rf"|(?<![\w.,]|\d )(?P<word>{self.short_scale}|{self.scale})\.? ?"
            rf"(?:{self.currency}|{self.glued})(?! ?\d)"
            rf"|(?:['’‘(]|{self.currency} ?|\bin )(?<!\d.)(?P<noughts>000)(?:['’]?s)?\b",
            regex.IGNORECASE,
        )

    @cached_property
    def stated_unit(self) -> regex.Pattern[str]:
        """A currency with no amount, or any unit in brackets or after "in"."""
        lead = rf"(?:{any_of(listed('measured_in'))}[:： ]*|[(（\[]|^(?=%))"
        return regex.compile(
            rf"{lead}(?P<word>{self.unit})(?! ?[\d/-]| (?!of)\p{{L}})|(?<!\d ?)(?P<word>%)(?= )"
            rf"|(?<!\d|(?<!\b(?:19|20)\d)\d )"
            rf"(?P<word>{self.currency}|(?<=\b{self.short_scale}){self.glued}|%$)"
            r"(?! ?\(?[1-9])",
            regex.IGNORECASE,
        )


@cache
def vocabulary(language: str | None = None) -> Vocabulary:
    return Vocabulary(language)


def scale_in_words(scale: float, language: str | None = None) -> str:
    tables = (each.table("scales") for each in (*tried_for(language), *languages().values()))
    named = (words[0] for table in tables for size, words in table.items() if float(size) == scale)
    return next(named, f"× {scale:g}")


def unit_named(word: str) -> Unit | None:
    return vocabulary(ENGLISH).units.get(word.lower())


@lru_cache(maxsize=4096)
def measure_in(text: str, language: str | None = None) -> Measure:
    """What a header, a caption or a line above a table says that figures are in."""
    words = vocabulary(language)
    text = pattern_of("except").split(text)[0] or text
    scale, unit = words.stated_scale.search(text), words.stated_unit.search(text)
    return Measure(
        words.size_of(scale) if scale else None, words.unit_of(unit["word"]) if unit else None
    )


def scales_in(text: str) -> tuple[float, ...]:
    """All that a text says somewhere that figures are in."""
    words = vocabulary()
    notes = (line for line in set(text.splitlines()) if words.hint_of_a_scale.search(line.lower()))
    found = (each for note in notes for each in words.stated_scale.finditer(note))
    return tuple(sorted({words.size_of(each) for each in found}))


def measure_under(
    headers: Sequence[str], notes: Sequence[str], language: str | None = None
) -> Measure:
    """That of a cell. Its own headers count first, and then its table's notes, nearest first."""
    own = [measure_in(header, language) for header in reversed(headers)]
    general = [_noted(note, " ".join(headers), language) for note in notes]
    if any(map(_is_a_count, headers)):
        general = [each for each in general if not (each.unit and each.unit.kind == MONEY)]
    unit = next((each.unit for each in (*own, *general) if each.unit), None)
    if _is_a_rate(" ".join(headers)) or (unit and unit.kind in (SHARE, TIME)):
        return Measure(1, unit)
    return Measure(next((each.scale for each in (*own, *general) if each.scale), None), unit)


def _noted(note: str, headers: str, language: str | None) -> Measure:
    """An exception may have a scale of its own: "except shares, which are in thousands"."""
    named = _stems(headers)
    general, *exceptions = pattern_of("except").split(note, maxsplit=1)
    for exception in _CLAUSES.split("".join(exceptions)):
        subject = regex.split(r",| (?:which|in) ", exception.strip())[0]
        if not pattern_of("per").search(subject) and _stems(subject) & named - _VAGUE:
            return Measure(measure_in(exception, language).scale or 1)
    # "Dollars in millions, shares in thousands".
    parts = [(each, measure_in(each, language)) for each in _CLAUSES.split(general)]
    scaled = [(each, measure) for each, measure in parts if measure.scale]
    own = (measure for each, measure in scaled[1:] if _stems(each) & named - _VAGUE)
    return next(own, None) or measure_in(note, language)


_CLAUSES = regex.compile(r"\b(?:and|und|et|y)\b|[;)，；]|,(?! which)")
_VAGUE = {"in", "of", "the", "for", "data", "amount", "number", "value", "per", "a", "as", "noted"}


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s") for word in regex.findall(r"\p{L}+", text.lower())}


def _is_a_count(header: str) -> bool:
    """Staff are not in "millions of dollars", though shares are in its millions."""
    named = pattern_of("counts").match(header)
    is_all = named and regex.fullmatch(r"(?: (?:at|as) .*| ?\(.*)?", header[named.end() :])
    is_a_number = named and regex.search(r"(?i) of$", named[0])
    return bool(is_all or is_a_number) and not regex.search(r"(?i)share|option|unit", header)


def _is_a_rate(headers: str) -> bool:
    """ "Earnings per share" is never in millions, though "Shares used per share" may be."""
    per = regex.search(rf"{pattern_of('per').pattern}[ -]?(?:\w+ )??(\w+)", headers, regex.I)
    return bool(per and not regex.search(r"(?i)\bshares\b", headers)) or "EPS" in headers


@lru_cache(maxsize=4096)
def measure_asked(name: str, description: str = "") -> Measure:
    """By a field's name in words, such as "revenue musd", or by its description or question."""
    words, known = name.lower().split(), vocabulary(ENGLISH)
    scale = unit = None
    for place, word in reversed(list(enumerate(words))):
        short = regex.fullmatch(
            rf"({known.short_scale}|bn|mn|mio)?(usd|eur|gbp|chf)(m|k|bn)?", word
        )
        if short:
            scale, unit = scale or known.scales.get(short[1] or short[3]), known.units[short[2]]
        elif word in known.units and word not in _ALSO_WORDS and words[place - 1] != "per":
            # A "year" is a date, and "years" are a length of time.
            is_a_date = known.units[word].kind == TIME and word in _UNITS
            unit = unit or (None if is_a_date else known.units[word])
        elif word in known.scales and place and (word == "k" or word[1:]):
            scale = scale or known.scales[word]
    has_money = any(known.units.get(word, Unit("")).kind == MONEY for word in words)
    if unit and has_money and words[-1] in known.scales:  # The m of "revenue usd m" is no metre.
        scale, unit = known.scales[words[-1]], unit if unit.kind == MONEY else None
    said = measure_in(description)
    counted = regex.search(
        rf"(?i)\b(?:how many|number of|in|as an?) ({known.unit})(?! ?\d)", description
    )
    named = known.unit_of(counted[1]) if counted else None
    # "What is the euro worth?" names a currency, but asks for none.
    is_asked = regex.search(rf"(?i)(?:^|\bin |\bof |[(\[]|, ){known.unit}|%", description)
    return Measure(scale or said.scale, unit or named or (said.unit if is_asked else None))


_ALSO_WORDS = ("min", "sec", "second", "foot")
