"""What the cache promises on every store."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from groundwire.errors import CacheError

QUESTION = "What is the price of gold in London?"
REWORDED = "What is the price of gold at London?"


def texts(snippets):
    return [snippet["text"] for snippet in snippets]


def questions(cache):
    return sorted(entry.question for entry in cache.summaries())


def test_an_empty_cache_misses(cache):
    assert cache.lookup(QUESTION, "web") is None
    assert cache.nearest(QUESTION, "web", "months", 5) == []
    assert (questions(cache), cache.prune(), cache.forget_all()) == ([], 0, 0)


def test_another_program_gets_back_what_was_stored(cache, location, opened, snippet, clock):
    found = [snippet("Gold's at £2,000 \x00'; DROP TABLE records; --"), snippet("金价 😀 \ud800")]
    cache.store(QUESTION, "web", "days", found)

    hit = opened(location).lookup(REWORDED, "web")

    assert (hit.question, hit.freshness, hit.snippets) == (QUESTION, "days", found)
    assert hit.stored_at == clock.time.timestamp()
    assert json.loads(json.dumps(hit.snippets)) == found


def test_a_repeat_needs_no_model(cache, location, opened, embeddings, snippet):
    cache.store(QUESTION, "web", "days", [snippet("gold")])
    cache.settle()
    embeddings.failure = OSError()
    later = opened(location)

    assert later.repeat(f"  {QUESTION.upper()}!", "web").question == QUESTION
    assert later.repeat(REWORDED, "web") is None


def test_a_rewording_is_found_behind_closer_questions_that_differ(cache, snippet):
    cache.store("What are the trains to Rome from Paris today?", "web", "days", [snippet("right")])
    cache.store("What are trains from Rome to Paris today?", "web", "days", [snippet("wrong")])

    hit = cache.lookup("What are trains from Paris to Rome today?", "web")

    assert texts(hit.snippets) == ["right"]


@pytest.mark.parametrize(
    ("freshness", "minutes"), [("minutes", 10), ("days", 24 * 60), ("months", 30 * 24 * 60)]
)
def test_hits_do_not_put_off_expiry(cache, clock, snippet, freshness, minutes):
    cache.store(QUESTION, "web", freshness, [snippet("gold")])
    cache.settle()
    for _ in range(3):
        clock.advance(minutes=minutes * 0.3)
        assert cache.lookup(REWORDED, "web")
        assert cache.nearest(QUESTION, "web", freshness, 5)
        cache.settle()

    clock.advance(minutes=minutes * 0.11)

    assert cache.repeat(QUESTION, "web") is None
    assert cache.lookup(REWORDED, "web") is None
    assert cache.nearest(QUESTION, "web", "months", 5) == []


def test_an_entry_is_as_old_as_its_oldest_snippet(cache, clock, snippet):
    cache.store(QUESTION, "web", "minutes", [snippet("new"), snippet("old", age=540)])
    assert cache.repeat(QUESTION, "web")
    clock.advance(seconds=61)
    assert cache.repeat(QUESTION, "web") is None


def test_neighbours_come_closest_first_and_young_enough(cache, snippet):
    cache.store("One?", "web", "months", [snippet("cats purr"), snippet("price of gold", age=900)])
    cache.store("Two?", "web", "months", [snippet("gold mines")])
    cache.settle()

    assert texts(cache.nearest("price of gold", "web", "days", 2)) == [
        "price of gold",
        "gold mines",
    ]
    assert texts(cache.nearest("price of gold", "web", "minutes", 1)) == ["gold mines"]


def test_scopes_and_embedders_share_nothing(cache, location, opened, embeddings, snippet):
    cache.store(QUESTION, "web include=a.org", "days", [snippet("gold")])
    cache.settle()
    other = opened(location, embedder=type(embeddings)("other", size=50))

    for stranger, scope in [(cache, "web"), (other, "web include=a.org")]:
        assert stranger.lookup(QUESTION, scope) is None
        assert stranger.nearest(QUESTION, scope, "days", 5) == []
        stranger.store(QUESTION, scope, "days", [snippet("silver")])
        stranger.settle()
        assert texts(stranger.nearest(QUESTION, scope, "days", 5)) == ["silver"]
    assert texts(cache.lookup(REWORDED, "web include=a.org").snippets) == ["gold"]


def test_storing_again_replaces_the_entry_and_its_snippets(cache, clock, snippet):
    cache.store(QUESTION, "web", "days", [snippet("gold is 1"), snippet("gold shines")])
    cache.settle()
    assert len(cache.nearest(QUESTION, "web", "days", 5)) == 2
    clock.advance(hours=20)
    newer = [snippet("gold is 2"), snippet("gold shines")]
    cache.store(QUESTION, "web", "days", newer)
    cache.settle()
    clock.advance(hours=20)

    assert questions(cache) == [QUESTION]
    assert cache.repeat(QUESTION, "web").snippets == newer
    assert sorted(cache.nearest(QUESTION, "web", "days", 5), key=str) == newer


def test_storing_a_rewording_replaces_the_entry_and_its_snippets(cache, clock, snippet):
    silver = QUESTION.replace("gold", "silver")
    cache.store(silver, "web", "days", [snippet("silver is 1")])
    cache.store(QUESTION, "docs", "days", [snippet("gold is 1")])
    cache.store(QUESTION, "web", "days", [snippet("gold is 1"), snippet("gold shines")])
    cache.settle()
    clock.advance(hours=2)
    newer = [snippet("gold is 2"), snippet("gold shines")]
    cache.store(REWORDED, "web", "days", newer)
    cache.settle()

    assert cache.lookup(QUESTION, "web").snippets == newer
    near = sorted(texts(cache.nearest(QUESTION, "web", "days", 5)))
    assert near == ["gold is 2", "gold shines", "silver is 1"]
    assert cache.repeat(silver, "web")
    assert cache.repeat(QUESTION, "docs")


def test_the_younger_snippets_of_an_expired_rewording_go_too(cache, clock, snippet):
    cache.store(QUESTION, "web", "minutes", [snippet("gold", age=540), snippet("gold is 1")])
    cache.settle()
    clock.advance(minutes=2)
    cache.store(REWORDED, "web", "minutes", [snippet("gold is 2")])
    cache.settle()

    assert texts(cache.nearest(QUESTION, "web", "minutes", 5)) == ["gold is 2"]


@pytest.fixture
def time_zone():
    with pytest.MonkeyPatch.context() as patch:
        yield lambda zone: (patch.setenv("TZ", zone), time.tzset())
    time.tzset()


@pytest.mark.parametrize(
    ("question", "zone", "hours_left"),
    [
        ("Which games are on today?", "UTC0", 12),
        ("What are Tomorrow's games?", "JST-9", 3),
        ("Who won yesterday?", "EST5", 12),
        ("Who plays tonight?", "UTC0", 12),
        ("Who won last night?", "UTC0", 12),
        ("明天北京天气怎么样？", "CST-8", 4),
        ("NBA今晚有比赛吗", "UTC0", 12),
        ("Who won the last game in Chicago?", "UTC0", 24),
    ],
)
def test_a_relative_day_ends_at_midnight(
    cache, clock, snippet, time_zone, question, zone, hours_left
):
    time_zone(zone)
    cache.store(question, "web", "days", [snippet("games")])
    cache.settle()
    clock.advance(hours=hours_left, minutes=-1)
    assert cache.lookup(question, "web")

    clock.advance(minutes=2)

    assert cache.lookup(question, "web") is None
    assert cache.nearest("games", "web", "days", 5) == []


def test_a_relative_day_gets_no_neighbours_from_another_day(cache, clock, snippet, time_zone):
    time_zone("UTC0")
    cache.store("Games?", "web", "days", [snippet("old games", age=13 * 3600), snippet("games")])
    cache.settle()

    assert len(cache.nearest("Which games are on?", "web", "days", 5)) == 2
    assert texts(cache.nearest("Which games are on today?", "web", "days", 5)) == ["games"]


def test_a_shared_snippet_is_embedded_and_returned_once(cache, clock, embeddings, snippet):
    for question in ("One?", "Two?", "Two?"):
        cache.store(question, "web", "days", [snippet("gold"), snippet("gold")])
        cache.settle()
        clock.advance(seconds=1)

    assert [text.strip() for text in embeddings.seen] == ["One?", "gold", "Two?"]
    assert texts(cache.nearest(QUESTION, "web", "days", 5)) == ["gold"]


def test_finding_nothing_is_not_cached(cache):
    cache.store(QUESTION, "web", "days", [])
    assert cache.lookup(QUESTION, "web") is None


def test_the_oldest_make_room(location, opened, clock, snippet):
    cache = opened(location, cache_size=7)
    for number in range(6):
        cache.store(f"Q{number}", "web", "days", [snippet(f"{number} {x}") for x in "abc"])
        clock.advance(seconds=1)
    cache.settle()

    assert questions(cache) == ["Q4", "Q5"]
    kept = sorted(text[0] for text in texts(cache.nearest("a", "web", "days", 50)))
    assert "".join(kept) == "3444555"


def test_an_entry_larger_than_the_cache_keeps_its_best_snippets(location, opened, clock, snippet):
    cache = opened(location, cache_size=2)
    cache.store(QUESTION, "web", "days", [snippet(text) for text in "abc"])
    cache.settle()
    assert texts(cache.repeat(QUESTION, "web").snippets) == ["a", "b"]


def test_prune_removes_only_what_has_expired(cache, clock, snippet):
    cache.store("Brief?", "web", "minutes", [snippet("a")])
    cache.store("Lasting?", "web", "months", [snippet("b")])
    cache.settle()
    clock.advance(hours=1)

    assert cache.prune() == 1
    assert questions(cache) == ["Lasting?"]


def test_what_one_program_forgets_is_gone_for_all(cache, location, opened, snippet):
    cache.store(QUESTION, "web", "days", [snippet("gold")])
    cache.store(QUESTION, "docs", "days", [snippet("gold")])
    cache.store("What is the price of tin in London?", "web", "days", [snippet("tin")])
    cache.settle()
    assert texts(cache.nearest("gold", "web", "days", 1)) == ["gold"]

    assert opened(location).forget(REWORDED) == [QUESTION, QUESTION]

    assert cache.lookup(REWORDED, "web") is None
    assert texts(cache.nearest("gold", "web", "days", 5)) == ["tin"]
    assert cache.forget_all() == 1
    assert cache.nearest("gold", "web", "days", 5) == []


def test_many_threads_lose_nothing(location, opened, clock, snippet):
    caches = [opened(location), opened(location)]

    def work(number):
        caches[number % 2].store(f"Q{number}", "web", "days", [snippet(f"s{number}")])
        return texts(caches[1 - number % 2].lookup(f"Q{number}", "web").snippets)

    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(work, range(210))) == [[f"s{number}"] for number in range(210)]
    assert len(set(questions(caches[0]))) == 210


def test_a_failing_embedder_is_a_cache_error_until_it_mends(
    cache, embeddings, snippet, rest_is_over
):
    embeddings.failure = ValueError("Incorrect key: sk-secret")
    with pytest.raises(CacheError, match="embedder") as raised:
        cache.store(QUESTION, "web", "days", [snippet("gold")])
    assert "sk-secret" not in str(raised.value)

    embeddings.failure = None
    with pytest.raises(CacheError):
        cache.lookup(QUESTION, "web")
    rest_is_over()

    cache.store(QUESTION, "web", "days", [snippet("gold")])
    assert cache.lookup(REWORDED, "web")


def test_a_later_program_embeds_what_was_left(cache, location, opened, embeddings, snippet, caplog):
    cache.lookup(QUESTION, "web")  # The question's vector is remembered; the snippets' will fail.
    embeddings.failure = OSError()
    cache.store(QUESTION, "web", "days", [snippet(f"gold {number}") for number in range(40)])
    cache.settle()
    assert "put off" in caplog.text

    embeddings.failure = None
    later = opened(location)
    later.nearest(QUESTION, "web", "days", 50)
    later.settle()

    assert len(later.nearest(QUESTION, "web", "days", 50)) == 40
