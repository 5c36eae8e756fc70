"""A cross-encoder's judgement of how well each passage answers a query, through FlashRank."""

import logging
from collections.abc import Sequence
from functools import partial
from types import SimpleNamespace

from flashrank import Ranker, RerankRequest

from groundwire.language.identify import may_be_english
from groundwire.models import multilingual
from groundwire.models.encoder import Encoder, on_each_core, open_encoder
from groundwire.models.protocols import Reranker
from groundwire.schemas.settings import DEFAULT_RERANKER

_SAMPLE = 400


def open_reranker(name: str) -> Reranker:
    """Load a hub name, a FlashRank name or a folder, or take it from memory."""
    return FlashReranker(open_encoder(name, "rerank"))


class ByLanguage:
    """The default. It takes the multilingual model for a query or for texts that need it."""

    def reads(self, text: str) -> bool:
        return True

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        sample = " ".join(text[:_SAMPLE] for text in texts)
        is_english = may_be_english(query) and may_be_english(sample)
        name = DEFAULT_RERANKER if is_english else multilingual.RERANKER
        return open_reranker(name).scores(query, texts)


class FlashReranker(Ranker):  # type: ignore[misc]
    def __init__(self, encoder: Encoder) -> None:
        # Ranker's own would set up root logging, download with no lock, and spin on every core.
        self.model_dir, self.tokenizer = encoder.folder, encoder.tokenizer
        self.session = SimpleNamespace(run=lambda _, inputs: encoder.outputs(inputs))
        self.logger, self.llm_model = logging.getLogger("flashrank"), None
        self.encoder = encoder

    def reads(self, text: str) -> bool:
        return self.encoder.reads(text)

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        """Each passage goes alone, as FlashRank pads a whole batch to its longest."""
        return on_each_core(partial(self._score, self.encoder.fitted(query)), texts)

    def _score(self, query: str, text: str) -> float:
        (passage,) = self.rerank(RerankRequest(query, [{"text": self.encoder.fitted(text)}]))
        return float(passage["score"])  # Neither JSON nor a checkpoint takes numpy's float.
