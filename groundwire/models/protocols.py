"""What is asked of each kind of model. Plain methods block, so they are called in a thread."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from langchain_core.messages import BaseMessage
from numpy.typing import NDArray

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
