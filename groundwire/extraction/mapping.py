"""How a table's cells become an item's values, learnt from the items that a model made of a few.

Every rule that gives all of the examples is kept. A row on which those rules differ is not read.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

import regex

from groundwire.language.words import keys_of

Texts = Mapping[int, str]
"""A row's cells, by column."""

Reader = Callable[[str], Any]
"""Gives None for what it cannot read."""

MOST_CATEGORIES = 12

# Without repeats, any column explains any field.
_LEAST_REPEATS = 3
_CURRENCY = regex.compile(r"[A-Z]{3}|\p{Sc}")
_FIGURES = [
    regex.compile(
        rf"(?<before>\D*?)(?<whole>\d{{1,3}}(?:[{group} '’]\d{{3}})+|\d+)"
        rf"(?:[{point}](?<part>\d+))?(?<after>\D*)"
    )
    for group, point in (",.", ".,")
]
_SIGN = regex.compile(r"[-−–(]")
_DAYS = ["%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%y-%m-%d"]
_DAYS += [order.replace("%m", name) for order in _DAYS for name in ("%b", "%B")]


class Rule(NamedTuple):
    column: int | None
    """None for a value that every row has."""
    read: Reader

    def of(self, row: Texts) -> Any:
        return self.read("" if self.column is None else row[self.column])


def rules_for(
    examples: Sequence[tuple[Texts, Any]], categories: Sequence[int], headers: frozenset[str]
) -> list[Rule]:
    """For one field. A number is a Decimal, and each row has the same columns filled."""

    def holding(rules: Iterator[Rule]) -> list[Rule]:
        return [e for e in rules if all(_same(e.of(row), value) for row, value in examples)]

    columns = list(examples[0][0])
    if rules := holding(Rule(n, read) for n in columns for read in _readers(n, examples)):
        return rules
    first = examples[0][1]
    if any(isinstance(e, dict | list) for _, e in examples):
        return []
    if constant := holding(iter([Rule(None, lambda _: first)])):
        return constant if _is_given(first, headers) else []
    lookups = {n: {row[n]: value for row, value in examples} for n in columns if n in categories}
    return holding(
        Rule(n, own.get) for n, own in lookups.items() if len(examples) >= len(own) + _LEAST_REPEATS
    )


def _is_given(constant: Any, headers: frozenset[str]) -> bool:
    """Any other may be a judgement of each row, and differ for one outside the sample."""
    if isinstance(constant, str):
        return bool(_CURRENCY.fullmatch(constant) or headers >= keys_of(constant) > set())
    return constant is None or _same(constant, Decimal())


def figure_in(text: str) -> Decimal | None:
    return next(filter(None, (_figure(each, None, Decimal(1), text) for each in _FIGURES)), None)


def day_in(text: str) -> str | None:
    return next(filter(None, (_day(order, text) for order in _DAYS)), None)


def _readers(column: int, examples: Sequence[tuple[Texts, Any]]) -> Iterator[Reader]:
    yield str
    yield from (partial(_day, order) for order in _DAYS)
    for pattern in _FIGURES:
        # Words beside a figure may change it, as CR and DR do, so only known ones are read.
        marks = {_marks(found) for row, _ in examples if (found := pattern.fullmatch(row[column]))}
        read = partial(_figure, pattern, marks)
        yield partial(_as_text, partial(read, Decimal(1)))
        pairs = ((read(Decimal(1), row[column]), value) for row, value in examples)
        factor = next((b / a for a, b in pairs if a and isinstance(b, Decimal)), None)
        if factor and factor.normalize().as_tuple().digits == (1,):
            yield partial(read, factor.normalize())


def _figure(
    pattern: regex.Pattern[str], marks: set[str] | None, factor: Decimal, text: str
) -> Decimal | None:
    found = pattern.fullmatch(text)
    if not found or (marks is not None and _marks(found) not in marks):
        return None
    digits = regex.sub(r"\D", "", found["whole"]) + (f".{found['part']}" if found["part"] else "")
    sign = -1 if _SIGN.search(found["before"] + found["after"]) else 1
    return Decimal(digits) * sign * factor


def _marks(figure: regex.Match[str]) -> str:
    return f"{figure['before']}0{figure['after']}"


def _as_text(read: Reader, text: str) -> str | None:
    return None if (figure := read(text)) is None else f"{figure:f}"


def _day(order: str, text: str) -> str | None:
    with suppress(ValueError):
        return datetime.strptime(regex.sub(r"[\s,./-]+", "-", text), order).date().isoformat()
    return None


def _same(one: Any, other: Any) -> bool:
    return type(one) is type(other) and one == other
