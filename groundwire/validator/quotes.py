"""A string that must occur in a source, followed a character at a time."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from unicodedata import normalize

from groundwire.validator.matchers import LAST_CODE_POINT, Matcher
from groundwire.validator.sources import BORDER, Sources, folded, is_dense, long_enough, variants
from groundwire.validator.violation import Fault

_MOST_UNSEEN = 3  # invisible characters in a row, when steered


class Quoting(Matcher):
    """A quote so far: `sources.text[start:end]`, one of the places where it occurs.

    Whitespace waits (`spaced`) for the next character, since it may only be trailing. When
    `steered`, nothing is taken that could leave the quote stuck or let it idle.
    """

    __slots__ = ("end", "sources", "spaced", "start", "steered", "unseen")

    def __init__(
        self,
        sources: Sources,
        steered: bool,
        start: int = 0,
        end: int = 0,
        spaced: bool = False,
        unseen: int = 0,
    ) -> None:
        self.sources, self.steered = sources, steered
        self.start, self.end, self.spaced, self.unseen = start, end, spaced, unseen

    @property
    def complete(self) -> bool:
        return self.sources.suffices(self.sources.text[self.start : self.end])

    def after(self, character: str) -> Quoting | None:
        sources, start, end = self.sources, self.start, self.end
        more = folded(character)
        if not more:
            idles = self.steered and (
                self.unseen >= _MOST_UNSEEN or character not in sources.characters
            )
            unseen = Quoting(sources, self.steered, start, end, self.spaced, self.unseen + 1)
            return None if idles else unseen
        if more == " ":
            spaced = Quoting(sources, self.steered, start, end, spaced=True)
            if self.steered and (self.spaced or not any(spaced._followers(0, LAST_CODE_POINT))):
                return None
            return spaced
        if self.spaced and end and not (is_dense(more[0]) or is_dense(sources.text[end - 1])):
            more = " " + more
        if sources.text.startswith(more, end):
            return Quoting(sources, self.steered, start, end + len(more))
        needle = sources.text[start:end] + more
        for at in chain(sources.at_word_starts(needle), sources.anywhere(needle)):
            if not self.steered or sources.has_room(at):
                return Quoting(sources, self.steered, at, at + len(needle))
        return None

    def choices(self, low: int, high: int) -> Iterator[str]:
        yield from self._followers(low, high)
        yield from (c for c in variants()[""] if low <= ord(c) <= high and self.after(c))

    def _followers(self, low: int, high: int) -> Iterator[str]:
        for follower in self._next_in_sources():
            if low <= ord(follower) <= high and self.after(follower):
                yield follower
            for variant in variants().get(follower, ()):
                if low <= ord(variant) <= high and self.after(variant):
                    yield variant

    def _next_in_sources(self) -> Iterator[str]:
        text = self.sources.text
        needle, seen = text[self.start : self.end], {BORDER}
        if not needle:
            yield from (c for c in dict.fromkeys(text) if c not in (BORDER, " "))
            return
        # Places with room come first, or an ending might walk to a source's end and be too short.
        for roomy in (True, False):
            for at in self.sources.anywhere(needle):
                end = at + len(needle)
                follower = text[end + (self.spaced and text[end] == " ")]
                if follower not in seen and (not roomy or self.sources.has_room(at)):
                    seen.add(follower)
                    yield follower

    def fault(self, closing: bool) -> Fault:
        if closing:
            return Fault("quote", "a longer quote: several words, copied from a source")
        wanted = "a quote copied word for word from one source"
        text, needle = self.sources.text, self.sources.text[self.start : self.end]
        if not long_enough(needle):
            return Fault("quote", wanted)
        end = text.find(needle) + len(needle)  # The first place, however the stream was cut.
        written, rest = needle[-40:], text[end : end + 40].partition(BORDER)[0]
        sequel = f'goes on "{rest}"' if rest else "ends"
        return Fault("quote", normalize("NFC", f'{wanted}; after "{written}" the source {sequel}'))
