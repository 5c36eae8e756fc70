"""A question about many documents, as one that each of them can answer alone."""

from typing import Any, Literal

from typing_extensions import TypedDict

from groundwire.schemas.drafts import Located
from groundwire.schemas.evidence import Snippet

Total = Literal["count", "list", "any", "all", "sum", "mean", "max", "min"]
OF_FIGURES = ("sum", "mean", "max", "min")


class Survey(TypedDict):
    keep: str | None
    """A question of yes or no, that says whether a document counts. None if all do."""
    value: str | None
    """What to take from each one that does."""
    total: Total


class Finding(TypedDict):
    """What one document says. Paths lead into `answer`, and numbers of sources into `sources`."""

    url: str
    counts: bool
    answer: str
    """As JSON."""
    quotes: list[Located]
    claims: list[dict[str, Any]]
    sources: list[Snippet]
