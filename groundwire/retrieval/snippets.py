"""Cutting text to size: queries for a service, and pages into snippets of whole sentences."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

from groundwire.documents.reading import Document, Section
from groundwire.language.sentences import sentence_spans, sentences_of
from groundwire.schemas.evidence import Snippet
from groundwire.text import encodable

S = TypeVar("S", bound=Snippet)

MAX_QUERY_CHARACTERS = 400
SNIPPETS_PER_QUERY = 24
MAX_TITLE_CHARACTERS = 200

# In UTF-8 bytes, so that a Chinese snippet says about as much as an English one.
_LEAST_BYTES, _USUAL_BYTES, _MOST_BYTES = 100, 250, 900
_BREAK = re.compile(r"\n\s*\n| \[\.\.\.\] ")
_ASKS = re.compile(r"[?？؟]\W*$|^(?i:q|question)\s*:")
_FUSION_DAMPING = 10
_MOST_OF_A_NAME = 80


def shorten(query: str) -> str:
    """A long one keeps what it asks, and then its start and its end, where that may be too."""
    whole = " ".join(encodable(query).split())
    if len(whole) <= MAX_QUERY_CHARACTERS:
        return whole
    sentences = [" ".join(each.split()) for each in sentences_of(encodable(query))]
    last = len(sentences) - 1

    def urgency(number: int) -> tuple[bool, int, int]:
        return not _ASKS.search(sentences[number]), min(number, last - number), -number

    kept: list[int] = []
    room = MAX_QUERY_CHARACTERS + 1
    for number in sorted(range(len(sentences)), key=urgency):
        if len(sentences[number]) < room or not kept:
            kept.append(number)
            room -= len(sentences[number]) + 1
    return _both_ends(" ".join(sentences[number] for number in sorted(kept)))


def _both_ends(text: str) -> str:
    if len(text) <= MAX_QUERY_CHARACTERS:
        return text
    half = MAX_QUERY_CHARACTERS // 2 - 1
    return re.sub(r" \S{,30}$", "", text[:half]) + " " + re.sub(r"^\S{,30} ", "", text[-half:])


def passage(snippet: Snippet) -> str:
    """As the reranker and the embedder read it."""
    return f"{snippet['title']}: {snippet['text']}" if snippet["title"] else snippet["text"]


def identity(snippet: Snippet) -> tuple[str, int | str]:
    return snippet["url"], snippet.get("place", snippet["text"])


def fused(rankings: Iterable[Sequence[S]], damping: int = _FUSION_DAMPING) -> list[S]:
    """One ranking from several whose scores cannot be compared: reciprocal rank fusion."""
    votes: dict[object, float] = defaultdict(float)
    snippets: dict[object, S] = {}
    for ranking in rankings:
        for rank, snippet in enumerate(ranking):
            votes[identity(snippet)] += 1 / (damping + rank)
            snippets.setdefault(identity(snippet), snippet)
    return sorted(snippets.values(), key=lambda snippet: -votes[identity(snippet)])


def snippets_of(document: Document, url: str) -> list[Snippet]:
    """Each is titled by the document and the headings that it stands under."""

    # It stands before every snippet, and a web page's printed title can run to several lines.
    name = document.title
    if len(name) > _MOST_OF_A_NAME:
        name = re.sub(r" \S*$", "", name[:_MOST_OF_A_NAME])

    def whole(section: Section) -> Snippet:
        title = joined_title(
            list(
                dict.fromkeys(
                    filter(None, (name, *(h for h in section.headings if h != document.title)))
                )
            )
        )
        part = Snippet(url=url, title=title, text="\n\n".join(section.paragraphs), retrieved_at=0)
        return {**part, "page": section.page} if section.page else part

    return placed(map(whole, document.sections))


def placed(parts: Iterable[Snippet]) -> list[Snippet]:
    """One document's parts, cut into snippets that can be joined again."""
    snippets: list[Snippet] = []
    for part in parts:
        whole, end = encodable(part["text"]), 0
        for text in cut(whole):
            start = whole.index(text, end)
            snippets.append({**part, "text": text, "place": len(snippets)})
            if end and not _BREAK.search(whole, end, start):
                snippets[-1]["joint"] = whole[end:start]
            end = start + len(text)
    return snippets


def with_file_name(title: str, name: str) -> str:
    """Titles are often alike, or say nothing, so each is given its file's name."""
    return f"{title} ({name})" if title and name and title != name else title or name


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
