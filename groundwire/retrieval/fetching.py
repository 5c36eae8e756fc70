"""Reading the pages that a search names. Anyone can get an address into a search's results."""

import asyncio
import socket
import ssl
from collections.abc import Callable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from groundwire.documents.model import Document
from groundwire.documents.web_page import read_web_page
from groundwire.errors import InputError
from groundwire.runtime.threads import in_thread

MAX_PAGE_BYTES = 5_000_000
MAX_REDIRECTS = 5
PAGE_SECONDS = 8.0
UNNAMED = "the page"

# These lead to the IPv4 address in their last bytes.
_TRANSLATED = [ip_network(each) for each in ("64:ff9b::/96", "::ffff:0:0/96")]
# A packed page could swell past any limit before it was counted.
_HEADERS = {"User-Agent": "Groundwire", "Accept-Encoding": "identity"}


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if any(address in network for network in _TRANSLATED):
            return is_public(IPv4Address(address.packed[-4:]))
        if address.sixtofour or address.teredo or address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


async def read_page(url: str, allows: Callable[[str], bool], tls: ssl.SSLContext) -> Document:
    """A page's main text. `InputError` says why there is none."""
    try:
        async with asyncio.timeout(PAGE_SECONDS):
            content, kind = await _download(httpx.URL(url), allows, tls)
            return await in_thread(read_web_page, content, kind, UNNAMED)
    except TimeoutError:
        raise InputError(f"it took over {PAGE_SECONDS:g} seconds") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, OverflowError):
        raise InputError("it cannot be reached") from None


async def _download(
    url: httpx.URL, allows: Callable[[str], bool], tls: ssl.SSLContext
) -> tuple[bytes, str]:
    for _ in range(MAX_REDIRECTS + 1):
        if url.scheme not in ("http", "https") or not allows(str(url)):
            raise InputError("it leads to an address that may not be read")
        request = await _pinned(url)
        # No client, which would take up proxies, logins and cookies.
        async with httpx.AsyncHTTPTransport(verify=tls) as transport:
            response = await transport.handle_async_request(request)
            if not response.has_redirect_location:
                return await _body(response), response.headers.get("Content-Type", "")
        url = url.join(response.headers["Location"])
    raise InputError("it redirects too often")


async def _pinned(url: httpx.URL) -> httpx.Request:
    """To the very address that was checked, since a second look-up could give another."""
    host = url.raw_host.decode()
    addresses = await resolve(host)
    if not addresses or not all(is_public(ip_address(each)) for each in addresses):
        raise InputError("its address is not public")
    return httpx.Request(
        "GET",
        url.copy_with(host=addresses[0], userinfo=b""),
        headers={"Host": url.netloc.decode(), **_HEADERS},
        extensions={"sni_hostname": host},
    )


async def _body(response: httpx.Response) -> bytes:
    if response.status_code != 200:
        raise InputError(f"it answered {response.status_code}")
    if response.headers.get("Content-Encoding", "identity").lower() != "identity":
        raise InputError("it came packed")
    content = bytearray()
    async for chunk in response.aiter_raw():
        content += chunk
        if len(content) > MAX_PAGE_BYTES:
            raise InputError(f"it is over {MAX_PAGE_BYTES // 10**6} MB")
    return bytes(content)
