"""What search services have in common: HTTP, its faults, the time range and whole pages."""

import asyncio
import re
import ssl
from abc import abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar
from urllib.request import getproxies

import httpx
from pydantic import SecretStr
from socksio import SOCKSError

from groundwire.documents.model import Document
from groundwire.errors import InputError, SearchError, SettingsError
from groundwire.retrieval.fetching import UNNAMED, read_page
from groundwire.retrieval.pages import (
    MAX_PAGE_CHARACTERS,
    Page,
    PageSearch,
    PassingError,
    may_pass,
    with_retries,
)
from groundwire.retrieval.snippets import cut, dated, holding, joined, tidy_title
from groundwire.runtime.clients import Clients
from groundwire.runtime.events import warn
from groundwire.runtime.loop import on_shared_loop
from groundwire.runtime.threads import in_thread
from groundwire.schemas.evidence import Freshness
from groundwire.schemas.settings import Settings
from groundwire.text import encodable

T = TypeVar("T")


class Window(NamedTuple):
    """How old a page may be. Unless it is `strict`, undated ones will do, and any if none is."""

    span: Literal["day", "month", "year"] | None = None
    strict: bool = False


PAGES_READ = 3
MAX_REPLY_BYTES = 20_000_000
MAX_CONNECTIONS = 256
TIMEOUT_SECONDS = 30.0
LONGEST_WAIT_SECONDS = 30

# An answer that can change any day may still have stood for months, on a page as old as that.
_USUAL = {"minutes": Window("day"), "days": Window("year"), "months": Window()}
_RECENT = {
    "minutes": Window("day", True),
    "days": Window("month", True),
    "months": Window("year", True),
}


