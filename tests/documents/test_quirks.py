"""What real programs write, and a plain reading of the format would get wrong."""

import io
import re
from pathlib import Path
from zipfile import ZipFile

import docx
import openpyxl
import pptx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from openpyxl.styles import Font

from groundwire.documents.reading import read_document
from groundwire.spreadsheets import read_table
from tests.documents.test_office import SAMPLES, run
from tests.documents.test_unseen_office import paragraph, word
from tests.documents.views import sections, stated

SYMBOL = '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'


def sym(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


def add_greek_styles(document):
    document.styles.add_style("Greek", 2).font.name = "Symbol"
    document.styles.add_style("AllGreek", 1).font.name = "Symbol"


@pytest.mark.parametrize(
    "runs, text",
    [
        (run("m", SYMBOL) + run("g"), "µg"),
        (run("k") + run("W ³ 18", SYMBOL), "kΩ ≥ 18"),
        (run("\uf06d", SYMBOL) + run("\uf06d"), "µµ"),
        (run("m", '<w:rStyle w:val="Greek"/><w:rFonts w:hint="default"/>'), "µ"),
        ('<w:pPr><w:pStyle w:val="AllGreek"/></w:pPr>' + run("abc"), "αβχ"),
        (
            run("m", '<w:rFonts w:cs="Symbol"/>')
            + run("m", '<w:rFonts w:ascii="Segoe UI Symbol"/>'),
            "mm",
        ),
        (run("þ", '<w:rFonts w:ascii="Wingdings" w:hAnsi="Wingdings"/>'), "☒"),
        ("".join(sym("Symbol", code) for code in ("006D", "F057", "61", "F02D", "F078")), "µΩα−ξ"),
        (sym("Wingdings", "F078") + sym("Wingdings", "F06D") + sym("Wingdings 2", "00A3"), "☒❍☐"),
        (sym("Arial", "2264"), "≤"),
    ],
)
def test_a_symbol_font_is_read_as_it_shows(runs, text):
    document = word(f"<w:p>{runs}</w:p>", change=add_greek_styles)
    assert (stated(document), document.warnings) == (text, ())


def test_a_symbol_that_is_not_known_is_warned_of():
    document = word(f"<w:p>{run('A')}{sym('Webdings', 'F021')}</w:p>")
    assert stated(document) == "A\ufffd" and "Webdings" in document.warnings[0]


def test_symbols_are_read_in_slides_sheets_and_html_too():
    deck, book = pptx.Presentation(), openpyxl.Workbook()
    title = deck.slides.add_slide(deck.slide_layouts[5]).shapes.title
    title.text = "10 W"
    title.text_frame.paragraphs[0].runs[0].font.name = "Symbol"
    deck.save("a.pptx")
    book.active.cell(1, 1, "10 W").font = Font(name="Symbol")
    book.save("a.xlsx")
    Path("a.html").write_text('10 <span style="font-family: Symbol">W</span>')
    assert {stated(read_document(Path(f"a.{kind}"))) for kind in ("pptx", "xlsx", "html")} == {
        "10 Ω"
    }


def with_chunk(kind, content):
    def add(document):
        part = Part(PackURI("/word/chunk.bin"), kind, content, document.part.package)
        link = document.part.relate_to(part, "http://example.org/relationships/aFChunk")
        document.element.body.insert(1, OxmlElement("w:altChunk", {qn("r:id"): link}))

    return word(paragraph("Before."), paragraph("After."), change=add)


def inner_document():
    document, content = docx.Document(), io.BytesIO()
    document.add_paragraph("Within.")
    document.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    "kind, content",
    [
        ("text/html", b"<title>Other</title><p>Within.</p>"),
        ("text/plain", b"Within."),
        ("message/rfc822", b"Subject: Other\nContent-Type: text/html\n\n<b>Within.</b>"),
        (
            "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
            inner_document(),
        ),
    ],
    ids=["html", "text", "mht", "docx"],
)
def test_an_embedded_part_is_read_in_its_place(kind, content):
    document = with_chunk(kind, content)
    assert (stated(document), document.title) == ("Before.\n\nWithin.\n\nAfter.", "a")


def test_an_embedded_part_that_cannot_be_read_is_named():
    assert "application/rtf" in with_chunk("application/rtf", rb"{\rtf1 Within.}").warnings[0]


