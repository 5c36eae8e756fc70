"""Rules applied to a whole value, for the keywords that cannot be decided until it closes."""

from __future__ import annotations

import json
from typing import Any

from groundwire.validator.rules import NOTHING, Rule, identity, kind_of
from groundwire.validator.sources import Sources
from groundwire.validator.violation import Fault, counted, listed
from groundwire.validator.wording import describe_rule

# The keys or indexes that a rule has looked at, or None if it does not hold.
Evaluated = set[str | int] | None


def waits_for_close(rule: Rule, kind: str) -> bool:
    """Whether `Evaluation.late_fault` has anything to say on values of this kind."""
    return bool(
        rule.one_of
        or rule.negated
        or rule.deferred
        or (kind == "string" and not all(pattern.exact for pattern in rule.patterns))
        or (kind == "array" and (rule.contains or rule.unevaluated_items))
        or (kind == "object" and rule.unevaluated_properties)
    )


class Evaluation:
    """Judges one value. Verdicts are kept, or nested unions would take exponential time."""

    def __init__(self, sources: Sources | None = None) -> None:
        self._sources = sources or Sources(())
        self._verdicts: dict[tuple[Rule, int], tuple[Any, Evaluated]] = {}

    def holds(self, rule: Rule, value: Any) -> bool:
        return self._evaluate(rule, value) is not None

    def late_fault(self, rule: Rule, value: Any, *, unrivalled: bool) -> Fault | None:
        """What streaming has left open. `unrivalled`: every other branch has failed already."""
        if rule.one_of and not unrivalled and sum(self.holds(r, value) for r in rule.one_of) != 1:
            return Fault("oneOf", "a value that fits exactly one of the oneOf alternatives")
        if rule.negated and self.holds(rule.negated, value):
            return Fault("not", f"anything but {describe_rule(rule.negated)}")
        if rule.deferred and not self.holds(rule.deferred, value):
            return Fault("anyOf", describe_rule(rule.deferred))
        if isinstance(value, str):
            unmet = [p.wanted for p in rule.patterns if not p.exact and not p.search(value)]
            return Fault(unmet[0].kind, unmet[0].expected) if unmet else None
        if rule.contains and isinstance(value, list):
            count, span = len(self._contained(rule.contains, value)), rule.contains_count
            if not span.holds(count):
                bound, limit = ("least", span.least) if count < span.least else ("most", span.most)
                wanted = f"at {bound} {counted(limit, 'item')}"
                return Fault("contains", f"{wanted} to be {describe_rule(rule.contains)}")
        rest = _unevaluated_rule(rule, value)
        if rest and (evaluated := self._keywords(rule, value)) is not None:
            keys = [
                k for k in _keys(value) if k not in evaluated and not self.holds(rest, value[k])
            ]
            if keys:
                wanted = "nothing" if rest is NOTHING else describe_rule(rest)
                return Fault("unevaluated", f"{wanted} at {listed(keys)}")
        return None

    def _evaluate(self, rule: Rule, value: Any) -> Evaluated:
        key = (rule, id(value))
        if key not in self._verdicts:
            evaluated = self._keywords(rule, value)
            if evaluated is not None and (rest := _unevaluated_rule(rule, value)):
                others = (value[k] for k in _keys(value) if k not in evaluated)
                evaluated = set(_keys(value)) if all(self.holds(rest, v) for v in others) else None
            # The value is kept so that its id is not used again.
            self._verdicts[key] = (value, evaluated)
        return self._verdicts[key][1]

    def _keywords(self, rule: Rule, value: Any) -> Evaluated:
        if kind_of(value) not in rule.kinds:
            return None
        if rule.values is not None and identity(value) not in rule.values:
            return None
        if rule.check and rule.check(json.dumps(value).encode()):
            return None
        own: Evaluated
        if isinstance(value, dict):
            own = self._object(rule, value)
        elif isinstance(value, list):
            own = self._array(rule, value)
        else:
            own = set() if self._scalar(rule, value) else None
        return None if own is None else self._combined(rule, value, own)

    def _scalar(self, rule: Rule, value: Any) -> bool:
        if isinstance(value, str):
            return (
                rule.length.holds(len(value))
                and all(pattern.search(value) for pattern in rule.patterns)
                and (not rule.quote or self._sources.holds(value))
            )
        return kind_of(value) != "number" or rule.allows_number(value)

    def _array(self, rule: Rule, items: list[Any]) -> Evaluated:
        if not rule.item_count.holds(len(items)):
            return None
        if rule.unique and len(set(map(identity, items))) < len(items):
            return None
        evaluated: set[str | int] = set()
        for index, item in enumerate(items):
            if item_rule := rule.item_rule(index):
                if self._evaluate(item_rule, item) is None:
                    return None
                evaluated.add(index)
        if rule.contains:
            contained = self._contained(rule.contains, items)
            if not rule.contains_count.holds(len(contained)):
                return None
            evaluated.update(contained)
        return evaluated

    def _contained(self, rule: Rule, items: list[Any]) -> list[int]:
        return [index for index, item in enumerate(items) if self.holds(rule, item)]

    def _object(self, rule: Rule, members: dict[str, Any]) -> Evaluated:
        if not rule.key_count.holds(len(members)):
            return None
        if any(members.keys().isdisjoint(keys) for keys in rule.required):
            return None
        evaluated: set[str | int] = set()
        for key, member in members.items():
            if rule.names and not self.holds(rule.names, key):
                return None
            for member_rule in rule.member_rules(key):
                if self._evaluate(member_rule, member) is None:
                    return None
                evaluated.add(key)
        return evaluated

    def _combined(self, rule: Rule, value: Any, evaluated: set[str | int]) -> Evaluated:
        if rule.negated and self.holds(rule.negated, value):
            return None
        groups = [[part] for part in rule.all_of] + rule.any_of
        if rule.condition:
            test, then, otherwise = rule.condition
            groups += [[test], [then]] if self.holds(test, value) else [[otherwise]]
        for group in [*groups, rule.one_of] if rule.one_of else groups:
            passed = 0
            for part in group:
                if (found := self._evaluate(part, value)) is not None:
                    passed += 1
                    evaluated |= found
            if not passed or (group is rule.one_of and passed > 1):
                return None
        return evaluated


def _unevaluated_rule(rule: Rule, value: Any) -> Rule | None:
    if isinstance(value, dict):
        return rule.unevaluated_properties
    return rule.unevaluated_items if isinstance(value, list) else None


def _keys(value: Any) -> list[str | int]:
    return list(value if isinstance(value, dict) else range(len(value)))
