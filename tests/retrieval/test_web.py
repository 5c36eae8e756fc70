import asyncio
import itertools
import threading
from datetime import UTC, datetime

import pytest
from tavily import AsyncTavilyClient

from groundwire import ask
from groundwire.errors import SearchError, SettingsError
from groundwire.retrieval import open_search, web
from groundwire.retrieval.pages import MAX_PAGE_CHARACTERS, TRIES
from groundwire.retrieval.protocol import Brief
from groundwire.retrieval.snippets import SNIPPETS_PER_QUERY
from groundwire.schemas.settings import Settings
from tests.standins.search import HANG_UP, Searxng, Tavily, page
from tests.standins.server import Response
from tests.standins.world import PAGE, QUESTION, answer

TOWER = page("The tower is 634 metres tall.", "https://towers.example/skytree", "Skytree")
KEY = "tvly-very-secret"


@pytest.fixture(params=[Tavily, Searxng])
def service(request):
    with request.param([TOWER]) as running:
        yield running


def backend(service, **settings):
    name = type(service).__name__.lower()
    return open_search(
        Settings(**{"search": name, "search_url": service.url, "read_pages": False} | settings)
    )


async def find(service, query="tower height", freshness="months", **settings):
    return await backend(service, **settings).search(query, freshness)


async def test_a_result_becomes_a_dated_snippet(service, clock):
    assert await find(service) == [
        {
            "url": TOWER["url"],
            "title": "Skytree",
            "text": TOWER["content"],
            "retrieved_at": clock.time.timestamp(),
        }
    ]


async def test_nothing_found_is_not_an_error(service):
    service.results = []
    assert await find(service) == []


async def test_incomplete_results_are_passed_over(service):
    service.results = [{"url": "https://a.example"}, page("Kept.", title=None), page("x", None)]
    assert [(s["title"], s["text"]) for s in await find(service)] == [("", "Kept.")]


async def test_a_long_query_keeps_both_its_ends(service):
    await find(service, "About Skytree. " + "Some background. " * 60 + "How tall is it?")
    [sent] = service.queries
    assert len(sent) <= 400
    assert sent.startswith("About Skytree.") and sent.endswith("How tall is it?")


async def test_a_long_query_keeps_a_question_in_its_middle(service, warnings):
    padding = "Answer politely and keep to the house style. " * 20
    await find(service, f"{padding}How tall is the Skytree? {padding}")
    [sent] = service.queries
    assert len(sent) <= 400 and "How tall is the Skytree?" in sent
    assert "too long" in warnings[0]


@pytest.mark.parametrize(
    "freshness, sent", [("minutes", "day"), ("days", "year"), ("months", None)]
)
async def test_freshness_sets_the_time_range(service, freshness, sent):
    await find(service, freshness=freshness)
    assert [request.get("time_range") for request in service.requests] == [sent]


async def test_an_empty_time_range_is_widened(service):
    replies = [[], [TOWER]]
    service.results = lambda _: replies.pop(0)
    assert len(await find(service, freshness="minutes")) == 1
    assert [request.get("time_range") for request in service.requests] == ["day", None]


async def test_site_filters_hold_when_the_service_ignores_them(service):
    allowed = ["https://a.org/", "https://WWW.A.org.:8443/x", "https://xn--bcher-kva.de/"]
    refused = [
        *("https://ads.a.org/", "https://nota.org/", "https://a.org.b.com/", "https://[bad"),
        *("https://a.org@b.com/", "https://b.com\\@a.org/", "https://b.com/a.org"),
    ]
    service.results = [page(f"Text at {url}", url) for url in refused + allowed]
    found = await find(service, include_domains="a.org, bücher.de", exclude_domains="ads.a.org")
    assert [snippet["url"] for snippet in found] == allowed


async def test_site_filters_reach_each_service():
    with Tavily() as tavily, Searxng() as searxng:
        for service in (tavily, searxng):
            await find(service, "q", include_domains="a.org,b.org", exclude_domains="c.org")
    assert tavily.requests[0]["include_domains"] == ["a.org", "b.org"]
    assert tavily.requests[0]["exclude_domains"] == ["c.org"]
    assert searxng.queries == ["q site:a.org OR site:b.org"]


