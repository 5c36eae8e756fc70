"""Where a `$ref` leads: identifiers, anchors and pointers in one document. Nothing is fetched."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote, urljoin

from groundwire.errors import SchemaError

LATEST = 2020
_DRAFTS = {"draft-04": 4, "draft-06": 6, "draft-07": 7, "2019-09": 2019}
_BY_NAME = {"$defs", "definitions", "properties", "patternProperties"}
_BY_NAME |= {"dependencies", "dependentSchemas"}
_DIRECT = {"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "propertyNames", "contains"}
_DIRECT |= {"items", "prefixItems", "additionalItems", "additionalProperties"}
_DIRECT |= {"unevaluatedItems", "unevaluatedProperties"}
_UNNAMED = "https://schema.invalid/root"


class Place(NamedTuple):
    """A subschema, with what it inherits from those around it."""

    schema: Any
    base: str
    draft: int | None  # None where no `$schema` says
    pointer: str

    def child(self, *keys: str | int) -> Place:
        schema = self.schema
        for key in keys:
            schema = schema[key]
        pointer = self.pointer + "".join(f"/{key}" for key in keys)
        return entered(schema, self.base, self.draft, pointer)

    def error(self, problem: str) -> SchemaError:
        return SchemaError(f"The schema at {self.pointer} {problem}")


def entered(
    schema: Any, base: str = _UNNAMED, draft: int | None = None, pointer: str = "#"
) -> Place:
    if isinstance(schema, Mapping):
        if isinstance(uri := schema.get("$schema"), str):
            if any(f"json-schema.org/draft-0{old}" in uri for old in range(4)):
                raise SchemaError(f"$schema {uri} is not supported. Use draft 4 or later.")
            draft = next((number for name, number in _DRAFTS.items() if name in uri), LATEST)
        base = _joined(base, _identifier(schema, draft))[0]
    return Place(schema, base, draft, pointer)


def _identifier(schema: Mapping[str, Any], draft: int | None) -> str:
    identifier = schema.get("id" if draft == 4 else "$id")
    overridden = "$ref" in schema and (draft or LATEST) <= 7
    return identifier if isinstance(identifier, str) and not overridden else ""


def _joined(base: str, reference: str) -> tuple[str, str]:
    address, _, fragment = reference.partition("#")
    try:
        return urljoin(base, address) if address else base, unquote(fragment)
    except ValueError as error:
        raise SchemaError(f"{reference!r} is not a valid reference: {error}") from None


class References:
    def __init__(self, root: Place) -> None:
        self._named: dict[tuple[str, str], Place] = {(root.base, ""): root}
        self.dynamic: dict[str, dict[str, Place]] = {}  # by resource, then by name
        places, seen = [root], set()
        for place in places:
            if isinstance(place.schema, Mapping) and id(place.schema) not in seen:
                seen.add(id(place.schema))
                self._register(place)
                places += _subschemas(place)

    def _register(self, place: Place) -> None:
        schema, base = place.schema, place.base
        self._named.setdefault((base, ""), place)
        dynamic = "" if schema.get("$recursiveAnchor") is True else schema.get("$dynamicAnchor")
        for anchor in (
            _identifier(schema, place.draft).partition("#")[2],
            schema.get("$anchor"),
            dynamic,
        ):
            if isinstance(anchor, str):
                self._named.setdefault((base, anchor), place)
        if isinstance(dynamic, str):
            self.dynamic.setdefault(base, {})[dynamic] = place

    def resolve(self, origin: Place, keyword: str) -> tuple[Place, str]:
        """The target of the reference under this keyword, and the fragment that named it."""
        reference = origin.schema[keyword]
        address, fragment = _joined(origin.base, reference)
        place = self._named.get((address, ""))
        if place is None:
            raise origin.error(
                f"has a {keyword} to another document, {reference}. "
                "Remote references are never fetched: put that schema under $defs."
            )
        try:
            if not fragment.startswith("/"):
                return self._named[address, fragment], fragment
            for token in fragment.split("/")[1:]:
                key = token.replace("~1", "/").replace("~0", "~")
                place = place.child(int(key) if isinstance(place.schema, list | tuple) else key)
        except (LookupError, TypeError, ValueError):
            raise origin.error(f"has a {keyword} that leads nowhere: {reference}") from None
        return place, fragment


def _subschemas(place: Place) -> Iterator[Place]:
    for keyword, value in place.schema.items():
        if keyword in _BY_NAME and isinstance(value, Mapping):
            yield from (place.child(keyword, name) for name in value)
        elif keyword in _DIRECT and isinstance(value, list | tuple):
            yield from (place.child(keyword, index) for index in range(len(value)))
        elif keyword in _DIRECT:
            yield place.child(keyword)
