"""A schema as servers take it. What is left out here, the validator enforces all the same."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from groundwire.fields import Schema, resolver

TOOL = "reply"

_MOST_INLINED = 200
_MOST_GROWTH = 6000
_DEFINITIONS = ("$defs", "definitions")
_TYPED = {"type", "anyOf", "oneOf", "enum", "const", "$ref"}
_NEVER_STRICT = {"allOf", "prefixItems", "patternProperties"}
# Patterns and lengths are not among these: each server's grammar fails on different ones.
_STRICT_KEYWORDS = {
    *("type", "description", "enum", "const", "minItems", "maxItems", "multipleOf"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
}
_STRICT_FORMATS = ("date-time", "time", "date", "duration", "email", "ipv4", "ipv6", "uuid")


class _Inexpressible(Exception):
    """The schema cannot be written in the form that is asked for."""


def as_tool(schema: Schema) -> Schema:
    tool = {"name": TOOL, "description": "Give your reply.", "parameters": _inlined(schema)}
    return {"type": "function", "function": tool}


def as_response_format(schema: Schema) -> Schema:
    """Strict where the schema allows, since hosted servers enforce no other."""
    schema, strict = _inlined(schema), False
    # A recursive model's root is only a reference, and has to be an object.
    root = resolver(schema)(schema["$ref"]) if "$ref" in schema else {}
    root = root | {key: part for key, part in schema.items() if key != "$ref"}
    with suppress(_Inexpressible):
        if "anyOf" not in (narrowed := _strict(root)):
            schema, strict = narrowed, True
    named = {"name": TOOL, "strict": strict, "schema": schema}
    return {"type": "json_schema", "json_schema": named}


def _inlined(schema: Schema) -> Schema:
    """Without references, which Ollama drops. A recursive or huge schema has to keep them."""
    resolve = resolver(schema)

    def inline(part: Any, numbers: Iterator[int]) -> Any:
        if isinstance(part, list):
            return [inline(item, numbers) for item in part]
        if not isinstance(part, dict):
            return part
        if not isinstance(reference := part.get("$ref"), str):
            return {key: inline(value, numbers) for key, value in part.items()}
        if next(numbers) > _MOST_INLINED or not (target := resolve(reference)):
            raise _Inexpressible
        return inline(target | {key: part[key] for key in part if key != "$ref"}, numbers)

    try:
        body: Schema = inline({k: v for k, v in schema.items() if k not in _DEFINITIONS}, count())
    except (_Inexpressible, RecursionError):
        return schema
    # A definition that many fields share would be paid for once for each.
    return body if len(str(body)) <= len(str(schema)) + _MOST_GROWTH else schema


def _strict(schema: Any) -> Schema:
    """In OpenAI's subset, where each object is closed and each of its fields required."""
    if not isinstance(schema, dict) or _TYPED.isdisjoint(schema) or _NEVER_STRICT & set(schema):
        raise _Inexpressible
    if "$ref" in schema:
        return {"$ref": schema["$ref"]}
    strict = {key: value for key, value in schema.items() if key in _STRICT_KEYWORDS}
    if schema.get("format") in _STRICT_FORMATS:
        strict["format"] = schema["format"]
    if branches := schema.get("anyOf") or schema.get("oneOf"):
        strict["anyOf"] = [_strict(branch) for branch in branches]
    for group in ("properties", *_DEFINITIONS):
        if group in schema:
            strict[group] = {name: _strict(part) for name, part in schema[group].items()}
    if "array" in schema.get("type", ()):
        strict["items"] = _strict(schema.get("items"))
    if "object" in schema.get("type", ()) or "properties" in schema:
        fields, required = schema.get("properties", {}), schema.get("required", ())
        # To require a field that cannot be null would make the model invent its value.
        forced = any(name not in required and not _nullable(fields[name]) for name in fields)
        if forced or not fields or schema.get("additionalProperties") or {*required} - {*fields}:
            raise _Inexpressible
        strict |= {"required": list(fields), "additionalProperties": False}
    return strict


def _nullable(schema: Schema) -> bool:
    return "null" in schema.get("type", ()) or any(map(_nullable, schema.get("anyOf", ())))
