"""What stands before every route: who may call, how much they may send, and the log."""

import asyncio
import hmac
import logging
import secrets
import time
from contextlib import suppress
from contextvars import ContextVar
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from groundwire.runtime.sharing import sharing
from groundwire.server.failures import Refused, failure_response
from groundwire.server.limits import Limits

request_id: ContextVar[str] = ContextVar("groundwire_request_id", default="-")

_log = logging.getLogger("groundwire.server")

_ENTRY_SECONDS = 0.01
_OPEN_PATHS = ("/", "/health", "/openapi.json")
_UPLOAD_PATHS = ("/extract", "/review/")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
        "img-src 'self' data: blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ip_address(host or "").is_loopback
    return False


class Guard:
    def __init__(self, app: ASGIApp, token: str | None, limits: Limits) -> None:
        self._app, self._token, self._limits = app, token, limits
        self._pending, self._next_entry = 0, 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        named = request_id.set(secrets.token_hex(6))
        began, status = time.monotonic(), None

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                for name, value in {**_HEADERS, "X-Request-Id": request_id.get()}.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            self._check_caller(scope)
            with sharing():
                await self._admit(scope, self._bounded(scope, receive), stamped)
        except ClientDisconnect:
            pass
        except asyncio.CancelledError:  # The operator would not wait for the shutdown.
            if not status:
                stopped = Refused(503, "stopped", "The server was stopped. Ask again later.")
                await failure_response(stopped)(scope, receive, stamped)
        except Exception as error:
            if status:
                raise
            await failure_response(error)(scope, receive, stamped)
        finally:
            level = logging.DEBUG if scope["path"] == "/health" else logging.INFO
            outcome, seconds = status or "hung up", time.monotonic() - began
            _log.log(level, "%s %.200r %s %.2f s", scope["method"], scope["path"], outcome, seconds)
            request_id.reset(named)

    def _check_caller(self, scope: Scope) -> None:
        headers, path = Headers(scope=scope), scope["path"]
        host = headers.get("host", "").lower()
        # A web page can point a name of its own at this machine, but cannot know the token.
        if not self._token:
            peer = (scope.get("client") or [None])[0]
            if not (is_loopback(peer) and is_loopback(_host_name(host))):
                raise Refused(
                    403,
                    "forbidden_host",
                    "This server answers only on its own machine, as localhost. "
                    "To be reached by another name, it must be started with GROUNDWIRE_TOKEN.",
                )
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise Refused(
                403,
                "forbidden_origin",
                "Other sites' pages cannot call this server. Call it from a program, or from its "
                "own page. A proxy must pass on the Host header.",
            )
        if self._token and not (path in _OPEN_PATHS or path.startswith("/page/")):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            right = hmac.compare_digest(given.strip().encode("latin-1"), self._token.encode())
            if scheme.lower() != "bearer" or not right:
                raise Refused(
                    401,
                    "invalid_api_key",
                    "The token is missing or wrong. Send the server's GROUNDWIRE_TOKEN as "
                    "Authorization: Bearer TOKEN.",
                )

    def _bounded(self, scope: Scope, receive: Receive) -> Receive:
        """Starlette's own limit replies in plain text, and does not say what the limit is."""
        headers, limits = Headers(scope=scope), self._limits
        path, multipart = scope["path"], "multipart/" in headers.get("content-type", "")
        uploading = multipart and path.startswith(_UPLOAD_PATHS)
        most, taken = limits.upload_bytes if uploading else limits.body_bytes, 0
        patience: float | None = limits.silence_seconds

        def check(size: int) -> None:
            if size > most:
                raise Refused(
                    413, "too_large", f"The request is over {most / 1e6:g} MB. Send it in parts."
                )

        async def counted() -> Message:
            nonlocal taken, patience
            try:  # A body that never ends would keep its place, and hold up a shutdown.
                async with asyncio.timeout(patience):
                    message = await receive()
            except TimeoutError:
                raise Refused(408, "timeout", "The body stopped arriving. Send it again.") from None
            if not message.get("more_body"):
                patience = None
            check(taken := taken + len(message.get("body", b"")))
            return message

        check(int(headers.get("content-length", 0)))
        return counted

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Before the body is read, so that a refusal is quick and waiting bodies are bounded."""
        is_work = scope["method"] == "POST"
        if is_work and self._pending >= self._limits.pending:
            raise Refused(
                429, "busy", f"The server has {self._pending} requests in hand. Try again shortly."
            )
        self._pending += is_work
        try:
            if is_work:
                await self._spread_out()
            await self._app(scope, receive, send)
        finally:
            self._pending -= is_work

    async def _spread_out(self) -> None:
        """A crowd is let in one by one, or /health would wait until all its bodies were read."""
        wait = max(0.0, self._next_entry - time.monotonic())
        self._next_entry = time.monotonic() + wait + _ENTRY_SECONDS
        await asyncio.sleep(wait)


def _host_name(header: str) -> str | None:
    with suppress(ValueError):
        return urlsplit(f"//{header}").hostname
    return None
