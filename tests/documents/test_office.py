from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from groundwire.documents import office
from groundwire.documents.reading import read_document
from groundwire.errors import InputError
from tests.documents.views import sections, stated

SAMPLES = Path(__file__).parent / "samples"


def test_word():
    terms, _, prices, carriage, margins = sections(read_document(SAMPLES / "agreement.docx"))
    assert terms[0] == ("Terms",) and terms[1] == [
        "A batch holds 10^6 cells in H2O, at 10^-3 g from the 1st day.",
        "The fee is 950[1] euros.",
        "[1] Before tax.",
        "Notice is thirty days.",
        *("4. Delivery.", "(a) By road.", "(b) By rail.", "5. Payment."),
    ]
    assert prices[0] == ("Prices", "(in thousands of euros)")
    assert prices[1][0] == "Item: Flour; 2023: 1,200; 2024: 1,350"
    assert "reimbursement" in carriage[1][0]
    assert margins == (("Header and footer",), ["Lorne Mills supply terms"], None)


def run(text, style=""):
    return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"


def control(settings, text):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{run(text)}</w:sdtContent></w:sdt>"


@pytest.mark.parametrize(
    "inside, text",
    [
        (
            run("6", "<w:strike/>") + run("7", "<w:vanish/>") + run("8", '<w:strike w:val="0"/>'),
            "8",
        ),
        (f"<w:moveFrom>{run('6')}</w:moveFrom><w:hyperlink>{run('8')}</w:hyperlink>", "8"),
        (control("<w:showingPlcHdr/>", "Click here") + control("", "8"), "8"),
        (run("10") + run("1", '<w:vertAlign w:val="superscript"/>') * 2, "10^11"),
        ('<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("g"), "µg"),
        ("<w:r><w:instrText>REF a</w:instrText></w:r>" + run("8"), "8"),
        (
            f"<w:r><w:pict><w:txbxContent><w:p>{run('Box')}</w:p></w:txbxContent></w:pict></w:r>",
            "Box",
        ),
        (
            "<w:r><w:fldChar><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData></w:fldChar></w:r>",
            "☒",
        ),
    ],
)
def test_word_shows_what_a_reader_sees(tmp_path, inside, text):
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{inside}</w:p>"))
    document.save(tmp_path / "a.docx")
    assert stated(read_document(tmp_path / "a.docx")) == text


def test_words_merged_cells_and_numbers_from_styles(tmp_path):
    document = docx.Document()
    for step in ("Stop", "Drain"):
        document.add_paragraph(step, "List Number")
    table = document.add_table(3, 3)
    for cell, text in zip(
        table._cells, ["Grain", "Size", "Price", "Rye", "S", "1", "", "L", "2"], strict=True
    ):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    document.save(tmp_path / "a.docx")
    assert sections(read_document(tmp_path / "a.docx"))[0][1] == [
        *("1. Stop", "2. Drain"),
        *("Grain: Rye; Size: S; Price: 1", "Grain: Rye; Size: L; Price: 2"),
    ]


def test_slides():
    first = [
        "Harvest",
        "We milled 10^6 sacks.",
        "Drawn first, read last.",
        "Notes: Thank the growers.",
    ]
    assert sections(read_document(SAMPLES / "deck.pptx")) == [
        (("Slide 1: Harvest",), first, 1),
        (
            ("Slide 2",),
            ["Grain: Rye; Spring / Autumn: 40", "Grain: Oats; Spring: 10; Autumn: 20"],
            2,
        ),
    ]


def test_sheets():
    document = read_document(SAMPLES / "budget.xlsx")
    sales, dates, marks = sections(document)
    assert marks[1] == ["10^6 sacks: 400"]
    assert sales[0] == ("Sales", "Amounts in thousands")
    assert sales[1][1] == "Region: North; 2024 Spring: £12.5; 2024 Autumn: £25; Growth: 7%"
    assert dates == (("Dates",), ["Opened: 2012-05-22"], None)
    (warning,) = document.warnings
    assert "hidden" in warning and "Draft" not in warning


@pytest.mark.parametrize(
    "value, form, shown",
    [
        (1.5625, "[h]:mm", "37:30:00"),
        (-1200.5, '"$"#,##0.00_);("$"#,##0.00)', "-$1200.5"),
        (5551234567, r"\(000\)\ 000\-0000", "(555) 123-4567"),
        (5551234567, r"[<=9999999]###\-####;\(###\)\ ###\-####", "(555) 123-4567"),
        (21341234, "00000-0000", "02134-1234"),
        (2134, "00000", "02134"),
        (1234567, r'"₹"##\,##\,##0', "₹1234567"),
        (12, '"No. "General" a"', "No. 12 a"),
    ],
)
def test_a_number_keeps_what_its_format_says(tmp_path, value, form, shown):
    book = openpyxl.Workbook()
    book.active.cell(1, 1, value).number_format = form
    book.save(tmp_path / "a.xlsx")
    assert stated(read_document(tmp_path / "a.xlsx")) == shown


def test_an_empty_row_parts_two_tables_but_not_one(tmp_path):
    book = openpyxl.Workbook()
    first = ["Grain", "Size", "Price"], ["Rye", "S", 1], [], ["Oats", "L", 2], []
    for row in (*first, ["Staff"], ["Name", "Town", "Age"], ["Ann", "Ayr", "=6*5"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    document = read_document(tmp_path / "a.xlsx")
    rows = sections(document)[0][1]
    assert rows[1:3] == ["Grain: Oats; Size: L; Price: 2", "Staff"]
    assert rows[-1] == "Name: Ann; Town: Ayr" and "formulas with no values" in document.warnings[0]


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.xlsx"])
def test_a_bad_package_is_refused_with_its_cause(tmp_path, monkeypatch, name):
    path = tmp_path / name
    for content, cause in (b"\xd0\xcf\x11\xe0", "password"), (b"PK cut short", "damaged"):
        path.write_bytes(content)
        with pytest.raises(InputError, match=cause):
            read_document(path)
    monkeypatch.setattr(office, "MAX_XML_BYTES", 10**6)
    with ZipFile(path, "w", ZIP_DEFLATED) as package:
        package.writestr("big.xml", " " * 2 * 10**6)
    with pytest.raises(InputError, match="unpacks to over 1 MB"):
        read_document(path)
