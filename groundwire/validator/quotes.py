"""Strings that must occur in a source, give or take whitespace, case and typography."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from groundwire.validator.matchers import LAST_CODE_POINT, Matcher
from groundwire.validator.violation import Fault

MIN_WEIGHT = 8
_BORDER = "\0"
_INVISIBLE = "\xad\u200b\u2060\ufeff"
_TYPOGRAPHY = {
    **dict.fromkeys('‘’‚‛′‹›`´"“”„‟″«»「」『』', "'"),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict(zip("，。：；！？（）", ",.:;!?()", strict=True)),
    **dict.fromkeys(_INVISIBLE, ""),
    "…": "...",
    _BORDER: " ",
}
_TYPOGRAPHIC = re.compile(f"[{''.join(_TYPOGRAPHY)}]")
_VERBATIM = re.compile(r"[^\\\x00-\x1f\ud800-\udfff]{1,200}")
# Scripts that put no spaces between words, and say about twice as much in a character.
_DENSE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"


class Quote(NamedTuple):
    """The string at the JSON Pointer `path` quotes `sources[source][start:end]`."""

    path: str
    source: int
    start: int
    end: int


@cache
def _dense() -> re.Pattern[str]:
    return re.compile(f"[{_DENSE}]")


def _normalised(text: str) -> str:
    text = _TYPOGRAPHIC.sub(lambda mark: _TYPOGRAPHY[mark[0]], text.casefold())
    text = " ".join(text.split())
    return text if text.isascii() else re.sub(f" (?:(?=[{_DENSE}])|(?<=[{_DENSE}] ))", "", text)


@lru_cache(maxsize=8192)
def _folded(character: str) -> str:
    """Nothing, for whitespace and invisible characters."""
    return _normalised(character)


def _is_dense(character: str) -> bool:
    return not character.isascii() and bool(_dense().match(character))


def long_enough(text: str) -> bool:
    return len(text) >= MIN_WEIGHT or len(text) + sum(map(_is_dense, text)) >= MIN_WEIGHT


@cache
def _variants() -> dict[str, list[str]]:
    """The other characters that begin with each one when folded; under "", the whitespace."""
    variants = defaultdict(list)
    for character in map(chr, range(0x1F000)):
        if character.casefold() != character or character.isspace() or character in _TYPOGRAPHY:
            variants[_normalised(character)[:1]].append(character)
    return dict(variants)


class Sources:
    """The texts, normalised and joined. Nothing is done until a quote is read."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = tuple(texts)
        self._origins: dict[int, array[int]] = {}

    @cached_property
    def text(self) -> str:
        return _BORDER + "".join(_normalised(text) + _BORDER for text in self._texts)

    @cached_property
    def empty(self) -> bool:
        return len(self.text) == len(self._texts) + 1

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(t) + 1 for t in self.text.split(_BORDER)[1:-1]), initial=1))

    def find(self, needle: str, start: int, roomy: bool) -> int:
        """If `roomy`, passes over places too near a source's end to make a whole quote."""
        at = self.text.find(needle, start)
        while roomy and at >= 0 and not self.has_room(at):
            at = self.text.find(needle, at + 1)
        return at

    def has_room(self, at: int) -> bool:
        rest = self.text[at : at + MIN_WEIGHT].partition(_BORDER)[0]
        return long_enough(rest) or self.text[at - 1] == _BORDER

    def place(self, needle: str, at: int) -> int | None:
        """Where the finished quote stands, if it is long enough or is a whole source."""
        if long_enough(needle):
            return at
        whole = self.text.find(_BORDER + needle + _BORDER) if needle else -1
        return whole + 1 if whole >= 0 else None

    def holds(self, quote: str) -> bool:
        needle = _normalised(quote)
        at = self.text.find(needle)
        return at >= 0 and self.place(needle, at) is not None

    def locate(self, path: str, start: int, end: int) -> Quote:
        source = bisect_right(self._starts, start) - 1
        origins, base = self._origins_in(source), self._starts[source]
        return Quote(path, source, origins[start - base], origins[end - 1 - base] + 1)

    def _origins_in(self, source: int) -> array[int]:
        """For each normalised character of a source, the offset of the one that it came from."""
        if source not in self._origins:
            origins, base = array("L"), self._starts[source]
            for offset, character in enumerate(self._texts[source]):
                size = len(_folded(character)) or self.text[base + len(origins)] == " "
                origins.extend([offset] * size)
            self._origins[source] = origins
        return self._origins[source]


