"""Addresses, and a Weaviate that is unreachable, refuses, or holds something else."""

import os
import socket
import threading
from contextlib import closing, suppress

import numpy as np
import pytest

from groundwire.cache import connection, open_cache
from groundwire.cache.address import parse_address
from groundwire.cache.store import Record, record_id
from groundwire.cache.weaviate import WeaviateStore
from groundwire.errors import CacheError, SettingsError
from groundwire.schemas.settings import Settings


@pytest.mark.parametrize(
    ("setting", "http", "grpc"),
    [
        ("weaviate://db", ("db", 8080), ("db", 50051)),
        ("weaviate://[::1]:81/?grpc=82", ("[::1]", 81), ("[::1]", 82)),
        ("weaviates://db.example?grpc=rpc.example:443", ("db.example", 443), ("rpc.example", 443)),
        ("weaviates://abc.gcp.weaviate.cloud", ("abc.gcp.weaviate.cloud", 443), None),
    ],
)
def test_addresses(setting, http, grpc):
    address = parse_address(setting)
    assert (address.http, address.grpc) == (http, grpc)
    assert address.secure == setting.startswith("weaviates")


@pytest.mark.parametrize(
    "setting",
    [
        "http://db:8080",
        "weaviate:db",
        "weaviate://",
        "weaviate://db:port",
        "weaviate://db:99999",
        "weaviate://db?grpc=",
        "weaviate://db?grpc=8080",
        "weaviate://db?key=hunter2",
        "weaviate://me:hunter2@db",
        "weaviate://db?collection=a-b",
        "weaviate://abc.weaviate.cloud",
    ],
)
def test_a_malformed_address_is_refused_and_not_repeated(setting):
    with pytest.raises(SettingsError, match="weaviate://HOST:PORT") as raised:
        open_cache(Settings(cache=setting))
    assert "hunter2" not in str(raised.value)


def test_the_cloud_needs_a_key():
    with pytest.raises(SettingsError, match="WEAVIATE_API_KEY"):
        open_cache(Settings(cache="weaviates://abc.weaviate.cloud"))


def test_off():
    assert open_cache(Settings(cache="Off")) is None


def test_the_port_that_is_down_is_named(opened, port, rest_is_over):
    (http, http_port), (_, grpc_port) = port(), port()
    cache = opened(f"weaviate://127.0.0.1:{http_port}?grpc={grpc_port}")
    with pytest.raises(CacheError, match=f"HTTP port {http_port}"):
        cache.lookup("Gold?", "web")

    http.listen()
    rest_is_over()
    with pytest.raises(CacheError, match=f"gRPC port {grpc_port}"):
        cache.lookup("Gold?", "web")


def test_a_silent_server_is_waited_for_once(opened, port, monkeypatch):
    monkeypatch.setattr(connection, "_QUERY_SECONDS", 0.3)
    (http, http_port), (grpc, grpc_port) = port(), port()
    http.listen()
    grpc.listen()
    cache = opened(f"weaviate://127.0.0.1:{http_port}?grpc={grpc_port}", weaviate_api_key="hunter2")

    for _ in range(5):
        with pytest.raises(CacheError, match="Check the server") as raised:
            cache.lookup("Gold?", "web")
        assert "hunter2" not in str(raised.value)

    grpc.setblocking(False)
    grpc.accept()[0].close()
    with pytest.raises(BlockingIOError):
        grpc.accept()


class Relay:
    """Passes a port's traffic on, or hangs up on it."""

    def __init__(self, listener, target):
        self.broken, self._links = False, []
        listener.listen()
        threading.Thread(target=self._accept, args=(listener, target), daemon=True).start()

    def cut(self):
        self.broken = True
        for link in self._links:
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)

    def _accept(self, listener, target):
        with suppress(OSError):
            while near := listener.accept()[0]:
                if self.broken:
                    near.close()
                    continue
                far = socket.create_connection(target)
                self._links += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, sink):
        with suppress(OSError), source:
            while data := source.recv(65536):
                sink.sendall(data)


def test_losing_grpc_in_mid_run_is_an_error_that_passes(
    weaviate, opened, port, snippet, rest_is_over
):
    address, (listener, relay_port) = parse_address(weaviate[0]), port()
    if address.secure:
        pytest.skip("A relay cannot stand in for a TLS host")
    relay = Relay(listener, address.grpc)
    cache = opened(f"{address}?grpc=127.0.0.1:{relay_port}&collection={address.collection}")
    cache.store("Gold?", "web", "days", [snippet("gold")])
    cache.settle()

    relay.cut()
    with pytest.raises(CacheError, match=f"gRPC port {relay_port}"):
        cache.lookup("Gold?", "web")

    relay.broken = False
    rest_is_over()
    assert cache.lookup("Gold?", "web")


@pytest.mark.parametrize("key", [None, "hunter2"])
def test_a_missing_or_wrong_key_is_named(weaviate, opened, key):
    if not os.environ.get("GROUNDWIRE_TEST_WEAVIATE_KEY"):
        pytest.skip("GROUNDWIRE_TEST_WEAVIATE_KEY is not set, so the server needs no key")
    with pytest.raises(CacheError, match="WEAVIATE_API_KEY") as raised:
        opened(weaviate[0], weaviate_api_key=key).lookup("Gold?", "web")
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("description", "words"),
    [("Customers", "not a cache"), ("Groundwire cache, format 2", "Upgrade")],
)
def test_another_collection_is_left_alone(weaviate, opened, snippet, description, words):
    location, client = weaviate
    collection = client.collections.create(
        parse_address(location).collection, description=description
    )
    collection.data.insert({"kind": "entry", "expires_at": 1.0})

    with pytest.raises(CacheError, match=words):
        opened(location).store("Gold?", "web", "days", [snippet("gold")])
    with pytest.raises(CacheError, match=words):
        opened(location).forget_all()

    assert len(collection) == 1


def test_a_dropped_collection_is_made_again(weaviate, opened, snippet, rest_is_over):
    location, client = weaviate
    cache = opened(location)
    cache.lookup("Gold?", "web")
    client.collections.delete(parse_address(location).collection)
    with pytest.raises(CacheError):
        cache.store("Gold?", "web", "days", [snippet("gold")])

    rest_is_over()
    cache.store("Gold?", "web", "days", [snippet("gold")])
    assert cache.lookup("Gold?", "web")


def test_a_batch_that_partly_fails_is_an_error(weaviate):
    settings = Settings(weaviate_api_key=os.environ.get("GROUNDWIRE_TEST_WEAVIATE_KEY"))
    good, bad = (
        Record(record_id("entry", name), "entry", "s", 1.0, 2.0, weight, "", np.ones(4, np.float32))
        for name, weight in (("good", 1), ("bad", "heavy"))
    )
    with closing(WeaviateStore(parse_address(weaviate[0]), settings.weaviate_api_key)) as store:
        with pytest.raises(CacheError, match="refused 1 of 2"):
            store.put([good, bad])
        assert store.get([good.id, bad.id]) == [good]
