"""The inside of a number. An exponent can save almost any beginning, so most checks wait."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from groundwire.validator.limits import MAX_NUMBER_BYTES
from groundwire.validator.rules import as_written, kind_of
from groundwire.validator.run import Run
from groundwire.validator.shapes import Shape, Shapes, describe, sift
from groundwire.validator.states import WHITESPACE, Graph, State
from groundwire.validator.violation import Fault, merged

_DIGITS = b"0123456789"
_GRAMMAR = {
    "start": {b"-": "sign", b"0": "zero", _DIGITS[1:]: "whole"},
    "sign": {b"0": "zero", _DIGITS[1:]: "whole"},
    "zero": {b".": "point", b"eE": "e"},
    "whole": {_DIGITS: "whole", b".": "point", b"eE": "e"},
    "point": {_DIGITS: "fraction"},
    "fraction": {_DIGITS: "fraction", b"eE": "e"},
    "e": {b"+-": "exponent sign", _DIGITS: "exponent"},
    "exponent sign": {_DIGITS: "exponent"},
    "exponent": {_DIGITS: "exponent"},
}
_WHOLE_PARTS = ("zero", "whole", "fraction", "exponent")
_DELIMITERS = WHITESPACE | set(b",]}")
_FLOAT_DIGITS = 14
_FLOAT_PLACES = 330


def start(graph: Graph, shapes: Shapes) -> Number:
    watched = any(s.values is not None or (graph.strict and s.numeric) for s in shapes)
    return graph.state(Number, shapes, "start", 0, "" if watched else None)


class Number(State):
    """`text` is kept only where a beginning can be hopeless."""

    __slots__ = ("_check", "judged", "part", "shapes", "size", "text")

    def __init__(self, graph: Graph, shapes: Shapes, part: str, size: int, text: str | None):
        super().__init__(graph)
        self.shapes, self.part, self.size, self.text = shapes, part, size, text
        self.judged = any(shape.is_judged("number") for shape in shapes)
        # Where one check is all that there is to pass, as for most of Pydantic's numbers.
        simple = len(shapes) == len(shapes[0].checks) == 1 and not shapes[0].reads_values
        self._check = shapes[0].checks[0] if simple else None

    @property
    def complete(self) -> bool:
        return self.part in _WHOLE_PARTS

    def step(self, run: Run, byte: int, at: int) -> State:
        if byte in _DELIMITERS and self.part in _WHOLE_PARTS:
            after = self.close(run, at)
            return after.edges.get(byte) or after.step(run, byte, at)
        moves = [(twins, part) for twins, part in _GRAMMAR[self.part].items() if byte in twins]
        if not moves:
            raise Fault("syntax", "the end of the number" if self.complete else "a digit")
        if self.size >= MAX_NUMBER_BYTES:
            raise Fault("limit", f"a number of at most {MAX_NUMBER_BYTES} characters")
        (twins, part), shapes, text = moves[0], self.shapes, self.text
        if text is not None:
            twins, text = bytes([byte]), text + chr(byte)
            shapes = tuple(shape for shape in shapes if self._hopeful(shape, text))
            if not shapes:
                listed = any(shape.values is not None for shape in self.shapes)
                raise Fault("enum" if listed else "bound", describe(run.slot.options))
        following = self.graph.state(Number, shapes, part, self.size + 1, text)
        self.edges.update(dict.fromkeys(twins, following))
        return following

    def _hopeful(self, shape: Shape, text: str) -> bool:
        if self.graph.strict and (shape.numeric or shape.values is not None):
            return next(plain_endings(shape, text), None) is not None
        return shape.values is None or _may_be_listed(shape, text)

    def close(self, run: Run, end: int) -> State:
        shapes, written = self.shapes, run.end_token(end)
        if self.judged and not (self._check and self._check(written) is None):
            shapes, faults = sift(shapes, written, run.sources)
            if not shapes:
                raise merged(faults)
        return run.slot.close(run, shapes, end)


def _listed(shape: Shape) -> list[float]:
    return [value for value in (shape.values or {}).values() if kind_of(value) == "number"]


def _significand(spelled: str) -> str:
    """The sign and leading digits, which no exponent changes. Later digits may be rounded away."""
    mantissa = spelled.lower().partition("e")[0]
    digits = mantissa.replace(".", "").lstrip("-0")[:_FLOAT_DIGITS]
    return ("-" if mantissa.startswith("-") else "+") + digits


def _padded(significand: str) -> str:
    return significand.ljust(_FLOAT_DIGITS + 1, "0")


@lru_cache(maxsize=64)
def _significands(shape: Shape) -> list[str]:
    numbers = _listed(shape)
    # 0.3 is also written 0.29999999999999999, and 0 is also written -0.
    spellings = [
        *map(repr, numbers),
        *(f"{n:.20e}" for n in numbers if n % 1),
        *["-0"] * (0 in numbers),
    ]
    return sorted(_padded(_significand(spelled)) for spelled in spellings)


@lru_cache(maxsize=64)
def _plain_spellings(shape: Shape) -> list[str]:
    return sorted(_spelled(as_written(number), 0) for number in _listed(shape))


def _beginning_with(prefix: str, ordered: list[str]) -> list[str]:
    return ordered[bisect_left(ordered, prefix) : bisect_left(ordered, prefix + "~")]


def _may_be_listed(shape: Shape, text: str) -> bool:
    significand = _padded(_significand(text)) if "e" in text.lower() else _significand(text)
    return bool(_beginning_with(significand, _significands(shape)))


def plain_endings(shape: Shape, text: str) -> Iterator[str]:
    """Ways to finish a number validly without an exponent, and as digits if it is an integer."""
    if shape.values is not None:
        spellings = sorted(_beginning_with(text, _plain_spellings(shape)), key=len)
        yield from (spelled[len(text) :] for spelled in spellings)
    elif "e" not in text.lower() and not (shape.integer and "." in text):
        places = max(len(text.partition(".")[2]), "." in text)
        for number in _fitting(shape, text):
            spelled = ("-" if text.startswith("-") and not number else "") + _spelled(
                number, places
            )
            value = float(spelled) if "." in spelled else int(spelled)
            if spelled.startswith(text) and all(r.allows_number(value) for r in shape.numeric):
                yield spelled[len(text) :]


def _fitting(shape: Shape, text: str) -> Iterator[Fraction]:
    """Round numbers that begin with the text and lie within the bounds, or close by."""
    bounds = [(name, as_written(n)) for rule in shape.numeric for name, n in rule.bounds]
    floor = max((n for name, n in bounds if name in ("at least", "more than")), default=-math.inf)
    ceiling = min((n for name, n in bounds if name in ("at most", "less than")), default=math.inf)
    units = [as_written(rule.multiple_of) for rule in shape.numeric if rule.multiple_of]
    units += [Fraction(1)] * shape.integer
    for sign in [-1] if text.startswith("-") else [1] if text else [1, -1]:
        least, most = (floor, ceiling) if sign > 0 else (-ceiling, -floor)
        for low, high in _magnitudes(text.lstrip("-")):
            if low > most:
                break
            if high > least:
                first = Fraction(max(low, least))
                yield from (sign * n for n in _round(first, min(high, most), units))


def _magnitudes(digits: str) -> Iterator[tuple[Fraction, Fraction | float]]:
    """The intervals of the numbers whose plain spelling begins with these digits."""
    if not digits:
        yield Fraction(0), math.inf
        return
    low, width = Fraction(digits.rstrip(".")), Fraction(1, 10 ** len(digits.partition(".")[2]))
    for power in range(1 if "." in digits or digits == "0" else _FLOAT_PLACES):
        yield low * 10**power, (low + width) * 10**power


def _round(low: Fraction, high: Fraction | float, units: list[Fraction]) -> Iterator[Fraction]:
    """The first few multiples of the units from `low` on, or else of ever finer powers of ten."""
    steps: Iterator[Fraction] = (Fraction(1, 10**places) for places in range(_FLOAT_PLACES))
    if units:
        common = math.lcm(*(unit.numerator for unit in units))
        steps = iter([Fraction(common, math.gcd(*(unit.denominator for unit in units)))])
    for step in steps:
        first = math.ceil(low / step)
        yield from (n * step for n in range(first, first + 10) if n * step <= high)
        if low >= high and first * step == low:
            return


def _spelled(number: Fraction, places: int) -> str:
    while (number * 10**places).denominator != 1:
        places += 1
    digits = str(int(abs(number) * 10**places)).rjust(places + 1, "0")
    point = len(digits) - places
    return "-" * (number < 0) + digits[:point] + ("." + digits[point:] if places else "")
