"""What is said of each value of an answer, and the words that it rests on."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from groundwire.schemas.places import Box, Label


class Citation(BaseModel):
    """`quote` is `sources[source].text[start:end]`, and backs the output at the pointer `path`."""

    path: str
    url: str
    source: int
    start: int
    end: int
    quote: str
    page: int | None = None
    published: datetime | None = None
    """The source's own date. None if it is unknown."""
    box: Box | None = None
    """Around the quote, in a PDF or a picture."""
    boxes: list[Box] = []
    """One for each of its lines."""
    headers: list[Label] = []
    """A cell's row and column headers, or a value's label. For several cells, their columns'."""
    notes: list[Label] = []
    """What stands above a cell's table, and may give it a scale or a unit."""


class Rival(BaseModel):
    """Another value that sources give for the same thing."""

    value: Any
    citations: list[Citation] = []


class Claim(BaseModel):
    """One leaf value of an answer, or one statement of prose, at the JSON Pointer `path`."""

    path: str
    value: Any
    verdict: Literal["supported", "unsupported", "unchecked", "disputed"]
    confidence: float | None = None
    """The chance that the evidence supports the value. None if it is unchecked."""
    citations: list[Citation] = []
    """The words that the verdict rests on: if it is unsupported, the nearest that were found."""
    withheld: bool = False
    reason: str | None = None
    """Why it is doubted or withheld, or why it beat its rivals, in a short sentence."""
    formula: str | None = None
    """The expression by which code computed the value. The citations are its operands'."""
    rivals: list[Rival] = []


def withheld_warning(count: int) -> str:
    return f"Values withheld for want of evidence: {count}. The result's claims say why."
