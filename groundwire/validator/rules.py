"""The one form that every schema is read into, whatever its draft or origin."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from groundwire.validator.patterns import Pattern
from groundwire.validator.violation import Fault

KINDS = frozenset({"null", "boolean", "number", "string", "array", "object"})
COMPARISONS = {
    "at least": operator.ge,
    "more than": operator.gt,
    "at most": operator.le,
    "less than": operator.lt,
}
_KIND_OF_TYPE = {bool: "boolean", str: "string", list: "array", dict: "object", type(None): "null"}


class Span(NamedTuple):
    """The counts from `least` to `most`, both included."""

    least: int = 0
    most: float = math.inf

    def holds(self, count: int) -> bool:
        return self.least <= count <= self.most

    @staticmethod
    def common(spans: list[Span]) -> Span:
        return Span(max(span.least for span in spans), min(span.most for span in spans))


@dataclass(eq=False, repr=False, slots=True)
class Rule:
    """A subschema with its references resolved. Rules form a graph, and compare by identity."""

    kinds: frozenset[str] = KINDS
    values: dict[Hashable, Any] | None = None  # by `identity`

    integer: bool = False
    digits_only: bool = False  # draft 4 holds that 1.0 is no integer
    bounds: list[tuple[str, float]] = field(default_factory=list)  # named as in COMPARISONS
    multiple_of: float | None = None

    length: Span = field(default_factory=Span)
    patterns: list[Pattern] = field(default_factory=list)
    quote: bool = False

    prefix: list[Rule] = field(default_factory=list)
    items: Rule | None = None
    item_count: Span = field(default_factory=Span)
    unique: bool = False
    contains: Rule | None = None
    contains_count: Span = field(default_factory=Span)
    unevaluated_items: Rule | None = None

    properties: dict[str, Rule] | None = None
    pattern_properties: list[tuple[Pattern, Rule]] = field(default_factory=list)
    additional: Rule | None = None
    names: Rule | None = None
    required: list[tuple[str, ...]] = field(default_factory=list)  # any one key of each tuple
    forbidden: tuple[str, ...] = ()
    key_count: Span = field(default_factory=Span)
    unevaluated_properties: Rule | None = None

    all_of: list[Rule] = field(default_factory=list)
    any_of: list[list[Rule]] = field(default_factory=list)  # any one rule of each list
    one_of: list[Rule] = field(default_factory=list)
    negated: Rule | None = None
    condition: tuple[Rule, Rule, Rule] | None = None  # if, then, else

    deferred: Rule | None = None  # holds too, but is not looked at until the value closes
    check: Callable[[bytes], Fault | None] | None = None  # given the closed value as written
    label: str | None = None  # what to ask for, where the rule tolerates more than it wants

    def member_rules(self, key: str) -> list[Rule]:
        if key in self.forbidden:
            return [NOTHING]
        rules = [rule for pattern, rule in self.pattern_properties if pattern.search(key)]
        if self.properties and key in self.properties:
            rules.append(self.properties[key])
        return rules or ([self.additional] if self.additional else [])

    def item_rule(self, index: int) -> Rule | None:
        return self.prefix[index] if index < len(self.prefix) else self.items

    def allows_number(self, number: float) -> bool:
        fraction = isinstance(number, float) and (self.digits_only or not number.is_integer())
        if self.integer and fraction:
            return False
        if self.multiple_of and (
            abs(number) == math.inf or as_written(number) % as_written(self.multiple_of)
        ):
            return False
        return all(COMPARISONS[name](number, limit) for name, limit in self.bounds)

    def in_place(self) -> Iterator[Rule]:
        """The rules that apply to the very value that this one does."""
        yield from self.all_of
        for group in (*self.any_of, self.one_of, self.condition or ()):
            yield from group
        if self.negated:
            yield self.negated

    def children(self) -> Iterator[Rule]:
        yield from self.in_place()
        yield from self.prefix
        yield from (self.properties or {}).values()
        yield from (rule for _, rule in self.pattern_properties)
        yield from filter(None, (self.items, self.contains, self.unevaluated_items))
        yield from filter(None, (self.additional, self.names, self.unevaluated_properties))


ANYTHING = Rule()
NOTHING = Rule(kinds=frozenset())


def only(*kinds: str) -> frozenset[str]:
    return frozenset(kinds)


def kind_of(value: Any) -> str:
    return _KIND_OF_TYPE.get(type(value), "number")


def identity(value: Any) -> Hashable:
    """Equal for values that JSON Schema holds equal: 1 is 1.0, but not true."""
    if isinstance(value, bool):
        return ("boolean", value)
    if isinstance(value, list):
        return ("array", *map(identity, value))
    if isinstance(value, dict):
        return frozenset((key, identity(member)) for key, member in value.items())
    scalar: Hashable = value
    return scalar


def enumeration(values: Iterable[Any]) -> Rule:
    return Rule(values={identity(value): value for value in values})


def as_written(number: float) -> Fraction:
    """The decimal that a person means by a float, so that 0.3 is a multiple of 0.1."""
    return Fraction(repr(number)) if isinstance(number, float) else Fraction(number)


def reachable(root: Rule) -> list[Rule]:
    rules, seen = [root], {root}
    for rule in rules:
        fresh = [child for child in dict.fromkeys(rule.children()) if child not in seen]
        seen.update(fresh)
        rules += fresh
    return rules
