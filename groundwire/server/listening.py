"""Putting the app on an address."""

import re
import socket

import uvicorn
from pydantic import SecretStr
from pydantic_settings import BaseSettings
from sse_starlette.sse import AppStatus
from starlette.types import ASGIApp

from groundwire.errors import SettingsError
from groundwire.schemas.settings import ENVIRONMENT
from groundwire.server.guard import is_loopback

_BACKLOG = 2048


class _Secrets(BaseSettings):
    model_config = ENVIRONMENT

    token: SecretStr = SecretStr("")


def token_for(host: str) -> str | None:
    """Never a flag, which would show in the process list and the shell's history."""
    token = _Secrets().token.get_secret_value().strip()
    if not (token or is_loopback(host)):
        raise SettingsError(
            f"Other machines could reach {host!r}, so it needs a token. Set GROUNDWIRE_TOKEN to "
            "a long random text, which clients then send as Authorization: Bearer TOKEN."
        )
    if re.search("[^!-~]", token):
        raise SettingsError("GROUNDWIRE_TOKEN can hold only ASCII letters, digits and signs.")
    return token or None


def listen(host: str, port: int) -> socket.socket:
    """Bound here, so that the address can be told before the server runs, whatever the port."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise SettingsError(
            f"The server cannot listen: {error.strerror}. Choose another --port or --host."
        ) from None
    # asyncio sets this only on sockets of its own making. Without it, each reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: ASGIApp) -> uvicorn.Server:
    """On a signal it takes no more requests, and ends when the running ones have their answers."""
    # Or MCP's streams would be cut at the signal.
    AppStatus.disable_automatic_graceful_drain()  # type: ignore[no-untyped-call]
    return uvicorn.Server(
        uvicorn.Config(
            app, log_config=None, access_log=False, proxy_headers=False, ws="none", backlog=_BACKLOG
        )
    )
