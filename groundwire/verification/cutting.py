"""An answer cut into assertions: each leaf value, with all that tells what it answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import regex

from groundwire.fields import Field, root_field
from groundwire.runtime.threads import checkpoint
from groundwire.schemas.claims import Citation, Claim
from groundwire.schemas.drafts import Located
from groundwire.validator.violation import pointer

_MOST_SIBLINGS = 30
_CITED_KEYS = {"quote", "value", "url", "page"}
_NAMING = regex.compile(r"(?:^| )(?:name|title)$")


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
    located: tuple[Located, ...] = ()
    """Where the writer's nearest quotes stand, if the stream's check has placed them."""
    prose: bool = False
    declared: bool = True
    """False under a key that the schema does not have."""

    def of(self, field: Field) -> "Assertion":
        return replace(
            self,
            fields=field.names,
            description=field.description,
            choices=field.choices,
            declared=field.is_declared,
        )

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


def cut(value: Any, root: Field | None, question: str | None) -> list[Assertion]:
    """An assertion for each leaf of JSON data. Null and what is empty assert nothing."""
    return list(_leaves(Assertion("", value, question), root or root_field(None)))


def cut_prose(statements: Sequence[str], question: str | None) -> list[Assertion]:
    return [
        Assertion(f"/{number}", statement, question, prose=True)
        for number, statement in enumerate(statements)
    ]


def _leaves(place: Assertion, field: Field) -> Iterator[Assertion]:
    """`place` holds a part of the answer, with what is known of it from further out."""
    checkpoint()
    value = place.value
    if _is_cited(value):
        inner = replace(place, value=value["value"], quote=value["quote"] or place.quote)
        if isinstance(inner.value, dict | list):
            inner = replace(inner, path=f"{place.path}/value")
        yield from _leaves(inner, field.members.get("value", field))
    elif isinstance(value, dict):
        yield from _members(place, field.holding(value))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            inner = replace(place, path=f"{place.path}/{index}", value=item, member=True)
            yield from _leaves(inner, field.item_at(index))
    elif value is not None and str(value).strip():
        yield place.of(field)


def _members(place: Assertion, field: Field) -> Iterator[Assertion]:
    listed, members = place.member, {key: field.member(key) for key in place.value}
    quotes = [key for key, member in members.items() if member.is_quote]
    quote = next((place.value[key] for key in quotes if place.value[key]), place.quote)
    plain = {
        key: bare
        for key, value in place.value.items()
        for bare in [value["value"] if _is_cited(value) else value]
        if key not in quotes and isinstance(bare, str | int | float)
    }
    words = {key: member.names[-1] for key, member in members.items()}
    texts = [key for key, value in plain.items() if isinstance(value, str) and value.strip()]
    names = [k for k in texts if _NAMING.search(words[k]) and (listed or " " not in words[k])]
    # A list's items are told apart by something, if only by their first field.
    naming = next(iter([*names, *texts, *plain] if listed else names), None)
    for key, value in place.value.items():
        if key in quotes:
            continue
        others = tuple((words[other], plain[other]) for other in plain if other != key and listed)
        inner = replace(
            place,
            path=place.path + pointer([key]),
            value=value,
            subject=place.subject if naming in (None, key) else str(plain[naming]),
            siblings=place.siblings + others,
            member=listed and key == naming,
            quote=quote,
        )
        yield from _leaves(inner, members[key])


def _is_cited(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and {"quote", "value"} <= value.keys() <= _CITED_KEYS
        and isinstance(value["quote"], str | None)
    )
