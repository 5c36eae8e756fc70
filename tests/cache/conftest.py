import os
import socket
import zlib
from uuid import uuid4

import numpy as np
import pytest

from groundwire.cache import breaker, open_cache
from groundwire.cache.address import parse_address
from groundwire.cache.connection import Connection
from groundwire.runtime import clock
from groundwire.schemas.settings import Settings


class WordEmbeddings:
    """A bag of words in LangChain's shape, which remembers what it was asked to embed."""

    def __init__(self, model="words", size=96):
        self.model, self.size = model, size
        self.seen = []
        self.failure = None

    def embed_documents(self, texts):
        if self.failure:
            raise self.failure
        self.seen += texts
        rows = np.zeros((len(texts), self.size))
        for row, text in zip(rows, texts, strict=True):
            for word in text.lower().replace("?", "").split():
                row += np.random.default_rng(zlib.crc32(word.encode())).normal(size=self.size)
        return rows.tolist()


@pytest.fixture
def embeddings():
    return WordEmbeddings()


@pytest.fixture
def snippet():
    def make(text, age=0):
        time = clock.now().timestamp() - age
        return {"url": "https://example.org/", "title": "", "text": text, "retrieved_at": time}

    return make


@pytest.fixture
def opened(embeddings):
    """Opens caches as another program would, and closes them after the test."""
    caches = []

    def open_one(location, **settings):
        key = os.environ.get("GROUNDWIRE_TEST_WEAVIATE_KEY")
        usual = {"embedder": embeddings, "weaviate_api_key": key, "verifier": "off"}
        caches.append(open_cache(Settings(cache=location, **usual | settings)))
        return caches[-1]

    yield open_one
    for cache in caches:
        cache.close()


@pytest.fixture
def weaviate():
    """The address of a collection of this test's own, and a client for the server."""
    server = os.environ.get("GROUNDWIRE_TEST_WEAVIATE")
    if not server:
        pytest.skip("GROUNDWIRE_TEST_WEAVIATE names no server")
    name = f"GroundwireTest{uuid4().hex}"
    location = f"{server}{'&' if '?' in server else '?'}collection={name}"
    key = Settings(weaviate_api_key=os.environ.get("GROUNDWIRE_TEST_WEAVIATE_KEY")).weaviate_api_key
    connection = Connection(parse_address(location), key)
    with connection.use() as client:
        pass
    yield location, client
    client.collections.delete(name)
    connection.close()


@pytest.fixture(params=["sqlite", "weaviate"])
def location(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "new folder" / "cache.db")
    return request.getfixturevalue("weaviate")[0]


@pytest.fixture
def cache(location, opened, clock):
    return opened(location)


@pytest.fixture
def rest_is_over(monkeypatch):
    """Lets the pause after a failure pass."""

    def wait():
        earlier = breaker.monotonic
        monkeypatch.setattr(breaker, "monotonic", lambda: earlier() + 61)

    return wait


@pytest.fixture
def port():
    """Makes a loopback socket that refuses connections until `listen` is called."""
    made = []

    def bind():
        made.append(socket.socket())
        made[-1].bind(("127.0.0.1", 0))
        return made[-1], made[-1].getsockname()[1]

    yield bind
    for one in made:
        one.close()
