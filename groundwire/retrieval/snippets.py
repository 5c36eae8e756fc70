"""Cutting text to size: queries for a service, and pages into snippets of whole sentences."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise, zip_longest
from typing import TypeVar

from groundwire.documents.dating import moment, stated_date
from groundwire.documents.excerpts import document_in, layout_of
from groundwire.documents.model import PROSE, Block, Document
from groundwire.documents.unseen import has_tags, warn_of_unseen, without_tags
from groundwire.language.sentences import sentence_spans, sentences_of
from groundwire.runtime.threads import stoppably
from groundwire.schemas.evidence import Snippet
from groundwire.schemas.places import Span
from groundwire.text import encodable

S = TypeVar("S", bound=Snippet)

MAX_QUERY_CHARACTERS = 400
SNIPPETS_PER_QUERY = 24
MAX_TITLE_CHARACTERS = 200

# In UTF-8 bytes, so that a Chinese snippet says about as much as an English one.
_LEAST_BYTES, _USUAL_BYTES, _MOST_BYTES = 100, 250, 900
_LONGEST_ROW = 3000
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
    return f"{snippet['title']}: {stated(snippet)}" if snippet["title"] else stated(snippet)


def stated(snippet: Snippet) -> str:
    """Its text, with each cell after its column's name."""
    return "\n".join(document_in(snippet).statements()) if "layout" in snippet else snippet["text"]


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

    @cache
    def title(headings: tuple[str, ...]) -> str:
        names = (name, *(heading for heading in headings if heading != document.title))
        return joined_title(list(dict.fromkeys(filter(None, names))))

    def about(block: Block) -> Snippet:
        return Snippet(url=url, title=title(block.headings), text="", retrieved_at=0)

    return numbered(_pieces(document, about))


def pieces_of(page: Snippet, opens: bool = True) -> Iterator[Snippet]:
    """A longer text, such as a web page's, cut into snippets. Its opening may give its date."""
    if has_tags(page["text"]) and "layout" not in page:
        warn_of_unseen(page["url"])
        page = {**page, "text": without_tags(page["text"])}
    document = document_in({**page, "text": encodable(page["text"])})
    if opens and "published" not in page:
        document = replace(
            document, published=stated_date(document, is_a_page="://" in page["url"])
        )
    return _pieces(document, lambda _: page)


def dated(page: Snippet, stamps: Iterable[object]) -> Snippet:
    """By the first of these that is a date."""
    found = next(filter(None, map(moment, stamps)), None)
    return {**page, "published": found.isoformat()} if found else page


def numbered(snippets: Iterable[Snippet]) -> list[Snippet]:
    """One document's, so that they can be joined again."""
    return [{**snippet, "place": place} for place, snippet in enumerate(snippets)]


def part_of(snippet: S, span: Span) -> S:
    return holding(snippet, document_in(snippet).excerpt(span))


def joined(snippets: Sequence[S]) -> S:
    """Neighbours as one, with all else of the last one's."""
    if len(snippets) == 1:
        return snippets[0]
    text, blocks = "", list[Block]()
    for snippet in snippets:
        text += str(snippet.get("joint", "\n\n")) if text else ""
        blocks += (block.moved(len(text)) for block in document_in(snippet).blocks)
        text += snippet["text"]
    return holding(snippets[-1], Document(text, blocks))


def holding(snippet: S, document: Document) -> S:
    """With this text and its layout in place of its own."""
    made = snippet.copy()
    made["text"] = document.text
    if "layout" in made:
        del made["layout"]
    if layout := layout_of(document):
        made["layout"] = layout
    if document.published:
        made["published"] = document.published.isoformat()
    return made


def _pieces(document: Document, about: Callable[[Block], Snippet]) -> Iterator[Snippet]:
    end = 0
    for block, span in stoppably(_ranges(document)):
        snippet = holding(about(block), document.excerpt(span))
        if block.page:
            snippet["page"] = block.page
        joint = document.text[end : span.start]
        if end and not joint.strip() and joint.count("\n") < 2:
            snippet["joint"] = joint
        end = span.end
        yield snippet


def _ranges(document: Document) -> Iterator[tuple[Block, Span]]:
    """A row is a snippet, with any header or group above it. A heading is in its snippets' titles,
    but one that was only told by its print may be mistaken, and so can be quoted too."""
    start = None
    for block, following in zip_longest(document.blocks, document.blocks[1:]):
        start = block.span.start if start is None else start
        size = block.span.end - start
        leads = block.kind in ("header", "group") and following and following.table is block.table
        if leads and size < _MOST_BYTES:
            continue
        if block.kind not in PROSE and size < _LONGEST_ROW:
            yield block, Span(start, block.span.end)
        elif block.kind != "heading" or block.words:
            spans = _sentence_groups(document.text[start : block.span.end])
            yield from ((block, span.moved(start)) for span in spans)
        start = None


def with_file_name(title: str, name: str) -> str:
    """Titles are often alike, or say nothing, so each is given its file's name."""
    return f"{title} ({name})" if title and name and title != name else title or name


def tidy_title(title: str) -> str:
    return " ".join(encodable(without_tags(title)).split())[:MAX_TITLE_CHARACTERS]


def joined_title(names: list[str]) -> str:
    """The longest names are shortened, since the last may be all that tells two sections apart."""
    for most in range(MAX_TITLE_CHARACTERS, 0, -10):
        title = " > ".join(name[:most] for name in names)
        if len(title) <= MAX_TITLE_CHARACTERS:
            break
    return tidy_title(title)


def cut(text: str) -> Iterator[str]:
    """Two or three sentences at a time. No snippet spans two paragraphs or two excerpts."""
    page = Snippet(url="", title="", text=text, retrieved_at=0)
    return (piece["text"] for piece in pieces_of(page, opens=False))


def _sentence_groups(paragraph: str) -> Iterator[Span]:
    if not any(map(str.isalnum, paragraph)):
        return
    scale = len(paragraph) / len(paragraph.encode())
    starts = _starts(paragraph, int(_USUAL_BYTES * scale), int(_MOST_BYTES * scale))
    if len(starts) > 1 and len(paragraph) - starts[-1] < _LEAST_BYTES * scale:
        starts.pop()  # A short last sentence means little alone.
    for start, end in pairwise([*starts, len(paragraph)]):
        yield Span(start, end).stripped(paragraph)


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
