"""Any LangChain retriever."""

from functools import partial

from groundwire.errors import SearchError
from groundwire.retrieval.cut_documents import page_of
from groundwire.retrieval.pages import Page, PageSearch, PassingError, may_pass, with_retries
from groundwire.schemas.evidence import Freshness
from groundwire.schemas.settings import Settings


class RetrieverSearch(PageSearch):
    def __init__(self, settings: Settings) -> None:
        self._retriever = settings.search
        super().__init__(f"retriever of type {type(self._retriever).__qualname__}", settings)

    async def scope(self) -> str | None:
        """What a retriever returns may depend on who asks, so only its owner can name a scope."""
        if named := (getattr(self._retriever, "metadata", None) or {}).get("cache_scope"):
            return self._scope(f"retriever {named}")
        return await super().scope() if self._caller else None

    async def _pages(self, query: str, freshness: Freshness, recent: bool) -> list[Page]:
        start, scope = partial(with_retries, self._fetch, query), await self.scope()
        return await (self._flights.join((scope, query), start) if scope else start())

    async def _fetch(self, query: str) -> list[Page]:
        try:
            return [page_of(document) for document in await self._retriever.ainvoke(query)]
        except Exception as error:
            # Its own words stay in the cause: they may hold a key that we cannot know to hide.
            message = f"{type(self._retriever).__name__} failed with {type(error).__name__}."
            status = getattr(getattr(error, "response", error), "status_code", None)
            passing = isinstance(error, ConnectionError | TimeoutError) or may_pass(status)
            raise (PassingError if passing else SearchError)(message) from error
