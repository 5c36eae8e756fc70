"""Looks for fresh evidence that was found for this question, or for a rewording of it."""

from groundwire.cache.semantic import SemanticCache
from groundwire.nodes.judge import estimated_freshness
from groundwire.nodes.run import Run
from groundwire.runtime import clock
from groundwire.runtime.events import step
from groundwire.schemas.evidence import LIFETIME, CacheHit, Freshness
from groundwire.schemas.state import Found, State, Update

_NEIGHBOURS = 5


async def cache_lookup(state: State, run: Run) -> Update:
    question = state["asked"]
    hit = await fresh_hit(question, shelf_life(state), state, run)
    if hit is None:
        return {}
    step("Found evidence in the cache")
    near = await run.with_cache(
        lambda cache: cache.nearest(question, state["scope"], shelf_life(state), _NEIGHBOURS)
    )
    snippets = [*hit.snippets, *(near or [])]
    return {
        "route": "cache",
        "cache_match": {"question": hit.question, "age_seconds": _age(hit)},
        "found": [Found(query=question, hop=0, snippets=snippets, cached=True, error=None)],
    }


async def fresh_hit(query: str, freshness: Freshness, state: State, run: Run) -> CacheHit | None:
    def look(cache: SemanticCache) -> CacheHit | None:
        hit = cache.lookup(query, state["scope"])
        # The entry may have been stored for a question that was judged to age more slowly.
        return hit if hit and _age(hit) < LIFETIME[freshness].total_seconds() else None

    return None if run.settings.refresh else await run.with_cache(look)


def shelf_life(state: State) -> Freshness:
    """Evidence for a question that nobody judged is kept for a middling time."""
    return state["freshness"] or "days"


async def part_shelf_life(query: str, state: State, run: Run) -> Freshness:
    """A sub-question may age faster than the question that it serves, as a price does."""
    if run.settings.docs:
        return shelf_life(state)
    own = await estimated_freshness(query, run) or "days"
    return min(shelf_life(state), own, key=LIFETIME.__getitem__)


def _age(hit: CacheHit) -> float:
    oldest = min((snippet["retrieved_at"] for snippet in hit.snippets), default=hit.stored_at)
    return max(clock.now().timestamp() - oldest, 0)
