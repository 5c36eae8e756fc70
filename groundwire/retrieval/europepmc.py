"""Europe PMC, which has the papers of the life sciences, and the full text of the open ones."""

import re
from collections.abc import Mapping
from datetime import date
from types import MappingProxyType
from typing import Any

import httpx

from groundwire.documents.model import Document
from groundwire.errors import InputError, SearchError
from groundwire.retrieval.fetching import UNNAMED
from groundwire.retrieval.pages import Page
from groundwire.retrieval.papers import PER_PAGE, Listing, PaperSearch, paper, plain
from groundwire.runtime.threads import in_thread
from groundwire.schemas.results import Work
from groundwire.schemas.settings import Settings

_ADDRESS = "https://www.ebi.ac.uk/europepmc/webservices/rest"
_ARTICLES = "https://europepmc.org/article"


class EuropePmcSearch(PaperSearch):
    name = "Europe PMC"
    cures = MappingProxyType({400: "Check the question.", 429: "Wait, and ask less at once."})

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.search_url or _ADDRESS, settings)

    async def _listed(
        self, client: httpx.AsyncClient, query: str, since: date | None, place: str | None
    ) -> Listing:
        query = f"({query}) AND FIRST_PDATE:[{since} TO 3000-01-01]" if since else query
        form = {"query": query, "format": "json", "resultType": "core", "pageSize": str(PER_PAGE)}
        reply = (await client.get("/search", params=form | {"cursorMark": place or "*"})).json()
        if "errMsg" in reply:  # The status is still 200.
            raise SearchError(f"{self.name} refused the search ({str(reply['errMsg'])[:200]}).")
        records, following = reply["resultList"]["result"], reply.get("nextCursorMark")
        return Listing(list(map(_paper, records)), following if len(records) == PER_PAGE else None)

    async def _read(self, address: str) -> Document:
        from groundwire.documents.jats import read_article

        async def article(client: httpx.AsyncClient) -> bytes:
            return (await client.get(f"/{address.rpartition('/')[2]}/fullTextXML")).content

        try:
            return await in_thread(read_article, await self._fetch(article), UNNAMED)
        except SearchError as error:
            raise InputError(str(error).partition(". ")[0]) from None


def _paper(record: Mapping[str, Any]) -> Page:
    def listed(name: str) -> list[Any]:
        return list(record.get(f"{name}List", {}).get(name, ()))

    journal = record.get("journalInfo", {}).get("journal", {}).get("title")
    notices = [each.get("type") for each in listed("commentCorrection")]
    number = record.get("pmcid", "")
    is_open = record.get("isOpenAccess") == "Y" and re.fullmatch(r"PMC\d+", number)
    work = Work(
        full_text=f"{_ARTICLES}/PMC/{number}" if is_open else None,
        title=plain(record.get("title")),
        doi=record.get("doi"),
        authors=list(filter(None, map(_name, listed("author")))),
        year=record.get("pubYear"),
        venue=plain(journal or record.get("bookOrReportDetails", {}).get("publisher")) or None,
        retracted="Retraction in" in notices
        or "retracted publication" in map(str.lower, listed("pubType")),
    )
    address = f"{_ARTICLES}/{record['source']}/{record['id']}"
    return paper(work, address, record.get("abstractText", ""), record.get("firstPublicationDate"))


def _name(author: Mapping[str, Any]) -> str:
    given = author.get("firstName") or author.get("initials")
    whole = given and author.get("lastName") and f"{given} {author['lastName']}"
    return plain(whole or author.get("collectiveName") or author.get("fullName"))
