"""The two stages of ranking: BM25 finds candidates, and a cross-encoder scores them."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from groundwire.models.encoder import Encoder
from groundwire.models.reranker import FlashReranker
from groundwire.models.tasks import ONNX_FILE
from groundwire.retrieval.index import SnippetIndex, Wanted
from groundwire.training.corpus import Passage, grouped
from groundwire.training.workspace import Memo

CANDIDATES = 20


class Retriever:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self._copies = grouped(passages, lambda passage: (passage.title, passage.text))
        self._index = SnippetIndex()
        with self._index.writing() as writer:
            for url, (passage, *_) in enumerate(self._copies.values()):
                writer.add(str(url), "", [{**passage.snippet, "url": str(url)}])

    def search(self, question: str, limit: int = CANDIDATES) -> list[Passage]:
        found = self._index.search(Wanted({question: 1}), limit)
        return [each for one in found for each in self._copies[one["title"], one["text"]]][:limit]


class Scorer:
    """A reranker as it is served, which scores nothing twice."""

    def __init__(self, folder: Path, journal: Memo) -> None:
        self.folder = folder
        self.reranker = FlashReranker(Encoder(folder, "rerank"))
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
