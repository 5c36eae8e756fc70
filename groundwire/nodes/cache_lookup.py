"""Looks for fresh evidence that was found for this question, or for a rewording of it."""

from groundwire.run import Run
from groundwire.runtime.events import step
from groundwire.schemas.state import Found, State, Update

_NEIGHBOURS = 5


async def cache_lookup(state: State, run: Run) -> Update:
    question = state["asked"]
    hit = await run.finder.fresh_hit(question, state)
    if hit is None:
        return {}
    step("Found evidence in the cache")
    freshness = await run.finder.shelf_life(question, state)
    near = await run.finder.with_cache(
        state["scope"], lambda cache, scope: cache.nearest(question, scope, freshness, _NEIGHBOURS)
    )
    snippets = [*hit.snippets, *(near or [])]
    return {
        "route": "cache",
        "cache_match": {"question": hit.question, "age_seconds": hit.age},
        "found": [Found(query=question, hop=0, snippets=snippets, cached=True, error=None)],
    }
