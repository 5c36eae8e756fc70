"""Reads a JSON Schema, of draft 4 to 2020-12, into rules."""

from __future__ import annotations

import json
import math
import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from groundwire.validator.formats import format_pattern
from groundwire.validator.patterns import Budget, Pattern
from groundwire.validator.references import LATEST, Place, References, entered
from groundwire.validator.rules import (
    ANYTHING,
    KINDS,
    NOTHING,
    Rule,
    Span,
    enumeration,
    only,
    reachable,
)

# Where each dynamic anchor leads: to the outermost resource on the way here that declares it.
Scope = tuple[tuple[str, str], ...]

_NUMBER, _LIST = (int, float), (list, tuple)
_TYPES: dict[str, tuple[type | tuple[type, ...], str]] = {
    **dict.fromkeys(["$ref", "$dynamicRef", "$recursiveRef", "pattern"], (str, "a string")),
    **dict.fromkeys(["minimum", "maximum", "multipleOf"], (_NUMBER, "a number")),
    **dict.fromkeys(["exclusiveMinimum", "exclusiveMaximum"], (_NUMBER, "a number")),
    **dict.fromkeys(["enum", "allOf", "anyOf", "oneOf", "prefixItems"], (_LIST, "a list")),
    **dict.fromkeys(["uniqueItems", "x-quote"], (bool, "true or false")),
    **dict.fromkeys(["properties", "patternProperties", "dependencies"], (Mapping, "an object")),
    **dict.fromkeys(["dependentRequired", "dependentSchemas"], (Mapping, "an object")),
}
# The first and last draft of each keyword that some draft lacks.
_LIFETIMES = {
    **dict.fromkeys(["const", "contains", "propertyNames"], (6, LATEST)),
    **dict.fromkeys(["if", "then", "else"], (7, LATEST)),
    **dict.fromkeys(["dependentRequired", "dependentSchemas"], (2019, LATEST)),
    **dict.fromkeys(["minContains", "maxContains"], (2019, LATEST)),
    **dict.fromkeys(["unevaluatedItems", "unevaluatedProperties"], (2019, LATEST)),
    **dict.fromkeys(["prefixItems", "$dynamicRef"], (LATEST, LATEST)),
    "$recursiveRef": (2019, 2019),
    "dependencies": (4, 7),
}


class Embeddable(ABC):
    """Stands for a subschema that has been read already."""

    @abstractmethod
    def _rule(self, strict: bool) -> Rule: ...


class JsonSchemaReader:
    """`patterns` has those that are not to be read as ECMA-262, by their source."""

    def __init__(
        self,
        schema: Any,
        *,
        formats: bool,
        strict: bool,
        patterns: Mapping[str, Pattern] | None = None,
    ) -> None:
        self._root = entered(schema)
        self._formats, self._strict = formats, strict
        self._patterns = dict(patterns or {})
        self._budget = Budget()
        self._references = References(self._root)
        self._rules: dict[tuple[int, str, Scope], Rule] = {}
        self._queue: list[tuple[Rule, Place, Scope]] = []

    def read(self) -> Rule:
        root = self._rule(self._root, ())
        for rule, place, scope in self._queue:
            _Subschema(self, rule, place, scope).fill()
        places = {rule: place for rule, place, _ in self._queue}
        try:
            TopologicalSorter({rule: self._own(rule, places) for rule in places}).prepare()
        except CycleError as cycle:
            raise places[cycle.args[1][0]].error("has a $ref that leads back to itself.") from None
        for rule, place in places.items():
            if rule.quote and not _is_for_strings(rule):
                raise place.error("has x-quote, which is for strings only. Mark the string itself.")
            if rule.names and any(part.quote for part in reachable(rule.names)):
                raise place.error("has x-quote on its keys, but only a value can be a quote.")
        return root

    def _own(self, rule: Rule, places: Mapping[Rule, Place]) -> list[Rule]:
        """The subschemas that apply in place, past any rule that stands for none."""
        parts = rule.in_place()
        return [own for p in parts for own in ([p] if p in places else self._own(p, places))]

    def _rule(self, place: Place, scope: Scope) -> Rule:
        schema = place.schema
        if isinstance(schema, bool):
            return ANYTHING if schema else NOTHING
        if isinstance(schema, Embeddable):
            return schema._rule(self._strict)
        if not isinstance(schema, Mapping):
            raise place.error(f"must be an object or a boolean, not {schema!r}.")
        bound = dict(scope)
        anchors = self._references.dynamic.get(place.base, ())
        scope += tuple((name, place.base) for name in anchors if name not in bound)
        key = (id(schema), place.base, scope)
        if key not in self._rules:
            self._rules[key] = Rule()
            self._queue.append((self._rules[key], place, scope))
        return self._rules[key]

    def _pattern(self, source: str) -> Pattern:
        if source not in self._patterns:
            self._patterns[source] = Pattern(source, budget=self._budget)
        return self._patterns[source]


