"""What the nodes ask of each backend. Plain methods block, so nodes call them in a thread."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from langchain_core.messages import BaseMessage
from numpy.typing import NDArray

from groundwire.schemas.evidence import CacheHit, Freshness, Snippet, Verdict
from groundwire.validator import CompiledSchema

Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class ChatRequest:
    """One try at a reply. The backend adds `shown` to the prompt, as a tool or as text."""

    messages: Sequence[BaseMessage]
    shown: dict[str, Any]
    compiled: CompiledSchema
    max_tokens: int
    sources: Sequence[str] = ()
    prefix: bytes = b""
    stall_timeout: float | None = None


@dataclass
class Meter:
    """Kept current while a reply streams, since a try that is hung up on gets no final count."""

    input_tokens: int = 0
    output_tokens: int = 0


class Chat(Protocol):
    @property
    def embedded(self) -> bool:
        """Whether this is the small in-process model, which is steered and needs plain prompts."""

    def stream(self, request: ChatRequest, meter: Meter) -> AsyncGenerator[bytes, None]:
        """The whole reply, from its first byte. Closing the generator stops the model."""


class Search(Protocol):
    async def scope(self) -> str:
        """Names what is searched, filters and file contents included. Cache entries carry it."""

    async def search(self, query: str, freshness: Freshness) -> list[Snippet]:
        """Distinct snippets, best first. An outage raises `SearchError`."""


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    def reads(self, text: str) -> bool:
        """Whether the model knows the text's script well enough for its vector to mean anything."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length per text."""


class Reranker(Protocol):
    def reads(self, text: str) -> bool: ...

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        """Relevance from 0 to 1, in the order of `texts`."""


class Judge(Protocol):
    def judge(self, question: str) -> Verdict: ...


class Cache(Protocol):
    """Evidence by question. Every method raises `CacheError` if the store cannot be used."""

    def repeat(self, question: str, scope: str) -> CacheHit | None:
        """The fresh entry for this very question, found without a model."""

    def lookup(self, question: str, scope: str) -> CacheHit | None:
        """The fresh entry for this question or a rewording of it."""

    def nearest(self, question: str, scope: str, freshness: Freshness, limit: int) -> list[Snippet]:
        """The closest snippets of any entry that are young enough for `freshness`."""

    def store(
        self, question: str, scope: str, freshness: Freshness, snippets: Sequence[Snippet]
    ) -> None:
        """Replaces the question's entry and its rewordings'. It lasts at most `LIFETIME`."""