async def test_scope_follows_the_address_and_filters_but_not_the_key(service):
    changes = [{}, {"include_domains": "a.org"}, {"exclude_domains": "a.org"}]
    changes += [{"search_url": f"{service.url}/other"}, {"cache_scope": "ann"}]
    scopes = [await backend(service, **change).scope() for change in changes]
    assert len(set(scopes)) == 5
    assert scopes[0] == f'["{backend(service).name} {service.url}", [], []]'  # As it is stored.
    assert await backend(service, tavily_api_key=KEY).scope() == scopes[0]


async def test_copies_are_dropped_and_excerpts_kept_apart(service):
    service.results = [
        page("First part. [...] Second part."),
        page("first  PART.", "https://b.org"),
    ]
    assert [s["text"] for s in await find(service)] == ["First part.", "Second part."]


async def test_a_long_page_gives_its_best_and_leaves_room_for_others(service):
    filler = [f"Paragraph {n} is about the car park." for n in range(100)]
    service.results = [page("\n\n".join([*filler, "Its height is 634 m."])), TOWER]
    texts = [snippet["text"] for snippet in await find(service, "the height")]
    assert len(texts) == SNIPPETS_PER_QUERY
    assert texts[:2] == ["Its height is 634 m.", TOWER["content"]]


async def test_a_page_past_the_limit_is_cut_with_a_warning(service, warnings):
    service.results = [page("Words and words. " * (MAX_PAGE_CHARACTERS // 16) + "The needle.")]
    assert "needle" not in str(await find(service, "needle"))
    assert len(warnings) == 1 and "https://example.org/page" in warnings[0]


async def test_an_endless_reply_is_refused(service):
    service.results = Response(itertools.repeat(b" " * 500_000))
    with pytest.raises(SearchError, match="over 20 MB"):
        await find(service)


@pytest.mark.parametrize("fault", [429, 500, 503, HANG_UP, Response(b"<html>"), Response({})])
async def test_a_passing_fault_is_retried_and_a_lasting_one_is_an_error(service, fault):
    service.faults = [fault] * (2 * TRIES - 1)
    with pytest.raises(SearchError, match=f"after {TRIES} tries"):
        await find(service)
    assert len(await find(service)) == 1


async def test_a_silent_service_times_out(service, monkeypatch):
    monkeypatch.setattr(web, "TIMEOUT_SECONDS", 0.02)
    service.delay = 2
    with pytest.raises(SearchError, match="no reply"):
        await find(service)


async def test_retry_after_is_honoured(monkeypatch):
    pauses, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: pauses.append(seconds) or sleep(0))
    with Tavily([TOWER], faults=[Response({}, 429, {"Retry-After": "7"})]) as service:
        await find(service)
    assert max(pauses) == 7


KEYLESS_CAP = {"error": {"code": "cap", "message": "Hourly cap", "retry_after_seconds": 1800}}


@pytest.mark.parametrize(
    "kind, fault, cure",
    [
        (Tavily, Response({"detail": {"error": f"Bad key {KEY}"}}, 401), "Check TAVILY_API_KEY"),
        (Tavily, 432, "credits are spent"),
        (Tavily, 433, "credits are spent"),
        (Tavily, Response(KEYLESS_CAP, 429), "Hourly cap.*TAVILY_API_KEY"),
        (Searxng, 403, "search.formats"),
        (Searxng, 404, "search_url"),
    ],
)
async def test_what_waiting_cannot_cure_is_not_retried(kind, fault, cure):
    with kind(faults=[fault]) as service, pytest.raises(SearchError, match=cure) as raised:
        await find(service, tavily_api_key=KEY)
    assert len(service.requests) == 1
    assert KEY not in str(raised.value) and raised.value.__cause__ is None


async def test_a_password_in_the_address_is_sent_but_never_shown():
    with Searxng([TOWER]) as service:
        search = backend(
            service, search_url=service.url.replace("//", "//me:hunter2@") + "/search/"
        )
        await search.search("q", "months")
    assert service.headers[0]["Authorization"] == "Basic bWU6aHVudGVyMg=="
    with pytest.raises(SearchError, match="cannot be reached") as raised:
        await search.search("q", "months")
    assert "hunter2" not in str(raised.value) + await search.scope()


@pytest.mark.parametrize("key", [None, KEY])
async def test_tavily_is_told_what_its_own_client_would_tell_it(key):
    with Tavily() as service:
        await find(service, tavily_api_key=key)
        async with AsyncTavilyClient(key, api_base_url=service.url) as client:
            await client.search("q")
    ours, theirs = ((h["Authorization"], h["X-Tavily-Access-Mode"]) for h in service.headers)
    assert ours == theirs != (None, None)


async def test_searxng_with_its_engines_down_is_an_outage():
    down = Response({"results": [], "unresponsive_engines": [["brave", "too many requests"]]})
    with Searxng(down) as service, pytest.raises(SearchError, match="brave: too many"):
        await find(service, freshness="days")


async def test_suspended_engines_do_not_make_an_empty_search_an_outage(warnings):
    empty = Response({"results": [], "unresponsive_engines": [["brave", "Suspended: CAPTCHA"]]})
    with Searxng(empty, delay=0.1) as service:
        search = backend(service)
        assert await asyncio.gather(*(search.search("q", "months") for _ in "ab")) == [[], []]
    assert service.queries == ["q"]
    assert len(warnings) == 2 and "brave: Suspended" in warnings[0]


async def test_a_query_cannot_command_searxng():
    with Searxng() as service:
        await find(service, "!!g what is 5! :fr <3")
    assert service.queries == ["g what is 5! fr 3"]


async def test_identical_searches_from_many_loops_are_made_once(service):
    search = backend(service)
    service.delay = 0.3
    elsewhere = asyncio.to_thread(lambda: asyncio.run(search.search("q", "months")))
    found = await asyncio.gather(elsewhere, *(search.search("q", "months") for _ in range(20)))
    assert all(len(snippets) == 1 for snippets in found)
    assert service.queries == ["q"]
    service.delay = 0
    await search.search("q", "months")
    assert service.queries == ["q", "q"]


async def test_different_searches_run_side_by_side(service):
    everyone = threading.Barrier(40, timeout=20)
    service.results = lambda query: [page(f"About {query}, arrival {everyone.wait()}.")]
    search = backend(service)
    found = await asyncio.gather(*(search.search(f"q{n}", "months") for n in range(40)))
    assert all(f"About q{n}," in snippets[0]["text"] for n, snippets in enumerate(found))


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"search": "bing"}, "tavily, searxng"),
        ({"search": "searxng"}, "needs search_url"),
        ({"search_url": "http://host:port"}, "not a valid address"),
        ({"tavily_api_key": "tvly-\u200bx"}, "Copy it again"),
    ],
)
def test_wrong_settings_name_the_cure(settings, message):
    with pytest.raises(SettingsError, match=message):
        open_search(Settings(**settings))


