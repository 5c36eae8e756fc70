"""Reads a Pydantic type into rules that pass all that `validate_json` would.

The core schema is read, not the JSON Schema, which knows nothing of coercions, aliases or
validators. No function of the user's is ever run; what one could repair is let through.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from pydantic import PydanticUndefinedAnnotation, PydanticUserError, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import SchemaError as CoreSchemaError
from pydantic_core import to_jsonable_python

from groundwire.errors import SchemaError
from groundwire.validator.patterns import Pattern
from groundwire.validator.pydantic_leaves import LEAVES, CoreSchema, judged, leaf
from groundwire.validator.rules import ANYTHING, NOTHING, Rule, Span, enumeration, only

Choices = Mapping[tuple[type, str], Collection[Any]]

_INNER = {
    "definitions": "schema",
    "function-after": "schema",
    "custom-error": "schema",
    "call": "arguments_schema",
    "json-or-python": "json_schema",
}
_REWRITERS = ("function-before", "function-wrap", "function-plain")
_ARRAYS = ("list", "set", "frozenset", "generator", "deque")
_NOT_SCHEMAS = ("metadata", "serialization", "default", "config", "computed_fields", "expected")


def read_type(annotation: Any, choices: Choices) -> tuple[Any, Rule, dict[str, Pattern]]:
    """The JSON Schema to show, the lax rule, and the patterns in Pydantic's own dialects."""
    if isinstance(annotation, str | list):
        raise SchemaError(f"A schema is a type or a JSON Schema object, not {annotation!r:.80}.")
    marked: set[int] = set()
    try:
        adapter = annotation if isinstance(annotation, TypeAdapter) else TypeAdapter(annotation)
        shown = adapter.json_schema(schema_generator=_generator(choices, marked))
    except (PydanticUserError, PydanticUndefinedAnnotation, CoreSchemaError, TypeError) as error:
        reason = str(error).partition("\n")[0]
        raise SchemaError(f"{annotation!r:.80} cannot be used as a schema: {reason}") from error
    reader = _Reader(adapter.core_schema, choices, marked, adapter._config or {})
    if unknown := [field for field in choices if field not in reader.narrowed]:
        owner, name = unknown[0]
        raise SchemaError(f"choices name {owner.__name__}.{name}, which is no field of the schema.")
    return shown, reader.root, reader.patterns


def _fields(schema: CoreSchema) -> dict[str, CoreSchema]:
    fields = schema["fields"]
    if isinstance(fields, Mapping):
        return dict(fields)
    return {field["name"]: field for field in fields}


def _paths(name: str, field: CoreSchema, config: CoreSchema) -> list[list[str | int]]:
    """Where a field's value is looked for, in order."""
    alias = field.get("validation_alias")
    if alias is None or config.get("validate_by_alias") is False:
        return [[name]]
    paths: list[Any] = [[alias]] if isinstance(alias, str) else alias
    paths = paths if isinstance(paths[0], list) else [paths]
    return [*paths, [name]] if config.get("validate_by_name") else paths


def _parts(schema: Any) -> Iterator[CoreSchema]:
    """The schema and every mapping inside it, references not followed."""
    if isinstance(schema, Mapping):
        is_schema = isinstance(schema.get("type"), str)
        if is_schema:
            yield schema
        schema = [v for k, v in schema.items() if not (is_schema and k in _NOT_SCHEMAS)]
    if isinstance(schema, list | tuple):
        for part in schema:
            yield from _parts(part)


def _narrowed(
    choices: Choices, owner: type | None, name: str, field: CoreSchema
) -> list[Any] | None:
    allowed = choices.get((owner, name)) if owner else None
    if allowed is None:
        return None
    inner = field["schema"]
    while inner["type"] != "nullable" and "schema" in inner:
        inner = inner["schema"]
    values: list[Any] = to_jsonable_python(list(allowed))
    return [*values, None] if inner["type"] == "nullable" and None not in values else values


def _generator(choices: Choices, marked: set[int]) -> type[GenerateJsonSchema]:
    """Shows the choices, and adds to `marked` the id of each core schema shown as a quote."""

    class Narrowing(GenerateJsonSchema):
        owners: tuple[type, ...] = ()

        def generate_inner(self, schema: Any) -> Any:
            outer = self.owners
            if schema["type"] in ("model", "dataclass", "typed-dict"):
                self.owners = (*outer, schema.get("cls"))
            try:
                shown = super().generate_inner(schema)
            finally:
                self.owners = outer
            if shown.get("x-quote") is True:
                marked.add(id(schema))
            if schema["type"] in ("model-fields", "dataclass-args") and outer:
                for name, field in _fields(schema).items():
                    values = _narrowed(choices, outer[-1], name, field)
                    keys = [str(path[0]) for path in _paths(name, field, {}) if len(path) == 1]
                    key = next((k for k in [*keys, name] if k in shown["properties"]), None)
                    if values is not None and key is not None:
                        shown["properties"][key] = {**shown["properties"][key], "enum": values}
            return shown

    return Narrowing


