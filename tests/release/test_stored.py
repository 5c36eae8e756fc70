"""What the release wrote still opens whole. Never write `data` again with newer code."""

import json
import os
import shutil
from pathlib import Path
from uuid import uuid4

import httpx
import pytest
from click.testing import CliRunner

from groundwire import InputError, Result, ask, evaluate, fill_table, train_reranker
from groundwire.cli import main
from groundwire.graph import build_graph
from tests.conftest import NOWHERE
from tests.release.scene import (
    DATA,
    FOUNDING,
    PAUSES,
    TEMPLATE,
    THREAD,
    TRAINING,
    Words,
    know_firms,
    restored,
    write_question,
)
from tests.standins.chat import chat_server
from tests.standins.search import page
from tests.standins.world import QUESTION, QUOTE, URL, answer

CACHED = [
    QUESTION,
    "Who's the architect of the U.S. Capitol, in 1,793?",
    "東京スカイツリーの高さは？",
]


def check_cache(world, location, key=None):
    world.replies["answer"] = lambda _: answer(634)
    listed = CliRunner().invoke(
        main, ["cache", "list", "--json", "--cache", location], env={"WEAVIATE_API_KEY": key}
    )
    assert {entry["question"] for entry in json.loads(listed.stdout)} == set(CACHED)
    # The search service's address is part of an entry's scope.
    settings = world.settings(
        cache=location, embedder=Words(), search_url=NOWHERE, weaviate_api_key=key
    )
    reworded = {"how tall is the tokyo skytree": QUESTION, "How tall is Tokyo Skytree?": QUESTION}
    for question, stored in (dict(zip(CACHED, CACHED, strict=True)) | reworded).items():
        result = ask(question, int, **settings)
        assert (result.route, result.cache_match.question, result.output) == ("cache", stored, 634)
        assert result.citations[0].url == URL


def test_a_sqlite_cache(world, clock):
    check_cache(world, str(shutil.copy(DATA / "cache.sqlite", Path.cwd())))


def test_a_weaviate_collection(world, clock):
    server = os.environ.get("GROUNDWIRE_TEST_WEAVIATE")
    if not server:
        pytest.skip("GROUNDWIRE_TEST_WEAVIATE names no server")
    stored, name = json.loads((DATA / "weaviate.json").read_bytes()), f"Release{uuid4().hex}"
    key = os.environ.get("GROUNDWIRE_TEST_WEAVIATE_KEY")
    address = server.replace("weaviate", "http", 1).partition("?")[0]
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    with httpx.Client(base_url=f"{address}/v1", headers=headers, timeout=60) as rest:
        rest.post("/schema", json=stored["schema"] | {"class": name}).raise_for_status()
        try:
            for each in stored["objects"]:
                rest.post("/objects", json=each | {"class": name}).raise_for_status()
            check_cache(world, f"{server}{'&' if '?' in server else '?'}collection={name}", key)
        finally:
            rest.delete(f"/schema/{name}")


@pytest.mark.parametrize("output", ["founded.csv", "founded.xlsx"])
def test_batch_progress(world, output):
    shutil.copytree(DATA / "progress", ".", dirs_exist_ok=True)
    know_firms(world)
    filled = fill_table("firms.csv", TEMPLATE, FOUNDING, output=output, **world.settings())
    assert (filled.resumed, world.search.queries) == (3, ["When was Firm3 founded?"])
    assert [(row["year"], row["status"], row["quotes"]) for row in filled.rows] == [
        (1900, "answered", "Firm0 was founded in 1900."),
        (None, "no_evidence", ""),
        (1902, "answered", "Firm2 was founded in 1902."),
        (1903, "answered", "Firm3 was founded in 1903."),
    ]
    assert (
        fill_table("firms.csv", TEMPLATE, FOUNDING, output=output, **world.settings()).resumed == 4
    )


def test_eval_progress(world):
    shutil.copytree(DATA / "progress", ".", dirs_exist_ok=True)
    # Only the stand-ins' ports differ from the run that wrote it.
    header, rest = Path("eval.progress").read_text().split("\n", 1)
    header = json.loads(header)
    header["job"] |= {"base_url": world.chat.url, "search_url": world.search.url}
    Path("eval.progress").write_text(f"{json.dumps(header)}\n{rest}")
    know_firms(world)
    report = evaluate("questions.csv", FOUNDING, progress_file="eval.progress", **world.settings())
    assert (report.resumed, world.search.queries) == (3, ["When was Firm3 founded?"])
    assert (report.accuracy.count, report.abstained.count) == (3, 1)


def test_a_finished_thread(world):
    alone = "When did the Tokyo Skytree open?"
    world.replies["answer"] = lambda _: answer("2012", "It opened on 22 May 2012.")
    world.replies["rewrite"] = [{"question": alone}]
    graph = build_graph(restored(DATA / "threads" / "finished.msgpack"))
    assert Result(**graph.get_state(THREAD).values["result"]).output == 634
    state = graph.invoke({"messages": ["and when did it open?"]}, THREAD, context=world.settings())
    assert (state["result"]["question"], state["output"]) == (alone, "2012")
    assert [message.type for message in state["messages"]] == ["human", "ai"] * 2
    assert state["messages"][0].text == QUESTION


@pytest.mark.parametrize("node", PAUSES)
def test_a_thread_paused_in_mid_turn(world, node):
    world.replies["answer"] = lambda _: answer(634)
    graph = build_graph(restored(DATA / "threads" / f"before_{node}.msgpack"))
    state = graph.invoke(None, THREAD, context=world.settings(output_schema=int))
    assert (state["output"], state["result"]["citations"][0]["quote"]) == (634, QUOTE)
    assert len(world.search.queries) == (PAUSES.index(node) <= PAUSES.index("search"))


def test_a_trained_reranker(world):
    world.search.results = [page(QUOTE, URL), page("Acid basin cable delta.", f"{URL}2")]
    world.replies["answer"] = lambda _: answer(634)
    result = ask(QUESTION, int, **world.settings(reranker=DATA / "training" / "reranker"))
    scores = {source.url: source.score for source in result.sources}
    assert scores == pytest.approx({URL: 0.3144, f"{URL}2": 0.3192}, abs=0.002)


class Stop(Exception):
    pass


def test_a_training_workspace():
    def stop_when_mined(stage, done, total):
        if stage.startswith("Mining") and done == total:
            raise Stop

    shutil.copytree(DATA / "training", ".", dirs_exist_ok=True)
    with chat_server(write_question) as chat:
        options = TRAINING | chat.settings
        with pytest.raises(InputError, match="finished reranker"):
            train_reranker("corpus.jsonl", "reranker", **options)
        with pytest.raises(Stop):
            train_reranker(
                "corpus.jsonl",
                "interrupted",
                base="reranker",
                on_progress=stop_when_mined,
                **options,
            )
    assert chat.calls == []


@pytest.mark.slow
def test_an_interrupted_training_run_finishes():
    shutil.copytree(DATA / "training", ".", dirs_exist_ok=True)
    stored = json.loads(Path("reranker/report.json").read_text())
    with chat_server(write_question) as chat:
        report = train_reranker(
            "corpus.jsonl", "interrupted", base="reranker", **TRAINING | chat.settings
        )
    assert chat.calls == []
    assert stored.keys() <= report.model_dump().keys()
    assert (
        type(report)(**stored).overall.ndcg.gain.mean == stored["overall"]["ndcg"]["gain"]["mean"]
    )
    assert report.verdict in str(report) and report.table in str(report)
    assert isinstance(report.improved, bool)
