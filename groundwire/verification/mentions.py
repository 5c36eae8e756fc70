"""Where the sources have a value, in any spelling. Whether they say it of the right thing is
for the models to tell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import regex

from groundwire.language.dates import Date, dates_in
from groundwire.language.figures import MOST_DIGITS, Figure, figure_of
from groundwire.language.lexicon import pattern_of
from groundwire.language.numbers import numbers_in
from groundwire.language.units import MONEY
from groundwire.language.words import CURRENCIES, Word, keys_among, keys_listed, keys_of, words_in
from groundwire.runtime.threads import stoppably
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Line
from groundwire.verification.wording import is_an_outflow, measure_wanted, spelt

Quantity = Figure | Date

_MIDNIGHT = regex.compile(r"(?<=\d)T00:00(?::00)?\S*|(?<=T[\d:]{5,8})[.Z+-]\S*")
_GLUE = ("T", "st", "nd", "rd", "th")
_ROUGHLY = keys_of("about around approximately roughly some nearly almost")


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
    figures: Sequence[Quantity]
    keys: frozenset[str]
    sequence: Sequence[str]
    is_outflow: bool = False
    """Whether it is asked for as a cost or a loss, which may be written with either sign."""

    @classmethod
    def of(cls, assertion: Assertion) -> "Sought":
        value = assertion.value
        if isinstance(value, int | float) and abs(value) < 10**MOST_DIGITS:
            sought = cls(
                spelt(value), [figure_of(value, measure_wanted(assertion))], frozenset(), ()
            )
        else:
            sought = cls.in_text(_MIDNIGHT.sub("", spelt(value)))
        return replace(sought, is_outflow=bool(sought.figures) and is_an_outflow(assertion))

    @classmethod
    def in_text(cls, text: str) -> "Sought":
        dates = dates_in(text)
        numbers = [each for each in numbers_in(text) if not overlaps(each, dates)]
        figures: list[Quantity] = sorted([*dates, *numbers], key=lambda figure: figure.start)
        words = words_in(text)
        rest = (each for each in words if not overlaps(each, figures))
        keys = keys_among(e for e in rest if text[e.start : e.end] not in _GLUE) - _ROUGHLY
        # A converted figure is stated in another unit, and that has been compared with it.
        measured = any(number.unit for number in numbers)
        units = [Word(*number.whole, "") for number in numbers]
        keys -= {word.key for word in words if overlaps(word, units)}
        keys = frozenset(key for key in keys if not (measured and " " in key))
        return cls(text, figures, keys, [word.key for word in words])

    def mentions(self, lines: Sequence[Line]) -> list[Mention]:
        found = [mention for line in stoppably(lines) for mention in self._in_line(line)]
        if found and self.sequence and any(map(_has_unit, self.figures)):
            # "5 years" is a table's bare 5 only for want of better.
            return [each for each in found if any(map(_has_unit, each.line.numbers))] or found
        if found or not (pattern := self._other_spelling):
            return found
        return [Mention(line, *it.span()) for line in lines for it in pattern.finditer(line.text)]

    def _in_line(self, line: Line) -> Iterator[Mention]:
        if not self.keys - CURRENCIES <= line.keys:
            return
        stated = [stating(each, line) or self._opposite(each, line) for each in self.figures]
        if not all(stated):
            return
        if len(stated) == 1 and not (self.sequence or self.keys):  # A number needs no words read.
            yield from (Mention(line, figure.start, figure.end) for figure in stated[0])
            return
        keys, size = [word.key for word in line.words], len(self.sequence)
        starts = [n for n in range(len(keys)) if size and keys[n : n + size] == self.sequence]
        if starts:
            for n in starts:
                yield Mention(line, line.words[n].start, line.words[n + size - 1].end)
            return
        # A table names its currency once, somewhere else.
        implied = CURRENCIES if self.figures and CURRENCIES.isdisjoint(keys) else frozenset()
        found = [[w for w in line.words if w.key == key] for key in sorted(self.keys - implied)]
        if not all(found):
            return
        parts: list[Sequence[Date | Figure | Word]] = [*stated, *found]
        if len(stated) == 1:
            yield from (Mention(line, figure.start, figure.end) for figure in stated[0])
        elif parts:
            anchor = min(parts, key=len)[0].start
            near = [min(each, key=lambda part: abs(part.start - anchor)) for each in parts]
            start, end = min(part.start for part in near), max(part.end for part in near)
            # A middle name may stand between its words, but not half of another name.
            between = {key for key in keys_of(line.text[start:end]) - self.keys if key.isalpha()}
            if len(between) <= 1 + len(self.keys) // 3 + len(self.figures):
                yield Mention(line, start, end)

    def _opposite(self, figure: Quantity, line: Line) -> list[Quantity]:
        """Words may stand for a sign: "a loss of 97" is -97, and the cost "(97)" is 97."""
        if isinstance(figure, Date):
            return []
        same = [other for other in line.numbers if figure.is_stated_by(other, signed=False)]
        if not same or self.is_outflow:
            return [*same]
        said = regex.sub(r"\(\D*\)", "", line.text)  # "Net income (loss)" may be either.
        is_outflow, is_loss = (
            keys_of(said) & keys_listed("outflows"),
            pattern_of("losses").search(said),
        )
        if figure.value < 0:
            return [*same] if is_outflow or is_loss else []
        bracketed = [each for each in same if "(" in line.text[each.whole[0] : each.start]]
        return [*bracketed] if is_outflow and not is_loss else []

    @property
    def has_other_spelling(self) -> bool:
        return self._other_spelling is not None

    @cached_property
    def _other_spelling(self) -> regex.Pattern[str] | None:
        spellings = "|".join(filter(None, [self._regrouped(), self._acronym()]))
        return regex.compile(rf"(?<![\w.])(?:{spellings})(?!\.?\w)") if spellings else None

    def _regrouped(self) -> str | None:
        """An identifier with its gaps elsewhere: 2185550177 is 218-555-0177, and PhD is Ph.D."""
        signs = regex.findall(r"\w", self.text)
        coded = regex.search(r"\p{Lu}", self.text) or len(signs) > 6
        worded = regex.search(r"\p{Ll}{2}|\d[.,]\d|^-", self.text)
        if worded or not coded or not 2 < len(signs) < 40:
            return None
        return r"(?:[ ()/-]{0,2}|(?<!\d)\.)".join(signs)

    def _acronym(self) -> str | None:
        """Matches "U.S." for the United States, and the other way round."""
        initials = regex.findall(r"\b\p{Lu}", self.text)
        if regex.fullmatch(r"\p{Lu}{2,6}", self.text):
            return r"\p{Ll}+[ -](?:(?:of|and|the) )*".join(self.text) + r"\p{Ll}+"
        return r"\.?".join(initials) if len(initials) > 1 and not self.figures else None


def _has_unit(figure: Quantity) -> bool:
    return isinstance(figure, Figure) and figure.unit is not None and figure.unit.kind != MONEY


def stating(figure: Quantity, line: Line) -> list[Quantity]:
    if isinstance(figure, Date):
        return [other for other in line.dates if figure.is_stated_by(other)]
    return [other for other in line.numbers if figure.is_stated_by(other)]


def overlaps(part: Word | Quantity, figures: Sequence[Word | Quantity]) -> bool:
    return any(figure.start < part.end and part.start < figure.end for figure in figures)
