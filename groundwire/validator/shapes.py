"""Rules multiplied out into alternatives, each a plain conjunction that a stream can follow.

It is done a level at a time, as documents reach it, so recursion and size cost nothing ahead.
"""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from itertools import count
from typing import Any

from groundwire.validator.evaluation import Evaluation, waits_for_close
from groundwire.validator.matchers import FREE, Length, Matcher, Words
from groundwire.validator.rules import (
    ANYTHING,
    KINDS,
    NOTHING,
    Rule,
    Span,
    enumeration,
    kind_of,
    only,
)
from groundwire.validator.sources import Sources
from groundwire.validator.violation import Fault, either, one_of
from groundwire.validator.wording import describe_number, phrases_for

Branch = tuple[Rule, ...]
Shapes = tuple["Shape", ...]
Matchers = tuple[Matcher, ...]

# A union that would multiply the branches past this is decided when its value closes.
_MOST_BRANCHES = 128
_MOST_ALTERNATIVES = 1024  # the same, for unions that only hold one another


class Grammar:
    """The shapes of one schema. `strict` narrows it to what a steered model should write."""

    def __init__(self, strict: bool) -> None:
        self.strict = strict
        self._branches: dict[Rule, list[Branch]] = {ANYTHING: [()]}
        self._options: dict[Branch, Shapes] = {}
        self._shapes: dict[frozenset[Rule], Shape] = {}
        self._bits: dict[str, int] = {}
        self._positions = count()

    def bit(self, key: str) -> int:
        """What stands for a declared key in a set of them."""
        return self._bits.get(key) or self._bits.setdefault(key, 1 << next(self._positions))

    def options(self, rules: Iterable[Rule]) -> Shapes:
        """A value meets all the rules if, and only if, it has one of these shapes."""
        key = tuple(dict.fromkeys(rules))
        if key not in self._options:
            shapes = map(self._shape, self._product([()], [[rule] for rule in key]))
            self._options[key] = tuple(dict.fromkeys(shape for shape in shapes if shape.kinds))
        return self._options[key]

    def _shape(self, branch: Branch) -> Shape:
        key = frozenset(branch)
        return self._shapes.get(key) or self._shapes.setdefault(key, Shape(self, branch))

    def _expand(self, rule: Rule) -> list[Branch]:
        if rule not in self._branches:
            self._branches[rule] = self._product([(rule,)], _unions(rule))
        return self._branches[rule]

    def _product(self, branches: list[Branch], unions: Iterable[list[Rule]]) -> list[Branch]:
        for union in unions:
            factors = list(dict.fromkeys(b for rule in union for b in self._expand(rule)))
            multiplies = len(branches) > 1 < len(factors)
            most = _MOST_BRANCHES if multiplies else max(_MOST_ALTERNATIVES, len(union))
            if len(branches) * len(factors) > most and len(factors) > 1:
                factors = [(Rule(deferred=Rule(any_of=[union])),)]
            joined = (tuple(dict.fromkeys(left + right)) for left in branches for right in factors)
            branches = [branch for branch in joined if _kinds(branch)]
        return branches


def _kinds(rules: Branch) -> frozenset[str]:
    return KINDS.intersection(*(rule.kinds for rule in rules))


def _unions(rule: Rule) -> Iterator[list[Rule]]:
    yield from ([part] for part in rule.all_of)
    yield from rule.any_of
    if rule.one_of:
        yield rule.one_of
    if rule.condition:
        test, then, otherwise = rule.condition
        yield [Rule(all_of=[test, then]), Rule(all_of=[otherwise], negated=test)]
    values = (rule.values or {}).values()
    if containers := [value for value in values if isinstance(value, list | dict)]:
        yield [Rule(kinds=KINDS - {"array", "object"}), *map(_spelled_out, containers)]


def _spelled_out(value: list[Any] | dict[str, Any]) -> Rule:
    if isinstance(value, list):
        prefix = [enumeration([item]) for item in value]
        return Rule(only("array"), prefix=prefix, item_count=Span(len(value), len(value)))
    return Rule(
        only("object"),
        properties={key: enumeration([member]) for key, member in value.items()},
        required=[(key,) for key in value],
        additional=NOTHING,
    )


