"""How a snippet looks, which tells one that states a value from one that only speaks of it."""

from typing import Literal

import regex

from groundwire.language.terms import terms
from groundwire.schemas.evidence import Snippet

Shape = Literal["amount", "date", "line"]

_LINE_BYTES, _SHORT_LINE_BYTES = 150, 50
_LABEL_TERMS = 6
_PATTERNS: dict[Shape, regex.Pattern[str]] = {
    # Not any digit, which most often numbers a section.
    "amount": regex.compile(
        r"\p{Sc} ?\d|\d ?[%\p{Sc}]|\d[,.]\d{3}\b|\(\d+\) \p{L}|\b\p{Ll}+ \d+ \p{Ll}"
    ),
    "date": regex.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\b\d\d?[/.-]\d\d?[/.-]\d\d\b"),
}


def is_line(snippet: Snippet) -> bool:
    """As short as a heading or a row, or all in short lines, as an address or a signature is."""
    size = len(snippet["text"].encode())
    return size < max(_LINE_BYTES, _SHORT_LINE_BYTES * (snippet["text"].count("\n") + 1))


def shapes_of(snippet: Snippet) -> list[Shape]:
    shapes = [shape for shape, pattern in _PATTERNS.items() if pattern.search(snippet["text"])]
    return [*shapes, "line"] if is_line(snippet) else shapes


def label_of(snippet: Snippet, own_terms: list[str]) -> list[str]:
    """A definition, a clause or a form's entry names its subject first, or in its heading."""
    _, under, heading = snippet["title"].rpartition(" > ")
    start = own_terms if is_line(snippet) else own_terms[:_LABEL_TERMS]
    return [*start, *terms(heading)] if under else start
