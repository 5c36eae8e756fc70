"""What must be found to fill a schema: a query for each field."""

from collections.abc import Iterator
from hashlib import sha256
from itertools import islice
from typing import NamedTuple

from groundwire.fields import Field, in_words
from groundwire.language.labels import other_names, usual_description
from groundwire.retrieval.shapes import Shape

MAX_NEEDS = 64
FEW_NEEDS = 5
"""As many as the evidence for the question itself can be expected to serve."""

_DEEPEST = 4
_MOST_NAMES = 12
_OTHER_NAMES = 0.4
_MOST_DESCRIPTION = 300


class Need(NamedTuple):
    """The search for one field, or for a whole list. The cache knows it by its `key`."""

    path: tuple[str, ...]
    description: str
    many: bool
    shape: Shape | None = None
    """That of a snippet which states it."""

    @property
    def name(self) -> str:
        return _words(self.path[-1]) if self.path else ""

    @property
    def query(self) -> str:
        return ": ".join(filter(None, (self.name, self.description)))

    @property
    def key(self) -> str:
        return sha256(ascii(tuple(self)).encode()).hexdigest()[:8]

    def label(self) -> dict[str, float]:
        """What a document would call it."""
        others = dict.fromkeys(other_names(self.name), _OTHER_NAMES)
        outer = " ".join(map(_words, self.path[-2:-1]))
        return others | {outer: 0.5, self.name or self.description: 1}

    def weighted(self, question: str) -> dict[str, float]:
        """The question says what the fields are of. It is the same for all, so it counts least."""
        around = " ".join([*map(_words, self.path[:-2]), question])
        return {around: 0.25 if self.name else 1, self.description: 0.6} | self.label()


def needs_of(root: Field) -> list[Need]:
    """None for a single value, which the question describes. A vast schema is read less deeply."""
    for depth in range(_DEEPEST, 1, -1):
        if len(needs := list(islice(_needs(root, depth), MAX_NEEDS + 1))) <= MAX_NEEDS:
            break
    else:
        needs = list(_needs(root, 1))
    return [need for need in needs if need.path or need.many]


def _needs(field: Field, depth: int) -> Iterator[Need]:
    members, inner = _sought_in(field), field.item or field
    if members and not field.item and len(field.path) < depth:
        for member in members:
            yield from _needs(member, depth)
        return
    names = ", ".join(
        _words(each.path[-1]) for each in (members or _sought_in(inner))[:_MOST_NAMES]
    )
    said = inner.description[:_MOST_DESCRIPTION] or usual_description(" ".join(field.names[-1:]))
    described = " ".join(f"{said} {names}".split())
    yield Need(field.path, described, bool(field.item), "line" if field.item else _shape(field))


def _sought_in(field: Field) -> list[Field]:
    """A quote backs the fields beside it, and is nothing to look for."""
    return [member for member in field.members.values() if not member.is_quote]


def _shape(field: Field) -> Shape | None:
    """A date is often typed as a string, and then says so in its name."""
    if "date" in " ".join(field.formats) or "date" in " ".join(field.names[-1:]).lower().split():
        return "date"
    return "amount" if {"number", "integer"} & set(field.types) else None


def _words(key: str) -> str:
    return in_words(key).lower()
