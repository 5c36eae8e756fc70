import pytest
from pydantic import BaseModel
from selectolax.lexbor import LexborHTMLParser

from groundwire.schemas.results import Result

TEXT = "The Skytree is 634 m tall and opened in 2012."


def result(text=TEXT, url="https://example.org/a", spans=((4, 25),), **fields):
    source = {"url": url, "title": "Tower", "text": text, "score": 0.9, "retrieved_at": 0}
    citations = [
        {"path": f"/{n}", "url": url, "source": 1, "start": a, "end": b, "quote": text[a:b]}
        for n, (a, b) in enumerate(spans)
    ]
    sources = [source | {"text": "Unused.", "score": None}, source]
    given = {"question": "How tall?", "status": "answered", "output": "634 m", "text": "634 m [1]"}
    return Result(
        **given | {"route": "search", "sources": sources, "citations": citations} | fields
    )


def shown(result):
    return LexborHTMLParser(result._repr_html_())


def texts(page, selector):
    return [node.text() for node in page.css(selector)]


def test_the_answer_its_quote_the_route_and_the_times_are_shown():
    page = shown(result(usage={"seconds": {"search": 1.0, "generate": 2.5}}))
    assert texts(page, ".gw-answer") == ["634 m [1]"]
    assert texts(page, "mark") == ["Skytree is 634 m tall"]
    assert texts(page, "details .gw-text") == ["Unused."]
    assert texts(page, ".gw-tag") == ["answered", "route: search"]
    assert texts(page, ".gw-times > div:not(.gw-bar)") == ["search", "1.00 s", "generate", "2.50 s"]


def test_an_object_is_shown_as_json():
    class Tower(BaseModel):
        name: str

    assert texts(shown(result(output=Tower(name="东京"))), ".gw-code") == ['{\n  "name": "东京"\n}']


def test_each_value_has_its_verdict_and_quote_and_a_withheld_one_its_reason():
    quote = result().citations
    kept = {"path": "/height", "value": 634, "verdict": "supported", "confidence": 0.97}
    lost = {"path": "/year", "value": 1999, "verdict": "unsupported", "confidence": 0.02}
    claims = [kept | {"citations": quote}, lost | {"withheld": True, "reason": "It says 2012."}]
    page = shown(result(output={"height": 634, "year": None}, claims=claims))
    assert [" ".join(text.split()) for text in texts(page, ".gw-claim")] == [
        "/height 634 supported 97% Skytree is 634 m tall Tower",
        "/year 1999 withheld, unsupported 2% It says 2012.",
    ]


def test_overlapping_quotes_leave_the_text_whole():
    page = shown(result(spans=[(4, 20), (15, 25), (40, 44)]))
    assert texts(page, ".gw-text")[0] == TEXT
    assert [(mark.text(), mark.attributes["title"]) for mark in page.css("mark")] == [
        ("Skytree is ", "Backs /0"),
        ("634 m", "Backs /0, /1"),
        (" tall", "Backs /1"),
        ("2012", "Backs /2"),
    ]


def test_a_dropped_try_shows_the_byte_that_tripped_it():
    fault = {"offset": 5, "path": "/n", "kind": "type", "expected": "a number", "excerpt": '{"n":t'}
    attempts = [{"bytes": 6, "violation": fault}, {"bytes": 9, "violation": None}]
    page = shown(result(attempts=attempts))
    assert texts(page, ".gw-trip") == ["t"]
    assert "type at byte 5 in /n: expected a number" in page.text()
    assert "Try 2" not in page.text()


def test_no_evidence_is_shown_as_such():
    page = shown(result(status="no_evidence", output=None, text="", spans=[]))
    assert texts(page, ".gw-tag")[0] == "no evidence"
    assert not page.css("mark")


def test_every_text_stays_text():
    markup = '"><img src=x>\u202e\x1b'
    fault = {"offset": 1, "path": markup, "kind": markup, "expected": markup, "excerpt": markup}
    odd = result(
        markup,
        f"https://example.org/{markup}",
        [(0, 5)],
        question=markup,
        output={markup: markup},
        warnings=[markup],
        claims=[{"path": markup, "value": markup, "verdict": "unchecked", "reason": markup}],
        cache_match={"question": markup, "age_seconds": 5},
        attempts=[{"bytes": 1, "violation": fault}],
        usage={"seconds": {markup: 0}},
    )
    odd.sources[1].title = odd.citations[0].path = markup
    page = shown(odd)
    assert not page.css("img")
    assert texts(page, ".gw-text")[0] == '"><img src=x>\ufffd\ufffd'


@pytest.mark.parametrize(
    ("url", "live"),
    [
        ("http://example.org", True),
        ("HTTPS://example.org", True),
        ("file:///docs/a.md", True),
        ("javascript:alert(1)//https://example.org", False),
        (" javascript:alert(1)", False),
        ("data:text/html,hello", False),
        ("//example.org", False),
    ],
)
def test_only_web_and_file_links_are_live(url, live):
    page = shown(result(url=url))
    assert {link.attributes["href"] for link in page.css("a")} == ({url} if live else set())
    assert url in page.text()
