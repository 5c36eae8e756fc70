"""What must be found to fill a schema: a query for each field."""

from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any, NamedTuple

import regex

from groundwire.search.shapes import Shape

MAX_NEEDS = 64
FEW_NEEDS = 5
"""As many as the evidence for the question itself can be expected to serve."""

_DEEPEST = 4
_MOST_NAMES = 12
_MOST_DESCRIPTION = 300
_WORD_BREAK = regex.compile(r"[\W_]+|(?<=\p{Ll})(?=\p{Lu})")

Schema = Mapping[str, Any]


class Need(NamedTuple):
    """A single value, or a whole list. `path` has the names of its parents, then its own."""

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
        return {" ".join(map(_words, self.path[-2:-1])): 0.5, self.name or self.description: 1}

    def weighted(self, question: str) -> dict[str, float]:
        """The question says what the fields are of. It is the same for all, so it counts least."""
        around = " ".join([*map(_words, self.path[:-2]), question])
        return {around: 0.25 if self.name else 1, self.description: 0.6} | self.label()


def needs_of(schema: Schema) -> list[Need]:
    """None for a single value, which the question describes. A vast schema is read less deeply."""
    for depth in range(_DEEPEST, 0, -1):
        needs: list[Need] = []
        for need in _needs(schema, schema, (), depth):
            needs.append(need)
            if len(needs) > MAX_NEEDS and depth > 1:
                break
        else:
            break
    return [need for need in dict.fromkeys(needs) if need.path or need.many]


def _needs(schema: Any, root: Schema, path: tuple[str, ...], depth: int) -> Iterator[Need]:
    forms = list(_forms(schema, root))
    members = _members(forms)
    items = [
        item
        for form in forms
        if form.get("type") == "array" or "items" in form
        for item in _forms(form.get("items", {}), root)
    ]
    if members and not items and len(path) < depth:
        for name, member in members.items():
            yield from _needs(member, root, (*path, name), depth)
        return
    said = next((form["description"] for form in forms + items if form.get("description")), "")
    inner = ", ".join(map(_words, list(members or _members(items))[:_MOST_NAMES]))
    described = " ".join(f"{str(said)[:_MOST_DESCRIPTION]} {inner}".split())
    yield Need(path, described, bool(items), "line" if items else _shape(forms, path))


def _shape(forms: list[Schema], path: tuple[str, ...]) -> Shape | None:
    """A date is often typed as a string, and then says so in its name."""
    kinds = str([(form.get("type"), form.get("format")) for form in forms])
    if "date" in kinds or (path and "date" in _words(path[-1]).split()):
        return "date"
    return "amount" if "number" in kinds or "integer" in kinds else None


def _forms(schema: Any, root: Schema, seen: set[int] | None = None) -> Iterator[Schema]:
    """The schema and those that it stands for: references, branches, and a cited value's own."""
    seen = set() if seen is None else seen
    if not isinstance(schema, Mapping) or id(schema) in seen:
        return
    seen.add(id(schema))
    members = schema.get("properties", {})
    if members.keys() == {"quote", "value"}:
        yield from _forms(members["value"], root, seen)
        return
    yield schema
    branches = (each for word in ("anyOf", "oneOf", "allOf") for each in schema.get(word, ()))
    for branch in (_referred(schema.get("$ref"), root), *branches):
        yield from _forms(branch, root, seen)


def _referred(reference: Any, root: Schema) -> Any:
    target: Any = root if isinstance(reference, str) and reference[:2] == "#/" else None
    for name in str(reference).split("/")[1:]:
        target = target.get(name) if isinstance(target, Mapping) else None
    return target


def _members(forms: list[Schema]) -> dict[str, Any]:
    """A quote backs the fields beside it, and is nothing to look for."""
    return {
        name: member
        for form in forms
        for name, member in form.get("properties", {}).items()
        if not (isinstance(member, Mapping) and member.get("x-quote"))
    }


def _words(name: str) -> str:
    return _WORD_BREAK.sub(" ", name).strip().lower()
