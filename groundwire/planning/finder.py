"""Evidence for one query: from the cache if it is fresh there, or else from the search."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from groundwire.accounting import Usage
from groundwire.backends import Backends
from groundwire.cache.semantic import SemanticCache
from groundwire.errors import CacheError, SearchError
from groundwire.models.chat import context_of
from groundwire.planning.judges import ClassifierJudge
from groundwire.retrieval.documents import DocumentSearch
from groundwire.retrieval.needs import FEW_NEEDS, Need
from groundwire.retrieval.portions import Budget
from groundwire.retrieval.protocol import Brief
from groundwire.retrieval.scoring import unscored
from groundwire.runtime.events import Event, emit, warn, withholding
from groundwire.runtime.threads import in_thread
from groundwire.schemas.evidence import LIFETIME, CacheHit, Freshness, Snippet
from groundwire.schemas.settings import DEFAULT_EMBEDDER, Settings
from groundwire.schemas.state import Found, Ranked, State

T = TypeVar("T")


@dataclass(frozen=True)
class Finder:
    settings: Settings
    backends: Backends
    needs: Sequence[Need]
    usual_budget: Budget
    _begun: dict[str, asyncio.Task[tuple[Found, list[Event]]]] = field(default_factory=dict)

    @cached_property
    def budget(self) -> Budget:
        """Asked for late, since a server may have named itself by then. Blocks."""
        return self.usual_budget.under(self.settings, context_of(self.backends.chat))

    @property
    def documents(self) -> DocumentSearch | None:
        search = self.backends.search
        return search if isinstance(search, DocumentSearch) else None

    def whole(self, brief: Brief, room: int | None = None) -> list[Ranked] | None:
        """The documents themselves, if they are to be read from end to end. Blocks."""
        places = self.places_to_read(brief, room)
        if not (places and self.documents):
            return None
        return unscored(self.documents.library.holdings.at(places))

    def places_to_read(self, brief: Brief, room: int | None = None) -> list[tuple[str, int]]:
        """Empty if the documents are to be searched. Blocks."""
        budget = self.budget
        if self.documents is None or budget.most:
            return []
        usual = budget.room_for_a_sweep if budget.sweeps_always else budget.room
        return self.documents.whole(brief, room or usual)

    def begin(self, query: str, state: State, brief: Brief) -> None:
        """Start now what `find` will be asked for. LangGraph lets no node outlast its step."""

        async def quietly() -> tuple[Found, list[Event]]:
            with withholding() as events:
                return await self._find(query, state, brief), events

        self._begun[query] = asyncio.create_task(quietly())

    def abandon(self) -> None:
        while self._begun:
            self._begun.popitem()[1].cancel()

    async def find(self, query: str, state: State, brief: Brief) -> Found:
        """A failure is recorded, not raised, since the round's other queries may be enough."""
        if query not in self._begun:
            return await self._find(query, state, brief)
        found, events = await self._begun.pop(query)
        for event in events:
            emit(event)
        return found

    async def _find(self, query: str, state: State, brief: Brief) -> Found:
        found = Found(query=query, hop=state["hop"], snippets=[], cached=False, error=None)
        # The question has had its look-up, and once cached evidence has failed, more won't do.
        worth_a_look = self.stands_alone(query, state) and state["cache_match"] is None
        worth_a_look = worth_a_look and not state["since"]
        if worth_a_look and (hit := await self.fresh_hit(query, state, brief)):
            return {**found, "snippets": hit.snippets, "cached": True}
        try:
            snippets = await self._search(query, state, brief)
        except SearchError as error:
            return {**found, "error": str(error)}
        return {**found, "snippets": snippets}

    async def _search(self, query: str, state: State, brief: Brief) -> list[Snippet]:
        freshness = state["freshness"] or "months"
        if self.documents is None:
            if state["since"]:  # A post that was judged to last still wants this year's pages.
                freshness, brief = (
                    "minutes" if freshness == "minutes" else "months",
                    brief._replace(recent=True),
                )
            return await self.backends.search.search(query, freshness, brief)
        if query != state["asked"]:  # The fields have been searched for, in the same documents.
            return await self.documents.search(query, freshness, Brief(brief.question))
        reads_all = await in_thread(self.places_to_read, brief)
        own = "" if brief.needs and not brief.question else query
        return await self.documents.search(own, freshness, brief, by_meaning=not reads_all)

    def stands_alone(self, query: str, state: State) -> bool:
        """Whether it has an entry of its own. Among documents, the question narrows it."""
        return query not in (state["asked"], *state["leads"]) and not self.settings.docs

    async def fresh_hit(self, query: str, state: State, brief: Brief) -> CacheHit | None:
        if self.settings.refresh:
            return None
        hit = await self.with_cache(state["scope"], lambda cache, scope: cache.lookup(query, scope))
        if hit is None or not self._covers(hit, brief):
            return None
        # The entry may have been stored for a question that was judged to age more slowly.
        life = LIFETIME[await self.shelf_life(query, state)]
        return hit if hit.age < life.total_seconds() else None

    def _covers(self, hit: CacheHit, brief: Brief) -> bool:
        """Evidence for one schema does not cover another, nor that for none a large one."""
        served = {key for snippet in hit.snippets for key in snippet.get("ranks", ())}
        if not served:
            return len(brief.needs) <= (0 if self.settings.docs else FEW_NEEDS)
        return served.issuperset(need.key for need in brief.needs)

    async def shelf_life(self, query: str, state: State) -> Freshness:
        """A sub-question may age faster than the question that it serves, as a price does."""
        whole = state["freshness"] or "days"  # Unjudged evidence is kept for a middling time.
        if query in (state["asked"], state["same_as"]) or self.settings.docs:
            return whole
        own = await self.estimated_freshness(query) or "days"
        return min(whole, own, key=LIFETIME.__getitem__)

    async def estimated_freshness(self, query: str) -> Freshness | None:
        """For a query that no judge sees. The classifier's embedder is not fetched for it alone."""
        is_shared = self.backends.cache is not None and self.settings.embedder == DEFAULT_EMBEDDER
        if not (is_shared or (self.backends.chat.embedded and not self.settings.model)):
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