def _quoted(rule: Rule) -> Rule:
    """Nothing else may stand for a quote, or a coercion could make an unchecked string of it."""
    return Rule(only("string", "null"), all_of=[rule], quote=True)


class _Reader:
    """`loose` is set below a function that may rewrite its input.

    There, only the way to quotes and choices is enforced, since nothing else would check them.
    """

    def __init__(
        self, root: CoreSchema, choices: Choices, marked: set[int], config: CoreSchema
    ) -> None:
        self.narrowed: set[tuple[type | None, str]] = set()
        self._marked = marked
        self.patterns: dict[str, Pattern] = {}
        self._choices = choices
        self._definitions = {part["ref"]: part for part in _parts(root) if "ref" in part}
        self._referenced: dict[tuple[str, str, bool], Rule] = {}
        self._root_config = config
        self._guards: set[str] = set()
        others = self._definitions
        while found := {ref for ref, definition in others.items() if self._guarded(definition)}:
            self._guards |= found
            others = {ref: definition for ref, definition in others.items() if ref not in found}
        self.root = self._rule(root, config, loose=False)

    def _is_quote(self, schema: CoreSchema) -> bool:
        metadata = schema.get("metadata") or {}
        extras = (metadata.get("pydantic_js_extra"), metadata.get("pydantic_js_updates"))
        declared = any(isinstance(e, Mapping) and e.get("x-quote") is True for e in extras)
        return declared or id(schema) in self._marked

    def _guarded(self, schema: CoreSchema) -> bool:
        """Whether a quote or a choice lies within."""
        owners = {owner for owner, _ in self._choices}
        return any(
            self._is_quote(part)
            or part.get("cls") in owners
            or part.get("schema_ref") in self._guards
            for part in _parts(schema)
        )

    def _rule(
        self, schema: CoreSchema, config: CoreSchema, loose: bool, owner: type | None = None
    ) -> Rule:
        if loose and not self._guarded(schema) and not any(o is owner for o, _ in self._choices):
            return ANYTHING
        rule = self._unmarked(schema, config, loose, owner)
        return _quoted(rule) if self._is_quote(schema) else rule

    def _unmarked(
        self, schema: CoreSchema, config: CoreSchema, loose: bool, owner: type | None
    ) -> Rule:
        kind = schema["type"]

        def inner(part: CoreSchema | None, looser: bool = False) -> Rule:
            return self._rule(part, config, loose or looser, owner) if part else ANYTHING

        if kind in LEAVES:
            return ANYTHING if loose else leaf(schema, config, self.patterns)
        if kind in _INNER:
            return inner(schema[_INNER[kind]])
        if kind in _ARRAYS:
            return _array(schema, inner(schema.get("items_schema"), kind == "generator"), loose)
        if kind in _REWRITERS:
            if not loose and _is_pydantics_own(schema):
                return judged(schema, config, None)
            return inner(schema.get("schema"), looser=True)
        match kind:
            case "default":
                return inner(schema["schema"], looser=schema.get("on_error", "raise") != "raise")
            case "nullable":
                return Rule(any_of=[[inner(schema["schema"]), Rule(only("null"))]])
            case "union" | "tagged-union":
                return Rule(any_of=[[inner(choice) for choice in _alternatives(schema)]])
            case "lax-or-strict":
                return Rule(any_of=[[inner(schema["lax_schema"]), inner(schema["strict_schema"])]])
            case "chain":
                return inner(schema["steps"][0])
            case "json":
                return Rule(only("string"))
            case "tuple":
                return _tuple(schema, [inner(item) for item in schema["items_schema"]], loose)
            case "dict" | "frozendict" | "ordered-dict" | "counter":
                return _mapping(
                    schema,
                    inner(schema.get("keys_schema")),
                    inner(schema.get("values_schema")),
                    loose,
                )
            case "definition-ref":
                return self._reference(schema["schema_ref"], config, loose)
            case "model" | "dataclass":
                own = schema.get("config", {})
                loose = loose or bool(schema.get("custom_init"))
                return self._rule(schema["schema"], own, loose, schema["cls"])
            case "model-fields" | "dataclass-args":
                return self._object(schema, config, loose, owner)
            case "typed-dict":
                return self._object(schema, schema.get("config", config), loose, None)
            case "arguments" | "named-tuple":
                return self._named_tuple(schema, config, loose)
        return ANYTHING

    def _reference(self, ref: str, config: CoreSchema, loose: bool) -> Rule:
        """A shared definition may be built with the settings of any model that holds it."""
        target = self._definitions[ref]
        configs = [{}] if "config" in target else [config, self._root_config, {}]
        rules = []
        for each in configs:
            settings = {name: value for name, value in each.items() if name != "title"}
            key = (ref, repr(settings), loose)
            if key not in self._referenced:
                rule = self._referenced[key] = Rule()
                rule.all_of = [self._rule(target, each, loose)]
            rules.append(self._referenced[key])
        return Rule(any_of=[list(dict.fromkeys(rules))])

    def _object(
        self, schema: CoreSchema, config: CoreSchema, loose: bool, owner: type | None
    ) -> Rule:
        rule = Rule(only("object"))
        properties = rule.properties = {}
        for name, field in _fields(schema).items():
            values = _narrowed(self._choices, owner, name, field)
            self.narrowed.add((owner, name))
            guarded = values is not None or self._guarded(field)
            paths = _paths(name, field, config)
            for rank, path in enumerate(paths):
                # A later alias is not even read if an earlier one turns up.
                member = self._field(field, config, loose or rank > 0, values)
                for step in reversed(path[1:]):
                    member = _at(step, member) if guarded else ANYTHING
                key = str(path[0])
                properties[key] = (
                    Rule(all_of=[properties[key], member]) if key in properties else member
                )
            needed = field.get("required", schema.get("total", True)) and field.get("init", True)
            if needed and not _has_default(field["schema"]) and (guarded or not loose):
                rule.required.append(tuple(dict.fromkeys(str(path[0]) for path in paths)))
        extra = schema.get("extra_behavior") or config.get("extra_fields_behavior")
        if extra == "forbid" and not loose:
            rule.additional = NOTHING
        elif extra == "allow" or loose:
            extras = schema.get("extras_schema")
            rule.additional = self._rule(extras, config, loose) if extras else ANYTHING
        return rule

    def _field(
        self, field: CoreSchema, config: CoreSchema, loose: bool, values: list[Any] | None
    ) -> Rule:
        if values is not None:
            return enumeration(values)
        rule = self._rule(field["schema"], config, loose or not field.get("init", True))
        return _quoted(rule) if self._is_quote(field) else rule

    def _named_tuple(self, schema: CoreSchema, config: CoreSchema, loose: bool) -> Rule:
        fields = schema.get("arguments_schema") or schema.get("fields") or []
        rules = [self._field(field, config, loose, None) for field in fields]
        if "var_args_schema" in schema or "var_kwargs_schema" in schema:
            return Rule(only("array", "object"))
        named = {
            field["name"]: rule
            for field, rule in zip(fields, rules, strict=True)
            if not (field.get("alias") or field.get("validation_alias"))
        }
        return Rule(only("array", "object"), prefix=rules, properties=named)


