"""A number with all that makes it a fact: its kind, sign, scale, unit and shown precision."""

from dataclasses import dataclass, replace
from decimal import Decimal
from math import isclose
from typing import Literal

from groundwire.language.units import MONEY, SHARE, TIME, UNSAID, Measure, Unit

Kind = Literal["money", "percentage", "duration", "measure", "number", "year", "reference"]
"""A reference only points at something: a page, a clause, a day of the month."""

MOST_DIGITS = 15
"""A float holds no more. A longer number is an identifier, and is compared as a word."""

WIDEST_TOLERANCE = 0.015

_KINDS: dict[str, Kind] = {MONEY: "money", SHARE: "percentage", TIME: "duration"}


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    """Around its digits and its scale."""
    readings: tuple[float, ...]
    """As it is shown, with its sign. 2.400 has two, unless its document shows which is meant."""
    own: Measure = UNSAID
    """What is written beside it."""
    given: Measure = UNSAID
    """What its headers and its table's notes say."""
    step: float = 1
    """What its last digit is worth as it is shown: 0.1 in 1.2 million."""
    others: tuple[float, ...] = ()
    """What else it could be meant as. These are never proposed, but they are not refused."""
    role: Literal["year", "reference"] | None = None
    whole: tuple[int, int] = (0, 0)
    """Around its currency, brackets and unit too."""
    is_typed: bool = False
    """Whether it is a field's value, whose measure is the one that the field asks for."""

    @property
    def unit(self) -> Unit | None:
        return self.own.unit or self.given.unit

    @property
    def scale(self) -> float:
        is_exempt = self.role or (self.own.unit and self.own.unit.kind in (SHARE, TIME))
        return self.own.scale or (not is_exempt and self.given.scale) or 1

    @property
    def kind(self) -> Kind:
        return self.role or (_KINDS.get(self.unit.kind, "measure") if self.unit else "number")

    @property
    def is_settled(self) -> bool:
        return len(self.readings) == 1

    @property
    def value(self) -> float:
        """In full: 4,310 in a table of millions is 4310000000."""
        return exact(self.readings[0] * self.scale)

    @property
    def precision(self) -> float:
        """What its last digit is worth in full."""
        return self.step * self.scale

    @property
    def values(self) -> tuple[float, ...]:
        """All that it may mean."""
        return (*(exact(each * self.scale) for each in self.readings), *self.others)

    def moved(self, by: int) -> "Figure":
        whole = self.whole[0] + by, self.whole[1] + by
        return replace(self, start=self.start + by, end=self.end + by, whole=whole)

    def converted(self, asked: Measure) -> float | None:
        """Two years are 24 for `term_months`. None if it is unsettled, or of another kind."""
        value = self.value / (asked.scale or 1)
        if asked.unit and self.unit:
            if self.unit.converts_to(asked.unit):
                value *= self.unit.size / asked.unit.size
            elif self.own.unit or self.unit.kind == asked.unit.kind:
                return None
        return float(f"{value:.13g}") if self.is_settled else None

    def is_stated_by(self, other: "Figure", signed: bool = True) -> bool:
        """Whether the other is this, or is rounded to this as 1,234,567 is to "1.2 million"."""
        factor, tolerance = 1.0, 5e-16
        if self.unit and other.unit and self.unit != other.unit:
            if self.unit.converts_to(other.unit):
                factor = other.unit.size / self.unit.size
                # A month is 30 days, near enough, and converted lengths are rounded.
                loose = {TIME: WIDEST_TOLERANCE, MONEY: 5e-16, SHARE: 1e-12}
                tolerance = loose.get(self.unit.kind, 0.002)
            elif other.own.unit:
                return False
        pairs = [(a, b * factor, self.leeway) for a in self.values for b in other.values]
        if self._may_be_as_shown_by(other):
            pairs += [(a, b, 0) for a in self.readings for b in other.readings]
        if other.unit and other.unit.kind == SHARE and not self.unit:
            pairs += [(a, exact(b * other.unit.size), 0) for a in self.values for b in other.values]
        return any(
            isclose(*((a, b) if signed else (abs(a), abs(b))), rel_tol=tolerance, abs_tol=leeway)
            for a, b, leeway in pairs
        )

    @property
    def leeway(self) -> float:
        """How far a number may be from this one and still be rounded to it."""
        is_rough = self.is_typed and abs(self.readings[0]) < 100 * self.step
        return self.precision / 2 if self.own.scale and not is_rough else 0

    def _may_be_as_shown_by(self, other: "Figure") -> bool:
        """A copy of a cell, unless the field asks for whole units. Or a scale went unread."""
        if self.unit and other.unit and self.unit.size != other.unit.size:
            return False
        if self.own.scale:
            return self.is_typed and other.scale == 1 and abs(other.value) < self.own.scale
        return not (other.own.scale or (self.is_typed and self.unit))


def figure_of(value: float, asked: Measure = UNSAID) -> Figure:
    """A field's value, in the measure that the field asks for."""
    places = min(int(Decimal(repr(float(value))).normalize().as_tuple().exponent), 0)
    return Figure(0, len(str(value)), (value,), asked, step=10.0**places, is_typed=True)


def exact(value: float) -> float:
    """Without what multiplying floats adds: 4.35 million is not 4349999.999999999."""
    return float(f"{value:.{MOST_DIGITS}g}")
