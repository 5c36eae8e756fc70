"""What a question returns."""

from datetime import datetime
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, PrivateAttr, field_serializer

T = TypeVar("T")

Route = Literal["direct", "cache", "search"]


class Source(BaseModel):
    """A snippet that the model was shown. `score` is None where no reranker ran."""

    url: str
    title: str
    text: str
    score: float | None
    retrieved_at: datetime


class Citation(BaseModel):
    """`quote` is `sources[source].text[start:end]`, and backs the output at the pointer `path`."""

    path: str
    url: str
    source: int
    start: int
    end: int
    quote: str


class Fault(BaseModel):
    """Why a try was dropped. `excerpt` is the reply's last stretch, up to the byte at `offset`."""

    offset: int
    path: str
    kind: str
    expected: str
    excerpt: str = ""

    def __str__(self) -> str:
        place = f" in {self.path}" if self.path else ""
        return f"{self.kind} at byte {self.offset}{place}: expected {self.expected}"


class Attempt(BaseModel):
    bytes: int
    violation: Fault | None


class Usage(BaseModel):
    """Servers report nothing for a try that was hung up on, so its tokens are estimated."""

    input_tokens: int = 0
    output_tokens: int = 0
    aborted_tokens: int = 0
    """The part of `output_tokens` that was spent on dropped tries."""
    searches: int = 0
    seconds: dict[str, float] = {}
    """Time in each node."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            aborted_tokens=self.aborted_tokens + other.aborted_tokens,
            searches=self.searches + other.searches,
            seconds={
                node: self.seconds.get(node, 0) + other.seconds.get(node, 0)
                for node in self.seconds | other.seconds
            },
        )


class CacheMatch(BaseModel):
    """The stored question whose evidence was reused."""

    question: str
    age_seconds: float


class Result(BaseModel, Generic[T]):
    """An answer with its evidence. A failure is an exception, never a result."""

    question: str
    status: Literal["answered", "no_evidence"]
    output: T | None
    text: str
    route: Route
    cache_match: CacheMatch | None = None
    sources: list[Source] = []
    citations: list[Citation] = []
    attempts: list[Attempt] = []
    usage: Usage = Usage()
    warnings: list[str] = []

    # The output's JSON form, taken before any resource was put into it.
    _plain_output: Any = PrivateAttr(None)

    @field_serializer("output")
    def _without_resources(self, output: Any) -> Any:
        return output if self._plain_output is None else self._plain_output

    def _repr_html_(self) -> str:
        from groundwire.schemas.html import render_result

        return render_result(self)
