"""Chooses the snippets that the model is shown."""

from functools import partial
from hashlib import sha256
from operator import itemgetter

from groundwire.errors import GroundwireError
from groundwire.models.protocols import Reranker
from groundwire.run import Run
from groundwire.runtime.events import step, warn
from groundwire.runtime.threads import in_thread
from groundwire.schemas.evidence import Snippet
from groundwire.schemas.state import Ranked, State, Update
from groundwire.search.selection import passage, select
from groundwire.search.shortlist import interleaved, shortlisted

_BYTES_PER_TOKEN = 3


async def rerank(state: State, run: Run) -> Update:
    scores = dict(state["scores"])
    ranked = await in_thread(_rank, state, run, scores)
    return {"sources": _fitting(ranked, run.settings.context_tokens), "scores": scores}


def _rank(state: State, run: Run, scores: dict[str, float]) -> list[Ranked]:
    question, results, top_n = state["asked"], shortlisted(state), run.settings.top_n
    snippets = interleaved(results)
    try:
        reranker = run.backends.reranker if snippets else None
        if reranker and reranker.reads(question):
            step(f"Reranking {len(snippets)} snippets")
            scored = partial(_scored, reranker, scores)
            kept = {
                max(scored(found["query"], found["snippets"]), key=itemgetter("score"))["text"]
                for found in results
                if found["snippets"] and found["query"] not in (question, *state["leads"])
            }
            return select(question, scored(question, snippets), kept, top_n)
        if reranker:
            warn(
                "The reranker cannot read the question's script, so the search's order was kept. "
                "Set reranker to a multilingual model."
            )
    except GroundwireError as error:
        warn(f"The search's order was kept, as the reranker failed. {error}")
    return [{**snippet, "score": None} for snippet in snippets[:top_n]]


def _scored(
    reranker: Reranker, scores: dict[str, float], query: str, snippets: list[Snippet]
) -> list[Ranked]:
    """Adds to `scores`, so that a later hop pays only for what is new."""
    texts = [passage(snippet) for snippet in snippets]
    keys = [sha256(ascii((query, text)).encode()).hexdigest()[:16] for text in texts]
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in scores}:
        scores.update(zip(new, reranker.scores(query, list(new.values())), strict=True))
    return [{**snippet, "score": scores[key]} for snippet, key in zip(snippets, keys, strict=True)]


def _fitting(ranked: list[Ranked], tokens: int) -> list[Ranked]:
    room = tokens * _BYTES_PER_TOKEN
    for count, snippet in enumerate(ranked):
        room -= len(snippet["text"].encode()) + len(snippet["title"].encode())
        if room < 0 and count:
            warn(f"Only {count} of {len(ranked)} snippets fit. Raise context_tokens for more.")
            return ranked[:count]
    return ranked
