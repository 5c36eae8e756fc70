"""What a schema means for a table: its columns, their types, and which of them have changed."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from hashlib import sha256
from typing import Any

from pydantic import TypeAdapter

from groundwire.fields import Field, root_field
from groundwire.generation.target import target_for
from groundwire.schemas.resources import parts_of

WHOLE_ANSWER = "answer"

Schema = dict[str, Any]
Steps = tuple[str | int, ...]

_DEFINITIONS = ("$defs", "definitions")
_DECIMAL = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
_TIMES = {"date": date.fromisoformat, "date-time": datetime.fromisoformat}


class Fields:
    """A field is known by its key in the output, which need not be the name that a model writes.

    `digests` has, for each field, a value that changes when its definition does.
    """

    def __init__(self, shown: Schema | None, keys: Mapping[str, str | None]) -> None:
        self._schema, self._keys, self._root = shown or {}, keys, root_field(shown)
        self.steps, self.at = cache(self._steps), cache(self._at)  # Rows have like paths.
        declared = () if self._root.is_cited else self._root.members
        self.names = {key: name for name in declared if (key := keys.get(name, name))}
        self.digests = _digests(self._schema, self.names)
        self.is_prose = shown is None

    def grew_from(self, earlier: "Fields") -> bool:
        """Whether only some fields of an object differ, so that the others' answers still hold."""

        def frame(schema: Schema) -> Schema:
            own = ("properties", "required", "title", "description", *_DEFINITIONS)
            return {keyword: part for keyword, part in schema.items() if keyword not in own}

        shared = self.digests.items() & earlier.digests.items()
        return bool(shared) and frame(self._schema) == frame(earlier._schema)

    def needed(self) -> list[str]:
        """The fields without which there is no answer."""
        return [
            key
            for key, name in self.names.items()
            if name in self._schema.get("required", ())
            and not {"null", "array"} & set(self._root.member(name).types)
        ]

    def _steps(self, pointer: str) -> Steps:
        """The way to a claim's value once each `Cited` is reduced. It starts with the field."""
        steps: list[str | int] = [] if self.names else [WHOLE_ANSWER]
        field, is_wrapped = self._root, self._root.is_cited
        for escaped in pointer.split("/")[1:]:
            step = escaped.replace("~1", "/").replace("~0", "~")
            if step == "value" and is_wrapped:
                is_wrapped = False
                continue
            if step.isdecimal() and (not self._schema or field.item):
                steps.append(int(step))
                field = field.item_at(int(step))
            else:
                steps.append(step if steps else self._keys.get(step) or step)
                field = field.member(step)
            is_wrapped = field.is_cited
        return tuple(steps) or (WHOLE_ANSWER,)

    def _at(self, steps: Steps) -> Field:
        key, *way = steps
        field = self._root
        for step in [self.names.get(str(key), key), *way] if self.names else way:
            field = field.item_at(step) if isinstance(step, int) else field.member(step)
        return field

    def typed(self, steps: Steps, value: Any) -> Any:
        """A date or a decimal as such, where JSON has only a string for it."""
        if not isinstance(value, str):
            return value
        field = self.at(steps)
        if "number" in field.types and _DECIMAL.fullmatch(value):
            return Decimal(value)
        for read in filter(None, map(_TIMES.get, field.formats)):
            with suppress(ValueError):
                return value if getattr(time := read(value), "tzinfo", None) else time
        return value

    def is_number(self, key: str) -> bool:
        return kind_of(self.at((key,))) in ("number", "integer")


def fields_of(schema: Any) -> Fields:
    return Fields(None if schema is None else target_for(schema).json_schema, output_keys(schema))


def kind_of(field: Field) -> str:
    """What a person would type there."""
    if field.choices:
        return "choice"
    if field.item:
        return "list"
    if field.members:
        return "record"
    if "date" in field.formats:
        return "date"
    return next((kind for kind in ("number", "integer", "boolean") if kind in field.types), "text")


def output_keys(schema: Any) -> dict[str, str | None]:
    """From the name that a model writes to the key that Pydantic dumps, or None if it does not."""
    if isinstance(schema, dict | bool | None):
        return {}
    adapter = schema if isinstance(schema, TypeAdapter) else TypeAdapter(schema)
    keys: dict[str, str | None] = {}
    for _, _, siblings in parts_of(adapter.core_schema):
        for name, field in siblings.items():
            alias = field.get("validation_alias", name)
            while isinstance(alias, list):  # Choices, of which the first is shown.
                alias = alias[0]
            key = field.get("serialization_alias", name)
            keys.setdefault(alias, None if field.get("serialization_exclude") else key)
    return keys


def _digests(root: Schema, names: Mapping[str, str]) -> dict[str, str]:
    """Progress files store these, so neither what is hashed nor its order may ever change."""

    def defined(reference: str) -> Any:
        place, _, name = reference.removeprefix("#/").partition("/")
        return root.get(place, {}).get(name) if place in _DEFINITIONS else None

    def digest(schema: Any) -> str:
        texts = [json.dumps(schema, sort_keys=True)]
        for text in texts:
            for reference in re.findall(r'"\$ref": "(.*?)"', text):
                definition = json.dumps(defined(reference), sort_keys=True)
                texts += [definition] * (definition not in texts)
        return sha256("".join(texts).encode()).hexdigest()[:12]

    parts = [root]
    for part in parts:
        branches = (one for key in ("anyOf", "oneOf", "allOf") for one in part.get(key, ()))
        for one in (defined(part.get("$ref", "")), *branches):
            parts += [one] * (isinstance(one, dict) and all(one is not seen for seen in parts))
    return {
        key: digest([part.get("properties", {}).get(name) for part in parts])
        for key, name in names.items()
    } or {WHOLE_ANSWER: digest(root)}
