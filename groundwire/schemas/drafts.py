"""One try at a reply, as plain JSON data."""

from collections.abc import Mapping
from itertools import takewhile
from typing import Any, NotRequired

from typing_extensions import TypedDict


class Located(TypedDict):
    """A quote at `path` in the reply, found at `start:end` of a source."""

    path: str
    source: int
    start: int
    end: int


class Refusal(TypedDict):
    """A value that was left out because it broke the schema. An item has no `key`."""

    key: str | None
    value: Any
    reason: str


class Note(TypedDict, total=False):
    """What is known of a value beside what the reply says. It moves with that value."""

    spans: list[Located]
    """Where it stands. The first tells it from an equal value elsewhere. They have no paths."""
    mapping: str
    """Code took this row from a table, as it took all others with this note."""
    formula: str
    claim: dict[str, Any]
    """Its verdict, which need not be asked for again."""
    fault: str
    """What the caller's own validator said of it."""
    refused: list[Refusal]
    """Of an object or a list: what it was to hold too."""


class Draft(TypedDict):
    text: str
    """The JSON document or, after a fault in the stream, the reply as far as it was read."""
    bytes: int
    tokens: int
    quotes: list[Located]
    misquoted: NotRequired[list[str]]
    """The pointers of the quotes that are in no source. `text` has a placeholder for each."""
    notes: NotRequired[dict[str, Note]]
    """By pointer into the reply, as the quotes' paths are."""
    passed_over: NotRequired[list[Located]]
    """The lines that gave no item of a list, though they should have, by their looks."""
    fault: dict[str, Any] | None
    keep: str
    """The valid start that a next try may continue from."""


def with_notes(draft: Draft, more: Mapping[str, Note]) -> Draft:
    notes = draft.get("notes", {})
    return {**draft, "notes": notes | {at: notes.get(at, Note()) | more[at] for at in more}}


def kind_of_fault(draft: Draft) -> str | None:
    return draft["fault"]["kind"] if draft["fault"] else None


def fault_path(draft: Draft) -> str:
    return str(draft["fault"]["path"]) if draft["fault"] else ""


def failed_tries(drafts: list[Draft]) -> list[Draft]:
    """Those on the present sources. A valid draft before them was one on earlier sources."""
    return list(takewhile(lambda draft: draft["fault"], reversed(drafts)))[::-1]
