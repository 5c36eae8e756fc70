"""The texts that quotes come from, searched without regard to whitespace, case and typography."""

from __future__ import annotations

import re
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

MIN_WEIGHT = 8
BORDER = "\0"
STRAY_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a an and are as at be been but by for from had has have he her his if in into is it its "
        "of on or she so than that the their then there these they this to was we were when which "
        "with you",
    )
)
_TYPOGRAPHY = str.maketrans(
    {
        **dict.fromkeys('‘’‚‛′‹›`´"“”„‟″«»「」『』', "'"),
        **dict.fromkeys("‐‑‒–—―−", "-"),
        **dict(zip("，。：；！？（）", ",.:;!?()", strict=True)),
        "…": "...",
    }
)
# Besides control and format characters: joiners, fillers and variation selectors.
_UNSEEN = re.compile(
    "[\u034f\u115f\u1160\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
# Scripts that put no spaces between words, and say about twice as much in a character.
_DENSE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_UNSPACED = "\u0e00"  # Scripts from Thai onwards may put no space between words.
_INSIDE_A_NUMBER = re.compile(r"(?<=\d)[.,]\d|(?<=\d[.,])\d|(?<=[ (\0]-)\d")
_LETTER = "[a-z0-9\u0370-\u052f]"
_TOKEN = re.compile(f"{_LETTER}+ ?|. ?")
_INSIDE_A_TOKEN = re.compile(f"(?<={_LETTER}){_LETTER}| ")
_SORTED_CHARACTERS = 64
# A shorter text is scanned some hundreds of times in the time that it takes to index.
_LEAST_INDEXED = 20_000


class Quote(NamedTuple):
    """The string at the JSON Pointer `path` quotes `sources[source][start:end]`."""

    path: str
    source: int
    start: int
    end: int


def _fold(character: str) -> str:
    """Accents come apart, so that a quote can be read letter by letter however it spells them."""
    if character.isspace() or character in (BORDER, "|"):  # Bars part a table's cells, as tabs do.
        return " "
    if unicodedata.category(character) in ("Cc", "Cf", "Cs") or _UNSEEN.match(character):
        return ""
    parts = unicodedata.normalize("NFD", character).casefold()
    return unicodedata.normalize("NFD", parts).translate(_TYPOGRAPHY)


class _Folding(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __missing__(self, code_point: int) -> str:
        return self.setdefault(code_point, _fold(chr(code_point)))


_FOLDING = _Folding()


def folded(text: str) -> str:
    """Each whitespace character becomes a space, and each invisible one nothing."""
    return text.translate(_FOLDING)


def _normalised(text: str) -> str:
    text = folded(text).strip()
    if "  " in text:
        text = " ".join(text.split())
    return text if text.isascii() else re.sub(f" (?:(?=[{_DENSE}])|(?<=[{_DENSE}] ))", "", text)


@cache
def variants() -> dict[str, list[str]]:
    """The other characters that begin with each one when folded; under "", those with no ink."""
    found: dict[str, list[str]] = {}
    # Not the Chinese characters, which are many and fold to themselves.
    for character in map(
        chr, chain(range(0x3400), range(0xA000, 0x1F000), range(0xE0000, 0xE01F0))
    ):
        assigned = unicodedata.category(character) not in ("Cn", "Co", "Cs")
        if assigned and (form := _fold(character)) != character:
            found.setdefault(form.strip()[:1], []).append(character)
    found[""].insert(0, " ")
    return found


@cache
def _dense() -> re.Pattern[str]:
    return re.compile(f"[{_DENSE}]")


def is_dense(character: str) -> bool:
    return not character.isascii() and bool(_dense().match(character))


def long_enough(text: str) -> bool:
    return len(text) >= MIN_WEIGHT or len(text) + sum(map(is_dense, text)) >= MIN_WEIGHT


def _is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"


def _in_a_word(character: str) -> bool:
    return character < _UNSPACED and (character.isalnum() or _is_mark(character))


def _says_something(needle: str) -> bool:
    words = re.findall(r"\w+", needle)
    lone_letter = sum(c.isalpha() or _is_mark(c) for c in needle) < 2
    return any(map(str.isdigit, needle)) or not (lone_letter or STRAY_WORDS.issuperset(words))


class Sources:
    """The texts, normalised and joined. Nothing is done until a quote is read.

    Offsets are those of `text`, but for the ones in a `Quote`.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._origins: dict[int, Sequence[int]] = {}

    @cached_property
    def text(self) -> str:
        return BORDER + "".join(_normalised(text) + BORDER for text in self._texts)

    @cached_property
    def empty(self) -> bool:
        return len(self.text) == len(self._texts) + 1

    @cached_property
    def characters(self) -> frozenset[str]:
        return frozenset().union(*self._texts)

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(t) + 1 for t in self.text.split(BORDER)[1:-1]), initial=1))

    @cached_property
    def _index(self) -> tuple[list[int], list[str], list[int]]:
        """Where each word or other sign begins, the text from there, and the order of those."""
        text = self.text
        starts = list(accumulate(map(len, _TOKEN.findall(text)), initial=0))
        heads = [text[at : at + _SORTED_CHARACTERS] for at in starts]
        return starts, heads, sorted(range(len(heads)), key=heads.__getitem__)

    def find(self, needle: str) -> int | None:
        """Some place that has it, found at the least cost. It may miss one inside a word."""
        if len(self.text) < _LEAST_INDEXED:
            at = self.text.find(needle)
            return at if at >= 0 else None
        starts, heads, order = self._index
        rank = bisect_left(order, needle, key=heads.__getitem__)
        if rank < len(order) and heads[order[rank]].startswith(needle):
            return starts[order[rank]]
        return next(self.at_word_starts(needle), None)

    def at_word_starts(self, needle: str) -> Iterator[int]:
        """A long text is not passed over, or many quotes of many sources would be slow."""
        if len(self.text) < _LEAST_INDEXED:
            places = self.anywhere(needle)
            yield from (at for at in places if not _INSIDE_A_TOKEN.match(self.text, at))
            return
        (starts, heads, order), head = self._index, needle[:_SORTED_CHARACTERS]
        for rank in range(bisect_left(order, head, key=heads.__getitem__), len(order)):
            if not heads[order[rank]].startswith(head):
                break
            if self.text.startswith(needle, at := starts[order[rank]]):
                yield at

    def anywhere(self, needle: str) -> Iterator[int]:
        at = -1
        while (at := self.text.find(needle, at + 1)) >= 0:
            yield at

    def _inside_a_word(self, at: int) -> bool:
        before, after = self.text[at - 1], self.text[at]
        if BORDER in (before, after):
            return False
        joined = _is_mark(after) or (_in_a_word(before) and _in_a_word(after))
        return joined or bool(_INSIDE_A_NUMBER.match(self.text, at))

    def _is_whole(self, at: int, size: int) -> bool:
        return not (self._inside_a_word(at) or self._inside_a_word(at + size))

    def suffices(self, needle: str) -> bool:
        """Whether a piece of the text makes a quote: by its length, or by being whole."""
        if long_enough(needle):
            return True
        if _says_something(needle):
            return any(self._is_whole(at, len(needle)) for at in self.at_word_starts(needle))
        return bool(needle) and BORDER + needle + BORDER in self.text

    def has_room(self, at: int) -> bool:
        """Whether a quote that begins here can suffice before its source ends."""
        return self.suffices(self.text[at : at + MIN_WEIGHT].partition(BORDER)[0])

    def holds(self, quote: str) -> bool:
        return bool(self.citable(quote))

    def _places(self, needle: str) -> list[int]:
        """In order. Those inside a word or a number count only where there are no others."""
        starting = sorted(self.at_word_starts(needle))
        whole = [at for at in starting if self._is_whole(at, len(needle))]
        return whole or list(self.anywhere(needle))

    def locate(self, start: int, end: int) -> tuple[int, int, int]:
        """The first source that has these words, and their offsets in its own text."""
        at = self._places(self.text[start:end])[0]
        return self._in_source(at, at + end - start)

    def citable(self, quote: str) -> list[tuple[int, int, int]]:
        """The like for each source that has them, widened so that "634 m" is never "34 m"."""
        needle, places = _normalised(quote), {}
        for start in reversed(self._places(needle) if self.suffices(needle) else []):
            places[bisect_right(self._starts, start)] = start
        return [self._widened(start, start + len(needle)) for start in sorted(places.values())]

    def _widened(self, start: int, end: int) -> tuple[int, int, int]:
        while self._inside_a_word(start):
            start -= 1
        while self._inside_a_word(end):
            end += 1
        return self._in_source(start, end)

    def _in_source(self, start: int, end: int) -> tuple[int, int, int]:
        source = bisect_right(self._starts, start) - 1
        if source not in self._origins:
            self._origins[source] = self._origins_in(source)
        origins, base = self._origins[source], self._starts[source]
        return source, origins[start - base], origins[end - 1 - base] + 1

    def _origins_in(self, source: int) -> Sequence[int]:
        """For each normalised character of a source, the offset of the one that it came from."""
        own, base, text = self._texts[source], self._starts[source], self.text
        if own.isascii() and len(own) == self._starts[source + 1] - base - 1:
            return range(len(own))
        origins = array("L")
        for offset, character in enumerate(own):
            form = _FOLDING[ord(character)]
            if form != " " or text[base + len(origins)] == " ":
                origins.extend([offset] * len(form))
        return origins


@lru_cache(maxsize=8)
def prepared(texts: tuple[str, ...]) -> Sources:
    """Steering, the check of each try and the citations all read the same texts."""
    return Sources(texts)
