import asyncio
from datetime import date
from pathlib import Path

import pytest
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableLambda
from pydantic import Field

from groundwire import ask
from groundwire.errors import SearchError
from groundwire.retrieval import open_search
from groundwire.schemas.settings import Settings
from tests.standins.world import NULL


class Corpus(BaseRetriever):
    documents: list[Document] = Field(default_factory=list)
    faults: list = Field(default_factory=list)

    def _get_relevant_documents(self, query, *, run_manager):
        if self.faults:
            raise self.faults.pop(0)
        return self.documents


def backend(retriever, **settings):
    return open_search(Settings(search=retriever, **settings))


async def test_url_and_title_come_from_the_usual_metadata():
    documents = [
        Document("One.", metadata={"source": "wiki", "url": "https://a.org", "title": "A"}),
        Document("Two.", metadata={"source": "notes/b.md"}),
        Document("Three.", id="row-3"),
    ]
    found = await backend(Corpus(documents=documents)).search("q", "days")
    assert [(s["url"], s["title"]) for s in found] == [
        ("https://a.org", "A"),
        ("notes/b.md", ""),
        ("document:row-3", ""),
    ]
    found = await backend(Corpus(documents=documents), include_domains="a.org").search("q", "days")
    assert [snippet["text"] for snippet in found] == ["One."]


@pytest.mark.parametrize(
    "metadata, page",
    [
        ({"page": 3}, 3),
        ({"page_number": "3"}, 3),
        ({"page": 0, "page_label": "i", "total_pages": 9}, 1),
        ({"page": 2, "page_label": "iii", "total_pages": 9}, 3),
        ({"page": "cover"}, None),
    ],
)
def test_metadata_and_page_reach_the_source(world, metadata, page):
    world.say(NULL)
    odd = {"seen": date(2031, 3, 14), "id": 2**70, "score": float("nan"), "in": {1: Path("a")}}
    corpus = Corpus(documents=[Document("One.", metadata=metadata | odd)])
    [source] = ask("What?", int, **world.settings(search=corpus)).sources
    plain = {"seen": "2031-03-14", "id": str(2**70), "score": None, "in": {"1": "a"}}
    assert (source.page, source.metadata) == (page, metadata | plain)


async def test_retrievers_share_a_scope_only_when_their_owner_says_so():
    assert await backend(Corpus()).scope() is None
    scopes = [await backend(Corpus(metadata={"cache_scope": name})).scope() for name in "aab"]
    assert scopes[0] == scopes[1] != scopes[2]
    assert scopes[0] == '["retriever a", [], []]'  # Stored entries carry this.


async def test_a_lost_connection_is_retried():
    corpus = Corpus(documents=[Document("One.")], faults=[ConnectionResetError()])
    assert len(await backend(corpus).search("q", "days")) == 1


async def test_any_other_fault_is_an_error_that_repeats_no_key():
    with pytest.raises(SearchError, match="Corpus failed with ValueError") as raised:
        await backend(Corpus(faults=[ValueError("bad key sk-123")])).search("q", "days")
    assert "sk-123" not in str(raised.value)
    assert isinstance(raised.value.__cause__, ValueError)


class Gate:
    """A retriever that waits to be let through."""

    def __init__(self):
        self.entered, self.open, self.left = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self.loops = []
        self.search = backend(RunnableLambda(self.retrieve), cache_scope="all")

    async def retrieve(self, query):
        self.loops.append(asyncio.get_running_loop())
        self.entered.set()
        try:
            await self.open.wait()
        finally:
            self.left.set()
        return [Document("One.")]

    async def two_callers(self):
        callers = [asyncio.create_task(self.search.search("q", "days")) for _ in range(2)]
        await self.entered.wait()
        return callers


async def test_one_caller_leaving_does_not_break_the_other():
    gate = Gate()
    first, second = await gate.two_callers()
    first.cancel()
    await asyncio.wait([first])
    gate.open.set()
    assert len(await second) == 1
    assert gate.loops == [asyncio.get_running_loop()]


async def test_the_search_stops_when_every_caller_has_left():
    gate = Gate()
    for caller in await gate.two_callers():
        caller.cancel()
    await asyncio.wait_for(gate.left.wait(), 5)
    gate.open.set()
    assert len(await gate.search.search("q", "days")) == 1