@pytest.mark.parametrize(
    "value, form, shown",
    [
        (-500, '#,##0 "Cr";#,##0 "Dr"', "500 Dr"),
        (500, '#,##0 "Cr";#,##0 "Dr"', "500 Cr"),
        (-0.05, '0%" up";0%" down"', "5% down"),
        (500, '[>=1000]0.0," kg";0" g"', "500 g"),
        (1250, '[>=1000]0.0," kg";0" g"', "1.25 kg"),
        (-5, '[>=1000]0.0," kg";0" g"', "-5 g"),
        (500, '[<1000]0" g";0.0," kg"', "500 g"),
        (0, '"Yes";"Yes";"No"', "No"),
        (1, '"Yes";;"No"', "Yes"),
        (2, '[=1]"one;";[=2]"two";General', "two"),
        (-5, '0" kg";[Red]0" kg"', "-5 kg"),
        (-5, '0" kg";\\-0" kg"', "-5 kg"),
        (-5, '0" kg";\\(0" kg"\\)', "-5 kg"),
        (-5, '0" kg";0', "-5"),
        (-5, "▲0;▼0", "▼5"),
        (5, '0" (net)"', "5 (net)"),
        (0, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_);_(@_)', "$0"),
        (0, '0;-0;"-"', "0"),
        (-1200, "#,##0.00\\ [$€-407];[Red]\\-#,##0.00\\ [$€-407]", "-1200 €"),
        (1234567, "#,##0,", "1234567"),
    ],
)
def test_a_number_takes_the_section_of_its_format_that_fits(value, form, shown):
    book = openpyxl.Workbook()
    book.active.cell(1, 1, value).number_format = form
    book.save("a.xlsx")
    assert stated(read_document(Path("a.xlsx"))) == shown


def rewritten(source, change):
    path = Path(f"b{Path(source).suffix}")
    with ZipFile(source) as given, ZipFile(path, "w") as made:
        for name in given.namelist():
            made.writestr(name, change(given.read(name)))
    return path


@pytest.mark.parametrize(
    "number, value, shown",
    [*((n, 45366, "2024-03-15") for n in (27, 31, 57, 58)), (32, 0.5, "12:00:00")],
)
def test_the_built_in_dates_of_east_asia_are_dates(number, value, shown):
    book = openpyxl.Workbook()
    book.active["A1"] = "Due"
    book.active.cell(2, 1, value).number_format = "0.00"
    book.save("a.xlsx")
    path = rewritten("a.xlsx", lambda xml: xml.replace(b'numFmtId="2"', b'numFmtId="%d"' % number))
    assert stated(read_document(path)).endswith(shown)
    assert str(read_table(path).rows[0]["Due"]) == shown


def test_a_file_may_redefine_such_a_format():
    book = openpyxl.Workbook()
    book.active.cell(1, 1, 45366).number_format = '0" kg"'
    book.save("a.xlsx")
    path = rewritten("a.xlsx", lambda xml: xml.replace(b'numFmtId="164"', b'numFmtId="31"'))
    assert stated(read_document(path)) == "45366 kg"


@pytest.mark.parametrize("name", ["agreement.docx", "deck.pptx", "budget.xlsx"])
def test_strict_open_xml_reads_the_same(name):
    usual = rb"http://schemas.openxmlformats.org/(officeDocument|\w+ml)/2006/"
    path = rewritten(
        SAMPLES / name, lambda xml: re.sub(usual, rb"http://purl.oclc.org/ooxml/\1/", xml)
    )
    assert sections(read_document(path)) == sections(read_document(SAMPLES / name))
    if name.endswith("xlsx"):
        assert read_table(path).rows == read_table(SAMPLES / name).rows


@pytest.mark.parametrize(
    "header, text",
    [
        *(
            (b"To: " + each.encode(), f"To: {each}")
            for each in ("a@", '"', "<a@[b", ".:;x", "a:b;c")
        ),
        (b"To: ann@example.org; Bo <bo@example.org>", "To: ann@example.org; Bo <bo@example.org>"),
        (b"To: ann@example.org\nTo: bo@example.org", "To: ann@example.org, bo@example.org"),
        (
            b"Bcc: a@b.org\nreply-to: c@d.org\nSender: e",
            "Sender: e\nReply-To: c@d.org\nBcc: a@b.org",
        ),
        (b"From: M\xfcller\nContent-Type: text/plain; charset=iso-8859-1", "From: Müller"),
        (b"From: Hans M\xfcller <hans@example.org>", "From: Hans Müller <hans@example.org>"),
        ("From: Müller\nContent-Type: text/plain; charset=latin1".encode(), "From: Müller"),
        (b"Subject: =?gb2312?B?1uzpRrv5?=", "Subject: 朱镕基"),
        (b"Subject: Re: =?utf-8?Q?Caf=C3?=\n =?UTF-8?Q?=A9_au?= lait", "Subject: Re: Café au lait"),
        (b"Subject: =?utf-8?B?a?=", "Subject: =?utf-8?B?a?="),
        (b"Date: the first of May", "Date: the first of May"),
        (b"Subject: A\nContent-Type: text/plain; x*\nMessage-ID: <[", "Subject: A"),
    ],
)
def test_a_mails_headers_keep_their_words(header, text):
    Path("a.eml").write_bytes(header + b"\n\nBody.")
    assert stated(read_document(Path("a.eml"))) == f"{text}\n\nBody."
