"""What every search that returns pages has in common: retries, site filters and snippets."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from itertools import chain, zip_longest
from typing import NamedTuple
from urllib.parse import urlsplit

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    stop_after_attempt,
    wait_random_exponential,
)

from groundwire.errors import SearchError
from groundwire.runtime import clock
from groundwire.runtime.events import warn
from groundwire.runtime.threads import in_thread
from groundwire.schemas.evidence import Freshness, Snippet
from groundwire.schemas.settings import Settings
from groundwire.search.flights import Flights
from groundwire.search.snippets import SNIPPETS_PER_QUERY, cut, shorten, tidy_title
from groundwire.search.terms import terms
from groundwire.text import encodable

MAX_PAGE_CHARACTERS = 200_000
TRIES = 4
FIRST_PAUSE_SECONDS = 0.25


class Page(NamedTuple):
    url: str
    title: str
    text: str


class PassingError(SearchError):
    """A fault that another try may not meet. `wait` is the pause that the service asked for."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


def may_pass(status: object) -> bool:
    return isinstance(status, int) and (status in (408, 429) or status >= 500)


async def with_retries(fetch: Callable[..., Awaitable[list[Page]]], *given: object) -> list[Page]:
    def pause(state: RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        backoff = wait_random_exponential(2 * FIRST_PAUSE_SECONDS, min=FIRST_PAUSE_SECONDS)
        return max(backoff(state), error.wait if isinstance(error, PassingError) else 0)

    retrying = AsyncRetrying(
        retry=retry_if_exception_type(PassingError),
        stop=stop_after_attempt(TRIES),
        wait=pause,
        reraise=True,
    )
    try:
        return await retrying(fetch, *given)
    except PassingError as error:
        raise SearchError(f"{error} Gave up after {TRIES} tries.") from error.__cause__


class PageSearch(ABC):
    """A backend supplies `_pages`, and an `identity` that tells its results from any other's."""

    def __init__(self, identity: str, settings: Settings) -> None:
        self._identity = identity
        self._caller = [settings.cache_scope] if settings.cache_scope else []
        self._include = [_ascii_host(domain) for domain in settings.include_domains]
        self._exclude = [_ascii_host(domain) for domain in settings.exclude_domains]
        self._flights: Flights[list[Page]] = Flights()

    @abstractmethod
    async def _pages(self, query: str, freshness: Freshness) -> list[Page]:
        """Best first."""

    async def scope(self) -> str | None:
        return self._scope(self._identity)

    def _scope(self, identity: str) -> str:
        return json.dumps([identity, self._include, self._exclude, *self._caller])

    async def search(self, query: str, freshness: Freshness) -> list[Snippet]:
        query = shorten(query)
        if not query:
            return []
        pages = await self._pages(query, freshness)
        return await in_thread(_best_snippets, query, filter(self._allows, pages))

    def _allows(self, page: Page) -> bool:
        try:
            # Browsers read a backslash as a slash, and the filter must see the host that they do.
            host = _ascii_host(urlsplit(page.url.replace("\\", "/")).hostname or "")
        except ValueError:
            return not (self._include or self._exclude)

        def under(domains: list[str]) -> bool:
            return any(f".{host}".endswith(f".{domain}") for domain in domains)

        return (under(self._include) or not self._include) and not under(self._exclude)


def _ascii_host(host: str) -> str:
    with suppress(UnicodeError):
        host = host.encode("idna").decode()
    return host.rstrip(".")


def _best_snippets(query: str, pages: Iterable[Page]) -> list[Snippet]:
    """Each page's best snippet, then each one's second, so that no page crowds out the rest."""
    now = clock.now().timestamp()
    seen: set[str] = set()
    by_page = []
    for page in pages:
        url, title = encodable(page.url), tidy_title(page.title)
        if len(page.text) > MAX_PAGE_CHARACTERS:
            warn(f"Only the first {MAX_PAGE_CHARACTERS:,} characters of {url} were read.")
        texts = []
        for text in cut(page.text[:MAX_PAGE_CHARACTERS]):
            if (wording := " ".join(text.casefold().split())) not in seen:
                seen.add(wording)
                texts.append(text)
        ordered = _closest_first(query, texts)
        by_page.append([Snippet(url=url, title=title, text=t, retrieved_at=now) for t in ordered])
    return list(filter(None, chain.from_iterable(zip_longest(*by_page))))[:SNIPPETS_PER_QUERY]


def _closest_first(query: str, texts: list[str]) -> list[str]:
    """By the query's terms that each text holds, where a term that few hold counts for more."""
    if len(texts) < 2:
        return texts
    wanted = set(terms(query))
    held = {text: sorted(wanted.intersection(terms(text))) for text in texts}
    holders = Counter(chain.from_iterable(held.values()))
    return sorted(texts, key=lambda text: -sum(1 / holders[term] for term in held[text]))
