"""Tavily, with a key or without."""

from types import MappingProxyType
from typing import Any

import httpx

from groundwire.retrieval.web import PageService, Window, checked_key
from groundwire.schemas.settings import Settings

_RESULTS = 8
_SPENT = "The plan's credits are spent. Raise its limit, or use another search."


class TavilySearch(PageService):
    name = "Tavily"
    imports = ("tavily",)
    cures = MappingProxyType(
        {
            400: "Check the question and the domain filters.",
            401: "Check TAVILY_API_KEY.",
            403: "Check TAVILY_API_KEY.",
            429: "Wait, or set a TAVILY_API_KEY with a higher limit.",
            432: _SPENT,
            433: _SPENT,
        }
    )

    def __init__(self, settings: Settings) -> None:
        self._key = checked_key(settings.tavily_api_key, "TAVILY_API_KEY")
        super().__init__(settings.search_url or "https://api.tavily.com", settings, self._key)

    async def _request(self, client: httpx.AsyncClient, query: str, within: Window) -> Any:
        from tavily import AsyncTavilyClient

        if not self._key:  # tavily-python says this only on a client of its own making.
            client.headers["X-Tavily-Access-Mode"] = "keyless"
        reply = await AsyncTavilyClient(self._key, client=client).search(
            query,
            max_results=_RESULTS,
            time_range=within.span,
            include_published_date=True,
            filter_by_published_date=within.strict or None,
            include_raw_content="text" if self._reads_pages else None,
            include_domains=self._include or None,
            exclude_domains=self._exclude or None,
        )
        return reply["results"]
