"""What a schema means for a table: its columns, their types, and which of them have changed."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from hashlib import sha256
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import from_json

from groundwire.schemas.resources import parts_of

WHOLE_ANSWER = "answer"

Schema = dict[str, Any]
Steps = tuple[str | int, ...]

_DEFINITIONS = ("$defs", "definitions")
_DECIMAL = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
_TRUTHS = {"yes": "true", "no": "false"}
_TIMES = {"date": date.fromisoformat, "date-time": datetime.fromisoformat}


class Fields:
    """A field is known by its key in the output, which need not be the name that a model writes.

    `digests` has, for each field, a value that changes when its definition does.
    """

    def __init__(self, shown: Schema | None, keys: Mapping[str, str | None]) -> None:
        self._root, self._keys = shown or {}, keys
        self.steps, self._at = cache(self._steps), cache(self._parts_at)  # Rows have like paths.
        parts = list(self._expanded([self._root]))
        declared = [name for one in parts if not _is_cited(one) for name in _properties(one)]
        self.names = {key: name for name in declared if (key := keys.get(name, name))}
        self.digests = {
            key: self._digest([_properties(part).get(name) for part in parts])
            for key, name in self.names.items()
        } or {WHOLE_ANSWER: self._digest(self._root)}

    def grew_from(self, earlier: "Fields") -> bool:
        """Whether only some fields of an object differ, so that the others' answers still hold."""

        def frame(schema: Schema) -> Schema:
            own = ("properties", "required", "title", "description", *_DEFINITIONS)
            return {keyword: part for keyword, part in schema.items() if keyword not in own}

        shared = self.digests.items() & earlier.digests.items()
        return bool(shared) and frame(self._root) == frame(earlier._root)

    def needed(self) -> list[str]:
        """The fields without which there is no answer."""
        return [
            key
            for key, name in self.names.items()
            if name in self._root.get("required", ())
            and not {"null", "array"} & _types(self._within([self._root], name))
        ]

    def _steps(self, pointer: str) -> Steps:
        """The way to a claim's value once each `Cited` is reduced. It starts with the field."""
        steps: list[str | int] = [] if self.names else [WHOLE_ANSWER]
        parts = list(self._expanded([self._root]))
        for escaped in pointer.split("/")[1:]:
            step = escaped.replace("~1", "/").replace("~0", "~")
            if step == "value" and any(map(_is_cited, parts)):
                parts = self._within(parts, step)
            elif step.isdecimal() and (not self._root or "array" in _types(parts)):
                steps.append(int(step))
                parts = self._within(parts, int(step))
            else:
                steps.append(step if steps else self._keys.get(step) or step)
                parts = self._within(parts, step)
        return tuple(steps) or (WHOLE_ANSWER,)

    def typed(self, steps: Steps, value: Any) -> Any:
        """A date or a decimal as such, where JSON has only a string for it."""
        if not isinstance(value, str):
            return value
        parts = self._at(steps)
        if "number" in _types(parts) and _DECIMAL.fullmatch(value):
            return Decimal(value)
        for read in filter(None, (_TIMES.get(part.get("format", "")) for part in parts)):
            with suppress(ValueError):
                return value if getattr(time := read(value), "tzinfo", None) else time
        return value

    def is_number(self, key: str) -> bool:
        return bool({"number", "integer"} & _types(self._at((key,))))

    def read(self, key: str, text: str) -> Any:
        """What a person typed, as the JSON data that the field holds. Failing that, as it is."""
        types = _types(self._at((key,)))
        if "string" in types or not (types and text):
            return text
        with suppress(ValueError):
            return from_json(_TRUTHS.get(text.lower(), text), allow_inf_nan=False)
        return [item.strip() for item in text.split(";")] if "array" in types else text

    def _parts_at(self, steps: Steps) -> list[Schema]:
        key, *way = steps
        parts = [self._root]
        for step in [self.names.get(str(key), key), *way] if self.names else way:
            parts = self._within(self._uncited(parts), step)
        return self._uncited(parts)

    def _uncited(self, parts: list[Schema]) -> list[Schema]:
        parts = list(self._expanded(parts))
        return parts + self._within(list(filter(_is_cited, parts)), "value")

    def _within(self, parts: list[Schema], step: str | int) -> list[Schema]:
        inner = (
            [*part.get("prefixItems", ())[step:], part.get("items")][0]
            if isinstance(step, int)
            else _properties(part).get(step, part.get("additionalProperties"))
            for part in parts
        )
        return list(self._expanded(list(inner)))

    def _expanded(self, schemas: list[Any]) -> Iterator[Schema]:
        """Each schema, what it refers to, and the branches that it combines."""
        waiting, seen = list(schemas), set()
        for part in waiting:
            if isinstance(part, dict) and id(part) not in seen:
                seen.add(id(part))
                yield part
                waiting.append(self._defined(part.get("$ref", "")))
                waiting += [one for key in ("anyOf", "oneOf", "allOf") for one in part.get(key, ())]

    def _defined(self, reference: str) -> Any:
        place, _, name = reference.removeprefix("#/").partition("/")
        return self._root.get(place, {}).get(name) if place in _DEFINITIONS else None

    def _digest(self, schema: Any) -> str:
        texts = [json.dumps(schema, sort_keys=True)]
        for text in texts:
            for reference in re.findall(r'"\$ref": "(.*?)"', text):
                defined = json.dumps(self._defined(reference), sort_keys=True)
                texts += [defined] * (defined not in texts)
        return sha256("".join(texts).encode()).hexdigest()[:12]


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


def _properties(schema: Schema) -> Schema:
    properties: Schema = schema.get("properties", {})
    return properties


def _types(parts: list[Schema]) -> set[str]:
    listed = (part.get("type", ()) for part in parts)
    return {kind for kinds in listed for kind in ([kinds] if isinstance(kinds, str) else kinds)}


def _is_cited(schema: Schema) -> bool:
    quote = _properties(schema).get("quote")
    is_quote = isinstance(quote, dict) and "x-quote" in quote
    return is_quote and _properties(schema).keys() == {"quote", "value"}
