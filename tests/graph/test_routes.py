import threading

import pytest

from groundwire import SearchError, ask
from groundwire.retrieval import pages
from tests.standins.chat import Say
from tests.standins.search import page
from tests.standins.world import NULL, PAGE, QUESTION, QUOTE, answer


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(pages, "FIRST_PAUSE_SECONDS", 0)


@pytest.fixture
def cached(world):
    return world.settings(cache="cache.db", retrieve="auto")


def test_the_judge_can_skip_the_search(world):
    world.say({"answer": "Four."}, judge=[{"retrieve": False, "freshness": "months"}])
    result = ask("What is 2 + 2?", **world.settings(retrieve="auto"))
    assert (result.route, result.text, world.search.requests) == ("direct", "Four.", [])


def test_a_judge_that_fails_means_a_search(world):
    world.say(answer(634), judge=lambda call: {"retrieve": "perhaps"})
    result = ask(QUESTION, int, **world.settings(retrieve="auto"))
    assert (result.route, len(world.calls("judge"))) == ("search", 3)
    assert "without being judged" in result.warnings[0]


def test_a_repeat_costs_no_judge_and_no_search_whatever_the_schema(world, cached, clock):
    world.say(answer(634), answer("634 m"))
    ask(QUESTION, int, **cached)
    clock.advance(hours=1)
    result = ask(QUESTION, str, **cached)
    assert (result.route, result.output, result.usage.searches) == ("cache", "634 m", 0)
    assert (result.cache_match.question, result.cache_match.age_seconds) == (QUESTION, 3600)
    assert len(world.calls("judge")) == len(world.search.requests) == 1


def test_hits_do_not_renew_a_price(world, cached, clock):
    world.say(*[answer(634)] * 3, judge=lambda call: {"retrieve": True, "freshness": "minutes"})
    routes = []
    for _ in range(3):
        routes.append(ask(QUESTION, int, **cached).route)
        clock.advance(minutes=6)
    assert routes == ["search", "cache", "search"]
    assert world.search.requests[0]["time_range"] == "day"


@pytest.mark.parametrize("change", [{"refresh": True}, {"include_domains": ["towers.example"]}])
def test_refresh_and_other_filters_pass_the_cache_by(world, cached, change):
    world.say(answer(634), answer(634))
    ask(QUESTION, int, **cached)
    assert ask(QUESTION, int, **cached | change).route == "search"


def test_a_hit_that_cannot_answer_falls_through_to_search(world, cached):
    world.search.results = [page("The Tokyo Skytree is a tower in Sumida.")]
    world.say(NULL, NULL, answer(634))
    assert ask(QUESTION, int, **cached).status == "no_evidence"
    world.search.results = [PAGE]
    result = ask(QUESTION, int, **cached)
    assert (result.route, result.output, result.cache_match) == ("search", 634, None)


def test_a_corrupt_cache_costs_a_warning_and_is_kept(world, cached, tmp_path):
    (tmp_path / "cache.db").write_text("not a database, but someone's notes")
    world.say(answer(634))
    result = ask(QUESTION, int, **cached)
    assert result.output == 634 and "cache" in result.warnings[0]
    assert (tmp_path / "cache.db").read_text() == "not a database, but someone's notes"


def test_the_question_is_searched_while_the_splitter_writes(world):
    searched = threading.Event()
    together = threading.Barrier(2, timeout=10)

    def results(query):
        searched.set() if query == QUESTION else together.wait()
        return [PAGE]

    world.search.results = results
    world.say(answer(634), split=lambda call: {"queries": ["a?", "b?"] * searched.wait(10)})
    result = ask(QUESTION, int, **world.settings(subquestions=3, include_domains="towers.example"))
    assert sorted(world.search.queries) == [QUESTION, "a?", "b?"]
    assert (result.usage.searches, len(result.sources), result.warnings) == (3, 1, [])
    assert all(sent["include_domains"] == ["towers.example"] for sent in world.search.requests)


