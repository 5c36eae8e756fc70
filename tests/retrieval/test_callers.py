"""One caller never gets another's documents, from the cache or from a search in flight."""

import asyncio
from contextvars import ContextVar
from pathlib import Path

import pytest
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.runnables import RunnableLambda

from groundwire import aask, ask
from tests.standins.world import QUESTION, answer

tenant = ContextVar("tenant")


@pytest.fixture
def settings(world):
    world.replies["answer"] = lambda call: answer(1, "This belongs to")
    return world.settings(cache="cache.db", hops=1, embedder=DeterministicFakeEmbedding(size=8))


@pytest.fixture
def retriever():
    async def own_documents(query):
        await asyncio.sleep(0.1)
        return [Document(f"This belongs to {tenant.get()}.")]

    return RunnableLambda(own_documents)


async def sources_of(name, **settings):
    tenant.set(name)
    return [source.text for source in (await aask(QUESTION, int, **settings)).sources]


@pytest.mark.parametrize("scoped", [False, True])
async def test_a_retriever_that_filters_by_caller(settings, retriever, scoped):
    def asking(name):
        return sources_of(
            name, search=retriever, **settings, **{"cache_scope": name} if scoped else {}
        )

    at_once = await asyncio.gather(asking("Ann"), asking("Bo"))
    assert [*at_once, await asking("Cy")] == [
        [f"This belongs to {n}."] for n in ("Ann", "Bo", "Cy")
    ]


@pytest.mark.parametrize("place", ["web", "docs", "retriever"])
def test_the_cache_serves_only_the_same_scope(world, settings, place):
    Path("notes").mkdir()
    Path("notes/tower.txt").write_text("The Tokyo Skytree is 634 metres tall.")
    retriever = RunnableLambda(lambda _: [Document(Path("notes/tower.txt").read_text())])
    settings |= {"web": {}, "docs": {"docs": "notes"}, "retriever": {"search": retriever}}[place]
    world.replies["answer"] = lambda call: {"answer": 634, "evidence": ["is 634 metres tall."]}
    scopes = ["ann", "bo", None, "ann"]
    routes = [ask(QUESTION, int, cache_scope=scope, **settings).route for scope in scopes]
    assert routes == ["search", "search", "search", "cache"]


async def test_web_searches_of_two_scopes_are_not_merged(world, settings):
    world.replies["answer"] = lambda call: answer(634)
    world.search.delay = 0.2
    await asyncio.gather(*(aask(QUESTION, int, cache_scope=name, **settings) for name in "ab"))
    assert world.search.queries == [QUESTION] * 2
