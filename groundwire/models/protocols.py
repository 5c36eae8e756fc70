"""What is asked of each kind of model. Plain methods block, so they are called in a thread."""

import json
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
from langchain_core.messages import AIMessage, BaseMessage
from numpy.typing import NDArray

from groundwire.accounting import Usage
from groundwire.validator import CompiledSchema

Vectors = NDArray[np.float32]


def example_reply(text: str) -> AIMessage:
    """The reply in a worked example. A model may store what it made of a prompt up to the last."""
    return AIMessage(text, response_metadata={"example": True})


def is_example(message: BaseMessage) -> bool:
    return "example" in message.response_metadata


_PICTURE_BYTES = 6000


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
    retrying: bool = False
    patient: bool = True
    """Whether a server that fails is asked again. One that only asks for a pause always is."""

    @property
    def size(self) -> int:
        """In bytes, with its schema."""
        texts = [json.dumps(self.shown), *(message.text for message in self.messages)]
        return sum(len(text.encode(errors="replace")) for text in texts) + self.pictures_size

    @property
    def pictures_size(self) -> int:
        """As the bytes of a text that takes as many tokens."""
        contents = (each.content for each in self.messages if isinstance(each.content, list))
        blocks = (block for content in contents for block in content if isinstance(block, dict))
        return _PICTURE_BYTES * sum("image_url" in block for block in blocks)


class Count(NamedTuple):
    """Tokens as a server reports them, with 0 for what it leaves out."""

    input_tokens: int
    output_tokens: int
    cached_tokens: int
    reasoning_tokens: int


@dataclass
class Meter:
    """Kept current while a reply streams, since a try that is hung up on gets no final count."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    reasoning_tokens: int = 0
    counted: bool = False
    """Whether these are the server's own figures."""
    model: str = ""
    other_calls: Sequence[str] = ()
    """What the model wrote in further tool calls, after the one that was streamed."""
    hung_up: bool = False
    lost: list["Meter"] = field(default_factory=list)
    """The earlier calls for this try, which broke off."""

    def correct(self, count: Count) -> None:
        self.input_tokens = count.input_tokens or self.input_tokens
        self.cached_tokens = count.cached_tokens or self.cached_tokens
        self.output_tokens = count.output_tokens or self.output_tokens
        self.reasoning_tokens = count.reasoning_tokens or self.reasoning_tokens
        self.counted |= count.output_tokens > 0

    def start_over(self) -> None:
        if self.input_tokens or self.output_tokens:
            self.lost.append(replace(self, lost=[]))
        self.input_tokens = self.output_tokens = self.cached_tokens = self.reasoning_tokens = 0
        self.counted = self.hung_up = False

    def usage(self) -> Usage:
        total = Usage()
        for call in (*self.lost, self):
            if not (call.input_tokens or call.output_tokens):
                continue
            # A lost call had the same prompt as the last, whose count may have come.
            read = self.input_tokens if self.counted and not call.counted else call.input_tokens
            spent = Usage(
                input_tokens=read,
                output_tokens=call.output_tokens,
                cached_tokens=call.cached_tokens,
                reasoning_tokens=call.reasoning_tokens,
                aborted_tokens=0 if call is self else call.output_tokens,
                estimated_tokens=0 if call.counted else read + call.output_tokens,
                calls=1,
                model=self.model,
            )
            total.add(spent)
        return total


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
