"""Cutting text to size: queries for a service, and pages into snippets of whole sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise

from groundwire.text import encodable, sentence_spans

MAX_QUERY_CHARACTERS = 400
SNIPPETS_PER_QUERY = 24
MAX_TITLE_CHARACTERS = 200

# In UTF-8 bytes, so that a Chinese snippet says about as much as an English one.
_LEAST_BYTES, _USUAL_BYTES, _MOST_BYTES = 100, 250, 900
_BREAK = re.compile(r"\n\s*\n| \[\.\.\.\] ")


def shorten(query: str) -> str:
    """A long question keeps its start and its end, since either may be where it asks."""
    query = " ".join(encodable(query).split())
    if len(query) <= MAX_QUERY_CHARACTERS:
        return query
    half = MAX_QUERY_CHARACTERS // 2 - 1
    start, end = query[:half], query[-half:]
    return re.sub(r" \S{,30}$", "", start) + " " + re.sub(r"^\S{,30} ", "", end)


def tidy_title(title: str) -> str:
    return " ".join(encodable(title).split())[:MAX_TITLE_CHARACTERS]


def joined_title(names: list[str]) -> str:
    """The longest names are shortened, since the last may be all that tells two sections apart."""
    for most in range(MAX_TITLE_CHARACTERS, 0, -10):
        title = " > ".join(name[:most] for name in names)
        if len(title) <= MAX_TITLE_CHARACTERS:
            break
    return tidy_title(title)


def cut(text: str) -> Iterator[str]:
    """Two or three sentences at a time. No snippet spans two paragraphs or two excerpts."""
    for paragraph in _BREAK.split(encodable(text)):
        if not any(map(str.isalnum, paragraph)):
            continue
        scale = len(paragraph) / len(paragraph.encode())
        starts = _starts(paragraph, int(_USUAL_BYTES * scale), int(_MOST_BYTES * scale))
        if len(starts) > 1 and len(paragraph) - starts[-1] < _LEAST_BYTES * scale:
            starts.pop()  # A short last sentence means little alone.
        for start, end in pairwise([*starts, len(paragraph)]):
            yield paragraph[start:end].strip()


def _starts(paragraph: str, usual: int, most: int) -> list[int]:
    """A snippet ends once it has the usual length. Only too long a sentence is cut, at a space."""
    starts, reached = [0], 0
    for start, end in sentence_spans(paragraph):
        if reached and (reached - starts[-1] >= usual or end - starts[-1] > most):
            starts.append(start)
        while end - starts[-1] > most:
            limit = starts[-1] + most
            starts.append(paragraph.rfind(" ", starts[-1] + usual, limit) + 1 or limit)
        reached = end
    return starts
