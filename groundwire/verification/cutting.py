"""An answer cut into assertions: each leaf value, with all that tells what it answers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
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
    row: str | None = None
    """The pointer of the innermost list item that it is, or lies in."""
    column: tuple[str, ...] = ()
    """The last of `fields`: those within that item."""
    enclosing: tuple[tuple[str, Any], ...] = ()
    """Those of `siblings` that belong to items further out."""
    spans: tuple[Located, ...] = ()
    """Where code has found it, or its row."""
    mapping: str | None = None
    """Shared by the cells that code took from one table, by one mapping of its columns."""
    formula: str | None = None
    """By which code has worked it out, from `operands` that the sources must have."""
    operands: tuple[str | float, ...] = ()

    def of(self, field: Field) -> "Assertion":
        return replace(
            self,
            fields=field.names,
            column=field.names[len(field.row.path) :] if field.row else (),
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


def in_rows(assertions: Iterable[Assertion]) -> list[list[Assertion]]:
    """The values of each list item together, and each other value alone."""
    rows: dict[str, list[Assertion]] = defaultdict(list)
    for each in assertions:
        rows[each.path if each.row is None else each.row].append(each)
    return list(rows.values())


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
            at, outer = f"{place.path}/{index}", place.siblings
            inner = replace(place, path=at, value=item, member=True, row=at, enclosing=outer)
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