def _has_default(schema: CoreSchema) -> bool:
    return bool(schema["type"] == "default")


def _is_pydantics_own(schema: CoreSchema) -> bool:
    """A scalar such as a URL, whose functions are safe to run."""
    parts = list(_parts(schema))
    functions = [part["function"] for part in parts if callable(part.get("function"))]
    modules = [str(getattr(function, "__module__", "")) for function in functions]
    return all(module == "pydantic.networks" for module in modules) and all(
        part["type"] in LEAVES or "function" in part for part in parts
    )


def _alternatives(schema: CoreSchema) -> list[CoreSchema]:
    choices = schema["choices"]
    if isinstance(choices, Mapping):
        return list({id(choice): choice for choice in choices.values()}.values())
    return [choice[0] if isinstance(choice, tuple) else choice for choice in choices]


def _count(schema: CoreSchema) -> Span:
    most = schema.get("max_length")
    return Span(schema.get("min_length") or 0, math.inf if most is None else most)


def _array(schema: CoreSchema, items: Rule, loose: bool) -> Rule:
    if schema["type"] == "generator" and items is ANYTHING:
        return ANYTHING
    rule = Rule(only("array"), items=items)
    if not loose and schema["type"] != "generator":
        least, most = _count(schema)
        # Repeats in a set do not count, and neither do items that a validator omits.
        counts_all = schema["type"] == "list" and not _may_omit(schema.get("items_schema"))
        rule.item_count = Span(least, most if counts_all else math.inf)
    return rule


def _may_omit(schema: CoreSchema | None) -> bool:
    kind = schema["type"] if schema else ""
    if schema and kind in ("nullable", "union"):
        return any(map(_may_omit, _alternatives(schema) if kind == "union" else [schema["schema"]]))
    return kind == "default" or kind.startswith("function")


def _tuple(schema: CoreSchema, items: list[Rule], loose: bool) -> Rule:
    repeated = schema.get("variadic_item_index")
    if repeated is None:
        needed = sum(not _has_default(item) for item in schema["items_schema"])
        count = Span(0, math.inf) if loose else Span(needed, len(items))
        return Rule(only("array"), prefix=items, item_count=count)
    rest = Rule(any_of=[items[repeated:]])
    rule = _array(
        {**schema, "type": "list", "items_schema": schema["items_schema"][repeated]}, rest, loose
    )
    rule.prefix = items[:repeated]
    return rule


def _mapping(schema: CoreSchema, keys: Rule, values: Rule, loose: bool) -> Rule:
    rule = Rule(only("object"), additional=values)
    if not loose:
        # A key is a string even where its type is strict, and two keys may become one.
        plain = schema.get("keys_schema", {}).get("type") in ("str", "int", "float", "bool")
        if (plain and "string" in keys.kinds) or keys.values is not None:
            rule.names = keys
        rule.key_count = Span(_count(schema).least)
    return rule


def _at(step: str | int, rule: Rule) -> Rule:
    if isinstance(step, str):
        return Rule(properties={step: rule})
    return Rule(prefix=[*[ANYTHING] * step, rule]) if step >= 0 else Rule(items=rule)
