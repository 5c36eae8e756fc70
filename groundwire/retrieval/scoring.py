"""The reranker's verdicts: each paid for once, and done without where it cannot give them."""

from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from math import log

from groundwire.errors import GroundwireError
from groundwire.models.protocols import Reranker
from groundwire.retrieval.snippets import passage
from groundwire.runtime.events import warn
from groundwire.schemas.evidence import Snippet
from groundwire.schemas.state import Ranked


class Scorer:
    """`known` goes into the state, so that a later hop pays only for what is new."""

    def __init__(self, reranker: Callable[[], Reranker | None], known: Mapping[str, float]) -> None:
        self._reranker = reranker
        self.known = dict(known)

    def scored(self, query: str, snippets: Sequence[Snippet]) -> list[Ranked] | None:
        """In the same order. None without a reranker, and with a warning if it is of no use."""
        try:
            reranker = self._reranker() if snippets else None
            if reranker and reranker.reads(query):
                return self._scored(reranker, query, snippets)
            if reranker:
                warn(
                    "The reranker cannot read the question's script, so the search's order was "
                    "kept. Set reranker to a multilingual model."
                )
        except GroundwireError as error:
            warn(f"The search's order was kept, as the reranker failed. {error}")
            self._reranker = lambda: None
        return None

    def _scored(self, reranker: Reranker, query: str, snippets: Sequence[Snippet]) -> list[Ranked]:
        texts, known = [passage(snippet) for snippet in snippets], self.known
        keys = [sha256(ascii((query, text)).encode()).hexdigest()[:16] for text in texts]
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            known.update(zip(new, reranker.scores(query, list(new.values())), strict=True))
        return [{**each, "score": known[key]} for each, key in zip(snippets, keys, strict=True)]


def unscored(snippets: Sequence[Snippet]) -> list[Ranked]:
    return [{**snippet, "score": None} for snippet in snippets]


def best_first(snippets: Sequence[Ranked]) -> list[Ranked]:
    return sorted(snippets, key=lambda snippet: -(snippet["score"] or 0))


def log_odds(score: float) -> float:
    chance = min(max(score, 1e-6), 1 - 1e-6)
    return log(chance / (1 - chance))
