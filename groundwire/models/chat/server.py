"""An OpenAI-compatible server: its address, its key, and the models that are connected to it."""

import os
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any
from urllib.request import getproxies

import httpx
import openai

from groundwire.errors import SettingsError
from groundwire.models.chat.failures import Failure
from groundwire.models.chat.openai_model import CompatibleOpenAI
from groundwire.runtime.clients import Clients
from groundwire.runtime.pacing import take_turn
from groundwire.schemas.settings import Settings

_OPENAI = "https://api.openai.com/v1"
_MOST_BYTES = 16 * 2**20
_CONNECT_SECONDS = 15


class Server:
    def __init__(self, model: str, settings: Settings) -> None:
        self._model = model
        self._key = settings.api_key.get_secret_value().strip() if settings.api_key else "none"
        if not (self._key.isascii() and self._key.isprintable()):
            raise SettingsError("The API key has characters that no key has. Copy it again.")
        try:
            self.url = httpx.URL(settings.base_url or os.getenv("OPENAI_API_BASE") or _OPENAI)
        except httpx.InvalidURL:
            raise SettingsError("The setting base_url is not a valid address.") from None
        self.lent = Clients(self._connected).lent
        self._connected()  # The first reads the disk, which must not happen on the event loop.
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

    async def models(self) -> list[dict[str, Any]]:
        """Empty where the server does not say."""
        with suppress(Exception):
            async with self.lent() as model:
                listed = await model.root_async_client.models.list(timeout=5)
            return [each.model_dump() for each in listed.data if isinstance(each.id, str)]
        return []

    def _connected(self) -> CompatibleOpenAI:
        async def key() -> str:  # With a key that is async, no sync client is built.
            return self._key

        return CompatibleOpenAI(
            model=self._model,
            base_url=str(self.url.copy_with(query=None)),
            default_query=dict(self.url.params),
            api_key=key,
            http_async_client=self._http_client(),
            openai_proxy=None,
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
            # Pauses, silences and the choice of API are decided for each call.
            max_retries=0,
            stream_chunk_timeout=None,
            use_responses_api=False,
            stream_usage=False,
            require_finish_signal=True,
            cache=False,
        )

    def _http_client(self) -> Any:
        try:
            return openai.DefaultAsyncHttpxClient(
                proxy=os.getenv("OPENAI_PROXY") or None,
                verify=_tls(os.getenv("SSL_CERT_FILE"), os.getenv("SSL_CERT_DIR")),
                event_hooks={"response": [self._receive]},
            )
        except ValueError:
            raise SettingsError(
                "A proxy in the environment cannot be used. ALL_PROXY, HTTPS_PROXY and HTTP_PROXY "
                "must start with http://, https://, socks5:// or socks5h://."
            ) from None

    async def _receive(self, response: Any) -> None:
        await take_turn()
        self.software = response.headers.get("server", "")
        if response.is_success and response.request.method == "POST":
            response.aiter_bytes = partial(_as_events, response.aiter_bytes)


async def _as_events(body: Callable[[], AsyncIterator[bytes]]) -> AsyncIterator[bytes]:
    """A server that cannot stream sends one JSON body, which the SDK would read as no events."""
    is_whole, unended = None, 0
    async for chunk in body():
        if is_whole is None and chunk.strip() and (is_whole := chunk.lstrip()[0] in b"{[<"):
            yield b"data: "
        chunk = chunk.translate(None, b"\r\n") if is_whole else chunk
        unended = 0 if b"\n" in chunk else unended + len(chunk)
        if unended > _MOST_BYTES:
            raise Failure(f"it sent over {_MOST_BYTES} bytes in one piece")
        yield chunk
    if is_whole:
        yield b"\n\n"


@cache
def _tls(*chosen_certificates: str | None) -> ssl.SSLContext:
    try:
        return httpx.create_ssl_context()
    except OSError:
        raise SettingsError("The certificates cannot be read. Check SSL_CERT_FILE.") from None
