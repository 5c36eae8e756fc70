"""Every view shows formulas, rivals, disputes, dates, papers and coverage."""

import json

import openpyxl
import pytest
from click.testing import CliRunner
from selectolax.lexbor import LexborHTMLParser

import groundwire
from groundwire.cli import main
from groundwire.graph.tool import for_the_agent, without_withheld
from groundwire.schemas.results import Result
from groundwire.tables import asking

SCHEMA = {"type": "object", "properties": {"growth": {"type": "number"}, "staff": {}}}
TEXTS = ["Sales rose from 3980 to 4310.", "It has 120 staff.", "It has 95 staff."]
PARTS = ["(4310 - 3980) / 3980 * 100", "disputed", "It has 95 staff.", "2029-05-06"]
PARTS += ["doi:10.1/x", "RETRACTED", "It is damaged."]


def rich_result():
    work = {"doi": "10.1/x", "authors": ["Ito"], "year": 2029, "retracted": True}
    dated = {"url": "https://papers.example/x", "published": "2029-05-06T00:00:00Z"}
    sources = [
        dated | {"title": "Firms", "text": text, "score": None, "retrieved_at": 1e9, "work": work}
        for text in TEXTS
    ]

    def cited(path, source):
        span = {"start": 0, "end": len(TEXTS[source]), "quote": TEXTS[source]}
        return {"citations": [dated | span | {"path": path, "source": source}]}

    growth = {"path": "/growth", "value": 8.29, "verdict": "supported", "formula": PARTS[0]}
    staff = {"path": "/staff", "value": 120, "verdict": "disputed", "withheld": True}
    staff["rivals"] = [{"value": 95} | cited("/staff", 2)]
    unread = [{"url": "b.pdf", "reason": "It is damaged."}]
    result = Result(
        **{"question": "How big?", "status": "answered", "text": "", "route": "search"},
        **cited("/growth", 0),
        output={"growth": 8.29, "staff": None},
        sources=sources,
        claims=[growth | cited("/growth", 0) | {"confidence": 0.9}, staff | cited("/staff", 1)],
        coverage={"documents": 2, "read": 1, "unread": unread, "complete": False},
    )
    result._schema = SCHEMA
    return result


def in_the_terminal(monkeypatch):
    monkeypatch.setattr(groundwire, "ask", lambda *_, **__: rich_result())
    return CliRunner().invoke(main, ["ask", "How big?", "--field=growth"]).stdout


def in_a_notebook(_):
    return LexborHTMLParser(rich_result()._repr_html_()).text()


def for_an_agent(_):
    return for_the_agent(without_withheld(rich_result()))


def in_a_workbook(monkeypatch):
    async def answer(*_, **__):
        return rich_result()

    monkeypatch.setattr(asking, "answer", answer)
    groundwire.fill_table([{"firm": "A"}], "{firm}?", SCHEMA, output="out.xlsx", report="out.html")
    return str(list(openpyxl.load_workbook("out.xlsx")["Evidence"].iter_cols(values_only=True)))


@pytest.mark.parametrize("view", [in_the_terminal, in_a_notebook, for_an_agent, in_a_workbook])
def test_a_view_shows_all_parts(view, monkeypatch):
    shown = view(monkeypatch).replace("datetime.datetime(2029, 5, 6, 0, 0)", "2029-05-06")
    assert [part for part in PARTS if part not in shown] == []
    assert "Read 1 of 2 documents" in shown or '"complete": false' in shown


def test_an_agent_gets_both_sides_of_a_dispute_and_neither_as_the_answer():
    told = json.loads(for_an_agent(None))
    assert told["answer"]["staff"] is None
    assert [side["value"] for side in told["disputed"]["/staff"]] == [120, 95]


def test_an_agent_is_not_told_the_key_or_formula_of_a_withheld_value():
    result = rich_result()
    prices = {"type": "object", "additionalProperties": {"type": "number"}}
    result._schema = {"type": "object", "properties": {"prices": prices}}
    result.claims[0].path, result.claims[0].withheld = "/prices/Invented Ltd", True
    told = without_withheld(result).claims[0]
    assert (told.path, told.value, told.formula) == ("/prices", None, None)
