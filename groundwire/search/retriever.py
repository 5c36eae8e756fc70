"""Any LangChain retriever."""

from collections.abc import Mapping
from functools import partial
from hashlib import sha256
from typing import Any

from groundwire.errors import SearchError
from groundwire.schemas.evidence import Freshness
from groundwire.schemas.settings import Settings
from groundwire.search.pages import Page, PageSearch, PassingError, may_pass, with_retries
from groundwire.text import encodable

_URL_KEYS = ("url", "link", "source", "source_url", "file_path", "path", "Entry ID")
_TITLE_KEYS = ("title", "Title", "name", "file_name", "filename")


class RetrieverSearch(PageSearch):
    def __init__(self, settings: Settings) -> None:
        self._retriever = settings.search
        super().__init__(f"retriever of type {type(self._retriever).__qualname__}", settings)

    async def scope(self) -> str | None:
        """What a retriever returns may depend on who asks, so only its owner can name a scope."""
        if named := (getattr(self._retriever, "metadata", None) or {}).get("cache_scope"):
            return self._scope(f"retriever {named}")
        return await super().scope() if self._caller else None

    async def _pages(self, query: str, freshness: Freshness) -> list[Page]:
        start, scope = partial(with_retries, self._fetch, query), await self.scope()
        return await (self._flights.join((scope, query), start) if scope else start())

    async def _fetch(self, query: str) -> list[Page]:
        try:
            return [_page(document) for document in await self._retriever.ainvoke(query)]
        except Exception as error:
            # Its own words stay in the cause: they may hold a key that we cannot know to hide.
            message = f"{type(self._retriever).__name__} failed with {type(error).__name__}."
            status = getattr(getattr(error, "response", error), "status_code", None)
            passing = isinstance(error, ConnectionError | TimeoutError) or may_pass(status)
            raise (PassingError if passing else SearchError)(message) from error


def _page(document: Any) -> Page:
    text = document.page_content
    name = document.id or sha256(encodable(text).encode()).hexdigest()[:12]
    url = _first(document.metadata, _URL_KEYS) or f"document:{name}"
    return Page(url, _first(document.metadata, _TITLE_KEYS), text)


def _first(metadata: Mapping[str, Any], keys: tuple[str, ...]) -> str:
    return next((str(metadata[key]) for key in keys if metadata.get(key)), "")
