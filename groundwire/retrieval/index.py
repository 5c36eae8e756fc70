"""A BM25 index of documents' snippets, and of what each document as a whole speaks of."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal, NamedTuple

import tantivy
from tantivy import Occur, Query

from groundwire.language.terms import terms, weighted_terms
from groundwire.retrieval.shapes import Shape, label_of, shapes_of
from groundwire.retrieval.snippets import stated
from groundwire.runtime import clock
from groundwire.runtime.threads import checkpoint, stoppably
from groundwire.schemas.evidence import Snippet

# Raise this with any change to the fields, the terms, or how documents are cut.
VERSION = 6

Reach = Literal["title", "opening", "text"]
"""How much of a document is looked at. Each takes in the one before."""

# A snippet often leaves its subject to its title, or to the sentences around it.
_WEIGHTS = {"own_terms": 1.0, "nearby_terms": 0.5}
_WRITER_BYTES = 50_000_000
_OPENING_TERMS = 150
_KEYWORDS, _KEYWORD_BYTES = 40, 5


class Wanted(NamedTuple):
    """Texts with a weight each. They are only ever bags of terms, and never syntax."""

    texts: Mapping[str, float]
    in_label: bool = False
    shape: Shape | None = None


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in ("url", "key"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for name in (*_WEIGHTS, "label", "shapes", "title", "opening", "text"):
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
    builder.add_bytes_field("content", stored=True)
    return builder.build()


class SnippetIndex:
    """It shows what was there when it was opened or last written, whatever others write since."""

    def __init__(self, location: Path | None = None) -> None:
        self._schema = _schema()
        self._index = tantivy.Index(self._schema, str(location) if location else None)
        self._index.config_reader("manual")

    @contextmanager
    def writing(self) -> Iterator["Writer"]:
        """One at a time. What was written is kept even if the rest is interrupted."""
        writer = self._index.writer(_WRITER_BYTES, num_threads=1)
        try:
            yield Writer(writer)
        finally:
            writer.commit()
            writer.wait_merging_threads()  # This also gives up tantivy's own lock.
            self._index.reload()

    def search(self, wanted: Wanted, limit: int, among: Collection[str] = ()) -> list[Snippet]:
        words = [
            (Occur.Should, Query.boost_query(self._term(field, term), weight * share))
            for term, weight in weighted_terms(wanted.texts).items()
            for field, share in ({"label": 1.0} if wanted.in_label else _WEIGHTS).items()
        ]
        filters = [Query.term_set_query(self._schema, "url", list(among))] if among else []
        filters += [self._term("shapes", wanted.shape)] if wanted.shape else []
        parts = [Query.boolean_query(words), *(Query.const_score_query(f, 0) for f in filters)]
        return self._snippets(Query.boolean_query([(Occur.Must, part) for part in parts]), limit)

    def at(self, places: Iterable[tuple[str, int]]) -> list[Snippet]:
        """The snippets at these places of these URLs, in the same order, where there are any."""
        order = {place: number for number, place in enumerate(dict.fromkeys(places))}
        query = Query.term_set_query(self._schema, "key", [f"{n} {url}" for url, n in order])
        found = self._snippets(query, len(order) + 1)
        return sorted(found, key=lambda snippet: order[snippet["url"], snippet["place"]])

    def holding(self, words: Sequence[str], reach: Reach, most: int) -> list[str] | None:
        """The URLs of documents that have all these terms, or None if they are too many."""
        query = Query.boolean_query([(Occur.Must, self._term(reach, word)) for word in words])
        found: Any = self._index.searcher().search(query, 1)  # Its stub lacks `count`.
        if found.count > most:
            return None
        return [json.loads(content)[0] for content in self._contents(query, most)]

    def keywords(self, url: str) -> set[str]:
        """A document's commonest long terms, which tell what kind of document it is."""
        contents = self._contents(self._term("key", url), 1)
        return {word for content in contents for word in json.loads(content)[1]}

    def _term(self, field: str, term: str) -> Query:
        return Query.term_query(self._schema, field, term, index_option="freq")

    def _snippets(self, query: Query, limit: int) -> list[Snippet]:
        now = {"retrieved_at": clock.now().timestamp()}
        return [json.loads(content) | now for content in self._contents(query, limit)]

    def _contents(self, query: Query, limit: int) -> Iterator[bytes]:
        searcher = self._index.searcher()
        for _, address in searcher.search(query, limit, count=False).hits:
            yield searcher.doc(address)["content"][0]


class Writer:
    def __init__(self, writer: tantivy.IndexWriter) -> None:
        self._writer = writer

    def remove(self, url: str) -> None:
        self._writer.delete_documents_by_term("url", url)

    def add(self, url: str, name: str, snippets: Sequence[Snippet]) -> None:
        """A document's snippets, in order. `name` is its title together with its file's name."""
        counts: Counter[str] = Counter()
        opening: list[str] = []
        for title, group in groupby(snippets, itemgetter("title")):
            section, named = list(group), terms(title)
            own = [terms(stated(snippet)) for snippet in stoppably(section)]
            counts.update(chain(named, *own))
            for number, snippet in enumerate(section):
                checkpoint()
                nearby = chain(named, *own[max(number - 1, 0) : number + 2])
                if len(opening) < _OPENING_TERMS:
                    opening += named + own[number]
                texts = {
                    "own_terms": named + own[number],
                    "nearby_terms": nearby,
                    "label": label_of(snippet, own[number]),
                    "shapes": shapes_of(snippet),
                }
                self._add(url, f"{snippet['place']} {url}", snippet, texts)
        long = (word for word, _ in counts.most_common() if len(word.encode()) >= _KEYWORD_BYTES)
        keywords, title_terms = list(long)[:_KEYWORDS], terms(name)
        reaches = {"title": (), "opening": opening[:_OPENING_TERMS], "text": counts}
        self._add(url, url, (url, keywords), {n: chain(title_terms, t) for n, t in reaches.items()})

    def _add(self, url: str, key: str, content: object, texts: Mapping[str, Iterable[str]]) -> None:
        entry = tantivy.Document(url=url, key=key, **{n: " ".join(t) for n, t in texts.items()})
        entry.add_bytes("content", json.dumps(content).encode())
        self._writer.add_document(entry)
