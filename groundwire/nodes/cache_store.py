"""Waits for a round's searches, reports those that failed, and stores what the others found."""

from groundwire.cache.semantic import SemanticCache
from groundwire.errors import SearchError
from groundwire.retrieval.shortlist import worth_keeping
from groundwire.run import Run
from groundwire.runtime.events import warn
from groundwire.schemas.state import Found, State, Update, has_unread


async def cache_store(state: State, run: Run) -> Update:
    searched = [found for found in state["found"] if found["hop"]]  # Hop 0 is `cache_lookup`'s.
    latest = [found for found in searched if found["hop"] == state["hop"]]
    _report_failures(latest, state)

    entries = {
        found["query"]: found["snippets"]
        for found in latest
        if not found["cached"] and run.finder.stands_alone(found["query"], state)
    }
    # After an outage the question's evidence has holes, and must not pass for the whole.
    if not any(found["error"] for found in searched):
        entries[state["asked"]] = worth_keeping(state, run.brief(state))
    lives = {query: await run.finder.shelf_life(query, state) for query in entries}

    def store(cache: SemanticCache, scope: str) -> None:
        for query, snippets in entries.items():
            cache.store(query, scope, lives[query], snippets)

    await run.finder.with_cache(state["scope"], store)
    # If cached evidence was tried before this round, it fell short.
    return {"route": "search", "cache_match": None}


def _report_failures(latest: list[Found], state: State) -> None:
    """With nothing else to go on, an outage is an error, never a lack of evidence."""
    failed = [found for found in latest if found["error"]]
    if len(failed) == len(latest) and not (has_unread(state) or state["checked"]):
        raise SearchError(str(failed[0]["error"]))
    for found in failed:
        warn(f"The search for {found['query']!r} failed. {found['error']}")
