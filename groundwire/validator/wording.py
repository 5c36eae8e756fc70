"""Rules put into words that a model can act on."""

from collections.abc import Sequence

from groundwire.validator.rules import KINDS, Rule
from groundwire.validator.violation import either, listed, one_of

_NOUNS = {
    "object": "an object",
    "array": "an array",
    "string": "a string",
    "number": "a number",
    "boolean": "true or false",
    "null": "null",
}


def describe_rule(rule: Rule, depth: int = 2) -> str:
    if rule.label or rule.values is not None:
        return rule.label or one_of((rule.values or {}).values())
    if rule.kinds == KINDS and depth and (parts := rule.all_of[:1] or next(iter(rule.any_of), [])):
        return either(describe_rule(part, depth - 1) for part in parts)
    if rule.properties and depth:
        members = list(rule.properties.items())[:3]
        wanted = [f"{listed([key])} is {describe_rule(part, depth - 1)}" for key, part in members]
        return f"an object whose {' and '.join(wanted)}"
    implied = {"object": rule.required, "string": rule.patterns, "number": rule.bounds}
    kinds = frozenset(kind for kind, keywords in implied.items() if keywords) & rule.kinds
    return either(phrases_for(kinds or rule.kinds, [rule])) or "nothing"


def phrases_for(kinds: frozenset[str], rules: Sequence[Rule]) -> list[str]:
    if kinds == KINDS:
        return ["a JSON value"]
    nouns = _NOUNS | {"number": describe_number(rules)}
    if required := [keys[0] for rule in rules for keys in rule.required]:
        nouns["object"] = f"an object with {listed(dict.fromkeys(required))}"
    if patterns := [pattern for rule in rules for pattern in rule.patterns]:
        nouns["string"] = patterns[0].wanted.expected
    if any(rule.quote for rule in rules):
        nouns["string"] = "a string quoted from a source"
    return [noun for kind, noun in nouns.items() if kind in kinds]


def describe_number(rules: Sequence[Rule]) -> str:
    noun = "an integer" if any(rule.integer for rule in rules) else "a number"
    limits = [f"{name} {limit}" for rule in rules for name, limit in rule.bounds]
    limits += [f"a multiple of {rule.multiple_of}" for rule in rules if rule.multiple_of]
    return f"{noun} that is {' and '.join(limits)}" if limits else noun
