"""The two stages of ranking: BM25 finds candidates, and a cross-encoder scores them."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import tantivy

from groundwire.models.hub import ONNX_FILE
from groundwire.models.reranker import CrossEncoder
from groundwire.search.terms import terms
from groundwire.training.corpus import Passage
from groundwire.training.workspace import Memo

CANDIDATES = 20
_WRITER_BYTES = 50_000_000


class Retriever:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
        builder.add_unsigned_field("place", stored=True)
        self._schema = builder.build()
        index = tantivy.Index(self._schema)
        writer = index.writer(_WRITER_BYTES, num_threads=1)
        for place, passage in enumerate(passages):
            entry = tantivy.Document(terms=" ".join(terms(passage.text)))
            entry.add_unsigned("place", place)
            writer.add_document(entry)
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self._searcher = index.searcher()

    def search(self, question: str, limit: int = CANDIDATES) -> list[Passage]:
        clauses = [
            (tantivy.Occur.Should, tantivy.Query.term_query(self._schema, "terms", term, "freq"))
            for term in dict.fromkeys(terms(question))
        ]
        hits = self._searcher.search(tantivy.Query.boolean_query(clauses), limit, count=False).hits
        return [self.passages[self._searcher.doc(address)["place"][0]] for _, address in hits]


class Scorer:
    """A reranker as it is served, which scores nothing twice."""

    def __init__(self, folder: Path, journal: Memo) -> None:
        self.folder = folder
        self.reranker = CrossEncoder(folder)
        self._journal = journal
        with (folder / ONNX_FILE).open("rb") as file:
            self.digest = hashlib.file_digest(file, "sha256").hexdigest()

    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        key = [self.digest, question, texts]
        scores: list[float] | None = self._journal.get(key)
        if scores is None:
            scores = self.reranker.scores(question, texts)
            self._journal.put(key, scores)
        return scores
