"""Documents are found by their meaning as well as their words."""

import asyncio
import threading
from pathlib import Path

import pytest

from groundwire.retrieval import library, open_search, vectors
from groundwire.runtime.folders import data_folder
from groundwire.schemas.settings import Settings

LEAVE = "Staff get 30 days of vacation."


@pytest.fixture(autouse=True)
def handbook():
    Path("docs").mkdir()
    Path("docs/1.txt").write_text(LEAVE)
    Path("docs/2.txt").write_text("A doctor visits on Mondays.")
    Path("docs/4.txt").write_text("Parking costs five euros.")


def backend(**settings):
    library._of_folders.clear()
    return open_search(Settings(**{"docs": "docs"} | settings))


async def texts(search, query):
    await search.scope()
    return [snippet["text"] for snippet in await search.search(query, "months")]


async def test_the_default_embedder_finds_a_passage_that_shares_no_word():
    assert (await texts(backend(), "How long are employee holidays?"))[0] == LEAVE


async def test_what_both_ways_find_comes_first(topics):
    found = await texts(backend(embedder=topics), "holiday physician on Mondays")
    assert found == ["A doctor visits on Mondays.", LEAVE]


def test_a_later_run_embeds_only_what_is_new(topics):
    asyncio.run(texts(backend(embedder=topics), "holiday"))
    Path("docs/1.txt").rename("docs/3.txt")
    Path("docs/2.txt").write_text("The physician left.")
    topics.seen.clear()
    assert asyncio.run(texts(backend(embedder=topics), "holiday")) == [LEAVE]
    assert topics.seen == ["The physician left.", "holiday"]


async def test_damaged_vectors_are_made_again(topics):
    await texts(backend(embedder=topics), "holiday")
    [file] = data_folder().glob("indexes/*/.vectors.sqlite")
    file.write_text("Not a database. " * 20)
    assert await texts(backend(embedder=topics), "holiday") == [LEAVE]


async def test_a_large_folder_is_searched_while_its_vectors_are_made(topics, monkeypatch, warnings):
    monkeypatch.setattr(vectors, "AWAITED_ON_DISK", 1)
    search = backend(embedder=topics)
    with vectors._one_at_a_time:
        assert await texts(search, "holiday parking") == ["Parking costs five euros."]
    for thread in threading.enumerate():
        if thread.name == "groundwire-vectors":
            thread.join()
    assert await texts(search, "holiday") == [LEAVE]
    assert len(warnings) == 1 and "0% made" in warnings[0]


async def test_an_embedder_that_fails_costs_a_warning(topics, warnings):
    topics.embed_documents = lambda texts: 1 / 0
    assert await texts(backend(embedder=topics), "vacation") == [LEAVE]
    assert "words alone" in warnings[0]
