"""A schema as a tree of fields. References, unions and `Cited` are seen through, here alone.

A field's children are made when they are asked for, so a schema may be recursive or vast.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import regex

from groundwire.errors import SchemaError
from groundwire.validator.references import Place, References, entered

Schema = dict[str, Any]

_WORD_BREAK = regex.compile(r"[\s_-]+|(?<=\p{Ll}{2})(?=\p{Lu})|(?<=\p{L}{2})(?=\d)")


def root_field(schema: Schema | None) -> Field:
    root = entered(schema or {})
    return Field((root,), References(root))


@dataclass(frozen=True, eq=False)
class Field:
    _declarations: Sequence[Place]
    _references: References
    parent: Field | None = None
    key: str | None = None
    """None for the root, and for a list's items."""
    _given: Mapping[str, Any] | None = None

    @cached_property
    def path(self) -> tuple[str, ...]:
        """The keys that lead to it. A list's items have the list's own path."""
        outer = self.parent.path if self.parent else ()
        return outer if self.key is None else (*outer, self.key)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(map(in_words, self.path))

    @property
    def is_item(self) -> bool:
        return self.parent is not None and self.key is None

    @property
    def row(self) -> Field | None:
        """The nearest list item that it is, or lies in."""
        return self if self.is_item else self.parent and self.parent.row

    @property
    def is_declared(self) -> bool:
        """False under a key that the schema does not have."""
        if self.parent is None:
            return True
        return self.parent.is_declared and (self.is_item or bool(self._declarations))

    @property
    def is_required(self) -> bool:
        forms = self.parent.forms if self.parent else []
        return any(self.key in form.get("required", ()) for form in forms)

    @property
    def may_be_missing(self) -> bool:
        """Whether what holds it can do without it."""
        if self.parent is None or self.is_quote:
            return False
        return not self.parent.is_tuple if self.is_item else self.takes_null or not self.is_required

    @cached_property
    def is_record(self) -> bool:
        """Whether it is one kind of object, whose fields can each be written alone."""
        kinds = [form for form in self.forms if "properties" in form]
        is_one = len(kinds) == 1 and not kinds[0].get("additionalProperties") and not self.item
        return is_one and not (self.is_cited or any(e.is_quote for e in self.members.values()))

    @property
    def schema(self) -> Any:
        """As it was declared, with its references."""
        return self._declarations[0].schema if self._declarations else {}

    @cached_property
    def is_cited(self) -> bool:
        """Whether a model writes it as a quote and a value. All else here is of that value."""
        return any(_is_cited(place.schema) for place in self._places)

    @cached_property
    def is_quote(self) -> bool:
        return any(form.get("x-quote") for form in self.forms)

    @cached_property
    def forms(self) -> list[Schema]:
        """Every schema that may apply to it."""
        return [place.schema for place in self._own_places]

    @cached_property
    def description(self) -> str:
        """A list's description is that of its items too."""
        outer = self.parent.description if self.parent and self.is_item else ""
        declared = [place.schema for place in self._declarations] if self.key else []
        forms = (form for form in (*declared, *self.forms) if isinstance(form, Mapping))
        return outer or next((str(f["description"]) for f in forms if f.get("description")), "")

    @cached_property
    def types(self) -> list[str]:
        listed = (form.get("type", ()) for form in self.forms)
        kinds = (kind for each in listed for kind in ([each] if isinstance(each, str) else each))
        return list(dict.fromkeys(kinds))

    @cached_property
    def formats(self) -> list[str]:
        return [form["format"] for form in self.forms if "format" in form]

    @cached_property
    def choices(self) -> tuple[Any, ...]:
        allowed = ([f["const"]] if "const" in f else f.get("enum", ()) for f in self.forms)
        return tuple(each for listed in allowed for each in listed if each is not None)

    @property
    def takes_null(self) -> bool:
        listed = [[f["const"]] if "const" in f else f.get("enum", ()) for f in self.forms]
        untyped = not (self.types or any(listed) or self.members or self.is_cited)
        return "null" in self.types or untyped or any(None in each for each in listed)

    @cached_property
    def members(self) -> dict[str, Field]:
        """An object's declared fields, quotes among them."""
        keys = (key for form in self.forms for key in form.get("properties", ()))
        return {key: self._member(key) for key in dict.fromkeys(keys)}

    def member(self, key: str) -> Field:
        return self.members.get(key) or self._member(key)

    @cached_property
    def item(self) -> Field | None:
        """None unless it may be a list."""
        is_list = "array" in self.types or any("items" in form for form in self.forms)
        return self._item(None) if is_list else None

    def item_at(self, index: int) -> Field:
        return self._item(index) if self.is_tuple or not self.item else self.item

    def along(self, steps: Sequence[str]) -> Iterator[tuple[int, Field]]:
        """Each field that these steps lead through, with the number of steps that reach it."""
        field, is_inside = self, False
        for count, step in enumerate(steps, 1):
            if field.is_cited and not is_inside and step in ("quote", "value"):
                is_inside = True
                continue
            is_index = field.item is not None and step.isdecimal()
            field, is_inside = field.item_at(int(step)) if is_index else field.member(step), False
            yield count, field

    @cached_property
    def is_tuple(self) -> bool:
        return any(map(_fixed_items, self.forms))

    def holding(self, value: Mapping[str, Any]) -> Field:
        """Less a union's branches that are tagged for other objects than this one."""
        return self if all(_fits(f, value) for f in self.forms) else replace(self, _given=value)

    @cached_property
    def _own_places(self) -> list[Place]:
        return [place for place in self._places if not _is_cited(place.schema)]

    @cached_property
    def _places(self) -> list[Place]:
        found: dict[int, Place] = {}

        def add(places: Iterable[Place]) -> None:
            for place in places:
                schema = place.schema
                is_new = isinstance(schema, Mapping) and id(schema) not in found
                if is_new and _fits(schema, self._given or {}):
                    found[id(schema)] = place
                    add(self._standing_for(place))

        add(self._declarations)
        return list(found.values())

    def _standing_for(self, place: Place) -> Iterator[Place]:
        if _is_cited(place.schema):
            yield place.child("properties", "value")
        if isinstance(place.schema.get("$ref"), str):
            with suppress(SchemaError):  # The validator has refused it, if it matters.
                yield self._references.resolve(place, "$ref")[0]
        for keyword in ("anyOf", "oneOf", "allOf"):
            yield from (place.child(keyword, n) for n in range(len(place.schema.get(keyword, ()))))

    def _member(self, key: str) -> Field:
        def way(form: Schema) -> tuple[str, ...]:
            if key in form.get("properties", ()):
                return "properties", key
            return ("additionalProperties",) if "additionalProperties" in form else ()

        return self._child(way, key)

    def _item(self, index: int | None) -> Field:
        def way(form: Schema) -> tuple[str | int, ...]:
            if (fixed := _fixed_items(form)) and index is not None and index < len(form[fixed]):
                return fixed, index
            return ("items",) if "items" in form else ()

        return self._child(way, None)

    def _child(self, way: Callable[[Schema], tuple[str | int, ...]], key: str | None) -> Field:
        ways = ((place, way(place.schema)) for place in self._own_places)
        return Field([at.child(*keys) for at, keys in ways if keys], self._references, self, key)


