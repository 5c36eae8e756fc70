"""A cross-encoder's judgement of how well each passage answers a query."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from groundwire.models.encoder import Encoder, open_encoder

if TYPE_CHECKING:
    from groundwire.models.protocols import Reranker


def open_reranker(name: str) -> Reranker:
    """Load a hub name, a FlashRank name or a folder, or take it from memory."""
    return CrossEncoder(open_encoder(name, "rerank"))


@dataclass(frozen=True)
class CrossEncoder:
    encoder: Encoder

    def reads(self, text: str) -> bool:
        return self.encoder.reads(text)

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        rows = self.encoder.run([self.encoder.encode(query, text) for text in texts])
        # Of two labels, the second is "relevant".
        odds = (float(row[0] if len(row) == 1 else row[1] - row[0]) for row in rows)
        return [float(np.exp(-np.logaddexp(0, -logit))) for logit in odds]
