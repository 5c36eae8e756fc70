"""Evidence on its way from a search to the model, as plain JSON data."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from groundwire.runtime import clock

Freshness = Literal["minutes", "days", "months"]
"""How fast the answer to a question ages."""

LIFETIME: dict[Freshness, timedelta] = {
    "minutes": timedelta(minutes=10),
    "days": timedelta(days=1),
    "months": timedelta(days=30),
}


class Snippet(TypedDict):
    """A few whole sentences of one page, or a row. `retrieved_at` is in seconds since the epoch."""

    url: str
    title: str
    text: str
    retrieved_at: float
    page: NotRequired[int]
    metadata: NotRequired[dict[str, Any]]
    """A LangChain document's own."""
    place: NotRequired[int]
    """Its number in a document that is held whole."""
    joint: NotRequired[str]
    """The spaces before it, if it goes on with a paragraph or a table."""
    layout: NotRequired[str]
    """Its blocks, cells and boxes as JSON, for `document_in`. It holds only for this very text."""
    published: NotRequired[str]
    """In ISO 8601 with a time zone, if it is known when the source was written."""
    pictured: NotRequired[bool]
    """Whether the model is to be shown the picture of its page, which is that of a local file."""
    work: NotRequired[dict[str, Any]]
    """A paper's `Work`."""
    conclusion: NotRequired[str]
    """The end of that paper's abstract."""
    ranks: NotRequired[dict[str, int]]
    """Where a search served a schema: how well it ranked for each thing to be found."""


@dataclass(frozen=True)
class Verdict:
    retrieve: bool
    freshness: Freshness
    same_as: str | None = None
    """A stored question whose evidence will serve."""


@dataclass(frozen=True)
class CacheHit:
    """A fresh entry: the question it was stored under and what the search found for it."""

    question: str
    freshness: Freshness
    stored_at: float
    snippets: list[Snippet]

    @property
    def age(self) -> float:
        """Seconds since its oldest snippet was found."""
        oldest = min((snippet["retrieved_at"] for snippet in self.snippets), default=self.stored_at)
        return max(clock.now().timestamp() - oldest, 0)