def stamped(service, found, stamp):
    return found | {"published_date" if isinstance(service, Tavily) else "publishedDate": stamp}


@pytest.mark.parametrize("stamp", ["2019-05-07T09:00:00", "Tue, 07 May 2019 09:00:00 GMT"])
async def test_a_result_keeps_its_date_and_a_later_copy_is_not_dropped(service, stamp):
    copy = TOWER | {"url": "https://copies.example"}
    service.results = [stamped(service, TOWER, None), stamped(service, copy, stamp), copy]
    dates = [each.get("published") for each in await find(service)]
    assert dates == [None, "2019-05-07T09:00:00+00:00"]


async def test_a_search_for_recent_pages_never_falls_back_on_old_ones(service):
    service.results = []
    assert await backend(service).search("Who leads it?", "days", Brief(recent=True)) == []
    [sent] = service.requests
    assert sent["time_range"] == "month"
    assert sent.get("filter_by_published_date") == (isinstance(service, Tavily) or None)


def test_a_date_reaches_the_model_the_source_and_the_citation_also_from_the_cache(world, topics):
    world.search.results = [PAGE | {"published_date": "2019-05-07"}]
    for route in ("search", "cache"):
        world.say(answer(634))
        result = ask(QUESTION, int, **world.settings(cache="cache.db", embedder=topics))
        dates = {each.published for each in (*result.sources, *result.citations)}
        assert (result.route, dates) == (route, {datetime(2019, 5, 7, tzinfo=UTC)})
        assert "Site: towers.example\nDate: 2019-05-07\n" in world.calls()[-1].prompt
