"""The names of 593fc69 stand, and what it wrote opens whole. Never write its data again."""

import shutil
from pathlib import Path

import pytest

from groundwire import Result, ask
from groundwire.graph import build_graph
from tests.conftest import NOWHERE
from tests.release.scene import (
    SECOND,
    SECOND_PAUSES,
    THREAD,
    TOWER,
    Words,
    know_the_tower,
    restored,
)
from tests.release.surface import surface
from tests.standins.world import QUESTION, QUOTE, URL, answer

KEPT = {"height_m": 634, "opened": "2012-05-22", "floors": None}


def test_every_name_default_flag_and_route():
    released = (SECOND / "names.txt").read_text("utf-8").splitlines()
    assert set(released) - set(surface()) == set()


def test_a_cache_of_evidence_for_a_schemas_fields(world, clock):
    location = str(shutil.copy(SECOND / "cache.sqlite", Path.cwd()))
    stored = {"cache": location, "embedder": Words(), "search_url": NOWHERE}
    world.say(answer(KEPT))
    result = ask(QUESTION, TOWER, **world.settings(**stored))
    assert (result.route, result.output, result.citations[0].url) == ("cache", KEPT, URL)


def test_a_finished_thread(world):
    graph = build_graph(restored(SECOND / "threads" / "finished.msgpack"))
    result = Result(**graph.get_state(THREAD).values["result"])
    assert (result.output, [c.path for c in result.claims if c.withheld]) == (KEPT, ["/floors"])
    world.replies["rewrite"] = [{"question": "When did the Tokyo Skytree open?"}]
    settings = world.settings(output_schema=TOWER, **know_the_tower(world))
    state = graph.invoke({"messages": ["and when did it open?"]}, THREAD, context=settings)
    assert (state["output"], len(state["messages"])) == (KEPT, 4)


@pytest.mark.parametrize("node", SECOND_PAUSES)
def test_a_thread_paused_in_mid_turn(world, node):
    graph = build_graph(restored(SECOND / "threads" / f"before_{node}.msgpack"))
    settings = world.settings(output_schema=TOWER, **know_the_tower(world))
    state = graph.invoke(None, THREAD, context=settings)
    assert (state["output"], state["result"]["citations"][0]["quote"]) == (KEPT, QUOTE)
    assert len(world.calls()) == (SECOND_PAUSES.index(node) <= SECOND_PAUSES.index("generate"))