def resolver(schema: Schema) -> Callable[[str], Schema]:
    """For code that rewrites a schema. A reference that cannot be followed gives an empty one."""
    root = entered(schema)
    references = References(root)

    def resolve(reference: str) -> Schema:
        try:
            place, _ = references.resolve(root._replace(schema={"$ref": reference}), "$ref")
        except SchemaError:
            return {}
        return place.schema if isinstance(place.schema, dict) else {}

    return resolve


def in_words(key: str) -> str:
    words = _WORD_BREAK.split(str(key))
    return " ".join(word.lower() if word.istitle() else word for word in words if word)


def _is_cited(schema: Schema) -> bool:
    fields = schema.get("properties", {})
    is_pair = fields.keys() == {"quote", "value"} and isinstance(fields["quote"], Mapping)
    return is_pair and bool(fields["quote"].get("x-quote"))


def _fixed_items(schema: Schema) -> str | None:
    """The keyword that lists a tuple's items, in a new draft or an old one."""
    return next((k for k in ("prefixItems", "items") if isinstance(schema.get(k), list)), None)


def _fits(schema: Schema, value: Mapping[str, Any]) -> bool:
    return all(
        part.get("const", value[key]) == value[key]
        for key, part in schema.get("properties", {}).items()
        if key in value and isinstance(part, Mapping)
    )
