"""The words of a claim or a source, in the form in which they are compared."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import regex

from groundwire.language.numbers import unit_named
from groundwire.language.terms import terms
from groundwire.text import encodable

_FUNCTION_WORDS = """a an the and or but of in on at to by for from with as into than that this
these those it its he she his her him they their them we our you your i my me is are was were be
been being am has have had do does did will would shall should can could may might must s what
which who whom whose when where why how many much there also such any each both so if then per
about"""
_ENGLISH = regex.compile(
    r"\b(?:the|and|of|to|is|was|for|with|that|by|from|are|it|at|has|this|be|what|which|how)\b"
)
# The commonest words of the other large languages in Latin script, less those that English has.
_FOREIGN = regex.compile(
    r"\b(?:der|das|und|ist|ein|eine|nicht|mit|von|wie|wurde|hat|den|dem|im|für|le|les|des|est|et|une"
    r"|du|dans|pour|sur|el|los|las|es|y|una|que|por|con|para|la|de|en|il|di|è|della|che|um|uma|não"
    r"|em|é|het|een|van|och|är|att|på|og|er|jest|się|nie|w|na|je|se|ve|bir|yang|dan|của|là|ja|az)\b"
)
# The letter of "Series A" or "seat 17A" is no function word.
_WORD = regex.compile(
    r"(?:\p{Lu}\.){2,}|(?P<letter>(?<=\d|\p{L}[ -])[AIS]\b|A(?=-?\d))"
    r"|\p{Han}|[\p{L}\p{M}]+|\d+|[\p{Sc}%]"
)
_PIECE = regex.compile(r"\p{L}+|\d+")
_CURRENCIES = "dollar $ usd, euro € eur, pound £ gbp sterling, yen ¥ jpy, rupee ₹ inr"
_SHORTENED = """corporation corp, incorporated inc, limited ltd, company co, university univ,
department dept, international intl, avenue ave, road rd, mount mt, doctor dr,
quantity qty, number num, amount amt, phone tel"""
_ALIASES = {
    name: names.split()[0]
    for names in f"{_CURRENCIES}, {_SHORTENED}".split(",")
    for name in names.split()
}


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
    word = word.replace(".", "").lower()
    if unit := unit_named(word):
        return f"{unit.kind} {unit.size:g}"
    return " ".join(terms(_ALIASES.get(word, word))) or word


_EMPTY = frozenset(map(_key, _FUNCTION_WORDS.split()))
CURRENCIES = frozenset(map(_key, _CURRENCIES.replace(",", "").split()))


def words_in(text: str) -> list[Word]:
    found = _WORD.finditer(text)
    return [Word(*each.span(), each["letter"] or _key(each[0])) for each in found]


def keys_of(text: str) -> frozenset[str]:
    """Of the words that carry meaning."""
    return keys_among(words_in(text))


def keys_among(words: Iterable[Word]) -> frozenset[str]:
    return frozenset(word.key for word in words) - _EMPTY


def pieces_of(text: str) -> list[str]:
    """Its runs of letters and of digits, without case or accents, and with digits as 0 to 9."""
    if not text.isascii():
        text = regex.sub(r"\p{M}", "", unicodedata.normalize("NFKD", text))
        text = regex.sub(r"\d", lambda digit: str(unicodedata.digit(digit[0], 0)), text)
    return _PIECE.findall(text.casefold())


def names_in(text: str) -> frozenset[str]:
    """The keys of words with a capital, but for the first, which has one in any case."""
    return keys_of(" ".join(regex.findall(r"(?<=\S\s+\S*)\b\p{Ll}?\p{Lu}[\p{L}.]*", text)))


def is_english(text: str) -> bool:
    """A table or a list of names passes: it takes another script, or another language's words."""
    letters = len(regex.findall(r"\p{L}", text))
    if len(regex.findall(r"[^\P{L}\p{Latin}]", text)) > 0.3 * letters:
        return False
    foreign = _FOREIGN.findall(text)
    return len(set(foreign)) < 2 or len(foreign) <= len(_ENGLISH.findall(text))
