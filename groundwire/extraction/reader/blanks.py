"""The fields that a stretch of text or a choice can fill, each with what to ask for it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import regex

from groundwire.fields import Field
from groundwire.verification.cutting import Assertion
from groundwire.verification.lookup import asks
from groundwire.verification.wording import as_question, is_judgement

Kind = Literal["string", "integer", "number", "date", "boolean", "choice"]

_DEEPEST = 4
_NAMES = regex.compile(
    r"(?i)\b(?:names|who|part(?:y|ies)|signatories|people|companies|authors|lenders|directors)\b"
)
_COPIED_FORMATS = {"email", "uri", "uuid", "hostname", "ipv4", "ipv6"}


class Unreadable(Exception):
    """It has to be composed, as a summary does."""


@dataclass(frozen=True, eq=False)
class Blank:
    field: Field
    about: Assertion
    """What its value will answer."""
    kind: Kind

    @property
    def looked_up_as(self) -> asks.Kind:
        return (
            "number"
            if self.kind in ("integer", "number")
            else "date"
            if self.kind == "date"
            else "text"
        )

    @property
    def many(self) -> bool:
        return self.field.is_item

    @property
    def is_own_name(self) -> bool:
        """Whether it names the thing that the whole answer is about."""
        return self.about.fields in (("name",), ("full name",)) and not self.many

    @property
    def asks_for_names(self) -> bool:
        return self.many and bool(_NAMES.search(as_question(self.about)))


def blanks_of(field: Field, question: str | None) -> list[Blank] | None:
    """None where any part of it is unreadable."""
    try:
        return list(_blanks(field, question))
    except Unreadable:
        return None


def _blanks(field: Field, question: str | None) -> Iterator[Blank]:
    about = Assertion("", "", question, member=field.is_item).of(field)
    objects = sum("properties" in form for form in field.forms)
    if objects == 1 and not (field.is_item or field.is_cited) and len(field.path) < _DEEPEST:
        for member in field.members.values():
            yield from _blanks(member, question)
    elif field.item and not (field.is_item or field.is_tuple):
        yield from _blanks(field.item, question)
    elif objects or field.is_quote or is_judgement(about):
        raise Unreadable
    else:
        yield Blank(field, about, kind_of(field))


def kind_of(field: Field) -> Kind:
    """Of several types, the first."""
    if field.choices:
        return "choice"
    match next((kind for kind in field.types if kind != "null"), None):
        case "string" if field.formats[:1] == ["date"]:
            return "date"
        case "string" if _COPIED_FORMATS.issuperset(field.formats[:1]):
            return "string"
        case ("integer" | "number" | "boolean") as kind:
            return kind
    raise Unreadable
