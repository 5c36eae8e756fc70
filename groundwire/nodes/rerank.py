"""Chooses the snippets that the model is shown."""

import asyncio

from groundwire.backends.protocols import Reranker
from groundwire.errors import GroundwireError
from groundwire.nodes.cache_store import interleaved
from groundwire.nodes.run import Run
from groundwire.schemas.events import step, warn
from groundwire.schemas.evidence import Snippet
from groundwire.schemas.state import Found, Ranked, State, Update

_BYTES_PER_TOKEN = 3


async def rerank(state: State, run: Run) -> Update:
    # Once the web has been searched, the cached evidence that fell short is left behind.
    results = [found for found in state["found"] if found["hop"] or not state["hop"]]
    ranked = await asyncio.to_thread(_rank, state["asked"], results, run)
    return {"sources": _fitting(ranked, run.settings.context_tokens)}


def _rank(question: str, results: list[Found], run: Run) -> list[Ranked]:
    snippets, top_n = interleaved(results), run.settings.top_n
    try:
        reranker = run.backends.reranker if snippets else None
        if reranker and reranker.reads(question):
            step(f"Reranking {len(snippets)} snippets")
            return _best(question, results, snippets, reranker, top_n)
        if reranker:
            warn(
                "The reranker cannot read the question's script, so the search's order was kept. "
                "Set reranker to a multilingual model."
            )
    except GroundwireError as error:
        warn(f"The search's order was kept, as the reranker failed. {error}")
    return [{**snippet, "score": None} for snippet in snippets[:top_n]]


def _best(
    question: str, results: list[Found], snippets: list[Snippet], reranker: Reranker, top_n: int
) -> list[Ranked]:
    """The top n for the question, in which each sub-question's best snippet has a place."""
    ranked = _ordered(question, snippets, reranker)
    kept = [ranked[0]["text"]]
    for found in reversed(results):
        if found["query"] != question and found["snippets"]:
            kept.append(_ordered(found["query"], found["snippets"], reranker)[0]["text"])
    chosen = list(dict.fromkeys([*kept, *(each["text"] for each in ranked)]))[:top_n]
    return [each for each in ranked if each["text"] in chosen]


def _ordered(query: str, snippets: list[Snippet], reranker: Reranker) -> list[Ranked]:
    scores = reranker.scores(query, [f"{each['title']}: {each['text']}" for each in snippets])
    pairs = sorted(zip(scores, snippets, strict=True), key=lambda pair: -pair[0])
    return [{**snippet, "score": score} for score, snippet in pairs]


def _fitting(ranked: list[Ranked], tokens: int) -> list[Ranked]:
    room = tokens * _BYTES_PER_TOKEN
    for count, snippet in enumerate(ranked):
        room -= len(snippet["text"].encode()) + len(snippet["title"].encode())
        if room < 0 and count:
            warn(f"Only {count} of {len(ranked)} snippets fit. Raise context_tokens for more.")
            return ranked[:count]
    return ranked
