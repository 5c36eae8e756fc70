"""HTTP to an OpenAI-compatible server. Its own client would cost seconds to import."""

import asyncio
import json
import os
import ssl
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.request import getproxies

import httpx2

from groundwire.errors import SettingsError
from groundwire.models.chat.failures import Cause, Failure
from groundwire.runtime.clients import Clients
from groundwire.runtime.pacing import take_turn
from groundwire.schemas.settings import Settings
from groundwire.text import encodable

_OPENAI = "https://api.openai.com/v1"
_HEADERS_FROM = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
_MOST_BYTES = 16 * 2**20
_CONNECT_SECONDS = 15
_LINGER_SECONDS = 0.05


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        key = settings.api_key.get_secret_value().strip() if settings.api_key else "none"
        if not (key.isascii() and key.isprintable()):
            raise SettingsError("The API key has characters that no key has. Copy it again.")
        try:
            self.url = httpx2.URL(settings.base_url or os.getenv("OPENAI_API_BASE") or _OPENAI)
        except httpx2.InvalidURL:
            raise SettingsError("The setting base_url is not a valid address.") from None
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self._headers |= {h: value for h, v in _HEADERS_FROM.items() if (value := os.getenv(v))}
        self._completions = self._route("chat/completions")
        self._clients = Clients(self._new_client)
        self._new_client()  # The first reads the disk, which must not happen on the event loop.
        self.software = ""
        """What the server last called itself."""

    @property
    def is_openai(self) -> bool:
        return self.url.host.endswith(("api.openai.com", ".openai.azure.com"))

    @property
    def unreachable(self) -> str:
        address = self.url.copy_with(userinfo=b"", query=None)  # Either may hold a key.
        proxied = not {"all", self.url.scheme}.isdisjoint(getproxies())
        proxy = " A proxy is set in the environment: check it, or NO_PROXY." if proxied else ""
        return f"Cannot reach {address}. Check that it is running, and base_url.{proxy}"

    async def events(self, body: dict[str, Any]) -> AsyncGenerator[Any, None]:
        """Each event's JSON, or the whole body's if the server does not stream."""
        content = encodable(json.dumps(body, ensure_ascii=False)).encode()
        try:
            async with (
                self._clients.lent() as client,
                client.stream("POST", self._completions, content=content) as response,
            ):
                await take_turn()
                self.software = response.headers.get("server", "")
                chunks, rest, other, streamed = response.aiter_bytes(), b"", b"", False
                # Split here, since the client's reader refuses a stream that is wrongly labelled.
                async for chunk in chunks:
                    *lines, rest = (rest + chunk).split(b"\n")
                    for line in lines:
                        if not line.startswith(b"data:"):
                            other += b"" if streamed else line
                        elif (data := line[5:].strip()) == b"[DONE]":
                            await _linger(chunks)
                            return
                        elif data:
                            streamed = True
                            yield _parsed(data)
                    if len(rest) + len(other) > _MOST_BYTES:
                        raise Failure(f"it sent over {_MOST_BYTES} bytes in one piece")
                if not response.is_success:
                    raise Failure(_parsed(other + rest), response.status_code, response.headers)
                if not streamed and (whole := other + rest).strip():
                    yield _parsed(whole)
        except Failure:
            raise
        except Exception as error:  # The client lets errors of TLS and of SOCKS through.
            raise Failure(type(error).__name__, cause=Cause.UNREACHABLE) from None

    async def models(self) -> list[dict[str, Any]]:
        """Empty where the server does not say."""
        with suppress(Exception):
            async with self._clients.lent() as client:
                response = await client.get(self._route("models"), timeout=5)
            return [each for each in response.json()["data"] if isinstance(each["id"], str)]
        return []

    def _route(self, name: str) -> httpx2.URL:
        return self.url.copy_with(path=f"{self.url.path.rstrip('/')}/{name}")

    def _new_client(self) -> httpx2.AsyncClient:
        try:
            return httpx2.AsyncClient(
                headers=self._headers,
                proxy=os.getenv("OPENAI_PROXY") or None,
                follow_redirects=True,
                timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
                verify=_tls(os.getenv("SSL_CERT_FILE"), os.getenv("SSL_CERT_DIR")),
            )
        except (ValueError, httpx2.InvalidURL):
            raise SettingsError(
                "A proxy in the environment cannot be used. ALL_PROXY, HTTPS_PROXY and HTTP_PROXY "
                "must start with http://, https://, socks5:// or socks5h://."
            ) from None


@cache
def _tls(*chosen_certificates: str | None) -> ssl.SSLContext:
    try:
        return httpx2.create_ssl_context()
    except OSError:
        raise SettingsError("The certificates cannot be read. Check SSL_CERT_FILE.") from None


async def _linger(chunks: AsyncIterator[bytes]) -> None:
    """A connection serves the next call only if its body has been read to the end."""
    with suppress(TimeoutError, httpx2.HTTPError):
        async with asyncio.timeout(_LINGER_SECONDS):
            await anext(chunks, None)


def _parsed(data: bytes) -> Any:
    """Its text, if it is no JSON."""
    text = data.decode(errors="replace")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
