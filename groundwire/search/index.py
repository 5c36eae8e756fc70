"""A BM25 index of documents' snippets, which also records the state of each file it has read."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import tantivy
from tantivy import Occur, Query

from groundwire.errors import InputError
from groundwire.files.documents import Document, read_document
from groundwire.runtime import clock
from groundwire.runtime.events import emit
from groundwire.runtime.threads import checkpoint
from groundwire.schemas.evidence import Snippet
from groundwire.search.snippets import SNIPPETS_PER_QUERY, cut, joined_title
from groundwire.search.terms import terms
from groundwire.text import encodable

# Raise this with any change to the fields, the terms, or how files are read and cut.
VERSION = 3

# A snippet often leaves its subject to its title, or to the sentences around it.
_WEIGHTS = {"own_terms": 1.0, "nearby_terms": 0.5}
_WRITER_BYTES = 50_000_000


class Record(NamedTuple):
    """A file when it was read: a stamp of its size and times, and its digest or its fault."""

    stamp: str
    digest: str
    problem: str


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in ("url", "kind"):
        builder.add_text_field(name, stored=True, tokenizer_name="raw", index_option="basic")
    for name in _WEIGHTS:
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
    builder.add_bytes_field("content", stored=True)
    return builder.build()


class SnippetIndex:
    """Records and snippets share one commit, so a kill cannot leave them at odds."""

    def __init__(self, location: Path | None) -> None:
        self._schema = _schema()
        self._index = tantivy.Index(self._schema, str(location) if location else None)
        self._index.config_reader("manual")

    def update(self, stamps: Mapping[Path, str]) -> dict[str, Record]:
        """Make the index hold just these files, and give their records by URL. One at a time."""
        records = self._records()
        paths = {path.as_uri(): path for path in stamps}
        kept = {u: r for u, r in records.items() if u in paths and r.stamp == stamps[paths[u]]}
        if len(kept) == len(records) == len(paths):
            return records
        emit({"type": "loading", "message": f"Indexing documents: {len(paths) - len(kept)}"})
        writer = self._index.writer(_WRITER_BYTES, num_threads=1)
        try:
            for url in records.keys() - kept.keys():
                writer.delete_documents_by_term("url", url)
            for url, path in paths.items():
                if url not in kept:
                    for entry in _entries(path, stamps[path]):
                        checkpoint()
                        writer.add_document(entry)
            writer.commit()
        finally:
            writer.wait_merging_threads()  # This also gives up tantivy's own lock.
        return self._records()

    def add(self, texts: Iterable[str]) -> None:
        """Texts that come from no file."""
        with self._index.writer(_WRITER_BYTES, num_threads=1) as writer:
            for text in texts:
                writer.add_document(_entry("", ("", text), own_terms=" ".join(terms(text))))
        self._index.reload()

    def search(self, query: str, limit: int = SNIPPETS_PER_QUERY) -> list[Snippet]:
        """The query is only ever a bag of terms, so nothing in it can be read as syntax."""
        clauses = [
            (Occur.Should, Query.boost_query(self._term(field, term), weight))
            for term in dict.fromkeys(terms(query))
            for field, weight in _WEIGHTS.items()
        ]
        searcher = self._index.searcher()
        # More than is needed, since copies of a file give the same snippet again.
        hits = searcher.search(Query.boolean_query(clauses), 4 * limit, count=False)
        now = clock.now().timestamp()
        found: dict[tuple[str, str], Snippet] = {}
        for _, address in hits.hits:
            entry = searcher.doc(address)
            title, text = json.loads(entry["content"][0])
            snippet = Snippet(url=entry["url"][0], title=title, text=text, retrieved_at=now)
            found.setdefault((title, text), snippet)
        return list(found.values())[:limit]

    def _term(self, field: str, term: str) -> Query:
        return Query.term_query(self._schema, field, term, index_option="freq")

    def _records(self) -> dict[str, Record]:
        self._index.reload()
        searcher = self._index.searcher()
        files = searcher.doc_freq("kind", "file")
        hits = searcher.search(self._term("kind", "file"), files + 1).hits
        entries = (searcher.doc(address) for _, address in hits)
        return {entry["url"][0]: Record(*json.loads(entry["content"][0])) for entry in entries}


def _entry(url: str, content: tuple[str, ...], **fields: str) -> tantivy.Document:
    made = tantivy.Document(url=url, **fields)
    made.add_bytes("content", json.dumps(content).encode())
    return made


def _entries(path: Path, stamp: str) -> Iterator[tantivy.Document]:
    entry = partial(_entry, path.as_uri())
    try:
        document = read_document(path)
    except InputError as error:
        yield entry(Record(stamp, "", encodable(str(error))), kind="file")
        return
    yield entry(Record(stamp, sha256(ascii(document).encode()).hexdigest(), ""), kind="file")
    for title, texts in _titled_snippets(document):
        named, own = terms(title), [terms(text) for text in texts]
        for place, text in enumerate(texts):
            nearby = [term for near in own[max(place - 1, 0) : place + 2] for term in near]
            yield entry(
                (title, text),
                own_terms=" ".join(named + own[place]),
                nearby_terms=" ".join(named + nearby),
            )


def _titled_snippets(document: Document) -> Iterator[tuple[str, list[str]]]:
    for headings, paragraphs, _ in document.sections:
        names = dict.fromkeys(filter(None, (document.title, *headings)))
        yield joined_title(list(names)), list(cut("\n\n".join(paragraphs)))