class WebSearch(PageSearch):
    name: ClassVar[str]
    cures: ClassVar[Mapping[int, str]]
    imports: ClassVar[tuple[str, ...]] = ()

    def __init__(self, address: str, settings: Settings, key: str = "") -> None:
        try:
            url = httpx.URL(address)
        except httpx.InvalidURL:
            raise SettingsError("The setting search_url is not a valid address.") from None
        self._login = (url.username, url.password) if url.userinfo else None
        self._secrets = [secret for secret in (key, url.password) if secret]
        bare = url.copy_with(userinfo=b"", query=None, fragment=None)
        self._address = str(bare.copy_with(path=url.path.rstrip("/").removesuffix("/search")))
        self._reads_pages = settings.read_pages
        self._clients = Clients(self._client)
        self._tls: ssl.SSLContext | None = None
        self._connections = asyncio.Semaphore(MAX_CONNECTIONS)
        super().__init__(f"{self.name} {self._address}", settings)

    @abstractmethod
    async def _results(self, query: str, within: Window) -> list[Page]:
        """Best first. Each request goes through `_fetch`, within `with_retries`."""

    def _text_address(self, page: Page) -> str | None:
        """Where its whole text is to be read, if the service did not give that."""
        return None

    def _window(self, freshness: Freshness, recent: bool) -> Window:
        return (_RECENT if recent else _USUAL)[freshness]

    async def _pages(self, query: str, freshness: Freshness, recent: bool) -> list[Page]:
        within = self._window(freshness, recent)
        start = partial(self._recent_or_any, query, within)
        return await on_shared_loop(self._flights.join((query, within), start))

    async def _recent_or_any(self, query: str, within: Window) -> list[Page]:
        pages = await self._results(query, within)
        is_empty = not any(page["text"] and self._allows(page["url"]) for page in pages)
        if is_empty and within.span and not within.strict:
            pages = await self._results(query, Window())
        if not self._reads_pages:
            return pages
        allowed = [page for page in pages if self._allows(page["url"])]
        best = await asyncio.gather(*map(self._whole, allowed[:PAGES_READ]))
        return [*best, *allowed[PAGES_READ:]]

    async def _whole(self, page: Page) -> Page:
        if not (address := self._text_address(page)):
            return page
        try:
            document = await self._read(address)
        except InputError as error:
            warn(f"Only an excerpt of {page['url']} was read: {str(error).rstrip('.')}.")
            return page
        for warning in document.warnings:
            warn(warning.replace(UNNAMED, page["url"]))
        # A paper's date is the service's to give.
        document = replace(document, published=None) if "work" in page else document
        return await in_thread(lambda: with_whole(page, holding(page, document)))

    async def _read(self, address: str) -> Document:
        # Through a proxy, where a name leads cannot be checked. Around it is not ours to go.
        if getproxies().keys() & {"http", "https", "all"}:
            raise InputError("no page is fetched behind a proxy. Set read_pages to false")
        async with self._connections:
            return await read_page(address, self._allows, tls())

    async def _fetch(self, request: Callable[..., Awaitable[T]], *given: object) -> T:
        """`request` is called with a client, and then with what is given."""
        self._tls = self._tls or await asyncio.to_thread(tls, *self.imports)
        place = f"{self.name} at {self._address}"
        try:
            async with (
                self._connections,
                asyncio.timeout(TIMEOUT_SECONDS),
                self._clients.lent() as http,
            ):
                return await request(http, *given)
        except TimeoutError:
            raise PassingError(f"{place} gave no reply in {TIMEOUT_SECONDS:g} seconds.") from None
        except (httpx.HTTPError, SOCKSError) as error:
            cause = self._redacted(str(error)) or type(error).__name__
            raise PassingError(
                f"{place} cannot be reached ({cause}). Check the network, any proxy and search_url."
            ) from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise PassingError(f"{place} sent no search results. Check search_url.") from None

    def _client(self) -> httpx.AsyncClient:
        try:
            return httpx.AsyncClient(
                base_url=self._address,
                auth=self._login,
                verify=self._tls or True,
                timeout=None,
                event_hooks={"response": [self._check]},
            )
        except (ValueError, httpx.InvalidURL):  # Its words may hold the proxy's password.
            raise SettingsError(
                "A proxy in the environment cannot be used. ALL_PROXY, HTTPS_PROXY and HTTP_PROXY "
                "must start with http://, https://, socks5:// or socks5h://."
            ) from None

    async def _check(self, response: httpx.Response) -> None:
        """Runs before the body is read, and before tavily-python drops the status and headers."""
        if isinstance(response.stream, httpx.AsyncByteStream):
            response.stream = _Bounded(response.stream)
        await response.aread()
        status = response.status_code
        if status == 200:
            return
        detail, asked = _complaint(response)
        wait = asked or self._wait(response)
        said = f" ({self._redacted(detail)[:200]})" if detail else ""
        usual = "Try again later." if may_pass(status) else "Check search_url."
        message = f"{self.name} answered {status}{said}. {self.cures.get(status, usual)}"
        if may_pass(status) and wait <= LONGEST_WAIT_SECONDS:
            raise PassingError(message, wait)
        raise SearchError(message)

    def _wait(self, response: httpx.Response) -> float:
        """How many seconds its headers ask for."""
        return number_in(response.headers.get("Retry-After"))

    def _redacted(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return " ".join(text.split()).rstrip(".")


class PageService(WebSearch):
    """One whose single reply lists web pages."""

    @abstractmethod
    async def _request(self, client: httpx.AsyncClient, query: str, within: Window) -> Any:
        """The service's list of results, each with a `url`, a `title` and a `content`."""

    async def _results(self, query: str, within: Window) -> list[Page]:
        async def listed(client: httpx.AsyncClient) -> list[Page]:
            return [_page(e) for e in await self._request(client, query, within) if e.get("url")]

        return await with_retries(self._fetch, listed)

    async def _check(self, response: httpx.Response) -> None:
        await super()._check(response)
        # tavily-python would take any other JSON for a search that found nothing.
        if not isinstance(response.json()["results"], list):
            raise TypeError("results")


def checked_key(secret: SecretStr | None, name: str) -> str:
    key = secret.get_secret_value().strip() if secret else ""
    if not (key.isascii() and key.isprintable()):
        raise SettingsError(f"{name} holds characters that no key has. Copy it again.")
    return key


def number_in(header: str | None, default: float = 0) -> float:
    return float(header) if header and re.fullmatch(r"\d{1,9}(?:\.\d+)?", header) else default


def _page(found: Mapping[str, Any]) -> Page:
    url, title = encodable(str(found["url"])), tidy_title(str(found.get("title") or ""))
    excerpt = Page(url=url, title=title, text=str(found.get("content") or ""), retrieved_at=0)
    excerpt = dated(excerpt, map(found.get, ("published_date", "publishedDate")))
    return with_whole(excerpt, {**excerpt, "text": str(found.get("raw_content") or "")})


def with_whole(excerpt: Page, whole: Page) -> Page:
    """What the excerpt has and the page lacks is kept: a site may show us less than it showed."""
    if not whole["text"]:
        return excerpt
    read = " ".join(whole["text"][:MAX_PAGE_CHARACTERS].split())
    extra = [e for e in cut(excerpt["text"]) if " ".join(e.strip(".… ").split()) not in read]
    if "layout" not in whole:
        return {**whole, "text": "\n\n".join([*extra, whole["text"]])}
    return joined([*(excerpt | {"text": text} for text in extra), whole])


@cache
def tls(*imports: str) -> ssl.SSLContext:
    """With whatever else reads the disk, so that a request does not block the event loop."""
    for name in ("httpcore", *imports):
        import_module(name)
    return httpx.create_ssl_context()


def _complaint(response: httpx.Response) -> tuple[str, float]:
    """What its body says is wrong, and how many seconds that asks us to wait."""
    try:
        body = response.json()
    except ValueError:
        return "", 0
    match body:
        case {"error": {"message": str(detail), "retry_after_seconds": int(seconds)}}:
            return detail, seconds
        case {"error": {"message": str(detail)}} | {"detail": {"error": str(detail)}}:
            return detail, 0
        case {"message": str(detail)} | {"error": str(detail)} | {"errMsg": str(detail)}:
            return detail, 0
    return "", 0


class _Bounded(httpx.AsyncByteStream):
    def __init__(self, stream: httpx.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > MAX_REPLY_BYTES:
                raise SearchError(f"A search reply is over {MAX_REPLY_BYTES // 10**6} MB.")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
