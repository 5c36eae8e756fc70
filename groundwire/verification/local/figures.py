"""A statement's numbers and dates, compared with its evidence by code.

To an entailment model, 634 is much like 643 and unlike 0.634 thousand. So each figure that agrees
is respelt as the evidence has it, and those that do not are counted against the statement.
"""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import regex

from groundwire.language.dates import Date
from groundwire.language.figures import Figure
from groundwire.language.words import keys_of
from groundwire.verification.evidence import Line
from groundwire.verification.mentions import Quantity, Sought, overlaps, stating

_BOUND = regex.compile(
    r"\b(?:(?P<least>at least|no (?:less|fewer) than|since)|(?P<most>at most|up to|no more than)"
    r"|(?P<above>(?:more|greater|higher|later|longer|larger|taller|older) than|over|above|after"
    r"|exceed(?:s|ed|ing)?)"
    r"|(?P<below>(?:less|fewer|lower|earlier|shorter|smaller|younger) than|under|below|before"
    r"|prior to)"
    r"|(?P<near>about|around|approximately|roughly|nearly|almost|some)) (?:the )?\p{Sc}? ?$",
    regex.IGNORECASE,
)
_NEAR = 0.06


class Compared(NamedTuple):
    statement: str
    agreeing: int
    absent: list[str]
    """The figures that the evidence does not have."""
    broken: list[str]
    """The bounds, such as "more than 40", that the evidence's figure is outside of."""


def compare_figures(statement: str, lines: Sequence[Line], title: str) -> Compared:
    respelt, agreeing, absent, broken = statement, 0, [], []
    for figure in reversed(Sought.in_text(statement).figures):
        start, words = figure.start, statement[figure.start : figure.end]
        same = [(line, other) for line in lines for other in stating(figure, line)]
        bound = _BOUND.search(statement, max(start - 30, 0), start)
        if bound and not any(_bound_of(*each) == bound.lastgroup for each in same):
            start, nearest = bound.start(), _nearest(figure, lines)
            same = nearest if nearest and _keeps(figure, bound.lastgroup, *nearest[0]) else []
            if nearest and not same:
                broken.append(statement[start : figure.end])
                continue
        if same:
            line, other = same[0]
            currency = bound[0][-1:].strip() if bound and start < figure.start else ""
            if _same_unit(figure, other):
                theirs = currency + line.text[other.start : other.end]
                respelt = respelt[:start] + theirs + respelt[figure.end :]
            agreeing += 1
        elif not (words.lower() in ("one", "first") or keys_of(words) <= keys_of(title)):
            absent.append(words)
    return Compared(respelt, agreeing, absent[::-1], broken[::-1])


def has_other_figure(statement: str, line: Line) -> bool:
    """Whether the line lacks one of the statement's figures, and has one like it to spare."""
    figures = Sought.in_text(statement).figures
    used = [other for figure in figures for other in stating(figure, line)]
    spare = [each for each in Sought.in_text(line.text).figures if not overlaps(each, used)]
    lacking = {_kind(figure) for figure in figures if not stating(figure, line)}
    return not lacking.isdisjoint(map(_kind, spare))


def _kind(figure: Quantity) -> object:
    if isinstance(figure, Date) or (not figure.unit and figure.value in range(1000, 2100)):
        return Date
    return figure.unit and figure.unit.kind


def _same_unit(figure: Quantity, other: Quantity) -> bool:
    units = [each.unit for each in (figure, other) if isinstance(each, Figure) and each.unit]
    return len(set(units)) < 2


def _bound_of(line: Line, figure: Quantity) -> str | None:
    bound = _BOUND.search(line.text, max(figure.start - 30, 0), figure.start)
    return bound.lastgroup if bound else None


def _gap(figure: Quantity, other: Quantity) -> float | None:
    """How far above the figure the other is, or None if the two cannot be compared."""
    if isinstance(figure, Figure) and isinstance(other, Figure):
        mine, theirs = figure.value, other.value
        if figure.unit and other.unit:
            if figure.unit.kind != other.unit.kind:
                return None
            theirs *= other.unit.size / figure.unit.size
        return log(theirs / mine) if mine > 0 and theirs > 0 else theirs - mine
    if isinstance(figure, Date) and isinstance(other, Date):
        sizes = {"year": 372, "month": 31, "day": 1}
        pairs = [(size, figure.part(name), other.part(name)) for name, size in sizes.items()]
        gaps = [size * (theirs - mine) for size, mine, theirs in pairs if mine and theirs]
        return sum(gaps) if gaps else None
    return None


def _nearest(figure: Quantity, lines: Sequence[Line]) -> list[tuple[Line, Quantity]]:
    """A bound is set close to the figure that it is about."""
    gaps = [
        (abs(gap), line, other)
        for line in lines
        for other in (line.dates if isinstance(figure, Date) else line.numbers)
        if (gap := _gap(figure, other)) is not None
    ]
    return [min(gaps, key=lambda each: each[0])[1:]] if gaps else []


def _is_round(figure: Quantity) -> bool:
    return isinstance(figure, Figure) and float(f"{figure.value:.2g}") == figure.value


def _keeps(figure: Quantity, bound: str | None, line: Line, other: Quantity) -> bool:
    gap = _gap(figure, other) or 0
    theirs = _bound_of(line, other)
    if bound == "near":
        return abs(gap) <= _NEAR and _is_round(figure)
    if bound in ("above", "least"):
        return (gap > 0 or (gap == 0 and (bound == "least" or theirs == "above"))) and (
            theirs not in ("below", "most")
        )
    return (gap < 0 or (gap == 0 and (bound == "most" or theirs == "below"))) and (
        theirs not in ("above", "least")
    )
