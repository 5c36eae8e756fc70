"""A schema as the places that a stretch of text or a choice can fill."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import regex

from groundwire.claims.cutting import Assertion, in_words
from groundwire.claims.wording import as_question, is_judgement

Schema = dict[str, Any]
Kind = Literal["string", "integer", "number", "date", "boolean", "choice"]
Keys = tuple[str, ...]

_DEEPEST = 4
_NAMES = regex.compile(
    r"(?i)\b(?:names|who|part(?:y|ies)|signatories|people|companies|authors|lenders|directors)\b"
)
_SPANS = {None, "email", "uri", "uuid", "hostname", "ipv4", "ipv6"}


class Unreadable(Exception):
    """It has to be composed, as a list of objects or a summary does."""


@dataclass(frozen=True)
class Slot:
    keys: Keys
    about: Assertion
    """What its value will answer."""
    kind: Kind = "string"
    many: bool = False
    cited: bool = False
    items_cited: bool = False

    @property
    def is_own_name(self) -> bool:
        """Whether it names the thing that the whole answer is about."""
        return self.about.fields in (("name",), ("full name",)) and not self.many

    @property
    def asks_for_names(self) -> bool:
        return self.many and bool(_NAMES.search(as_question(self.about)))


@dataclass(frozen=True)
class Proposal:
    value: Any
    quote: str


def slots_of(schema: Schema, question: str | None) -> dict[str | None, list[Slot] | None]:
    """By top-level field, or under None for a root that has none. None where it is unreadable."""
    root = Slot((), Assertion("", "", question))
    fields = {} if is_cited(schema) else schema.get("properties", {})
    parts = {name: (field, _inner(root, name, field)) for name, field in fields.items()}
    found: dict[str | None, list[Slot] | None] = {}
    for name, (part, slot) in (parts or {None: (schema, root)}).items():
        try:
            found[name] = list(_slots(part, slot, schema))
        except Unreadable:
            found[name] = None
    return found


def _slots(part: Any, slot: Slot, root: Schema) -> Iterator[Slot]:
    part = plain(part, root)
    if is_cited(part):
        marked = replace(slot, items_cited=True) if slot.many else replace(slot, cited=True)
        yield from _slots(part["properties"]["value"], marked, root)
    elif part.get("properties") and not (slot.many or slot.cited) and len(slot.keys) < _DEEPEST:
        for name, field in part["properties"].items():
            yield from _slots(field, _inner(slot, name, field), root)
    elif part.get("type") == "array" and not slot.many and "prefixItems" not in part:
        yield from _slots(part.get("items"), replace(slot, many=True), root)
    elif is_judgement(slot.about) or part.get("x-quote"):
        raise Unreadable
    else:
        choices = [part["const"]] if "const" in part else part.get("enum", ())
        about = replace(slot.about, choices=tuple(each for each in choices if each is not None))
        described = replace(about, description=about.description or part.get("description", ""))
        yield replace(slot, about=described, kind="choice" if choices else _kind(part))


def _kind(part: Schema) -> Kind:
    match part.get("type"), part.get("format"):
        case "string", "date":
            return "date"
        case "string", form if form in _SPANS:
            return "string"
        case ("integer" | "number" | "boolean") as kind, _:
            return kind  # type: ignore[no-any-return]
    raise Unreadable


def _inner(slot: Slot, name: str, field: Any) -> Slot:
    said = field.get("description", "") if isinstance(field, dict) else ""
    about = replace(slot.about, fields=(*slot.about.fields, in_words(name)), description=said)
    return replace(slot, keys=(*slot.keys, name), about=about)


def plain(part: Any, root: Schema) -> Schema:
    """With references followed and null set aside. Of several scalar types, the first."""
    for _ in range(_DEEPEST):
        if not isinstance(part, dict):
            break
        if reference := part.get("$ref"):
            group, _, name = reference.removeprefix("#/").partition("/")
            part = root.get(group, {}).get(name) if group in ("$defs", "definitions") else None
        elif branches := part.get("anyOf") or part.get("oneOf"):
            rest = [each for each in branches if each != {"type": "null"}]
            simple = all(isinstance(each, dict) and "type" in each for each in rest)
            part = rest[0] if len(rest) == 1 or (rest and simple) else None
        elif isinstance(kinds := part.get("type"), list):
            return part | {"type": next((kind for kind in kinds if kind != "null"), None)}
        else:
            return part
    raise Unreadable


def is_cited(part: Schema) -> bool:
    fields = part.get("properties", {})
    return fields.keys() == {"quote", "value"} and "x-quote" in fields["quote"]


def written(slot: Slot, proposals: list[Proposal]) -> Any:
    """As a model would have written it. None if nothing was found."""

    def item(proposal: Proposal) -> Any:
        cited = {"quote": proposal.quote, "value": proposal.value}
        return cited if slot.items_cited else proposal.value

    if not proposals:
        return None
    value = list(map(item, proposals)) if slot.many else proposals[0].value
    return {"quote": proposals[0].quote, "value": value} if slot.cited else value


def nested(values: Mapping[Keys, Any]) -> Any:
    """An object in which nothing was found is None itself."""
    if () in values:
        return values[()]
    names = dict.fromkeys(keys[0] for keys in values)
    whole = {
        name: nested({keys[1:]: value for keys, value in values.items() if keys[0] == name})
        for name in names
    }
    return whole if any(value is not None for value in whole.values()) else None
