"""Whole web pages. Every name here resolves to a loopback server of the test's own."""

import itertools
import threading
from ipaddress import ip_address

import pytest

from groundwire.retrieval import fetching, open_search, web
from groundwire.retrieval.fetching import is_public, resolve
from groundwire.schemas.settings import Settings
from tests.standins.search import Searxng, Tavily, page
from tests.standins.server import Response, serving

EXCERPT, DEEP = "The tower is in Tokyo.", "Its architect was Nikken Sekkei."
HTML = f"<nav><a href=/>Cookie settings</a></nav><main><p>{EXCERPT}</p><p>{DEEP}</p></main>"


class Site:
    """Only 127.0.0.1 counts as public. `inside.test` is another loopback address, and does not."""

    def __init__(self):
        self.requests, self.lookups, self.answers = [], [], {}

    def respond(self, request):
        self.requests.append((request.headers["Host"].partition(":")[0], request.path))
        whole = Response(HTML.encode(), headers={"Content-Type": "text/html"})
        return self.answers.get(request.path, lambda: whole)()

    async def resolve(self, host):
        self.lookups.append(host)
        own, other = ["127.0.0.1"], ["127.0.0.2"]
        return {"inside.test": other, "both.test": own + other}.get(host, own)

    def url(self, host="site.test", path="/"):
        return f"http://{host}:{self.port}{path}"

    def redirect(self, to):
        self.answers["/"] = lambda: Response(status=302, headers={"Location": to})


@pytest.fixture
def site(monkeypatch):
    running = Site()
    monkeypatch.setattr(web, "getproxies", dict)
    monkeypatch.setattr(fetching, "resolve", running.resolve)
    monkeypatch.setattr(fetching, "is_public", lambda address: str(address) == "127.0.0.1")
    with serving(running.respond) as address:
        running.port = address.rpartition(":")[2]
        yield running


async def texts(*urls, **settings):
    with Searxng([page(EXCERPT, url) for url in urls]) as service:
        search = open_search(Settings(search="searxng", search_url=service.url, **settings))
        return {snippet["text"] for snippet in await search.search("architect", "months")}


async def test_tavily_is_asked_for_the_page_and_its_excerpt_is_not_lost():
    found = page(f"{EXCERPT} [...] Only here.") | {"raw_content": f"{EXCERPT}\n\n{DEEP}"}
    with Tavily([found]) as service:
        snippets = await open_search(Settings(search_url=service.url)).search("architect", "months")
    assert service.requests[0]["include_raw_content"] == "text"
    assert [snippet["text"] for snippet in snippets] == [DEEP, "Only here.", EXCERPT]


async def test_the_best_few_pages_main_text_is_read(site, warnings):
    assert await texts(*(site.url(path=f"/{n}") for n in range(5))) == {EXCERPT, DEEP}
    assert sorted(site.requests) == [("site.test", f"/{n}") for n in range(3)]
    assert warnings == []


async def test_a_name_is_looked_up_once_so_that_it_cannot_change_its_address(site):
    site.redirect(site.url("other.test", "/next"))
    assert DEEP in await texts(site.url())
    assert site.lookups == ["site.test", "other.test"]
    assert site.requests == [("site.test", "/"), ("other.test", "/next")]


@pytest.mark.parametrize("host", ["inside.test", "both.test", "ads.test", "ftp"])
async def test_a_redirect_is_held_to_the_same_rules(site, warnings, host):
    site.redirect(site.url().replace("http", "ftp") if host == "ftp" else site.url(host))
    assert await texts(site.url(), exclude_domains="ads.test") == {EXCERPT}
    assert site.requests == [("site.test", "/")]
    assert "not public" in warnings[0] or "may not be read" in warnings[0]


async def test_with_the_real_guard_our_own_server_is_not_read(site, monkeypatch, warnings):
    monkeypatch.setattr(fetching, "is_public", is_public)
    monkeypatch.setattr(fetching, "resolve", resolve)
    assert await texts(site.url("127.0.0.1")) == {EXCERPT}
    assert site.requests == [] and "not public" in warnings[0]


@pytest.mark.parametrize(
    "response, cause",
    [
        (lambda: Response(itertools.repeat(b" " * 500_000)), "over 5 MB"),
        (lambda: Response(status=302, headers={"Location": "/"}), "redirects too often"),
        (lambda: Response(status=404), "answered 404"),
        (lambda: Response(b"x", headers={"Content-Encoding": "gzip"}), "packed"),
        (lambda: threading.Event().wait(1) or Response(), "took over"),
    ],
)
async def test_a_page_that_fails_leaves_its_excerpt(site, monkeypatch, warnings, response, cause):
    monkeypatch.setattr(fetching, "PAGE_SECONDS", 0.1 if cause == "took over" else 20)
    site.answers["/"] = response
    assert await texts(site.url()) == {EXCERPT}
    assert cause in warnings[0]


async def test_no_page_is_fetched_behind_a_proxy_or_unasked(site, monkeypatch, warnings):
    assert await texts(site.url(), read_pages=False) == {EXCERPT}
    monkeypatch.setattr(web, "getproxies", lambda: {"https": "http://127.0.0.1:9"})
    assert await texts(site.url()) == {EXCERPT}
    assert site.requests == [] and len(warnings) == 1


def test_which_addresses_are_public():
    """By their form alone. Nothing is connected to."""
    public = "93.184.216.34 2606:2800:220:1::1 ::ffff:93.184.216.34 64:ff9b::5db8:d822"
    others = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1
        255.255.255.255 ::1 :: fe80::1 fd00::1 fec0::1 ff0e::1 ::ffff:127.0.0.1 ::127.0.0.1
        64:ff9b::a01:203 64:ff9b:1::1 2002:a01:203::"""
    verdicts = {each: is_public(ip_address(each)) for each in f"{public} {others}".split()}
    assert [each for each in verdicts if verdicts[each]] == public.split()