def _is_for_strings(rule: Rule) -> bool:
    if "string" not in rule.kinds or (rule.kinds == KINDS and (rule.items or rule.properties)):
        return False
    unions = [*([part] for part in rule.all_of), *rule.any_of, rule.one_of]
    return all(any(map(_is_for_strings, union)) for union in unions if union)


class _Subschema:
    def __init__(self, reader: JsonSchemaReader, rule: Rule, place: Place, scope: Scope) -> None:
        self.reader, self.rule, self.place, self.scope = reader, rule, place, scope
        self.draft = place.draft or LATEST
        self.keywords = {k: v for k, v in place.schema.items() if self._applies(k)}

    def _applies(self, keyword: str) -> bool:
        if self.draft <= 7 and "$ref" in self.place.schema:
            return keyword in ("$ref", "x-quote")
        first, last = _LIFETIMES.get(keyword, (4, LATEST))
        if self.place.draft is None or first <= self.draft <= last:
            return True
        warnings.warn(
            f"{keyword} is ignored, since the draft that $schema names does not have it. "
            "Remove $schema to have it enforced.",
            stacklevel=1,
        )
        return False

    def fill(self) -> None:
        for keyword, value in self.keywords.items():
            expected, words = _TYPES.get(keyword, (object, ""))
            infinite = expected is _NUMBER and isinstance(value, float) and not math.isfinite(value)
            boolean = isinstance(value, bool) and keyword in ("minimum", "maximum", "multipleOf")
            if infinite or boolean or not isinstance(value, expected):
                raise self.place.error(f"needs {words} for {keyword}, not {value!r}.")
        self._kinds_and_values()
        self._numbers()
        self._strings()
        self._arrays()
        self._objects()
        self._combinations()
        self._follow_references()

    def _child(self, *keys: str | int) -> Rule:
        return self.reader._rule(self.place.child(*keys), self.scope)

    def _optional(self, keyword: str) -> Rule | None:
        return self._child(keyword) if keyword in self.keywords else None

    def _each(self, keyword: str) -> list[Rule]:
        return [self._child(keyword, at) for at in range(len(self.keywords.get(keyword, ())))]

    def _span(self, noun: str, least: int = 0) -> Span:
        counts = {k: self.keywords[k] for k in (f"min{noun}", f"max{noun}") if k in self.keywords}
        for keyword, count in counts.items():
            if type(count) not in _NUMBER or count < 0 or count % 1 != 0:
                raise self.place.error(f"needs a whole number from 0 up for {keyword}.")
            counts[keyword] = int(count)
        return Span(counts.get(f"min{noun}", least), counts.get(f"max{noun}", math.inf))

    def _names(self, keyword: str, names: Any) -> list[str]:
        if not (isinstance(names, _LIST) and all(isinstance(name, str) for name in names)):
            raise self.place.error(f"needs a list of strings for {keyword}, not {names!r}.")
        return list(names)

    def _kinds_and_values(self) -> None:
        rule, keywords = self.rule, self.keywords
        if "type" in keywords:
            named = keywords["type"]
            types = set(self._names("type", [named] if isinstance(named, str) else named))
            if unknown := types - KINDS - {"integer"}:
                raise self.place.error(f"has the unknown type {min(unknown)!r}.")
            rule.kinds = frozenset("number" if name == "integer" else name for name in types)
            rule.integer = "integer" in types and "number" not in types
            rule.digits_only = self.draft == 4
        if "enum" in keywords:
            rule.values = self._enumeration("enum", keywords["enum"]).values
        if "const" in keywords:
            constant = self._enumeration("const", [keywords["const"]])
            if rule.values is None:
                rule.values = constant.values
            else:
                rule.all_of.append(constant)

    def _enumeration(self, keyword: str, values: Any) -> Rule:
        try:
            return enumeration(json.loads(json.dumps(values, allow_nan=False)))
        except (TypeError, ValueError) as error:
            raise self.place.error(f"needs JSON values for {keyword}: {error}") from None

    def _numbers(self) -> None:
        keywords = self.keywords
        for side, inclusive, exclusive in (
            ("inimum", "at least", "more than"),
            ("aximum", "at most", "less than"),
        ):
            limit, strictly = keywords.get(f"m{side}"), keywords.get(f"exclusiveM{side}")
            if limit is not None:
                self.rule.bounds.append((exclusive if strictly is True else inclusive, limit))
            if strictly is not None and not isinstance(strictly, bool):
                self.rule.bounds.append((exclusive, strictly))
        self.rule.multiple_of = keywords.get("multipleOf")
        if keywords.get("multipleOf", 1) <= 0:
            raise self.place.error("needs a number above 0 for multipleOf.")

    def _strings(self) -> None:
        rule, keywords, reader = self.rule, self.keywords, self.reader
        rule.length = self._span("Length")
        rule.quote = keywords.get("x-quote", False)
        if "pattern" in keywords:
            rule.patterns.append(reader._pattern(keywords["pattern"]))
        if "format" in keywords and "string" in rule.kinds and (reader._formats or reader._strict):
            name = str(keywords["format"])
            if pattern := format_pattern(name, asserted=reader._formats):
                rule.patterns.append(pattern)
            elif reader._formats:
                raise self.place.error(f"has the format {name!r}, which cannot be enforced.")

    def _arrays(self) -> None:
        rule = self.rule
        if isinstance(self.keywords.get("items"), _LIST):
            rule.prefix, rule.items = self._each("items"), self._optional("additionalItems")
        else:
            rule.prefix, rule.items = self._each("prefixItems"), self._optional("items")
        rule.item_count = self._span("Items")
        rule.unique = self.keywords.get("uniqueItems", False)
        rule.contains = self._optional("contains")
        rule.contains_count = self._span("Contains", least=1)
        rule.unevaluated_items = self._optional("unevaluatedItems")

    def _objects(self) -> None:
        rule, keywords = self.rule, self.keywords
        if "properties" in keywords:
            keys = keywords["properties"]
            rule.properties = {key: self._child("properties", key) for key in keys}
        rule.pattern_properties = [
            (self.reader._pattern(source), self._child("patternProperties", source))
            for source in keywords.get("patternProperties", ())
        ]
        rule.additional = self._optional("additionalProperties")
        rule.names = self._optional("propertyNames")
        rule.required = [(key,) for key in self._names("required", keywords.get("required", []))]
        # Pydantic needs a union's tag even where each member gives it a default.
        match keywords.get("discriminator"):
            case {"propertyName": str(tag)} if self.reader._strict:
                rule.required.append((tag,))
        rule.key_count = self._span("Properties")
        rule.unevaluated_properties = self._optional("unevaluatedProperties")
        for keyword in ("dependencies", "dependentRequired", "dependentSchemas"):
            for key, needs in keywords.get(keyword, {}).items():
                present = Rule(only("object"), required=[(key,)])
                if isinstance(needs, _LIST):
                    present.required += [(other,) for other in self._names(keyword, needs)]
                else:
                    present.all_of = [self._child(keyword, key)]
                rule.any_of.append([Rule(forbidden=(key,)), present])

    def _combinations(self) -> None:
        rule, keywords = self.rule, self.keywords
        rule.all_of += self._each("allOf")
        if "anyOf" in keywords:
            rule.any_of.append(self._each("anyOf"))
        if "oneOf" in keywords:
            # Each gets a rule of its own, or two equal alternatives would count as one.
            rule.one_of = [Rule(all_of=[part]) for part in self._each("oneOf")] or [NOTHING]
        rule.negated = self._optional("not")
        if test := self._optional("if"):
            then, otherwise = (self._optional(name) or ANYTHING for name in ("then", "else"))
            rule.condition = (test, then, otherwise)

    def _follow_references(self) -> None:
        references = self.reader._references
        for keyword in ("$ref", "$dynamicRef", "$recursiveRef"):
            if keyword in self.keywords:
                target, name = references.resolve(self.place, keyword)
                if keyword != "$ref" and name in references.dynamic.get(target.base, ()):
                    target = references.dynamic[dict(self.scope).get(name, target.base)][name]
                self.rule.all_of.append(self.reader._rule(target, self.scope))
