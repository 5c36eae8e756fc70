"""An answer cut into assertions: each leaf value, with all that tells what it answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any
from urllib.parse import unquote

import regex

from groundwire.runtime.threads import checkpoint
from groundwire.schemas.claims import Citation, Claim
from groundwire.validator.violation import pointer

Schema = dict[str, Any]

_MOST_SIBLINGS = 30
_CITED_KEYS = {"quote", "value", "url", "page"}
_NAMING = regex.compile(r"(?:^| )(?:name|title)$")
_WORD_BREAK = regex.compile(r"[\s_-]+|(?<=\p{Ll}{2})(?=\p{Lu})|(?<=\p{L}{2})(?=\d)")


@dataclass(frozen=True)
class Assertion:
    """A claim that is yet to be checked."""

    path: str
    value: Any
    question: str | None = None
    fields: tuple[str, ...] = ()
    """The names of the fields that lead to the value, in plain words, outermost first."""
    description: str = ""
    subject: str = ""
    """What the value is about, where a sibling names it: the tower whose height this is."""
    siblings: tuple[tuple[str, Any], ...] = ()
    """The other fields of its list item."""
    member: bool = False
    """Whether the value is an item of a list, or names one."""
    choices: tuple[Any, ...] = ()
    """All the values that an enum allows."""
    quote: str = ""
    """Where the writer says that it is. This is a hint, and proves nothing."""
    prose: bool = False
    declared: bool = True
    """False under a key that the schema does not have."""

    def unchecked(self, reason: str | None) -> Claim:
        return Claim(path=self.path, value=self.value, verdict="unchecked", reason=reason)

    def judged(self, confidence: float, citations: list[Citation], against: str | None) -> Claim:
        return Claim(
            path=self.path,
            value=self.value,
            verdict="unsupported" if against else "supported",
            confidence=confidence,
            citations=citations,
            reason=against,
        )


def cut(value: Any, schema: Schema | None, question: str | None) -> list[Assertion]:
    """An assertion for each leaf of JSON data. Null and what is empty assert nothing."""
    root = schema or {}
    return list(_leaves(Assertion("", value, question), [root], root))


def cut_prose(statements: Sequence[str], question: str | None) -> list[Assertion]:
    return [
        Assertion(f"/{number}", statement, question, prose=True)
        for number, statement in enumerate(statements)
    ]


def _leaves(place: Assertion, schemas: list[Any], root: Schema) -> Iterator[Assertion]:
    """`place` holds a part of the answer, with what is known of it from further out."""
    value, parts = place.value, _applying(schemas, place.value, root)
    if _is_cited(value):
        inner = replace(place, value=value["value"], quote=value["quote"] or place.quote)
        if isinstance(inner.value, dict | list):
            inner = replace(inner, path=f"{place.path}/value")
        yield from _leaves(inner, _members(parts, "value"), root)
    elif isinstance(value, dict):
        yield from _fields(place, parts, root)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            inner = replace(place, path=f"{place.path}/{index}", value=item, member=True)
            yield from _leaves(inner, _items(parts, index), root)
    elif value is not None and str(value).strip():
        choices = [each for part in parts for each in _allowed(part) if each is not None]
        description = place.description or _description(parts)
        yield replace(place, description=description, choices=tuple(choices))


def _fields(place: Assertion, parts: list[Schema], root: Schema) -> Iterator[Assertion]:
    listed, members = place.member, {key: _members(parts, key) for key in place.value}
    kinds = {key: _applying(members[key], value, root) for key, value in place.value.items()}
    quotes = [key for key in members if any(part.get("x-quote") for part in kinds[key])]
    quote = next((place.value[key] for key in quotes if place.value[key]), place.quote)
    plain = {
        key: bare
        for key, value in place.value.items()
        for bare in [value["value"] if _is_cited(value) else value]
        if key not in quotes and isinstance(bare, str | int | float)
    }
    texts = [key for key, value in plain.items() if isinstance(value, str) and value.strip()]
    names = [
        key
        for key in texts
        if _NAMING.search(in_words(key)) and (listed or " " not in in_words(key))
    ]
    # A list's items are told apart by something, if only by their first field.
    naming = next(iter([*names, *texts, *plain] if listed else names), None)
    siblings = {key: (in_words(key), plain[key]) for key in islice(plain, _MOST_SIBLINGS * listed)}
    for key, value in place.value.items():
        if key in quotes:
            continue
        checkpoint()
        others = tuple(sibling for other, sibling in siblings.items() if other != key)
        inner = replace(
            place,
            path=place.path + pointer([key]),
            value=value,
            fields=(*place.fields, in_words(key)),
            description=_description(members[key]),
            subject=place.subject if naming in (None, key) else str(plain[naming]),
            siblings=place.siblings + others,
            member=listed and key == naming,
            quote=quote,
            declared=place.declared and any(each is not None for each in members[key]),
        )
        yield from _leaves(inner, members[key], root)


def in_words(name: str) -> str:
    words = _WORD_BREAK.split(str(name))
    return " ".join(word.lower() if word.istitle() else word for word in words if word)


def _is_cited(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and {"quote", "value"} <= value.keys() <= _CITED_KEYS
        and isinstance(value["quote"], str | None)
    )


def _applying(schemas: list[Any], value: Any, root: Schema) -> list[Schema]:
    """The schemas with all that they refer to, less a union's branches for other objects."""
    found: list[Schema] = []
    waiting = list(schemas)
    for part in waiting:
        if not isinstance(part, dict) or any(part is each for each in found):
            continue
        if isinstance(value, dict) and not _fits(part, value):
            continue
        found.append(part)
        waiting += [each for key in ("allOf", "anyOf", "oneOf") for each in part.get(key, ())]
        waiting.append(_referred(part.get("$ref", ""), root))
    return found


def _fits(part: Schema, value: dict[str, Any]) -> bool:
    fields = part.get("properties", {})
    return all(
        each.get("const", value[key]) == value[key]
        for key, each in fields.items()
        if key in value and isinstance(each, dict)
    )


def _referred(reference: str, root: Schema) -> Any:
    """None where it is no pointer into this schema: that only costs a description."""
    target: Any = root if "#" in reference else None
    for step in unquote(reference).partition("#")[2].split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        target = target.get(key) if isinstance(target, dict) else None
    return target


def _members(parts: list[Schema], key: str) -> list[Any]:
    return [part.get("properties", {}).get(key, part.get("additionalProperties")) for part in parts]


def _items(parts: list[Schema], index: int) -> list[Any]:
    return [[*part.get("prefixItems", ())[index:], part.get("items")][0] for part in parts]


def _allowed(part: Schema) -> list[Any]:
    return [part["const"]] if "const" in part else list(part.get("enum", ()))


def _description(schemas: list[Any]) -> str:
    described = (part for part in schemas if isinstance(part, dict) and part.get("description"))
    return next((str(part["description"]) for part in described), "")
