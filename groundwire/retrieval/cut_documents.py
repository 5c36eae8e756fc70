"""A document as snippets, whether it is a file or LangChain documents in memory."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from groundwire.documents.model import Gap
from groundwire.documents.parts import is_picture_line
from groundwire.documents.reading import is_drawn, read_document
from groundwire.errors import InputError
from groundwire.retrieval.snippets import dated, numbered, pieces_of, snippets_of, tidy_title
from groundwire.schemas.evidence import Snippet
from groundwire.text import encodable

MAX_TEXT_CHARACTERS = 10_000_000

_URL_KEYS = ("url", "link", "source", "source_url", "file_path", "path", "Entry ID")
_TITLE_KEYS = ("title", "Title", "name", "file_name", "filename")
_DATE_KEYS = ("published", "Published", "published_date", "publishedDate", "publish_date", "date")


class CutDocument(NamedTuple):
    """`name` is what a question may call it. Without snippets, `warnings` says why."""

    url: str
    name: str
    snippets: list[Snippet]
    warnings: Sequence[str] = ()
    gaps: Sequence[Gap] = ()


def read_file(path: Path, encoding: str | None, pictures: bool = False) -> CutDocument:
    url = path.as_uri()
    try:
        document = read_document(path, encoding, pictures)
    except InputError as error:
        return CutDocument(url, "", [], [encodable(str(error))])
    # A file that is only numbered is not what a year in a question means.
    stem = encodable(path.stem) if any(map(str.isalpha, path.stem)) else ""
    name, snippets = f"{document.title} {stem}", snippets_of(document, url)
    if pictures and is_drawn(path):
        pages = {each.get("page") for each in snippets if is_picture_line(each["text"])}
        snippets = [e | {"pictured": True} if e.get("page") in pages else e for e in snippets]
    return CutDocument(url, name, snippets, document.warnings, document.gaps)


def read_texts(documents: Iterable[Any]) -> list[CutDocument]:
    """Those with one address are one document, as a loader gives a PDF's pages."""
    parts: dict[str, list[Snippet]] = {}
    for part in map(page_of, documents):
        parts.setdefault(part["url"], []).append(part)
    return [_cut_document(url, each) for url, each in parts.items()]


def _cut_document(url: str, parts: list[Snippet]) -> CutDocument:
    if sum(len(part["text"]) for part in parts) > MAX_TEXT_CHARACTERS:
        return CutDocument(url, "", [], [f"{url} has over {MAX_TEXT_CHARACTERS:,} characters."])
    # Only its first part is an opening, in which a document may state its date.
    opening = next(pieces_of(parts[0]), parts[0])
    pages = [
        parts[0],
        *(dated(e, [e.get("published"), opening.get("published")]) for e in parts[1:]),
    ]
    snippets = numbered(e for part in pages for e in pieces_of(part, opens=part is parts[0]))
    name = f"{parts[0]['title']} {Path(url).stem if not url.startswith('document:') else ''}"
    return CutDocument(url, name, snippets, () if snippets else [f"{url} holds no text."])


def page_of(document: Any) -> Snippet:
    """A LangChain document, not yet cut."""
    text, metadata = document.page_content, document.metadata
    name = document.id or sha256(encodable(text).encode()).hexdigest()[:12]
    url = encodable(_first(metadata, _URL_KEYS) or f"document:{name}")
    title = tidy_title(_first(metadata, _TITLE_KEYS))
    page = Snippet(url=url, title=title, text=text, retrieved_at=0)
    if number := _page_number(metadata):
        page["page"] = number
    if metadata:
        page["metadata"] = _plain(metadata)
    return dated(page, map(metadata.get, _DATE_KEYS))


def _first(metadata: Mapping[str, Any], keys: tuple[str, ...]) -> str:
    return next((str(metadata[key]) for key in keys if metadata.get(key)), "")


def _page_number(metadata: Mapping[str, Any]) -> int | None:
    """LangChain's PDF loaders count from 0, and are told by the total that they add."""
    given = str(metadata.get("page", metadata.get("page_number"))).removesuffix(".0")
    if not (given.isdecimal() and len(given) < 10):
        return None
    from_zero = "page" in metadata and not {"total_pages", "page_label"}.isdisjoint(metadata)
    return max(int(given) + from_zero, 1)


def _plain(value: Any) -> Any:
    """As JSON data that a checkpointer and the cache can hold. What has no such form is text."""
    match value:
        case Mapping():
            return {encodable(str(key)): _plain(each) for key, each in value.items()}
        case list() | tuple():
            return [_plain(each) for each in value]
        case str():
            return encodable(value)
        case int() if value.bit_length() > 63:
            return str(value)
    return to_jsonable_python(value, bytes_mode="base64", inf_nan_mode="null", fallback=str)
