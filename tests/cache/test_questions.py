"""The cache as a user meets it: through `ask`."""

import os
import subprocess
import sys

import pytest

from groundwire import ask
from tests.standins.world import QUESTION, answer


@pytest.fixture(autouse=True)
def answering(world):
    world.replies["answer"] = lambda call: answer(634)


@pytest.mark.parametrize(
    ("first", "second", "route"),
    [
        (QUESTION, "What is the height of the Tokyo Skytree?", "cache"),
        ("How do I enable 2FA?", "How do I disable 2FA?", "search"),
        ("What was Apple's revenue in 2023?", "What was Apple's revenue in 2024?", "search"),
        ("Flights from Paris to Rome", "Flights from Rome to Paris", "search"),
        ("东京晴空塔有多高？", "请问东京晴空塔的高度是多少", "cache"),
        ("东京晴空塔有多高？", "东京塔有多高？", "search"),
    ],
)
def test_only_a_rewording_is_answered_from_the_cache(world, first, second, route):
    settings = world.settings(cache="cache.db")
    ask(first, int, **settings)

    result = ask(second, int, **settings)

    assert (result.route, result.warnings) == (route, [])
    assert route == "search" or result.cache_match.question == first


def test_refreshing_a_rewording_replaces_what_the_question_hit(world):
    settings, reworded = world.settings(cache="cache.db"), "Tell me the Tokyo Skytree's height."
    ask(QUESTION, int, **settings)
    ask(reworded, int, refresh=True, **settings)

    assert ask(QUESTION, int, **settings).cache_match.question == reworded


def test_a_weaviate_without_grpc_costs_a_warning(world, port):
    (http, http_port), (_, grpc_port) = port(), port()
    http.listen()
    settings = world.settings(cache=f"weaviate://127.0.0.1:{http_port}?grpc={grpc_port}")

    result = ask(QUESTION, int, **settings)

    assert (result.output, result.route) == (634, "search")
    assert len(result.warnings) == 1
    assert f"gRPC port {grpc_port}" in result.warnings[0]


def test_two_processes_share_hits_on_weaviate(world, weaviate, monkeypatch):
    monkeypatch.setenv("WEAVIATE_API_KEY", os.environ.get("GROUNDWIRE_TEST_WEAVIATE_KEY", ""))
    settings = world.settings(cache=weaviate[0])
    program = f"import groundwire; groundwire.ask({QUESTION!r}, int, **{settings!r})"
    subprocess.run([sys.executable, "-c", program], check=True)

    result = ask("What is the height of the Tokyo Skytree?", int, **settings)

    assert (result.route, result.usage.searches, result.warnings) == ("cache", 0, [])
