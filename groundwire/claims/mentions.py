"""Where the sources have a value, in any spelling. Whether they say it of the right thing is
for the models to tell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from groundwire.claims.cutting import Assertion
from groundwire.claims.dates import Date, dates_in
from groundwire.claims.evidence import Line
from groundwire.claims.numbers import Number, number_in_field, numbers_in
from groundwire.claims.wording import spelt
from groundwire.claims.words import Word, keys_of, words_in

Figure = Number | Date

_MIDNIGHT = regex.compile(r"(?<=\d)T00:00(?::00)?\S*|(?<=T[\d:]{5,8})[.Z+-]\S*")
_ROUGHLY = keys_of("about around approximately roughly some nearly almost")
_SHORTEST_ABBREVIATION = 3


class Mention(NamedTuple):
    line: Line
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.line.text[self.start : self.end]


@dataclass(frozen=True)
class Sought:
    """A value as its figures, which code compares, and the words beside them."""

    text: str
    figures: Sequence[Figure]
    keys: frozenset[str]
    sequence: Sequence[str]

    @classmethod
    def of(cls, assertion: Assertion) -> "Sought":
        value = assertion.value
        if isinstance(value, int | float) and abs(value) < 1e300:
            wording = " ".join([assertion.description, *assertion.fields[-1:]])
            return cls(spelt(value), [number_in_field(value, wording)], frozenset(), ())
        return cls.in_text(_MIDNIGHT.sub("", spelt(value)))

    @classmethod
    def in_text(cls, text: str) -> "Sought":
        dates = dates_in(text)
        numbers = [each for each in numbers_in(text) if not _within(each, dates)]
        figures: list[Figure] = sorted([*dates, *numbers], key=lambda figure: figure.start)
        words = words_in(text)
        rest = " ".join(text[word.start : word.end] for word in words if not _within(word, figures))
        keys = keys_of(regex.sub(r"\b(?:T|st|nd|rd|th)\b", "", rest)) - _ROUGHLY
        # A converted figure is stated in another unit, and that has been compared with it.
        measured = any(number.unit for number in numbers)
        keys = frozenset(key for key in keys if not (measured and " " in key))
        return cls(text, figures, keys, [word.key for word in words])

    def mentions(self, lines: Sequence[Line]) -> list[Mention]:
        return [mention for line in lines for mention in self._in_line(line)]

    def _in_line(self, line: Line) -> Iterator[Mention]:
        stated = [stating(figure, line) for figure in self.figures]
        if not all(stated):
            return
        keys, size = [word.key for word in line.words], len(self.sequence)
        starts = [n for n in range(len(keys)) if size and keys[n : n + size] == self.sequence]
        if starts:
            for n in starts:
                yield Mention(line, line.words[n].start, line.words[n + size - 1].end)
            return
        found = [_spelling(key, line) for key in sorted(self.keys)]
        if not all(found):
            if acronym := self._as_acronym(line):
                yield acronym
        elif len(stated) == 1:
            yield from (Mention(line, figure.start, figure.end) for figure in stated[0])
        elif parts := [*stated, *found]:
            anchor = min(parts, key=len)[0].start
            near = [min(each, key=lambda part: abs(part.start - anchor)) for each in parts]
            start, end = min(part.start for part in near), max(part.end for part in near)
            if end - start <= 2 * len(self.text) + 20:
                yield Mention(line, start, end)

    def _as_acronym(self, line: Line) -> Mention | None:
        initials = "".join(regex.findall(r"\b\p{Lu}", self.text))
        if len(initials) > 1 and not self.figures:
            for word in line.words:
                if line.text[word.start : word.end].replace(".", "") == initials:
                    return Mention(line, word.start, word.end)
        if regex.fullmatch(r"\p{Lu}{2,6}", self.text):
            spelt_out = r"\p{Ll}+[ -](?:(?:of|and|the) )*".join(self.text)
            if found := regex.search(rf"\b{spelt_out}\p{{Ll}}+", line.text):
                return Mention(line, *found.span())
        return None


def stating(figure: Figure, line: Line) -> list[Figure]:
    if isinstance(figure, Date):
        return [other for other in line.dates if figure.is_stated_by(other)]
    return [other for other in line.numbers if figure.is_stated_by(other)]


def _spelling(key: str, line: Line) -> list[Word]:
    """The line's words that are this one, or whose abbreviation it is: Corp. and Corporation."""

    def abbreviates(word: Word) -> bool:
        short, long = sorted((key, word.key), key=len)
        return _SHORTEST_ABBREVIATION <= len(short) <= 4 < len(long) - 1 and long.startswith(short)

    return [word for word in line.words if word.key == key or abbreviates(word)]


def _within(part: Word | Number, figures: Sequence[Figure]) -> bool:
    return any(figure.start < part.end and part.start < figure.end for figure in figures)
