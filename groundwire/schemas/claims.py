"""What is said of each value of an answer, and the words that it rests on."""

from typing import Any, Literal

from pydantic import BaseModel


class Citation(BaseModel):
    """`quote` is `sources[source].text[start:end]`, and backs the output at the pointer `path`."""

    path: str
    url: str
    source: int
    start: int
    end: int
    quote: str
    page: int | None = None


class Claim(BaseModel):
    """One leaf value of an answer, or one statement of prose, at the JSON Pointer `path`."""

    path: str
    value: Any
    verdict: Literal["supported", "unsupported", "unchecked"]
    confidence: float | None = None
    """The chance that the evidence supports the value. None if it is unchecked."""
    citations: list[Citation] = []
    """The words that the verdict rests on: if it is unsupported, the nearest that were found."""
    withheld: bool = False
    reason: str | None = None
    """Why it is unsupported, unchecked or withheld, in a short sentence."""


def withheld_warning(count: int) -> str:
    return f"Values withheld for want of evidence: {count}. The result's claims say why."
