"""Runs one query. The graph sends a round's queries here side by side."""

from groundwire.errors import SearchError
from groundwire.nodes import background
from groundwire.nodes.cache_lookup import fresh_hit, part_shelf_life
from groundwire.nodes.run import Run
from groundwire.runtime.events import step
from groundwire.schemas.state import Found, SearchState, State, Update


async def search(state: SearchState, run: Run) -> Update:
    query = state["query"]
    step(f"Searching: {query}")
    early = await background.collect(state["early_search"]) if query == state["asked"] else None
    found: Found = early or await find(query, state, run)
    run.usage.searches += not found["cached"]
    return {"found": [found]}


async def find(query: str, state: State, run: Run) -> Found:
    """A failure is recorded, not raised, since the round's other queries may be enough."""
    found = Found(query=query, hop=state["hop"], snippets=[], cached=False, error=None)
    # The question has had its look-up, and once cached evidence has failed, more of it won't do.
    if query != state["asked"] and state["cache_match"] is None:
        hit = await fresh_hit(query, await part_shelf_life(query, state, run), state, run)
        if hit:
            return {**found, "snippets": hit.snippets, "cached": True}
    try:
        snippets = await run.backends.search.search(query, state["freshness"] or "months")
    except SearchError as error:
        return {**found, "error": str(error)}
    return {**found, "snippets": snippets}