@pytest.mark.parametrize(("question", "searches"), [(QUESTION, 1), ("How old is the Orvane?", 2)])
def test_a_copied_example_is_searched_only_if_it_fits_the_question(world, question, searches):
    copies = ["What is the length of the Tamsel?", "When did the Orvane open?"]
    world.say(answer(634), split=[{"queries": copies}])
    assert ask(question, int, **world.settings(subquestions=3)).usage.searches == searches


def test_sub_questions_are_cached_too(world, cached):
    part = "When did the Tokyo Skytree open?"
    world.say(answer(634), answer(2012), split=[{"queries": [part]}])
    ask(QUESTION, int, **cached | {"subquestions": 1})
    assert ask(part, int, **cached).route == "cache"


def test_a_sub_question_expires_at_its_own_pace(world, cached, clock):
    part = "What is the price of gold right now?"
    world.say(answer(634), answer(634), split=[{"queries": [part]}])
    ask(QUESTION, int, **cached | {"subquestions": 1})
    clock.advance(days=2)
    assert ask(part, int, **cached).route == "search"


def test_another_hop_looks_for_what_is_missing(world):
    clue = page("Japan's tallest tower is the Tokyo Skytree.", "https://a.example")
    world.search.results = lambda query: [PAGE if query == QUESTION else clue]
    world.say(NULL, answer(634), split=[{"queries": []}, {"queries": [QUESTION]}])
    result = ask("How tall is Japan's tallest tower?", int, **world.settings(subquestions=2))
    assert (result.output, result.citations[0].quote) == (634, QUOTE)
    assert clue["content"] in world.calls("split")[1].prompt


def test_hops_are_bounded(world):
    world.search.results = lambda query: [page(f"Nothing much is known of {query}.")]
    world.say(*[NULL] * 9, split=lambda call: {"queries": [f"query {len(world.chat.calls)}"]})
    result = ask(QUESTION, int, **world.settings(subquestions=1, hops=3))
    assert (result.status, len(world.calls("split"))) == ("no_evidence", 3)


def test_the_same_sources_are_not_read_twice(world):
    world.say(NULL, split=[{"queries": []}, {"queries": ["Skytree height"]}])
    result = ask(QUESTION, int, **world.settings(subquestions=1))
    assert (result.status, result.usage.searches, len(world.calls())) == ("no_evidence", 2, 1)


def test_a_splitter_that_fails_costs_a_warning(world):
    world.say(answer(634), split=lambda _: Say('{"queries": ["a', ending="length"))
    result = ask(QUESTION, int, **world.settings(subquestions=2))
    assert result.output == 634 and "sub-questions" in result.warnings[0]


def test_one_failed_search_of_four_is_a_warning_and_is_not_cached(world, cached):
    world.search.faults = lambda query: 429 if query == "b?" else None
    world.say(answer(634), answer(634), split=lambda call: {"queries": ["a?", "b?", "c?"]})
    result = ask(QUESTION, int, **cached | {"subquestions": 3})
    assert result.output == 634 and "'b?' failed" in result.warnings[0]
    assert world.search.queries.count("b?") > 1
    assert ask(QUESTION, int, **cached).route == "search"


def test_an_outage_is_an_error_and_not_no_evidence(world):
    world.search.faults = lambda query: 503
    with pytest.raises(SearchError):
        ask(QUESTION, int, **world.settings())


def test_a_reranker_that_cannot_load_leaves_the_order_and_warns(world, tmp_path):
    (tmp_path / "broken").mkdir()
    world.say(answer(634))
    result = ask(QUESTION, int, **world.settings(reranker=tmp_path / "broken"))
    assert result.sources[0].score is None and "reranker" in result.warnings[0]


def test_cached_evidence_follows_the_files(world, tmp_path):
    (tmp_path / "notes").mkdir()
    note = tmp_path / "notes" / "tower.md"
    note.write_text(QUOTE)
    settings = world.settings(docs="notes", cache="cache.db", retrieve="auto")
    world.say(answer(634), answer(634), answer(700, "The Tokyo Skytree is now 700 metres tall."))
    assert [ask(QUESTION, int, **settings).route for _ in range(2)] == ["search", "cache"]
    note.write_text("The Tokyo Skytree is now 700 metres tall.")
    result = ask(QUESTION, int, **settings)
    assert (result.route, result.citations[0].url) == ("search", note.as_uri())
