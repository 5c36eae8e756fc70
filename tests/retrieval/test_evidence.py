"""Splitting, hops and the choice of snippets, through the graph and the real reranker."""

import pytest

from groundwire import ask
from groundwire.models.chat.remote import RemoteChat
from groundwire.models.hub import onnx_folder
from groundwire.schemas.settings import DEFAULT_RERANKER
from tests.standins.search import page
from tests.standins.world import NULL, answer

CHAIN = "In which town was the director of the film Salt Harbour born?"
FILM = page(
    "Salt Harbour is a 1998 film directed by Ilse Verhoeven.",
    "https://films.example/salt-harbour",
    "Salt Harbour (film) - Filmbase",
)
DIRECTOR = page(
    "Ilse Verhoeven comes from Tielt, where her parents kept a bakery.",
    "https://films.example/verhoeven",
    "Ilse Verhoeven - Filmbase",
)
REVIEWS = [
    page(f"The director of the film Salt Harbour won {n} prizes.", f"https://{n}.example", "Review")
    for n in range(2, 9)
]


@pytest.fixture
def settings(world):
    return world.settings(reranker="cross-encoder/ms-marco-MiniLM-L6-v2", subquestions=3)


@pytest.fixture
def embedded(monkeypatch):
    """The scripted model is treated as the small one."""
    monkeypatch.setattr(RemoteChat, "embedded", True)


@pytest.fixture
def films(world):
    world.search.results = lambda query: [DIRECTOR if "Verhoeven" in query else FILM]


def urls(result):
    return [source.url for source in result.sources]


def test_a_page_that_a_source_names_is_chosen_over_more_of_the_same(world, settings):
    world.search.results = [FILM, *REVIEWS, DIRECTOR]
    world.say(NULL)
    question = "Which town is the director of the 1998 film Salt Harbour from?"
    result = ask(question, str, **settings | {"top_n": 3, "hops": 1})
    assert {FILM["url"], DIRECTOR["url"]} <= set(urls(result))


def test_each_sub_questions_best_survives_the_top_n(world, settings):
    tides = page("High water at Ostend is at noon.", "https://tides.example", "Tides")
    ferry = page("Ferries leave hourly.", "https://ferry.example", "Ferries")
    world.search.results = lambda query: REVIEWS if query == CHAIN else [ferry, tides]
    world.say(NULL, split=[{"queries": ["When is high water at Ostend?"]}])
    result = ask(CHAIN, str, **settings | {"top_n": 2, "hops": 1})
    assert urls(result)[1:] == [tides["url"]]


def test_names_are_followed_before_the_embedded_model_reads(world, settings, embedded, films):
    world.say(answer("Tielt", DIRECTOR["content"]))
    result = ask(CHAIN, str, **settings)
    assert world.search.queries == [CHAIN, "Ilse Verhoeven"]
    assert (result.output, len(world.chat.calls)) == ("Tielt", 1)


def test_a_repeat_gets_the_followed_page_from_the_cache(world, settings, embedded, films):
    world.say(*[answer("Tielt", DIRECTOR["content"])] * 2)
    first, second = (ask(CHAIN, str, **settings | {"cache": "cache.db"}) for _ in range(2))
    assert (second.route, urls(second)) == ("cache", urls(first))


def test_a_short_question_hops_only_once_it_is_unanswered(world, settings, embedded, films):
    world.say(answer("Verhoeven", FILM["content"]), NULL, answer("Tielt", DIRECTOR["content"]))
    assert ask("Who directed Salt Harbour?", str, **settings).usage.searches == 1
    assert ask("Where is Salt Harbour's director from?", str, **settings).output == "Tielt"
    assert world.calls("split") == []


@pytest.mark.parametrize("limit", [{"hops": 1}, {"subquestions": 0}])
def test_following_keeps_to_the_limits(world, settings, embedded, films, limit):
    world.say(NULL)
    assert ask(CHAIN, str, **settings | limit).status == "no_evidence"
    assert world.search.queries == [CHAIN]


def test_an_outage_while_following_costs_a_warning(world, settings, embedded, films):
    world.search.faults = lambda query: None if query == CHAIN else 503
    world.say(answer("Unknown", FILM["content"]))
    assert "Ilse Verhoeven" in ask(CHAIN, str, **settings).warnings[0]


def test_two_names_are_split_without_the_embedded_model(world, embedded):
    world.say(NULL)
    question = "Which is older, the Tower of Pisa or Big Ben?"
    ask(question, str, **world.settings(subquestions=3, hops=1))
    parts = {"Which is older, the Tower of Pisa?", "Which is older, Big Ben?"}
    assert set(world.search.queries) == {question, *parts}
    assert world.calls("split") == []


def test_two_questions_in_one_go_to_the_embedded_model(world, embedded):
    world.say(NULL, split=[{"queries": ["When was Dracula published?"]}])
    ask("Who wrote Dracula, and when?", str, **world.settings(subquestions=3, hops=1))
    assert "When was Dracula published?" in world.search.queries


def test_the_splitter_and_the_hop_know_the_date_and_keep_the_filters(world, clock):
    world.say(NULL, split=[{"queries": ["x " * 300]}, {"queries": ["later"]}])
    ask("Who won this year?", str, **world.settings(subquestions=1, exclude_domains="ads.example"))
    assert ["2031" in call.prompt for call in world.calls("split")] == [True, True]
    assert [sent["exclude_domains"] for sent in world.search.requests] == [["ads.example"]] * 3
    assert max(map(len, world.search.queries)) <= 400


def test_an_english_reranker_leaves_chinese_in_the_order_of_the_search(world, settings):
    english = str(onnx_folder(DEFAULT_RERANKER, "rerank"))
    world.search.results = [page(f"第{n}座塔很高。", f"https://{n}.example") for n in range(3)]
    world.say(NULL)
    result = ask("哪座塔最高？", str, **settings | {"hops": 1, "reranker": english})
    assert urls(result) == [f"https://{n}.example" for n in range(3)]
    assert "multilingual" in result.warnings[0]
