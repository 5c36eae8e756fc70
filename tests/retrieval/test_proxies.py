"""A proxy in the environment, against a SOCKS server on loopback that answers for the service."""

import json
import os
import socketserver
import threading

import pytest

from groundwire.errors import SearchError, SettingsError
from groundwire.retrieval import open_search
from groundwire.schemas.settings import Settings
from tests.standins.search import Tavily, page


class Socks(socketserver.BaseRequestHandler):
    def handle(self):
        body = json.dumps({"results": [page("Through the proxy.")]}).encode()
        response = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
        for reply in (self.server.greeting, b"\x05\x00\x00\x01" + bytes(6), response):
            if self.request.recv(65536):
                self.request.sendall(reply)
        while self.request.recv(65536):
            pass


@pytest.fixture
def proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks) as server:
        server.daemon_threads, server.greeting = True, b"\x05\x00"
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{server.server_address[1]}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


async def find():
    with Tavily() as service:
        return await open_search(Settings(search_url=service.url)).search("q", "months")


async def test_a_search_goes_through_a_socks_proxy(proxy):
    assert [snippet["text"] for snippet in await find()] == ["Through the proxy."]


async def test_a_proxy_that_speaks_no_socks_is_an_outage(proxy):
    proxy.greeting = b"HTTP/1.1 400 Bad Request\r\n\r\n"
    with pytest.raises(SearchError, match="any proxy"):
        await find()


@pytest.mark.parametrize("address", ["socks://me:hunter2@127.0.0.1:9", "http://127.0.0.1:port"])
async def test_a_proxy_that_cannot_be_used_is_named(proxy, monkeypatch, address):
    monkeypatch.setenv("ALL_PROXY", address)
    with pytest.raises(SettingsError, match="socks5://") as raised:
        await find()
    assert "hunter2" not in str(raised.value)
