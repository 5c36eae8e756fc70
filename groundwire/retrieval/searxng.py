"""A SearXNG server, through its JSON format."""

import re
from types import MappingProxyType
from typing import Any

import httpx

from groundwire.errors import SearchError, SettingsError
from groundwire.retrieval.pages import Page
from groundwire.retrieval.web import PageService, Window
from groundwire.runtime.events import warn
from groundwire.schemas.settings import Settings

# At the start of a word, these choose an engine, a language or a time limit, or redirect.
_COMMAND = re.compile(r"(?<!\S)[!:<]+")


class SearxngSearch(PageService):
    name = "SearXNG"
    cures = MappingProxyType(
        {
            403: "Add json to search.formats in the server's settings.yml.",
            429: "Wait, or let this machine through the server's limiter.",
        }
    )

    def __init__(self, settings: Settings) -> None:
        if settings.search_url is None:
            raise SettingsError("searxng needs search_url, the address of your SearXNG server.")
        super().__init__(settings.search_url, settings)

    async def _request(self, client: httpx.AsyncClient, query: str, within: Window) -> Any:
        sites = " OR ".join(f"site:{domain}" for domain in self._include)
        form = {"q": f"{_COMMAND.sub('', query)} {sites}".strip(), "format": "json", "locale": "en"}
        if within.span:
            form["time_range"] = within.span
        reply = (await client.get("/search", params=form)).json()
        # With every engine down, the status is still 200. A time range leaves some engines out,
        # so an empty search within one is repeated without it before it counts as an outage.
        if (
            not reply["results"]
            and not within.span
            and (failed := reply.get("unresponsive_engines"))
        ):
            engines = ", ".join(f"{engine}: {reason}" for engine, reason in failed)[:200]
            # An engine that fails is suspended, for up to a day, and is listed while others answer.
            # So a second try would only make an outage look like a search that found nothing.
            if not all(reason.startswith("Suspended") for _, reason in failed):
                raise SearchError(f"SearXNG's engines failed ({engines}). Try again later.")
            warn(f"SearXNG found nothing, and some of its engines were not asked ({engines}).")
        return reply["results"]

    def _text_address(self, page: Page) -> str | None:
        return page["url"]
