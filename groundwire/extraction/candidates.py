"""What a reader or a model proposes: a field, a value, and the places that it rests on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from dataclasses import field as defaulting
from typing import Any

from groundwire.fields import Field
from groundwire.generation.spelling import parse
from groundwire.schemas.drafts import Draft, Located, Note
from groundwire.validator.violation import pointer

OWN = ""
"""The path of a quote that backs a candidate as a whole."""


@dataclass(frozen=True)
class Candidate:
    """A list's items are a candidate each, of the list's `item`."""

    field: Field
    value: Any
    """JSON data. A `Cited` field's is its value alone."""
    quotes: Sequence[Located] = ()
    """Their paths are within the value, or `OWN`."""
    misquoted: Sequence[str] = ()
    """The paths of the quotes that no source has."""
    notes: Mapping[str, Note] = defaulting(default_factory=dict)
    """By path within the value. Its own is at `OWN`."""

    @property
    def spans(self) -> list[Located]:
        """Where it stands, or else the first thing in it."""
        placed = sorted((at for at in self.notes if "spans" in self.notes[at]), key=len)
        return self.notes[placed[0]]["spans"] if placed else []

    @property
    def is_doubted(self) -> bool:
        return any("fault" in note for note in self.notes.values())


@dataclass(frozen=True)
class Proposal:
    """All that one reading of the sources gives."""

    candidates: Sequence[Candidate] = ()
    evidence: Sequence[Located] = ()
    """Quotes that were given for no value in particular."""


def proposal_in(draft: Draft, root: Field) -> Proposal:
    quotes = draft["quotes"]
    cutter = _Cutter(quotes, draft.get("misquoted", ()), draft.get("notes", {}))
    candidates = cutter.candidates(root, parse(draft["text"])["answer"], "/answer")
    return Proposal(list(candidates), [q for q in quotes if q["path"].startswith("/evidence/")])


def taken_apart(item: Candidate) -> Proposal:
    """An item that is an object, as the candidates for its fields."""
    quotes: list[Located] = [{**each, "path": f"/item{each['path']}"} for each in item.quotes]
    notes = {f"/item{at}": note for at, note in item.notes.items()}
    cutter = _Cutter(quotes, [f"/item{at}" for at in item.misquoted], notes)
    return Proposal(list(cutter.candidates(item.field, item.value, "/item")))


class _Cutter:
    def __init__(
        self, quotes: Sequence[Located], misquoted: Sequence[str], notes: Mapping[str, Note]
    ) -> None:
        self._quotes, self._notes = {quote["path"]: quote for quote in quotes}, notes
        self._below = _by_holder([*self._quotes, *misquoted])
        self._noted_below = _by_holder(notes)

    def candidates(self, field: Field, value: Any, at: str) -> Iterator[Candidate]:
        """An object is taken apart, unless it has a quote: that backs what was written with it."""
        value, at, own = _uncited(field, value, at)
        if isinstance(value, list) and field.item and not field.is_tuple:
            yield replace(self._candidate(field, [], "", own), notes=self._own_note(at))
            for index, item in enumerate(value):
                yield self._candidate(field.item, *_uncited(field.item, item, f"{at}/{index}"))
        elif isinstance(value, dict) and not own and not _has_a_quote(field):
            yield Candidate(field, {}, notes=self._own_note(at))
            for key, part in value.items():
                yield from self.candidates(field.member(key), part, at + pointer([key]))
        elif value is not None or own:
            yield self._candidate(field, value, at, own)

    def _candidate(self, field: Field, value: Any, at: str, own: str | None) -> Candidate:
        paths = {path: path.removeprefix(at) for path in self._below.get(at, ())}
        paths = ({own: OWN} if own else {}) | paths
        quotes = [(self._quotes.get(path), inner) for path, inner in paths.items()]
        found: list[Located] = [{**quote, "path": inner} for quote, inner in quotes if quote]
        notes = {path.removeprefix(at): self._notes[path] for path in self._noted_below.get(at, ())}
        if own and not isinstance(value, dict | list):  # Such a value is known by what holds it.
            notes |= self._own_note(at.removesuffix("/value"))
        misquoted = [inner for quote, inner in quotes if not quote]
        return Candidate(field, value, found, misquoted, self._own_note(at) | notes)

    def _own_note(self, at: str) -> dict[str, Note]:
        return {OWN: self._notes[at]} if at in self._notes else {}


def _by_holder(paths: Iterable[str]) -> dict[str, list[str]]:
    below = defaultdict(list)
    for path in paths:
        above = path
        while above := above.rpartition("/")[0]:
            below[above].append(path)
    return below


def _uncited(field: Field, value: Any, at: str) -> tuple[Any, str, str | None]:
    """The value, its pointer, and that of its own quote."""
    if field.is_cited and isinstance(value, dict) and {"quote", "value"} <= value.keys():
        return value["value"], f"{at}/value", f"{at}/quote"
    return value, at, None


def _has_a_quote(field: Field) -> bool:
    return field.is_quote or any(member.is_quote for member in field.members.values())
