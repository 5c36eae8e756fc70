"""A schema's branches: the values and lists that can each be asked for alone."""

import json
import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any

from groundwire.fields import Field, Schema
from groundwire.generation.target import Target
from groundwire.language.words import pieces_of

Path = tuple[str, ...]

_DEEPEST, _FEW = 4, 20
_NAMING_SCHEMAS = ("properties", "$defs", "definitions")
_HOLDING_SCHEMAS = ("items", "anyOf", "oneOf", "allOf")
_WORDS = ("title", "description")
_REFERENCE = re.compile(r'"\$(?:ref|dynamicRef)": "([^"]*)"')
_TO_A_DEFINITION = re.compile(r"#/(\$defs|definitions)/([^/~%]+)")
# A value's key and spelling, in tokens, beside those of the key's own letters.
_TOKENS_PER_VALUE = 7


@lru_cache(maxsize=64)
def branches_of(target: Target) -> dict[Path, Field]:
    """Only the root, if it refers to its own parts, which a smaller schema might lack."""
    references = _REFERENCE.findall(json.dumps(target.json_schema, default=str))
    is_divisible = all(map(_TO_A_DEFINITION.fullmatch, references))
    found = _branches(target.field) if is_divisible else [target.field]
    return {field.path: field for field in found}


def _branches(field: Field) -> Iterator[Field]:
    if field.is_record and field.members and len(field.path) < _DEEPEST:
        for member in field.members.values():
            yield from _branches(member)
    else:
        yield field


def branch_of(field: Field, branches: Collection[Path]) -> Path | None:
    """None for an object that holds branches."""
    paths = (field.path[:depth] for depth in range(len(field.path) + 1))
    return next((path for path in paths if path in branches), None)


def reply_tokens(field: Field, depth: int = _DEEPEST) -> int:
    """About what it takes to write one value, or one item of a list."""
    inner = field.item or field
    own = _TOKENS_PER_VALUE * (4 if inner.is_cited or inner.is_quote else 1)
    parts = sum(reply_tokens(each, depth - 1) for each in inner.members.values()) if depth else 0
    return len(field.key or "") // 4 + (parts + own * inner.is_cited or own)


def with_branches(target: Target, wanted: Collection[Path]) -> Schema:
    """For sources that may lack any of them: each may be null, and a list as short as it is."""
    if () in wanted:
        return {key: part for key, part in target.json_schema.items() if key != "minItems"}
    holders = {path[:depth] for path in wanted for depth in range(len(path))}

    def record(field: Field) -> Schema:
        fields = {
            key: _or_null(_lean(record(member) if member.path in holders else member.schema, key))
            for key, member in field.members.items()
            if member.path in holders or member.path in wanted
        }
        described = {"description": field.description} if field.description else {}
        # Among many fields most are null in any one part, and need not be spelt out.
        required = {"required": list(fields)} if len(wanted) <= _FEW else {}
        closed = required | {"additionalProperties": False}
        return {"type": "object", "properties": fields, **closed, **described}

    body = record(target.field)
    dialect = {key: part for key, part in target.json_schema.items() if key == "$schema"}
    definitions: Schema = _lean(definitions_for(body, target.json_schema))
    return dialect | body | definitions


def _lean(schema: Any, name: str = "") -> Any:
    """Without keywords of the caller's own, and words that only repeat its name, since it is paid
    for in every part. No keyword of JSON Schema has an underscore."""
    if isinstance(schema, list):
        return [_lean(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    lean = {key: part for key, part in schema.items() if "_" not in key}
    for key in lean.keys() & _NAMING_SCHEMAS:
        lean[key] = {inner: _lean(part, inner) for inner, part in lean[key].items()}
    for key in lean.keys() & _HOLDING_SCHEMAS:
        lean[key] = _lean(lean[key])
    for key in lean.keys() & _WORDS:
        label, _, rest = str(lean[key]).partition(": ")
        if name and pieces_of(label) == pieces_of(name):
            lean[key] = rest
    return {key: part for key, part in lean.items() if part or key not in _WORDS}


def _or_null(schema: Any) -> Any:
    if not isinstance(schema, dict) or {"type": "null"} in schema.get("anyOf", ()):
        return schema
    words = {key: schema[key] for key in _WORDS if key in schema}
    rest = {key: part for key, part in schema.items() if key not in (*words, "minItems")}
    if rest.get("type") == "array" and rest.keys() <= {"type", "items"}:
        return rest | {"type": ["array", "null"]} | words
    return {"anyOf": [rest, {"type": "null"}], **words}


def definitions_for(body: Schema, whole: Schema) -> Schema:
    """Those that the body needs."""
    needed: dict[str, Schema] = {}
    waiting = [body]
    while waiting:
        for reference in _REFERENCE.findall(json.dumps(waiting.pop(), default=str)):
            group, name = json.loads(f'"{reference}"').split("/")[1:]
            if name not in needed.setdefault(group, {}):
                needed[group][name] = whole[group][name]
                waiting.append(whole[group][name])
    return needed
