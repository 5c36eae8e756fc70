"""One try at a reply, as plain JSON data."""

from itertools import takewhile
from typing import Any, NotRequired

from typing_extensions import TypedDict


class Located(TypedDict):
    """A quote at `path` in the reply, found at `start:end` of a source."""

    path: str
    source: int
    start: int
    end: int


class Draft(TypedDict):
    text: str
    """The JSON document or, after a fault in the stream, the reply as far as it was read."""
    bytes: int
    tokens: int
    quotes: list[Located]
    misquoted: NotRequired[list[str]]
    """The pointers of the quotes that are in no source. `text` has a placeholder for each."""
    fault: dict[str, Any] | None
    keep: str
    """The valid start that a next try may continue from."""


def failed_tries(drafts: list[Draft]) -> list[Draft]:
    """Those on the present sources. A valid draft before them was one on earlier sources."""
    return list(takewhile(lambda draft: draft["fault"], reversed(drafts)))[::-1]
