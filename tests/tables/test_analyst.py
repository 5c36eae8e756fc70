"""What an analyst needs of a table outside the page."""

from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from selectolax.lexbor import LexborHTMLParser

from groundwire import extract_table, verify
from groundwire.cli import main
from groundwire.runtime.events import withholding
from tests.documents.test_pdf import lines as pdf_lines
from tests.documents.test_pdf import write_pdf
from tests.release.scene import flags
from tests.standins.world import answer, verdicts
from tests.tables.office import read_csv
from tests.tables.test_evidence import lines


def test_a_field_that_was_not_found_has_a_mark_a_reason_and_a_likely_page(world):
    pages = ("The buyer is Al.", "The parties agree.", "The late fee is set out in the annex.")
    write_pdf(Path("a.pdf"), *map(pdf_lines, pages))
    Path("b.txt").write_text("Nothing of note.")
    world.replies["answer"] = lambda call: (
        answer({"buyer": "Al", "late_fee": None}, pages[0])
        if "is Al" in call.prompt
        else {"answer": {"buyer": None, "late_fee": None}, "evidence": []}
    )
    given = ["extract", "a.pdf", "b.txt", "--field=buyer", "--field=late_fee:number", "-oout.xlsx"]
    done = CliRunner().invoke(main, [*given, *flags(world.settings(hops=1, retries=0))])
    assert "1 answered, 1 no_evidence" in done.stdout and "Cells: 3 missing" in done.stdout

    book = openpyxl.load_workbook("out.xlsx")
    table, evidence = book["Table"], book["Evidence"]
    miss = lines(evidence)[1]
    assert (miss["verdict"], miss["page"], miss["quote"]) == ("missing", 3, pages[2])
    assert "may still hold one" in miss["why"]
    assert (table["C2"].value, table["C2"].fill.fgColor.rgb) == (None, "00D9D9D9")
    assert [table[at].hyperlink.location for at in ("B2", "D3")] == [
        "'Evidence'!A2",
        "'Evidence'!A4",
    ]
    assert evidence["H3"].hyperlink.target == f"{Path('a.pdf').resolve().as_uri()}#page=3"


def test_a_new_min_confidence_filters_a_finished_table_with_no_call(world):
    Path("a.txt").write_text(text := "The buyer is Al. He bought a pen and a cup.")
    values = {"buyer": "Al", "goods": ["pen", "pencil or so", "cup"]}
    world.replies |= {"answer": lambda call: answer(values, text), "verify": verdicts()}
    schema = {"type": "object", "properties": {"buyer": {"type": ["string", "null"]}}}
    schema["properties"]["goods"] = {"type": "array", "items": {"type": "string"}}

    def row(least):
        settings = world.settings(hops=1, retries=0, verifier="model", min_confidence=least)
        filled = extract_table("a.txt", schema, output="out.csv", **settings)
        return filled.rows[0]["buyer"], sorted(filled.rows[0]["goods"] or ()), filled.marks[0]

    buyer, goods, _ = first = row(0.5)
    assert (buyer, len(goods)) == ("Al", 3)
    calls = len(world.chat.calls)
    assert row(0.9) == ("Al", ["cup", "pen"], {"goods": "withheld"})
    assert row(0.999) == (None, [], {"buyer": "withheld", "goods": "withheld"})
    assert read_csv("out.csv")[0]["status"] == "no_evidence"
    assert (row(0.5), len(world.chat.calls)) == (first, calls)


def test_a_notebook_shows_the_marked_table_and_gives_typed_frames(office):
    office.lie("Buyer2", fee="77")
    filled = office.extract(None, verifier="model", context_tokens=4000)
    assert repr(filled) == "<FilledTable: 3 answered. Cells: 1 withheld>"
    marked = LexborHTMLParser(filled._repr_html_()).css("td.gw-withheld")
    assert [cell.text() for cell in marked] == ["withheld"]
    assert "unsupported" in marked[0].attributes["title"]
    values, evidence = filled.values_frame(), filled.evidence_frame()
    assert list(values) == ["file", "party", "fee", "signed", "status"]
    assert (values["fee"].sum(), values["signed"].max()) == (21, datetime(2031, 3, 3))
    assert evidence.query("verdict == 'unsupported'")[["row", "field"]].values.tolist() == [
        [2, "fee"]
    ]


@pytest.mark.parametrize("place", ["contracts/1.txt", "contracts", "contracts/*.txt"])
def test_verify_reads_a_path(office, place):
    claims = verify(
        {"buyer": "Buyer1"}, [Path(place)], verifier="model", **office.world.chat.settings
    )
    assert claims[0].citations[0].url == Path("contracts/1.txt").resolve().as_uri()


def test_verify_warns_of_a_string_that_names_a_file(office):
    with withholding() as events:
        verify({"buyer": "Buyer1"}, "contracts/1.txt", verifier="off")
    assert "give it as a Path" in events[0]["message"]
