"""A connection to Weaviate that fails quickly, says why, and comes back by itself."""

from __future__ import annotations

import atexit
import socket
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pydantic import SecretStr

from groundwire.cache.address import Address
from groundwire.cache.breaker import Breaker
from groundwire.errors import CacheError, SettingsError

if TYPE_CHECKING:
    from weaviate import WeaviateClient

_CONNECT_SECONDS, _QUERY_SECONDS, _WRITE_SECONDS = 1, 3, 10
# Told that gRPC is unavailable, the client tries again for a minute. With this, a call waits for
# the server until its deadline instead, and then fails for good.
_WAIT_FOR_READY = ("grpc.service_config", '{"methodConfig":[{"name":[{}],"waitForReady":true}]}')


class Connection:
    def __init__(self, address: Address, key: SecretStr | None) -> None:
        self._address = address
        self._key = key.get_secret_value().strip() if key else ""
        if address.grpc is None and not self._key:
            raise SettingsError("Weaviate Cloud needs a key. Set WEAVIATE_API_KEY.")
        self._turn = threading.RLock()
        self._calls, self._connects = Breaker(), Breaker()
        self._client: WeaviateClient | None = None
        self._failed: WeaviateClient | None = None

    @contextmanager
    def use(self) -> Iterator[WeaviateClient]:
        with self._calls.guard():
            # Callers who queued behind a failed attempt to connect do not each make their own.
            with self._turn, self._connects.guard(), self._explained():
                # Closed only now, so that calls under way could end with their own cause.
                if self._client is self._failed:
                    self.close()
                client = self._client = self._client or self._connect()
            try:
                with self._explained():
                    yield client
            except CacheError:
                self._failed = client
                raise

    def close(self) -> None:
        with self._turn:
            client, self._client = self._client, None
        if client is not None:
            atexit.unregister(client.close)
            client.close()

    def _connect(self) -> WeaviateClient:
        address = self._address
        self._knock("HTTP", *address.http)
        if address.grpc:
            self._knock("gRPC", *address.grpc)

        with warnings.catch_warnings():  # Its import turns on every warning in the program.
            import weaviate
        from weaviate.classes.init import AdditionalConfig, Auth, GrpcConfig, Timeout

        config = AdditionalConfig(
            timeout=Timeout(init=_QUERY_SECONDS, query=_QUERY_SECONDS, insert=_WRITE_SECONDS),
            grpc_config=GrpcConfig(channel_options=[_WAIT_FOR_READY]),
        )
        # The client's own checks are skipped, since they include a call to a package index.
        if address.grpc is None:
            client = weaviate.connect_to_weaviate_cloud(
                address.http[0], self._key, additional_config=config, skip_init_checks=True
            )
        else:
            client = weaviate.connect_to_custom(
                *address.http,
                address.secure,
                *address.grpc,
                address.secure,
                additional_config=config,
                auth_credentials=Auth.api_key(self._key) if self._key else None,
                skip_init_checks=True,
            )
        atexit.register(client.close)
        return client

    def _knock(self, protocol: str, host: str, port: int) -> None:
        try:
            socket.create_connection((host.strip("[]"), port), _CONNECT_SECONDS).close()
        except OSError as error:
            raise CacheError(
                f"The cache {self._address} cannot be reached on its {protocol} port {port}: "
                f"{error.strerror or error}. Start Weaviate, open the port, or correct the cache "
                "setting."
            ) from error

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except CacheError:
            raise
        except Exception as error:  # The client lets errors of httpx and gRPC through.
            # The cause is cut off, as it may quote a header with the key.
            raise CacheError(f"The cache {self._address} {self._diagnosis(error)}") from None

    def _diagnosis(self, error: Exception) -> str:
        from weaviate.exceptions import WeaviateQueryError

        if getattr(error, "status_code", None) in (401, 403):
            return "refused access. Set WEAVIATE_API_KEY to a key that may read and write."
        detail = str(error).replace(self._key, "[key]") if self._key else str(error)
        detail = " ".join(detail.split())[:300].rstrip(".")
        port = self._address.grpc[1] if self._address.grpc else 443
        place = f" on its gRPC port {port}" if isinstance(error, WeaviateQueryError) else ""
        return f"failed{place}: {detail}. Check the server and the cache setting."
