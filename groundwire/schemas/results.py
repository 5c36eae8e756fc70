"""What a question returns."""

import pickle
from datetime import datetime
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from pydantic import BaseModel, PrivateAttr, TypeAdapter, field_serializer

from groundwire.accounting import Attempt, Usage
from groundwire.schemas.claims import Citation as Citation
from groundwire.schemas.claims import Claim
from groundwire.schemas.pickling import PicklableGeneric

T = TypeVar("T")

Route = Literal["direct", "cache", "search"]
Reason = Literal["nothing_found", "declined", "withheld"]


class Work(BaseModel):
    """A paper, as the search service describes it."""

    doi: str | None = None
    authors: list[str] = []
    year: int | None = None
    venue: str | None = None
    retracted: bool = False
    title: str | None = None
    full_text: str | None = None
    """The address of an open copy."""

    def __str__(self) -> str:
        authors = f"{self.authors[0]} et al." if self.authors[2:] else " and ".join(self.authors)
        parts = (authors, self.year, self.venue, self.doi and f"doi:{self.doi}")
        return ", ".join(str(part) for part in (*parts, "RETRACTED" * self.retracted) if part)


class Source(BaseModel):
    """A snippet that the model was shown. `score` is None where no reranker ran."""

    url: str
    title: str
    text: str
    score: float | None
    retrieved_at: datetime
    page: int | None = None
    """From 1, where the document has pages or slides."""
    metadata: dict[str, Any] = {}
    """A LangChain document's own, as JSON data."""
    published: datetime | None = None
    """Its own date, and never the time of fetching. None if it is unknown."""
    work: Work | None = None


class Unread(BaseModel):
    """A document that was not read whole."""

    url: str
    reason: str


class Coverage(BaseModel):
    """How much of the documents was read."""

    documents: int
    """Those in scope."""
    read: int
    """Those that were read whole."""
    unread: list[Unread] = []
    complete: bool
    """Whether nothing that the answer depends on was left unread."""

    def __str__(self) -> str:
        noun = "document" if self.documents == 1 else "documents"
        return f"Read {self.read:,} of {self.documents:,} {noun} whole."


class CacheMatch(BaseModel):
    """The stored question whose evidence was reused."""

    question: str
    age_seconds: float


class Result(BaseModel, Generic[T], metaclass=PicklableGeneric):
    """An answer with its evidence. A failure is an exception, never a result."""

    question: str
    status: Literal["answered", "no_evidence"]
    output: T | None
    text: str
    route: Route
    cache_match: CacheMatch | None = None
    reason: Reason | None = None
    """Why there is no answer."""
    queries: list[str] = []
    sources: list[Source] = []
    citations: list[Citation] = []
    claims: list[Claim] = []
    coverage: Coverage | None = None
    """None unless documents were read."""
    attempts: list[Attempt] = []
    usage: Usage = Usage()
    warnings: list[str] = []

    # The type that was asked for. It alone knows which parts of a dict or dataclass are resources.
    _schema: Any = PrivateAttr(None)

    @field_serializer("output")
    def _without_resources(self, output: Any) -> Any:
        if output is None or isinstance(self._schema, dict | bool | None):
            return output
        adapter = (
            self._schema if isinstance(self._schema, TypeAdapter) else TypeAdapter(self._schema)
        )
        return adapter.dump_python(output, mode="json", by_alias=True, warnings=False)

    def __getstate__(self) -> dict[Any, Any]:
        state = super().__getstate__()
        try:
            pickle.dumps(self._schema)
        except (pickle.PicklingError, AttributeError, TypeError):  # It holds a lambda, say.
            state["__pydantic_private__"] = {"_schema": None}
        return state

    def bibtex(self) -> str:
        """An entry for each paper that the answer cites."""
        from groundwire.review.bibtex import bibtex

        kept = (
            each
            for claim in self.claims
            if claim.verdict == "supported"
            for each in claim.citations
        )
        cited = (self.sources[citation.source] for citation in (*self.citations, *kept))
        return bibtex({source.url: source.work.model_dump() for source in cited if source.work})

    def _repr_html_(self) -> str:
        from groundwire.review.notebook import render_result

        data = self.model_dump(mode="json")
        for shown, source in zip(data["sources"], self.sources, strict=True):
            shown["paper"] = source.work and str(source.work)
        if self.coverage:
            data["coverage"]["words"] = str(self.coverage)
        return render_result(data)


if TYPE_CHECKING:  # So that a type checker learns from `status` whether there is an `output`.

    class Answered(Result[T]):
        status: Literal["answered"]
        output: T

    class Unanswered(Result[T]):
        status: Literal["no_evidence"]
        output: None

    Outcome = Answered[T] | Unanswered[T]
else:
    Outcome = Result
