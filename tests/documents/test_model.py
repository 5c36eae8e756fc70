import gc
import json
import tracemalloc
from pathlib import Path

import pytest
from click.testing import CliRunner

from groundwire.cli import main
from groundwire.documents.excerpts import document_in
from groundwire.documents.reading import read_document
from groundwire.generation.prompting import quoted_sources
from groundwire.retrieval.portions import passages
from groundwire.retrieval.snippets import pieces_of, snippets_of
from groundwire.validator.sources import prepared
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Evidence
from tests.documents.test_pdf import at, table, write_pdf
from tests.standins.long_inputs import long_pdf

FIRST = [("Supplier", "Sacks", "Paid"), ("Lorne", "4", "120"), ("Acme; Birch", "7", "310")]
SECOND = [("Rye Ltd", "2", "45"), ("Oats & Co", "9", "500")]


@pytest.fixture
def ledger():
    first = [at(50, 670, "Amounts in thousands of euros"), *table(*FIRST)]
    return write_pdf(Path("a.pdf"), first, table(*SECOND))


def stored(path):
    return json.loads(json.dumps(snippets_of(read_document(path), "file:a")))


def texts(labels):
    return [label.text for label in labels]


def cells_of(text):
    return [(texts(e.headers), e.text, e.ticked) for e in document_in({"text": text}).cells]


def test_a_cell_reaches_the_verifier_whole_with_its_row_column_page_and_box(ledger):
    sources = passages([{**each, "score": None} for each in stored(ledger)])
    evidence = Evidence(sources)
    line = next(line for line in evidence.lines if "Birch" in line.text)
    cell = line.cell_at(line.text.index("Birch"))
    assert (cell.text, cell.row, cell.column, cell.page) == ("Acme; Birch", 1, 0, 1)
    assert (cell.box.left * 600, 800 - cell.box.bottom * 800) == pytest.approx((50, 620), abs=1)

    cited = evidence.cite(line, Assertion("/paid", 310, None))
    assert cited.quote == "310" == sources[cited.source]["text"][cited.start : cited.end]
    assert cited.box.left * 600 == pytest.approx(270, abs=1) and cited.boxes == [cited.box]
    assert texts(cited.headers) == ["Acme; Birch", "Paid"]
    assert cited.headers[0].box == cell.box and cited.headers[1].box.bottom < cell.box.top
    assert texts(cited.notes) == ["Amounts in thousands of euros"]


def test_each_part_of_a_long_table_knows_the_whole(ledger):
    rows = [e for one in stored(ledger) for e in document_in(one).blocks if e.kind == "row"]
    assert [(e.page, e.cells[0].row, e.table.number, e.table.rows) for e in rows] == [
        (page, row, 0, 4) for row, page in enumerate([1, 1, 2, 2])
    ]
    (header,) = rows[-1].cells[-1].column_headers
    assert (header.text, header.page) == ("Paid", 1)


def test_a_model_sees_a_parts_headers_and_scale_and_may_quote_its_bars(ledger):
    last = stored(ledger)[-1]
    prompt = quoted_sources([last])
    assert "in thousands" in prompt and "Columns: | Supplier | Sacks | Paid |" in prompt
    row = prompt.splitlines()[-2]
    assert row == "| Oats & Co | 9 | 500 |"
    assert prepared((last["text"],)).citable(row) == [(0, 0, len(last["text"]))]


@pytest.mark.parametrize("row", ["| {} | {} |", "{} | {}", "{}\t{}"])
def test_a_table_is_found_in_a_text_that_stays_as_it_is(row):
    rule = [row.format("---", "---")] if "|" in row else []
    lines = [row.format("Year", "Paid"), *rule, row.format("2023", "5"), row.format("2024", "7")]
    page = {"url": "u", "title": "", "text": "In millions:\n" + "\n".join(lines), "retrieved_at": 0}
    for source in page, list(pieces_of(page))[-1]:
        cell = document_in(source).cells[-1]
        assert cell.span.of(source["text"]) == "7"
        assert (texts(cell.headers), texts(cell.notes)) == (["2024", "Paid"], ["In millions:"])


@pytest.mark.parametrize(
    "text, found",
    [
        ("Supplier: Acme; Birch", [(["Supplier"], "Acme; Birch", None)]),
        ("No.: 7; Time: 10:30", [(["No."], "7", None), (["Time"], "10:30", None)]),
        ("**Bill to:**\nAcme\nAyr", [(["Bill to"], "Acme", None)]),
        ("发票号码：041", [(["发票号码"], "041", None)]),
        ("See https://example.org at 10:30.", []),
        ("Pay by: ☐ Cheque ☒ Cash", [(["Pay by"], "Cheque", False), (["Pay by"], "Cash", True)]),
        ("Pay by:\n☐ Cheque\n☒ Cash", [(["Pay by"], "Cheque", False), (["Pay by"], "Cash", True)]),
        ("Insured? Yes ☐ No ☒", [(["Insured?"], "Yes", False), (["Insured?"], "No", True)]),
        ("Insured: ☒", [(["Insured"], "☒", True)]),
    ],
)
def test_a_value_has_the_label_that_its_line_gives(text, found):
    assert cells_of(text) == found


def test_a_layout_of_another_version_is_passed_over():
    (cell,) = document_in({"text": "Paid: 7", "layout": '{"version": 99}'}).cells
    assert cell.text == "7"


def test_read_prints_markdown_or_the_blocks(ledger):
    printed = CliRunner().invoke(main, ["read", str(ledger)]).stdout
    assert "| Supplier | Sacks | Paid |\n| --- | --- | --- |\n| Lorne | 4 | 120 |" in printed
    data = json.loads(CliRunner().invoke(main, ["read", "--json", str(ledger)]).stdout)
    last = data["blocks"][-1]
    cell = last["cells"][-1]
    assert (last["page"], cell["row"], data["text"][cell["start"] : cell["end"]]) == (2, 3, "500")
    assert len(cell["box"]) == 4 and cell["column_headers"][0]["text"] == "Paid"
    assert CliRunner().invoke(main, ["read", "gone.pdf"]).exit_code == 2


def test_a_long_pdfs_words_take_little_memory_and_are_all_there(tmp_path):
    path = tmp_path / "long.pdf"
    path.write_bytes(long_pdf(5, "The first line."))
    read_document(path)  # Its imports are not to be counted.
    tracemalloc.start()
    document = read_document(path)
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert [word.span.of(document.text) for word in document.words] == document.text.split()
    assert held / len(document.words) < 150
