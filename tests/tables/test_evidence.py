"""Each cell has its type and its evidence, and each empty row its reason."""

from datetime import datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
from pydantic import BaseModel

from groundwire import Cited, fill_table
from tests.release.scene import FOUNDING, TEMPLATE, json_lines, know_firms
from tests.standins.search import page
from tests.standins.world import NULL, verdicts
from tests.tables.office import read_csv

RED, YELLOW, PLAIN = "00FFC7CE", "00FFEB9C", "00000000"


def lines(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_a_workbook_has_typed_marked_cells_and_a_line_for_each_claim(office):
    office.lie("Buyer1", fee="77")
    office.lie("Buyer2", party="Nobody")
    office.world.replies["verify"] = verdicts("77", "Nobody", unchecked=["Buyer3"])
    filled = office.extract("out.xlsx", verifier="model", context_tokens=4000)
    book = openpyxl.load_workbook("out.xlsx")
    assert book.sheetnames == ["Table", "Evidence", "Groundwire"]
    shown = ["party", "fee", "signed", "status", "reason"]
    assert [[row[name] for name in shown] for row in lines(book["Table"])] == [
        ["Buyer1", None, datetime(2031, 3, 1), "answered", "withheld"],
        [None, 10.5, datetime(2031, 3, 2), "no_evidence", "withheld"],
        ["Buyer3", 10.5, datetime(2031, 3, 3), "answered", None],
    ]
    colours = [[cell.fill.fgColor.rgb for cell in row] for row in book["Table"]["B2:C4"]]
    assert colours == [[PLAIN, RED], [RED, PLAIN], [YELLOW, PLAIN]]
    assert book["Table"].row_dimensions[4].height == 15
    assert book["Table"]["C3"].number_format == "0.00"
    assert filled.marks == [{"fee": "withheld"}, {"party": "withheld"}, {"party": "doubtful"}]
    assert [claim.value for claim in filled.claims[0]["fee"]] == ["77"]
    assert "The fee is 10.50 euros." in filled.rows[1]["quotes"]

    evidence = {(line["row"], line["field"]): line for line in lines(book["Evidence"])}
    assert len(evidence) == 9
    lie, signed = evidence[1, "fee"], evidence[2, "signed"]
    assert (lie["value"], lie["verdict"], lie["withheld"]) == (77, "unsupported", "yes")
    assert (signed["file"], signed["verdict"]) == ("contracts/2.txt", "supported")
    assert "signed on 2031-03-02" in signed["quote"] and signed["confidence"] > 0.5
    assert signed["link"] == Path("contracts/2.txt").resolve().as_uri()


def test_csv_has_a_second_file_and_jsonl_has_claims(office):
    filled = office.extract("out.csv")
    office.extract("out.jsonl")
    line, claim = read_csv("out.evidence.csv")[1], json_lines("out.jsonl")[0]["claims"][1]
    assert list(line)[:9] == "row file field value verdict confidence quote link page".split()  # noqa: SIM905
    assert (line["field"], line["value"], line["quote"]) == (
        "fee",
        "10.50",
        "The fee is 10.50 euros.",
    )
    assert (claim["path"], claim["citations"][0]["quote"]) == ("/fee", line["quote"])
    result = filled.results[0]
    cited = result.claims[1].citations[0]
    assert result.sources[cited.source].text[cited.start : cited.end] == cited.quote


def test_a_list_of_objects_is_a_sheet_of_its_own(world):
    class Line(BaseModel):
        item: str
        row: Cited[Decimal]

    class Invoice(BaseModel):
        number: Cited[int]
        lines: list[Line]

    text = "Invoice 7 lists nails for 1.20 and glue for 3.00."
    world.search.results = [page(text)]
    items = [("nails", "1.20"), ("glue", "3.00")]
    bought = [{"item": item, "row": {"quote": text, "value": price}} for item, price in items]
    reply = {"answer": {"number": {"quote": text, "value": 8}, "lines": bought}}
    world.say(verify=verdicts(8))
    world.replies["answer"] = lambda _: reply
    settings = world.settings(verifier="model", context_tokens=4000, retries=0)
    fill_table([{"id": "A"}], "Invoice {id}", Invoice, output="out.xlsx", **settings)
    book = openpyxl.load_workbook("out.xlsx")
    assert list(book["lines"].values) == [
        ("row", "id", "#", "item", "row (2)"),
        (1, "A", 1, "nails", 1.2),
        (1, "A", 2, "glue", 3),
    ]
    assert "lines #2, item" in [line["field"] for line in lines(book["Evidence"])]


def test_a_row_says_why_it_is_empty_what_was_searched_and_when(world, clock):
    know_firms(world)
    knowing = world.replies["answer"]
    world.replies["answer"] = lambda call: NULL if "Firm2" in call.prompt else knowing(call)
    Path("broken.sqlite").write_text("Some notes. " * 100)
    rows = [{"company": f"Firm{number}"} for number in range(3)]
    filled = fill_table(rows, TEMPLATE, FOUNDING, **world.settings(cache="broken.sqlite"))
    assert [(row["reason"], row["searched"], row["retrieved"]) for row in filled.rows] == [
        (None, ["When was Firm0 founded?"], "2031-03-14 12:00:00"),
        ("nothing_found", ["When was Firm1 founded?"], None),
        ("declined", ["When was Firm2 founded?"], None),
    ]
    assert "cache" in filled.rows[0]["warnings"][0]