class Quoting(Matcher):
    """A quote so far: `sources.text[start:end]`, the first place that it occurs.

    Whitespace waits (`spaced`) for the next character, since it may only be trailing. When
    `steered`, nothing is taken that could leave the quote stuck or let it idle.
    """

    __slots__ = ("end", "sources", "spaced", "start", "steered")

    def __init__(
        self, sources: Sources, steered: bool, start: int = 0, end: int = 0, spaced: bool = False
    ) -> None:
        self.sources, self.steered = sources, steered
        self.start, self.end, self.spaced = start, end, spaced

    @property
    def span(self) -> tuple[int, int] | None:
        at = self.sources.place(self.sources.text[self.start : self.end], self.start)
        return None if at is None else (at, at + self.end - self.start)

    @property
    def complete(self) -> bool:
        return self.span is not None

    def after(self, character: str) -> Quoting | None:
        sources, start, end = self.sources, self.start, self.end
        more = _folded(character)
        if character in _INVISIBLE:
            return None if self.steered else self
        if not more:
            spaced = Quoting(sources, self.steered, start, end, spaced=True)
            if self.steered and (self.spaced or not any(spaced._followers(0, LAST_CODE_POINT))):
                return None
            return spaced
        if self.spaced and end and not (_is_dense(more[0]) or _is_dense(sources.text[end - 1])):
            more = " " + more
        size = end - start + len(more)
        if not sources.text.startswith(more, end):
            start = sources.find(sources.text[start:end] + more, start + 1, self.steered)
        return Quoting(sources, self.steered, start, start + size) if start >= 0 else None

    def sequel(self) -> str:
        """How the source goes on, as far as JSON would spell it the same."""
        match = _VERBATIM.match(self.sources.text, self.end)
        return match[0] if match else ""

    def past(self, sequel: str) -> Quoting:
        spaced = sequel.endswith(" ")
        end = self.end + len(sequel) - spaced
        return Quoting(self.sources, self.steered, self.start, end, spaced)

    def choices(self, low: int, high: int) -> Iterator[str]:
        yield from self._followers(low, high)
        yield from (c for c in _variants()[""] if low <= ord(c) <= high and self.after(c))

    def _followers(self, low: int, high: int) -> Iterator[str]:
        for follower in self._next_in_sources():
            if low <= ord(follower) <= high and self.after(follower):
                yield follower
            for variant in _variants().get(follower, ()):
                if low <= ord(variant) <= high and self.after(variant):
                    yield variant

    def _next_in_sources(self) -> Iterator[str]:
        text = self.sources.text
        needle, at, seen = text[self.start : self.end], self.start, {_BORDER}
        if not needle:
            yield from (c for c in dict.fromkeys(text) if c not in (_BORDER, " "))
            return
        # Places with room come first, or an ending might walk to a source's end and be too short.
        for roomy in (True, False):
            at = self.sources.find(needle, self.start, roomy)
            while at >= 0:
                end = at + len(needle)
                follower = text[end + (self.spaced and text[end] == " ")]
                if follower not in seen:
                    seen.add(follower)
                    yield follower
                at = self.sources.find(needle, at + 1, roomy)

    def fault(self, closing: bool) -> Fault:
        if closing:
            return Fault("quote", "a longer quote: several words, copied from a source")
        wanted = "a quote copied word for word from one source"
        if not self.end:
            return Fault("quote", wanted)
        text = self.sources.text
        written = text[max(self.start, self.end - 40) : self.end]
        rest = text[self.end : self.end + 40].partition(_BORDER)[0]
        if not long_enough(written):
            return Fault("quote", wanted)
        sequel = f'goes on "{rest}"' if rest else "ends"
        return Fault("quote", f'{wanted}; after "{written}" the source {sequel}')
