"""What every search that returns pages has in common: retries, site filters and snippets."""

import json
import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain, zip_longest
from typing import TypeVar
from urllib.parse import urlsplit

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    stop_after_attempt,
    wait_random_exponential,
)

from groundwire.documents.dating import moment
from groundwire.errors import SearchError
from groundwire.language.terms import terms, weighted_terms
from groundwire.retrieval.flights import Flights
from groundwire.retrieval.needs import Need
from groundwire.retrieval.protocol import NO_BRIEF, QUERY, Brief, with_ranks
from groundwire.retrieval.snippets import SNIPPETS_PER_QUERY, part_of, pieces_of, shorten, stated
from groundwire.runtime import clock
from groundwire.runtime.events import warn
from groundwire.runtime.threads import checkpoint, in_thread
from groundwire.schemas.evidence import Freshness, Snippet
from groundwire.schemas.places import Span
from groundwire.schemas.settings import Settings

MAX_PAGE_CHARACTERS = 200_000
TRIES = 4
FIRST_PAUSE_SECONDS = 0.25

PER_VALUE, PER_LIST = 6, 24

_UNDATED = datetime.min.replace(tzinfo=UTC)

T = TypeVar("T")

Page = Snippet
"""One that is yet to be cut."""


class PassingError(SearchError):
    """A fault that another try may not meet. `wait` is the pause that the service asked for."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


def may_pass(status: object) -> bool:
    return isinstance(status, int) and (status in (408, 429) or status >= 500)


async def with_retries(fetch: Callable[..., Awaitable[T]], *given: object) -> T:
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
    async def _pages(self, query: str, freshness: Freshness, recent: bool) -> list[Page]:
        """Best first."""

    async def scope(self) -> str | None:
        return self._scope(self._identity)

    def _scope(self, identity: str) -> str:
        return json.dumps([identity, self._include, self._exclude, *self._caller])

    async def search(
        self, query: str, freshness: Freshness, brief: Brief = NO_BRIEF
    ) -> list[Snippet]:
        short = shorten(query)
        if not short:
            return []
        if len(short) < len(" ".join(query.split())):
            warn(f"The question is too long to search whole, so the search was for {short!r}.")
        found = await self._pages(short, freshness, brief.recent)
        pages = [page for page in found if self._allows(page["url"])]
        return await in_thread(self._best, short, pages, brief.needs)

    def _best(self, query: str, pages: Sequence[Page], needs: Sequence[Need]) -> list[Snippet]:
        return _best_snippets(query, pages, needs)

    def _allows(self, url: str) -> bool:
        try:
            # Browsers read a backslash as a slash, and the filter must see the host that they do.
            host = _ascii_host(urlsplit(url.replace("\\", "/")).hostname or "")
        except ValueError:
            return not (self._include or self._exclude)

        def under(domains: list[str]) -> bool:
            return any(f".{host}".endswith(f".{domain}") for domain in domains)

        return (under(self._include) or not self._include) and not under(self._exclude)


def _ascii_host(host: str) -> str:
    with suppress(UnicodeError):
        host = host.encode("idna").decode()
    return host.rstrip(".")


def _best_snippets(query: str, pages: Sequence[Page], needs: Sequence[Need]) -> list[Snippet]:
    """Each page's best snippet, then each one's second, so that no page crowds out the rest."""
    by_page = _distinct_snippets(pages)
    pool = list(chain.from_iterable(by_page))
    if len(pool) == len(pages) and not needs:  # Excerpts, between which the service has chosen.
        return pool[:SNIPPETS_PER_QUERY]
    held = {snippet["text"]: set(terms(stated(snippet))) for snippet in pool}
    in_turn = zip_longest(*(_closest_first({query: 1}, each, held) for each in by_page))
    rankings = {QUERY: list(filter(None, chain.from_iterable(in_turn)))[:SNIPPETS_PER_QUERY]}
    for need in needs:
        closest = _closest_first(need.weighted(query), pool, held)
        rankings[need.key] = closest[: PER_LIST if need.many else PER_VALUE]
    return with_ranks(rankings)


def _distinct_snippets(pages: Sequence[Page]) -> list[list[Snippet]]:
    now = clock.now().timestamp()
    newest: dict[str, datetime] = {}
    by_page: list[list[Snippet]] = []
    for page in pages:
        checkpoint()
        if len(page["text"]) > MAX_PAGE_CHARACTERS:
            warn(f"Only the first {MAX_PAGE_CHARACTERS:,} characters of {page['url']} were read.")
        by_page.append([])
        for piece in pieces_of(_start_of(page)):
            wording = " ".join(stated(piece).casefold().split())
            written = moment(piece.get("published")) or _UNDATED
            # A later page that says the same shows that it still holds.
            if wording not in newest or written > newest[wording]:
                newest[wording] = written
                piece.pop("joint", None)
                by_page[-1].append({**piece, "retrieved_at": now})
    return by_page


def _start_of(page: Page) -> Page:
    if "layout" in page:
        return part_of(page, Span(0, MAX_PAGE_CHARACTERS))
    return {**page, "text": page["text"][:MAX_PAGE_CHARACTERS]}


def _closest_first(
    wanted: Mapping[str, float], snippets: list[Snippet], held: Mapping[str, set[str]]
) -> list[Snippet]:
    """By the wanted terms that each holds, where a term that few hold counts for more."""
    weights = weighted_terms(wanted)
    found = {each["text"]: sorted(weights.keys() & held[each["text"]]) for each in snippets}
    holders = Counter(chain.from_iterable(found.values()))

    def closeness(snippet: Snippet) -> float:
        rarities = ((t, math.log(1 + len(snippets) / holders[t])) for t in found[snippet["text"]])
        return sum(weights[term] * rarity for term, rarity in rarities)

    return sorted(snippets, key=closeness, reverse=True)
