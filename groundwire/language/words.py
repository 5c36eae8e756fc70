"""The one splitter of words, and the form in which they are compared."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import regex

from groundwire.language.lexicon import ENGLISH, languages, listed
from groundwire.language.terms import terms
from groundwire.language.units import MONEY, unit_named, vocabulary
from groundwire.text import encodable

# The letter of "Series A" or "seat 17A" is no function word.
_WORD = regex.compile(
    r"(?:\p{Lu}\.){2,}|(?P<letter>(?<=\d|\p{L}[ -])[AIS]\b|A(?=-?\d))"
    r"|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
    r"|[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+|\d+|[\p{Sc}%]",
    regex.V1,
)
_PIECE = regex.compile(r"\p{Han}|[^\P{L}\p{Han}]+|\d+")
_SAME = {word: words.split()[0] for words in listed("same") for word in words.split()}
_LIKELIEST_CURRENCY = {"$": "USD", "¥": "JPY"}


class Word(NamedTuple):
    start: int
    end: int
    key: str


def tidy(text: str) -> str:
    """Without what cannot be seen, and on one line."""
    visible = regex.sub(r"\p{Cf}|\*\*|`", "", encodable(text))
    return " ".join(unicodedata.normalize("NFC", visible).split())


@lru_cache(maxsize=50_000)
def _key(word: str) -> str:
    """That of a unit has a space in it."""
    word = word.replace(".", "").lower()
    word = _SAME.get(word, word)
    if unit := unit_named(word):
        currency = _LIKELIEST_CURRENCY.get(unit.currency, unit.currency)
        return f"{unit.kind} {currency or format(unit.size, 'g')}"
    return " ".join(terms(word)) or word


# Another language's are words in English: die, son, war.
_EMPTY = frozenset(
    _key(word)
    for code, language in languages().items()
    if code == ENGLISH or language.entry("script")
    for word in language.words("function_words")
)
CURRENCIES = frozenset(
    _key(word) for word, unit in vocabulary(ENGLISH).units.items() if unit.kind == MONEY
)


def words_in(text: str) -> list[Word]:
    """Where a script has no spaces, each character is a word."""
    found = _WORD.finditer(text)
    return [Word(*each.span(), each["letter"] or _key(each[0])) for each in found]


def keys_of(text: str) -> frozenset[str]:
    """Of the words that carry meaning."""
    return keys_among(words_in(text))


def keys_among(words: Iterable[Word]) -> frozenset[str]:
    return frozenset(word.key for word in words) - _EMPTY


@lru_cache
def keys_listed(name: str) -> frozenset[str]:
    """Of the single words that the languages' files have under a name."""
    return frozenset(_key(word) for word in listed(name) if len(words_in(word)) == 1)


def pieces_of(text: str) -> list[str]:
    """Its runs of letters and of digits, without case or accents, and with digits as 0 to 9."""
    if not text.isascii():
        text = regex.sub(r"\p{M}", "", unicodedata.normalize("NFKD", text))
        text = regex.sub(r"\d", lambda digit: str(unicodedata.digit(digit[0], 0)), text)
    return _PIECE.findall(text.casefold())


def names_in(text: str) -> frozenset[str]:
    """The keys of words with a capital, but for the first, which has one in any case."""
    return keys_of(" ".join(regex.findall(r"(?<=\S\s+\S*)\b\p{Ll}?\p{Lu}[\p{L}.]*", text)))
