"""What goes into a report. How it looks is tested in a browser."""

import json
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

from groundwire import InputError
from groundwire.runtime.events import withholding
from groundwire.schemas.settings import load_settings
from groundwire.tables import review
from groundwire.tables.assembling import alone
from tests.documents.test_pdf import lines, write_pdf
from tests.standins.world import verdicts
from tests.tables.office import Deal, read_csv, write_csv


def data_in(path):
    return json.loads(LexborHTMLParser(Path(path).read_text("utf-8")).css_first("#data").text())


def as_pdfs():
    for path in Path("contracts").glob("*.txt"):
        write_pdf(path.with_suffix(".pdf"), lines(path.read_text()))
        path.unlink()


def test_a_report_among_the_documents_is_no_row_and_shows_corrections(office):
    office.extract(report="contracts/report.html")
    write_csv("out.csv", [row | {"fee": "3", "note": "seen"} for row in read_csv("out.csv")])
    office.asked()
    office.extract(report="contracts/report.html")
    rows = data_in("contracts/report.html")["rows"]
    assert (len(rows), office.asked()) == (3, [])
    shown = [(c["column"], c["value"], c.get("decision") or c["mark"]) for c in rows[0]["cells"]]
    assert shown == [
        ("party", "Buyer1", None),
        ("fee", "10.50", {"kind": "edited", "value": "3"}),
        ("signed", "2031-03-01", None),
        ("note", "seen", "edited"),
    ]
    assert Path.cwd().name not in Path("contracts/report.html").read_text("utf-8")


@pytest.mark.parametrize("name", ["report.txt", "mine.html/report.html", "mine.html"])
def test_a_wrong_name_is_refused_before_anything_is_asked(office, name):
    Path("mine.html").write_text("<p>My own page")
    with pytest.raises(InputError, match=name):
        office.extract(report=name)
    assert (office.asked(), Path("mine.html").read_text()) == ([], "<p>My own page")


def test_when_there_is_no_room_for_all_pictures_doubtful_cells_get_theirs(office, monkeypatch):
    as_pdfs()
    monkeypatch.setattr(review, "MAX_PICTURE_BYTES", 1)
    office.world.replies["verify"] = verdicts(unchecked=["Buyer2"])
    with withholding() as events:
        office.extract(report="report.html", verifier="model", context_tokens=4000)
    rows = data_in("report.html")["rows"]
    quotes = [row["cells"][1]["claims"][0]["quotes"][0] for row in rows]
    assert [quote.get("picture") for quote in quotes] == [None, 0, None]
    assert "2 of 3 quoted pages" in events[-1]["message"]


def test_a_source_cannot_have_a_file_drawn_that_is_not_a_document_of_the_run(office):
    as_pdfs()
    filling = alone(office.extract().results[0], Deal, load_settings())
    own = Path("contracts/1.pdf").resolve()
    assert review.review_of(filling, {})["pictures"] == []
    assert len(review.review_of(filling, {own.as_uri(): own})["pictures"]) == 1
