"""Rounds of search that go on until they have the answer, and a cache that a model confirms."""

import re

import pytest
from pydantic import BaseModel

from groundwire import ask
from tests.standins.clerk import sources_in
from tests.standins.search import page
from tests.standins.world import verdicts

CHAIN = {
    "novel": "The novel Ebb was written by Ana Reyes.",
    "Ana Reyes": "Ana Reyes was born in Lindau.",
    "Lindau": "The river Weser runs through Lindau.",
}
FOUNDED = {"Alder": 1901, "Birch": 1922, "Cedar": 1957, "Dune": 1984, "Elm": None}
LARGEST = f"The five largest mills are {', '.join(FOUNDED)}."


@pytest.fixture
def settings(world):
    world.replies["verify"] = verdicts()
    settings = world.settings(hops=4, verifier="model")
    del settings["subquestions"]
    return settings


def pages(*texts):
    return [page(text, f"https://site{abs(hash(text))}.example/") for text in texts]


def test_three_hops_lead_to_the_answer(world, settings):
    def planner(call):
        named = [name for name in list(CHAIN)[1:] if name in " ".join(sources_in(call))]
        return {"queries": named[-1:]}

    def writer(call):
        found = {"answer": "Weser", "evidence": [CHAIN["Lindau"]]}
        return found if CHAIN["Lindau"] in call.prompt else {"answer": None}

    world.search.results = lambda query: pages(CHAIN.get(query, CHAIN["novel"]))
    world.replies |= {"split": planner, "answer": writer}
    result = ask("Which river runs by the birthplace of the author of Ebb?", str, **settings)
    assert (result.output, result.usage.searches, len(world.chat.calls)) == ("Weser", 3, 7)


def test_a_list_is_filled_in_by_the_next_hop(world, settings):
    class Mill(BaseModel):
        name: str
        founded: int | None

    def search(query):
        year = FOUNDED.get(query.split()[0])
        return pages(f"{query.split()[0]} was founded in {year}." if year else LARGEST)

    def planner(call):
        return {"queries": re.findall(r"^- (\w+ founded)$", call.last_message, re.MULTILINE)}

    def writer(call):
        years = dict(re.findall(r"(\w+) was founded in (\d+)", " ".join(sources_in(call))))
        mills = [{"name": e, "founded": int(years[e]) if e in years else None} for e in FOUNDED]
        return {"answer": mills, "evidence": [LARGEST]}

    world.search.results = search
    world.replies |= {"split": planner, "answer": writer}
    result = ask(
        "Which are the five largest mills, and when was each founded?", list[Mill], **settings
    )
    assert {each.name: each.founded for each in result.output} == FOUNDED
    assert result.warnings == ["Searched for, but never found: Elm founded."]
    assert "Verified so far" in world.calls("split")[1].last_message
    assert (result.usage.searches, len(world.chat.calls)) == (6, 7)


def test_a_hop_that_brings_nothing_new_is_the_last(world, settings):
    queries = ([], ["one more"], ["and another"], ["and again"])
    world.say({"answer": None}, split=[{"queries": each} for each in queries])
    result = ask("Who has never been named?", str, **settings)
    assert (result.status, result.usage.searches, len(world.chat.calls)) == ("no_evidence", 2, 3)


@pytest.mark.parametrize(
    ("again", "confirms", "route"),
    [
        ("Tokyo Skytree: what is its total altitude?", True, "cache"),
        ("Tokyo Skytree: what is its total altitude?", False, "search"),
        ("How tall is the Tokyo Tower?", True, "search"),
        ("How tall was the Tokyo Skytree in 2010?", True, "search"),
    ],
)
def test_the_judge_confirms_a_rewording_unless_code_refuses_it(
    world, tmp_path, again, confirms, route
):
    def judge(call):
        is_same = confirms and "Earlier questions" in call.prompt
        return {"retrieve": True, "freshness": "months", **({"same_as": 1} if is_same else {})}

    world.replies |= {"judge": judge, "answer": lambda call: {"answer": 634, "evidence": ["634"]}}
    settings = world.settings(retrieve="auto", cache=tmp_path / "cache.sqlite")
    ask("What is the height of the Tokyo Skytree?", int, **settings)
    assert ask(again, int, **settings).route == route
    assert len(world.chat.calls) == 4
