"""Numbers that are written in words or in Chinese characters, read by text2num and cn2an."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import regex
from text_to_num import find_numbers

from groundwire.language.lexicon import ENGLISH, any_of, languages, listed, tried_for

_WORD = regex.compile(r"\p{L}+|[^\s-]")
_LONGEST = 40


class Spelt(NamedTuple):
    start: int
    end: int
    value: float
    is_ordinal: bool = False


def numbers_spelt(text: str, language: str | None) -> Iterator[Spelt]:
    """Another language's words are tried only beside its units: "once" is Spanish for eleven."""
    words = list(_WORD.finditer(text))
    tokens = [_Token(word[0]) for word in words]
    for each in tried_for(language):
        if each.entry("numerals"):
            yield from _in_characters(text)
        elif each.code in (language, ENGLISH) or _measure_words(each.code).search(text):
            with suppress(ValueError):  # A language that text2num does not know.
                for found in find_numbers(tokens, each.code, 0):
                    start, end = words[found.start].start(), words[found.end - 1].end()
                    yield Spelt(start, end, found.value, found.is_ordinal)


def number_named(words: str) -> float | None:
    """The number that these words are, in whichever language."""
    tokens = [_Token(word) for word in _WORD.findall(words)]
    for code in languages():
        with suppress(ValueError):
            for found in find_numbers(tokens, code, 0):
                return float(found.value)
    return next((each.value for each in _in_characters(words.replace("○", "〇"))), None)


def _in_characters(text: str) -> Iterator[Spelt]:
    for run in _numerals().finditer(text) if not text.isascii() else ():
        import cn2an  # It takes 0.1 s.

        with suppress(ValueError, KeyError, IndexError):
            yield Spelt(*run.span(), float(cn2an.cn2an(run[0].translate(_SIMPLIFIED), "smart")))


_SIMPLIFIED = str.maketrans("兩萬億貳參陸", "两万亿贰叁陆")


@cache
def _numerals() -> regex.Pattern[str]:
    signs = "".join(listed("numerals"))
    return regex.compile(
        rf"(?<![\d{signs}] ?)(?![百千万萬亿億])[{signs}]{{1,{_LONGEST}}}(?:点[{signs}]+)?"
    )


@cache
def _measure_words(code: str) -> regex.Pattern[str]:
    tables = (languages()[code].table(key) for key in ("units", "scales"))
    words = [word for table in tables for each in table.values() for word in each if word[2:]]
    english = {word for each in languages()[ENGLISH].table("scales").values() for word in each}
    return regex.compile(any_of(set(words) - english), regex.IGNORECASE)


class _Token(NamedTuple):
    """A word as text2num takes it."""

    word: str

    def text(self) -> str:
        return self.word

    def nt_separated(self, previous: object) -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return False
