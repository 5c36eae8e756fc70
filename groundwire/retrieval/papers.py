"""What the scholarly services have in common: keywords, paging, full texts and retractions."""

import html
import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

import httpx

from groundwire.documents.parts import raised
from groundwire.language.words import keys_of
from groundwire.retrieval.conclusions import conclusion_of
from groundwire.retrieval.needs import Need
from groundwire.retrieval.pages import Page, with_retries
from groundwire.retrieval.snippets import dated, tidy_title
from groundwire.retrieval.web import WebSearch, Window
from groundwire.runtime import clock
from groundwire.runtime.events import warn
from groundwire.schemas.evidence import Freshness, Snippet
from groundwire.schemas.results import Work
from groundwire.schemas.state import Found
from groundwire.text import encodable

PER_PAGE = 25
PAPERS = 12
MOST_PAGES = 3

_MOST_WORDS = 24
_RECENT = timedelta(days=365)
_WORD = re.compile(r"[^\W_]+(?:[.-][^\W_]+)*")  # Any other sign may be the service's syntax.
_BLOCK = re.compile(r"<h\d>([^<>]*?):?</h\d>|</?(?:jats:)?(?:p|sec|title|br) ?/?>", re.IGNORECASE)
_RAISED = re.compile(r"<sup>([^<>]*)</sup>(?=(.?))", re.IGNORECASE | re.DOTALL)
_STYLE = re.compile(r"</?(?:\w+:\w+[^<>]*|[biu]|em|strong|italic|bold|su[bp]|scp?)>", re.IGNORECASE)
# Several sections in one paragraph would be read as one row of labelled values.
_SECTION = re.compile(r"(?<=[.?]) (?=[A-Z][A-Za-z]+(?:[ ,/]+[A-Za-z]+){0,3}: )")
_TITLED_RETRACTED = re.compile(r"\W*(?:RETRACTED|WITHDRAWN)\b|\W*Retracted(?: Article)?\s*:")


class Listing(NamedTuple):
    """One page of a service's results, and what asks for the next if there is one."""

    papers: list[Page]
    following: str | None


class PaperSearch(WebSearch):
    """A backend supplies `_listed`."""

    @abstractmethod
    async def _listed(
        self, client: httpx.AsyncClient, query: str, since: date | None, place: str | None
    ) -> Listing:
        """`query` is of plain words, with AND or OR between them."""

    def _text_address(self, page: Page) -> str | None:
        return None if is_retracted(page) else page["work"]["full_text"]

    def _window(self, freshness: Freshness, recent: bool) -> Window:
        """A paper does not age as a page does."""
        return Window("year", strict=True) if recent else Window()

    async def _results(self, query: str, within: Window) -> list[Page]:
        """Both services want every word of a query, which few papers have of a whole question."""
        words = [word for word in dict.fromkeys(_WORD.findall(query.lower())) if keys_of(word)]
        words = words[:_MOST_WORDS]
        since = (clock.now() - _RECENT).date() if within.span else None
        papers = await self._papers(" AND ".join(words), since) if words else []
        if len(words) > 1 and all(map(is_retracted, papers)):
            papers += await self._papers(" OR ".join(words), since)
        return list({paper["url"]: paper for paper in papers}.values())[:PAPERS]

    async def _papers(self, query: str, since: date | None) -> list[Page]:
        """Many records have no abstract, so one page may not be enough."""
        papers, place = list[Page](), None
        for _ in range(MOST_PAGES):
            listing = await with_retries(self._fetch, self._listed, query, since, place)
            papers += (paper for paper in listing.papers if paper["text"])
            if len(papers) >= PAPERS or not (place := listing.following):
                break
        return papers

    def _best(self, query: str, pages: Sequence[Page], needs: Sequence[Need]) -> list[Snippet]:
        notices = [page for page in pages if is_retracted(page)]
        best = super()._best(query, [page for page in pages if not is_retracted(page)], needs)
        return [*best, *(each | {"retrieved_at": clock.now().timestamp()} for each in notices)]


def paper(work: Work, address: str, abstract: str, day: object) -> Page:
    """A retracted one keeps none of its words, but goes on as a notice, through the cache too."""
    url, title = encodable(f"https://doi.org/{work.doi}" if work.doi else address), work.title or ""
    work.retracted |= bool(_TITLED_RETRACTED.match(title))
    page = Page(url=url, title="", text=f"Retracted: {url}", retrieved_at=0, work=work.model_dump())
    if work.retracted:
        return page
    text = _SECTION.sub("\n\n", plain(abstract))
    page |= {"title": tidy_title(title), "text": text, "conclusion": conclusion_of(text)}
    return dated(page, [day])


def plain(marked: str | None) -> str:
    """Only known tags go, since "p<0.05 and n>30" is not escaped."""
    text = _RAISED.sub(lambda found: raised(found[1], found[2]), encodable(marked or ""))
    text = _BLOCK.sub(lambda found: f"\n\n{found[1]}: " if found[1] else "\n\n", text)
    return html.unescape(_STYLE.sub("", text)).strip()


def is_retracted(snippet: Snippet) -> bool:
    work: Mapping[str, object] = snippet.get("work", {})
    return bool(work.get("retracted"))


def without_retracted(results: Sequence[Found]) -> list[Found]:
    """Each one that was found is named in a warning."""
    notices = {e["url"]: e for found in results for e in found["snippets"] if is_retracted(e)}
    for url, notice in notices.items():
        warn(f'A retracted paper was found, and is not used: "{notice["work"]["title"]}", {url}')
    return [
        {**found, "snippets": [each for each in found["snippets"] if each["url"] not in notices]}
        for found in results
    ]
