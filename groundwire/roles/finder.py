"""Evidence for one query: from the cache if it is fresh there, or else from the search."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from groundwire.accounting import Usage
from groundwire.backends import Backends
from groundwire.cache.semantic import SemanticCache
from groundwire.errors import CacheError, SearchError
from groundwire.roles.judges import ClassifierJudge
from groundwire.runtime.events import Event, emit, warn, withholding
from groundwire.runtime.threads import in_thread
from groundwire.schemas.evidence import LIFETIME, CacheHit, Freshness
from groundwire.schemas.settings import DEFAULT_EMBEDDER, Settings
from groundwire.schemas.state import Found, State

T = TypeVar("T")


@dataclass(frozen=True)
class Finder:
    settings: Settings
    backends: Backends
    _begun: dict[str, asyncio.Task[tuple[Found, list[Event]]]] = field(default_factory=dict)

    def begin(self, query: str, state: State) -> None:
        """Start now what `find` will be asked for. LangGraph lets no node outlast its step."""

        async def quietly() -> tuple[Found, list[Event]]:
            with withholding() as events:
                return await self._find(query, state), events

        self._begun[query] = asyncio.create_task(quietly())

    def abandon(self) -> None:
        while self._begun:
            self._begun.popitem()[1].cancel()

    async def find(self, query: str, state: State) -> Found:
        """A failure is recorded, not raised, since the round's other queries may be enough."""
        if query not in self._begun:
            return await self._find(query, state)
        found, events = await self._begun.pop(query)
        for event in events:
            emit(event)
        return found

    async def _find(self, query: str, state: State) -> Found:
        found = Found(query=query, hop=state["hop"], snippets=[], cached=False, error=None)
        # The question has had its look-up, and once cached evidence has failed, more won't do.
        worth_a_look = query != state["asked"] and state["cache_match"] is None
        if worth_a_look and (hit := await self.fresh_hit(query, state)):
            return {**found, "snippets": hit.snippets, "cached": True}
        try:
            snippets = await self.backends.search.search(query, state["freshness"] or "months")
        except SearchError as error:
            return {**found, "error": str(error)}
        return {**found, "snippets": snippets}

    async def fresh_hit(self, query: str, state: State) -> CacheHit | None:
        if self.settings.refresh:
            return None
        hit = await self.with_cache(state["scope"], lambda cache, scope: cache.lookup(query, scope))
        # The entry may have been stored for a question that was judged to age more slowly.
        if hit and hit.age < LIFETIME[await self.shelf_life(query, state)].total_seconds():
            return hit
        return None

    async def shelf_life(self, query: str, state: State) -> Freshness:
        """A sub-question may age faster than the question that it serves, as a price does."""
        whole = state["freshness"] or "days"  # Unjudged evidence is kept for a middling time.
        if query == state["asked"] or self.settings.docs:
            return whole
        own = await self.estimated_freshness(query) or "days"
        return min(whole, own, key=LIFETIME.__getitem__)

    async def estimated_freshness(self, query: str) -> Freshness | None:
        """For a query that no judge sees. The classifier shares the cache's embedder."""
        if self.backends.cache is None or self.settings.embedder != DEFAULT_EMBEDDER:
            return None
        verdict = await ClassifierJudge().verdict(query, Usage())
        return verdict.freshness if verdict else None

    async def with_cache(
        self, scope: str | None, use: Callable[[SemanticCache, str], T]
    ) -> T | None:
        """None where the cache is off, has no scope or is failing: it is never worth an answer."""
        if self.backends.cache is None or scope is None:
            return None
        try:
            return await in_thread(use, self.backends.cache, scope)
        except CacheError as error:
            warn(f"Going on without the cache. {error}")
            return None
