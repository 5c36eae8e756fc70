"""OpenAlex, an index of papers in every field."""

from collections.abc import Mapping
from datetime import date
from types import MappingProxyType
from typing import Any

import httpx

from groundwire.retrieval.pages import Page
from groundwire.retrieval.papers import PER_PAGE, Listing, PaperSearch, paper, plain
from groundwire.retrieval.web import checked_key, number_in
from groundwire.schemas.results import Work
from groundwire.schemas.settings import Settings

_FIELDS = (
    "id,doi,title,publication_year,publication_date,authorships,primary_location,"
    "best_oa_location,is_retracted,abstract_inverted_index"
)


class OpenAlexSearch(PaperSearch):
    name = "OpenAlex"
    cures = MappingProxyType(
        {
            400: "Check the question.",
            401: "Check OPENALEX_API_KEY.",
            403: "Wait, and check OPENALEX_API_KEY.",
            429: "Wait for the next day's allowance, or set OPENALEX_API_KEY for a larger one.",
        }
    )

    def __init__(self, settings: Settings) -> None:
        key = checked_key(settings.openalex_api_key, "OPENALEX_API_KEY")
        # As a parameter it would be logged with the address.
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        super().__init__(settings.search_url or "https://api.openalex.org", settings, key)

    async def _listed(
        self, client: httpx.AsyncClient, query: str, since: date | None, place: str | None
    ) -> Listing:
        number = int(place or 1)
        form = {"search": query, "select": _FIELDS, "per_page": str(PER_PAGE), "page": str(number)}
        if since:
            form["filter"] = f"from_publication_date:{since}"
        reply = (await client.get("/works", params=form, headers=self._headers)).json()
        has_more = reply["results"] and number * PER_PAGE < reply["meta"]["count"]
        return Listing(list(map(_paper, reply["results"])), str(number + 1) if has_more else None)

    def _wait(self, response: httpx.Response) -> float:
        """Once the day's allowance is spent, another try is of no use."""
        is_spent = number_in(response.headers.get("X-RateLimit-Remaining-USD"), 1) < 0.001
        until_reset = number_in(response.headers.get("X-RateLimit-Reset"))
        return max(super()._wait(response), until_reset * is_spent)


def _paper(record: Mapping[str, Any]) -> Page:
    index = record.get("abstract_inverted_index") or {}
    words = sorted((place, word) for word, places in index.items() for place in places)
    authors = (
        (each.get("author") or {}).get("display_name") for each in record.get("authorships") or ()
    )
    work = Work(
        title=plain(record.get("title")),
        doi=(record.get("doi") or "").removeprefix("https://doi.org/") or None,
        authors=list(map(plain, filter(None, authors))),
        year=record.get("publication_year"),
        venue=plain(
            ((record.get("primary_location") or {}).get("source") or {}).get("display_name")
        )
        or None,
        retracted=bool(record.get("is_retracted")),
        full_text=(record.get("best_oa_location") or {}).get("pdf_url"),
    )
    abstract = " ".join(word for _, word in words)
    return paper(work, record["id"], abstract, record.get("publication_date"))
