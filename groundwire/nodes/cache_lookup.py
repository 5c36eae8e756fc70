"""Looks for fresh evidence that was found for this question, or for a rewording of it."""

from groundwire.retrieval.protocol import without_ranks
from groundwire.run import Run
from groundwire.runtime.events import step
from groundwire.schemas.evidence import Snippet
from groundwire.schemas.state import Found, State, Update

_NEIGHBOURS = 5


async def cache_lookup(state: State, run: Run) -> Update:
    question = state["asked"]
    hit = await run.finder.fresh_hit(state["same_as"] or question, state, run.brief(state))
    if hit is None:
        return {}
    step("Found evidence in the cache")
    # Among documents, other questions' snippets may be from one that this question rules out.
    snippets = [*hit.snippets, *([] if run.settings.docs else await _neighbours(state, run))]
    return {
        "route": "cache",
        "cache_match": {"question": hit.question, "age_seconds": hit.age},
        "found": [Found(query=question, hop=0, snippets=snippets, cached=True, error=None)],
    }


async def _neighbours(state: State, run: Run) -> list[Snippet]:
    """The nearest snippets that were stored for any question."""
    question = state["asked"]
    freshness = await run.finder.shelf_life(question, state)
    near = await run.finder.with_cache(
        state["scope"], lambda cache, scope: cache.nearest(question, scope, freshness, _NEIGHBOURS)
    )
    return [without_ranks(snippet) for snippet in near or ()]
