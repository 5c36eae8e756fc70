"""A cache file among other processes, accidents and strangers."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from groundwire.cache import database, open_cache
from groundwire.cache.sqlite import SqliteStore
from groundwire.cache.store import Record
from groundwire.errors import CacheError
from groundwire.runtime.folders import data_folder
from groundwire.schemas.settings import Settings

FILE = Path("cache.db")
WRITER = """
import itertools, sys, time
from groundwire.cache import open_cache
from groundwire.schemas.settings import Settings

class Lengths:
    def embed_documents(self, texts):
        return [[1, len(text)] for text in texts]

cache = open_cache(Settings(cache="cache.db", embedder=Lengths()))
for number in itertools.count():
    question = f"{sys.argv[1]} {number}"
    found = [
        {"url": question, "title": "", "text": f"{n} " * 200, "retrieved_at": time.time()}
        for n in range(5)
    ]
    cache.store(question, "web", "days", found)
    print(question, flush=True)
"""


def execute(statement):
    with closing(sqlite3.connect(FILE)) as connection, connection:
        return connection.execute(statement).fetchall()


@pytest.fixture
def filled(opened, snippet):
    cache = opened(FILE)
    cache.store("Gold?", "web", "days", [snippet(f"gold {n} " * 50) for n in range(20)])
    cache.close()


def test_nothing_is_created_before_something_is_stored(embeddings, snippet):
    cache = open_cache(Settings(embedder=embeddings))
    assert cache.lookup("Gold?", "web") is None
    assert not list(data_folder().glob("cache.*"))

    cache.store("Gold?", "web", "days", [snippet("gold")])
    cache.close()
    assert (data_folder() / "cache.sqlite").exists()


def garbage():
    FILE.write_text("These are somebody's notes. " * 50)


def torn():
    FILE.write_bytes(FILE.read_bytes()[:16384].ljust(FILE.stat().st_size, b"\xff"))


def newer():
    execute("PRAGMA user_version = 2")


def foreign():
    FILE.unlink()
    execute("CREATE TABLE customers (name)")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [(garbage, "move it"), (torn, "move it"), (newer, "format 2"), (foreign, "another program")],
)
def test_an_unusable_file_is_left_alone(filled, opened, snippet, rest_is_over, spoil, words):
    spoil()
    before, cache = FILE.read_bytes(), opened(FILE)

    for use in (
        lambda: cache.lookup("Gold?", "web"),
        lambda: cache.store("Tin?", "web", "days", [snippet("tin")]),
        cache.forget_all,
    ):
        with pytest.raises(CacheError, match=words):
            use()
        rest_is_over()
    assert FILE.read_bytes() == before

    FILE.rename("elsewhere")
    cache.store("Tin?", "web", "days", [snippet("tin")])
    assert cache.lookup("Tin?", "web")


def test_a_damaged_record_is_an_error_with_a_cure_that_works(filled, opened):
    execute("UPDATE records SET body = '{}'")
    cache = opened(FILE)
    with pytest.raises(CacheError, match="forget --all"):
        cache.lookup("Gold?", "web")
    cache.forget_all()
    assert cache.lookup("Gold?", "web") is None


def test_a_read_only_file_still_gives_hits(filled, opened, snippet):
    # Permissions do not bind root, but SQLite never writes a file with an unknown write version.
    execute("PRAGMA journal_mode = DELETE")
    content = bytearray(FILE.read_bytes())
    content[18] = 9
    FILE.write_bytes(content)
    cache = opened(FILE)

    with pytest.raises(CacheError, match="readonly"):
        cache.store("Tin?", "web", "days", [snippet("tin")])

    assert cache.lookup("Gold?", "web")
    assert FILE.read_bytes() == content


@pytest.mark.parametrize("path", [".", "file/cache.db"])
def test_a_path_that_cannot_be_a_file(opened, snippet, path):
    Path("file").touch()
    with pytest.raises(CacheError, match="another path"):
        opened(path).store("Tin?", "web", "days", [snippet("tin")])


def test_a_lock_is_not_waited_for_again_and_again(
    filled, opened, snippet, monkeypatch, rest_is_over
):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.3)
    cache = opened(FILE)
    with closing(sqlite3.connect(FILE)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(CacheError, match="locked"):
            cache.store("Tin?", "web", "days", [snippet("tin")])
        assert cache.lookup("Gold?", "web")

    with pytest.raises(CacheError, match="locked"):
        cache.store("Tin?", "web", "days", [snippet("tin")])
    rest_is_over()
    cache.store("Tin?", "web", "days", [snippet("tin")])
    assert cache.lookup("Tin?", "web")


@pytest.mark.slow
def test_processes_killed_while_writing_lose_nothing_stored(opened):
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, name], stdout=subprocess.PIPE, text=True)
        for name in "ABC"
    ]
    try:
        stored = [writer.stdout.readline().strip() for _ in range(30) for writer in writers]
    finally:
        for writer in writers:
            writer.kill()
    for writer in writers:
        with writer:
            stored += writer.stdout.read().split("\n")[:-1]

    sizes = {entry.question: entry.snippets for entry in opened(FILE).summaries()}
    assert [sizes.get(question) for question in stored] == [5] * len(stored)
    assert execute("SELECT count(*) FROM records") == [(6 * len(sizes),)]
    assert execute("PRAGMA integrity_check") == [("ok",)]


def test_the_shortlist_finds_the_closest_even_behind_deleted_records():
    random = np.random.default_rng(0)
    query = random.normal(size=384)
    rows = random.normal(size=(3000, 384)) + np.linspace(1, 0, 3000)[:, None] ** 8 * query * 2
    rows = (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)
    order = [str(number) for number in np.argsort(-(rows @ query))]
    store = SqliteStore(FILE)
    store.put([Record(str(n), "snippet", "s", 1, 9, 1, "", row) for n, row in enumerate(rows)])

    def closest():
        found = store.nearest("snippet", "s", query.astype(np.float32), now=2, since=0, limit=5)
        return [record.id for record in found]

    assert closest() == order[:5]
    store.delete(order[:400])
    assert closest() == order[400:405]
    store.close()
