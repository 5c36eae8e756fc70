"""Where words stand: in a text, and on a page."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Span(NamedTuple):
    """A range of a text."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def moved(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by)

    def stripped(self, text: str, edges: str | None = None) -> "Span":
        start = self.end - len(self.of(text).lstrip(edges))
        return Span(start, start + len(self.of(text).strip(edges)))

    def within(self, other: "Span") -> "Span":
        return Span(max(self.start, other.start), min(self.end, other.end))


class Box(NamedTuple):
    """In fractions of the page as it is shown, from its top left."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, slots=True)
class Label:
    """Words that say what a value is, from a place of their own: a header, a label or a note."""

    text: str
    page: int | None = None
    box: Box | None = None


def around(boxes: Iterable[Box]) -> Box | None:
    """The smallest box that holds them all."""
    if not (edges := list(zip(*boxes, strict=True))):
        return None
    return Box(min(edges[0]), min(edges[1]), max(edges[2]), max(edges[3]))