class Shape:
    """Rules that all apply, their unions settled."""

    def __init__(self, grammar: Grammar, rules: Branch) -> None:
        self.grammar = grammar
        self.rules = rules = rules or (ANYTHING,)
        self.label = next((rule.label for rule in rules if rule.label), None)
        self.quote = any(rule.quote for rule in rules)
        self.unique = any(rule.unique for rule in rules)
        self.integer = any(rule.integer for rule in rules)
        self.length = Span.common([rule.length for rule in rules])
        self.item_count = Span.common([rule.item_count for rule in rules])
        self.key_count = Span.common([rule.key_count for rule in rules])
        self.required = list(dict.fromkeys(keys for rule in rules for keys in rule.required))
        self.checks = [rule.check for rule in rules if rule.check]
        self.numeric = [rule for rule in rules if rule.integer or rule.bounds or rule.multiple_of]
        self.values = self._common_values()
        self.kinds = _kinds(rules) - self._impossible_kinds()
        self.late = {kind: [r for r in rules if waits_for_close(r, kind)] for kind in self.kinds}
        self.reads_values = bool(self.numeric or self.values or any(self.late.values()))
        self._members: dict[str, Shapes] = {}

    def _common_values(self) -> dict[Hashable, Any] | None:
        enums = [rule.values for rule in self.rules if rule.values is not None]
        if not enums:
            return None
        return {
            key: value
            for key, value in enums[0].items()
            if all(key in others for others in enums[1:]) and self._allows_listed(value)
        }

    def _allows_listed(self, value: Any) -> bool:
        if isinstance(value, str):
            patterns = (p for rule in self.rules for p in rule.patterns if p.exact)
            return self.length.holds(len(value)) and all(p.search(value) for p in patterns)
        if kind_of(value) == "number":
            number = int(value) if value % 1 == 0 else value
            return all(rule.allows_number(number) for rule in self.numeric)
        return kind_of(value) in _kinds(self.rules)

    def _impossible_kinds(self) -> set[str]:
        spans = {"string": self.length, "array": self.item_count, "object": self.key_count}
        kinds = {kind for kind, span in spans.items() if span.least > span.most}
        if self.values is not None:
            kinds |= KINDS - set(map(kind_of, self.values.values()))
        return kinds

    def is_judged(self, kind: str) -> bool:
        """Whether `fault` needs to see the closed value."""
        by_number = kind == "number" and (self.numeric or self.values is not None)
        return bool(self.checks or self.late[kind] or by_number)

    def fault(self, value: Any, evaluation: Evaluation, unrivalled: bool) -> Fault | None:
        kind = kind_of(value)
        if kind == "number":
            if self.values is not None and value not in self.values:
                return Fault("enum", describe([self]))
            if not all(rule.allows_number(value) for rule in self.numeric):
                fraction = self.integer and isinstance(value, float) and not value.is_integer()
                return Fault("type" if fraction else "bound", describe_number(self.numeric))
        # A rival may also be deferred, or have failed only for being read strictly.
        unrivalled &= not self.grammar.strict and not any(rule.deferred for rule in self.rules)
        for rule in self.late[kind]:
            if fault := evaluation.late_fault(rule, value, unrivalled=unrivalled):
                return fault
        return None

    @cached_property
    def matchers(self) -> Matchers | None:
        """What a string must get past, but for being a quote. None if no string can."""
        if self.values is not None:
            return (Words.of(value for value in self.values.values() if isinstance(value, str)),)
        starts = [pattern.start for rule in self.rules for pattern in rule.patterns]
        if None in starts:
            return None
        return tuple(m for m in (*starts, Length.of(*self.length)) if m and m != FREE)

    def item(self, index: int) -> Shapes:
        if index >= self.item_count.most:
            return ()
        return self.grammar.options(filter(None, (rule.item_rule(index) for rule in self.rules)))

    @cached_property
    def last_distinct_index(self) -> int:
        """From this index on, all items are treated alike."""
        return max(_horizon(self.item_count), *(len(rule.prefix) for rule in self.rules))

    @cached_property
    def last_distinct_key_count(self) -> int:
        return _horizon(self.key_count)

    @cached_property
    def declared(self) -> dict[str, int]:
        keys = [key for rule in self.rules for key in rule.properties or ()]
        keys += [key for group in self.required for key in group]
        return {key: self.grammar.bit(key) for key in keys}

    @cached_property
    def lists_its_keys(self) -> bool:
        """Whether keys that the schema does not speak of are unwanted, even if it allows them."""
        invitations = [r.additional or r.unevaluated_properties or r.deferred for r in self.rules]
        return (
            any(rule.properties is not None for rule in self.rules)
            and all(invitation in (None, NOTHING) for invitation in invitations)
            and self.key_count.least <= len(self.declared)
        )

    @property
    def _sealed(self) -> bool:
        return self.grammar.strict and self.lists_its_keys

    def speaks_of(self, key: str) -> bool:
        return key in self.declared or any(rule.member_rules(key) for rule in self.rules)

    def member(self, key: str) -> Shapes:
        if key in self._members:
            return self._members[key]
        rules = [part for rule in self.rules for part in rule.member_rules(key)]
        named = all(Evaluation().holds(rule.names, key) for rule in self.rules if rule.names)
        unwanted = self._sealed and not self.speaks_of(key)
        options = self.grammar.options(rules) if named and not unwanted else ()
        if key in self.declared:
            self._members[key] = options
        return options

    def missing(self, seen: int) -> list[str]:
        return [key for key, spellings in self._required if not seen & spellings]

    @cached_property
    def _required(self) -> list[tuple[str, int]]:
        return [(keys[0], sum(self.declared[key] for key in keys)) for keys in self.required]

    @cached_property
    def other_keys(self) -> list[Matchers]:
        """A key that is not declared must get past one of these."""
        closed = [rule for rule in self.rules if rule.additional and not self._may(rule.additional)]
        ways: list[Matchers] = [()]
        if closed or self._sealed:
            patterned = [pair for r in closed[:1] or self.rules for pair in r.pattern_properties]
            starts = [pattern.start for pattern, rule in patterned if self._may(rule)]
            ways = [() if start is FREE else (start,) for start in starts if start]
        names = self.grammar.options(rule.names for rule in self.rules if rule.names)
        spellings = [shape.matchers for shape in names if "string" in shape.kinds]
        return [way + spelling for way in ways for spelling in spellings if spelling is not None]

    def _may(self, rule: Rule) -> bool:
        return bool(self.grammar.options([rule]))

    def can_open(self, kind: str) -> bool:
        """Looks one level in, for a member that is both needed and impossible."""
        if kind == "object":
            needed = len({keys for keys in self.required if len(keys) == 1})
            possible = all(any(map(self.member, keys)) for keys in self.required)
            return possible and needed <= self.key_count.most
        if kind == "array":
            distinct = max(len(rule.prefix) for rule in self.rules) + 1
            return all(map(self.item, range(min(self.item_count.least, distinct))))
        return kind != "string" or self.matchers is not None


def describe(shapes: Iterable[Shape]) -> str:
    """What any one of the shapes would take. Their enums are listed together."""
    phrases = []
    values: dict[Hashable, Any] = {}
    for shape in shapes:
        if shape.label:
            phrases.append(shape.label)
        elif shape.values is not None:
            values |= shape.values
        else:
            phrases += phrases_for(shape.kinds, shape.rules)
    return either([one_of(values.values()), *phrases] if values else phrases) or "no value here"


def _horizon(span: Span) -> int:
    return span.most if isinstance(span.most, int) else span.least


def sift(
    shapes: Shapes, written: bytes, sources: Sources | None = None
) -> tuple[Shapes, list[Fault]]:
    """The shapes that a closed value has, and what is wrong with it for the others."""
    survivors, faults = [], []
    parsed: tuple[Any, Evaluation] | None = None
    for shape in shapes:
        fault = None
        for check in shape.checks:
            fault = fault or check(written)
        if not fault and shape.reads_values:
            parsed = parsed or (json.loads(written.decode()), Evaluation(sources))
            fault = shape.fault(*parsed, unrivalled=len(shapes) == 1)
        if fault:
            faults.append(fault)
        else:
            survivors.append(shape)
    return tuple(survivors), faults
