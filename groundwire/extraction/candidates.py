"""What a reader or a model proposes: a field, a value, and the places that it rests on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from groundwire.fields import Field
from groundwire.generation.spelling import parse
from groundwire.schemas.drafts import Draft, Located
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


@dataclass(frozen=True)
class Proposal:
    """All that one reading of the sources gives."""

    candidates: Sequence[Candidate] = ()
    evidence: Sequence[Located] = ()
    """Quotes that were given for no value in particular."""


def proposal_in(draft: Draft, root: Field, sources: Sequence[int] | None = None) -> Proposal:
    """`sources` has the number among all sources of each one that the draft was written from."""
    quotes: list[Located] = [
        {**quote, "source": sources[quote["source"]] if sources else quote["source"]}
        for quote in draft["quotes"]
    ]
    cutter = _Cutter(quotes, draft.get("misquoted", ()))
    candidates = cutter.candidates(root, parse(draft["text"])["answer"], "/answer")
    return Proposal(list(candidates), [q for q in quotes if q["path"].startswith("/evidence/")])


class _Cutter:
    def __init__(self, quotes: Sequence[Located], misquoted: Sequence[str]) -> None:
        self._quotes = {quote["path"]: quote for quote in quotes}
        self._below: dict[str, list[str]] = defaultdict(list)
        for path in (*self._quotes, *misquoted):
            above = path
            while above := above.rpartition("/")[0]:
                self._below[above].append(path)

    def candidates(self, field: Field, value: Any, at: str) -> Iterator[Candidate]:
        """An object is taken apart, unless it has a quote: that backs what was written with it."""
        value, at, own = _uncited(field, value, at)
        if isinstance(value, list) and field.item and not field.is_tuple:
            yield self._candidate(field, [], "", own)
            for index, item in enumerate(value):
                yield self._candidate(field.item, *_uncited(field.item, item, f"{at}/{index}"))
        elif isinstance(value, dict) and not own and not _has_a_quote(field):
            yield Candidate(field, {})
            for key, part in value.items():
                yield from self.candidates(field.member(key), part, at + pointer([key]))
        elif value is not None or own:
            yield self._candidate(field, value, at, own)

    def _candidate(self, field: Field, value: Any, at: str, own: str | None) -> Candidate:
        paths = {path: path.removeprefix(at) for path in self._below.get(at, ())}
        paths = ({own: OWN} if own else {}) | paths
        quotes = [(self._quotes.get(path), inner) for path, inner in paths.items()]
        found: list[Located] = [{**quote, "path": inner} for quote, inner in quotes if quote]
        return Candidate(field, value, found, [inner for quote, inner in quotes if not quote])


def _uncited(field: Field, value: Any, at: str) -> tuple[Any, str, str | None]:
    """The value, its pointer, and that of its own quote."""
    if field.is_cited and isinstance(value, dict) and {"quote", "value"} <= value.keys():
        return value["value"], f"{at}/value", f"{at}/quote"
    return value, at, None


def _has_a_quote(field: Field) -> bool:
    return field.is_quote or any(member.is_quote for member in field.members.values())
