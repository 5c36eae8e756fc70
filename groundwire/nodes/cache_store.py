"""Joins a round's searches, and stores what they found."""

from itertools import zip_longest

from groundwire.cache.semantic import SemanticCache
from groundwire.errors import SearchError
from groundwire.nodes.cache_lookup import part_shelf_life, shelf_life
from groundwire.nodes.candidates import is_lead, shortlisted
from groundwire.nodes.run import Run
from groundwire.runtime.events import warn
from groundwire.schemas.evidence import Snippet
from groundwire.schemas.state import Found, State, Update


async def cache_store(state: State, run: Run) -> Update:
    searched = [found for found in state["found"] if found["hop"]]
    latest = [found for found in searched if found["hop"] == state["hop"]]
    failed = [found for found in latest if found["error"]]
    # After following a lead there is still unread evidence in hand.
    if failed and len(failed) == len(latest) and not state["follow"]:
        raise SearchError(str(failed[0]["error"]))
    for found in failed:
        warn(f"The search for {found['query']!r} failed. {found['error']}")

    entries = [
        (found["query"], await part_shelf_life(found["query"], state, run), found["snippets"])
        for found in latest
        if not found["cached"] and found["query"] != state["asked"] and not is_lead(found, run)
    ]
    # After an outage the question's evidence has holes, and must not pass for the whole.
    if not any(found["error"] for found in searched):
        entries.append((state["asked"], shelf_life(state), interleaved(shortlisted(state, run))))

    def store(cache: SemanticCache) -> None:
        for query, freshness, snippets in entries:
            cache.store(query, state["scope"], freshness, snippets)

    await run.with_cache(store)
    return {"route": "search", "cache_match": None}


def interleaved(results: list[Found]) -> list[Snippet]:
    """Each query's best snippet, then each one's second, and so on, with no text twice."""
    distinct: dict[str, Snippet] = {}
    for rank in zip_longest(*(found["snippets"] for found in results)):
        for snippet in filter(None, rank):
            distinct.setdefault(snippet["text"], snippet)
    return list(distinct.values())
