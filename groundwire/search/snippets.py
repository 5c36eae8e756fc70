"""Cutting text to size: queries for a service, and pages into snippets of whole sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise

import regex
from semantic_text_splitter import TextSplitter

from groundwire.text import encodable

MAX_QUERY_CHARACTERS = 400
SNIPPETS_PER_QUERY = 24
MAX_TITLE_CHARACTERS = 200

# In UTF-8 bytes, so that a Chinese snippet says about as much as an English one.
_LEAST_BYTES, _USUAL_BYTES, _MOST_BYTES = 100, 250, 900
_STRETCH = 10_000
_BREAK = re.compile(r"\n\s*\n| \[\.\.\.\] ")
# Unicode's rules end a sentence at the stops of "Dr. J. Smith", and after the bracket in "。《".
_FALSE_END = regex.compile(
    r"(?<=\b(?:\p{Lu}|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Col|Lt|Rev|Sen|Gov|No|Fig|vs?|e\.g|i\.e))\."
    r"|(?<=[。！？])[\p{Ps}\p{Pi}]"
)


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
        starts = _starts(_FALSE_END.sub("_", paragraph), scale)
        if len(starts) > 1 and len(paragraph) - starts[-1] < _LEAST_BYTES * scale:
            starts.pop()  # A short last sentence means little alone.
        for start, end in pairwise([*starts, len(paragraph)]):
            yield paragraph[start:end].strip()


def _starts(paragraph: str, scale: float) -> list[int]:
    """A stretch at a time: on text without sentences, the splitter takes quadratic time."""
    splitter = TextSplitter((int(_USUAL_BYTES * scale), int(_MOST_BYTES * scale)))
    starts: list[int] = []
    offset = 0
    while True:
        end = offset + _STRETCH
        found = [offset + start for start, _ in splitter.chunk_indices(paragraph[offset:end])]
        if end >= len(paragraph):
            return starts + found
        # The stretch may end in mid-sentence, so its last snippet is cut again with the next.
        offset = found.pop() if len(found) > 1 else end
        starts += found
