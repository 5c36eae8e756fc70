from pathlib import Path

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import RGBColor
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Color, Font, PatternFill
from openpyxl.worksheet.table import Table
from pptx.dml.color import RGBColor as SlideColour
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.util import Inches, Pt

from groundwire.documents.reading import read_document
from groundwire.runtime.events import withholding
from groundwire.spreadsheets import read_table
from tests.documents.test_office import run
from tests.documents.test_unseen_html import FALSE, TRUE, assert_left_out
from tests.documents.views import stated

WHITE = '<w:color w:val="FFFFFF"/>'
NAVY = '<w:shd w:val="clear" w:fill="000080"/>'


def word(*blocks, change=None):
    document = docx.Document()
    body = parse_xml(f"<w:body {nsdecls('w', 'w14', 'wp', 'r')}>{''.join(blocks)}</w:body>")
    document.element.body[:0] = list(body)
    if change:
        change(document)
    document.save("a.docx")
    return read_document(Path("a.docx"))


def paragraph(text, style="", properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{run(text, style)}</w:p>"


def in_table(inside, cell="", row="", table=""):
    cells = f"<w:trPr>{row}</w:trPr><w:tc><w:tcPr>{cell}</w:tcPr>{inside}</w:tc>"
    return f"<w:tbl><w:tblPr>{table}</w:tblPr><w:tr>{cells}</w:tr></w:tbl>"


def in_box(inside, hidden=0):
    shape = f'<wp:docPr hidden="{hidden}"/><w:txbxContent>{inside}</w:txbxContent>'
    return f"<w:p><w:r><w:drawing><wp:anchor>{shape}</wp:anchor></w:drawing></w:r></w:p>"


def add_styles(document):
    document.styles.add_style("Gone", 1).font.hidden = True
    document.styles.add_style("Pale", 2).font.color.rgb = RGBColor(255, 255, 254)


@pytest.mark.parametrize(
    "block",
    [
        paragraph(FALSE, "<w:vanish/>"),
        paragraph(FALSE, "<w:dstrike/>"),
        paragraph(FALSE, WHITE),
        paragraph(FALSE, '<w:color w:val="000000" w:themeColor="background1"/>'),
        paragraph(FALSE, '<w:sz w:val="2"/>'),
        paragraph(FALSE, '<w:w w:val="1"/>'),
        paragraph(FALSE, '<w:highlight w:val="black"/>'),
        paragraph(FALSE, '<w:color w:val="000080"/>', NAVY),
        paragraph(FALSE, "<w14:textFill><w14:noFill/></w14:textFill>"),
        paragraph(FALSE, '<w:rStyle w:val="Pale"/>'),
        paragraph(FALSE, properties='<w:pStyle w:val="Gone"/>'),
        f"<w:p><w:del><w:r><w:delText>{FALSE}</w:delText></w:r></w:del></w:p>",
        in_table(paragraph(FALSE, WHITE)),
        in_table(paragraph(FALSE, '<w:color w:val="000080"/>'), cell=NAVY),
        in_table(paragraph(FALSE), row="<w:hidden/>"),
        in_box(paragraph(FALSE), hidden=1),
    ],
)
def test_word_leaves_out_hidden_text(block):
    assert_left_out(word(paragraph(TRUE), block, change=add_styles))


def test_a_header_that_is_switched_off_is_left_out():
    def add_header(document):
        document.sections[0].first_page_header.paragraphs[0].text = FALSE

    assert_left_out(word(paragraph(TRUE), change=add_header))


@pytest.mark.parametrize(
    "block",
    [
        paragraph(TRUE, WHITE + NAVY),
        paragraph(TRUE, WHITE, NAVY),
        paragraph(TRUE, properties='<w:shd w:val="clear" w:fill="000000"/>'),
        paragraph(TRUE, WHITE + '<w:highlight w:val="black"/>'),
        paragraph(TRUE, '<w:color w:val="808080" w:themeColor="background1" w:themeShade="80"/>'),
        paragraph(TRUE, '<w:vanish w:val="0"/>', '<w:pStyle w:val="Gone"/>'),
        paragraph(TRUE) + paragraph(" ", WHITE),
        in_table(paragraph(TRUE, WHITE), cell=NAVY),
        in_table(paragraph(TRUE, WHITE), table='<w:tblStyle w:val="DarkList"/>'),
        in_box(paragraph(TRUE, WHITE)),
    ],
)
def test_word_reads_unusual_text_that_shows(block):
    document = word(block, change=add_styles)
    assert (stated(document), document.warnings) == (TRUE, ())


def slides(change):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    for top, text in enumerate((TRUE, FALSE), 1):
        box = slide.shapes.add_textbox(Inches(1), Inches(2 * top), Inches(4), Inches(1))
        box.text = text
    change(slide, box, box.text_frame.paragraphs[0].runs[0].font)
    deck.save("a.pptx")
    return read_document(Path("a.pptx"))


def paint(fill, colour):
    fill.solid()
    fill.fore_color.rgb = SlideColour.from_string(colour)


def bar(slide, colour):
    shape = slide.shapes.add_shape(1, 0, Inches(3.5), Inches(9), Inches(2))
    paint(shape.fill, colour)
    return shape.element


@pytest.mark.parametrize(
    "change",
    [
        lambda slide, box, font: paint(font.fill, "FFFFFF"),
        lambda slide, box, font: setattr(font.color, "theme_color", MSO_THEME_COLOR.BACKGROUND_1),
        lambda slide, box, font: font.fill.background(),
        lambda slide, box, font: setattr(font, "size", Pt(1)),
        lambda slide, box, font: font._element.set("strike", "sngStrike"),
        lambda slide, box, font: (paint(box.fill, "112233"), paint(font.fill, "112233")),
        lambda slide, box, font: (
            paint(slide.background.fill, "EE0000"),
            paint(font.fill, "EE0000"),
        ),
        lambda slide, box, font: setattr(box, "left", Inches(20)),
        lambda slide, box, font: box.element.nvSpPr.cNvPr.set("hidden", "1"),
        lambda slide, box, font: bar(slide, "FFFFFF"),
    ],
)
def test_slides_leave_out_hidden_text(change):
    assert_left_out(slides(change))


@pytest.mark.parametrize(
    "ground",
    [
        lambda slide, box: paint(box.fill, "000000"),
        lambda slide, box: paint(slide.background.fill, "000080"),
        lambda slide, box: paint(slide.slide_layout.slide_master.background.fill, "000080"),
        lambda slide, box: box.element.addprevious(bar(slide, "000000")),
    ],
)
def test_white_on_a_dark_slide_is_read(ground):
    document = slides(lambda slide, box, font: (paint(font.fill, "FFFFFF"), ground(slide, box)))
    assert (stated(document), document.warnings) == (f"{TRUE}\n\n{FALSE}", ())


def workbook(change):
    book = openpyxl.Workbook()
    for row in (["Flat", "Town", "Rent"], ["A", "Ayr", 1450]):
        book.active.append(row)
    change(book.active)
    book.save("a.xlsx")
    return Path("a.xlsx")


def hidden_row(**how):
    def change(sheet):
        sheet.append(["A", "Ayr", 9875])
        for name, value in how.items():
            setattr(sheet.row_dimensions[3], name, value)

    return change


def hidden_columns(sheet):
    sheet["E1"], sheet["E2"] = "True rent", 9875
    sheet.column_dimensions.group("D", "F", hidden=True)


def hidden_sheet(sheet):
    other = sheet.parent.create_sheet("9875")
    other["A1"], other.sheet_state = 9875, "veryHidden"


def styled_cell(value=9875, **style):
    def change(sheet):
        for name, each in {"value": value, **style}.items():
            setattr(sheet["C3"], name, each)

    return change


@pytest.mark.parametrize(
    "change",
    [
        hidden_row(hidden=True),
        hidden_row(height=0.5),
        hidden_columns,
        hidden_sheet,
        styled_cell(font=Font(color="FFFFFF")),
        styled_cell(font=Font(color=Color(theme=0))),
        styled_cell(font=Font(color=Color(indexed=9))),
        styled_cell(fill=PatternFill("solid", "000000")),
        styled_cell(font=Font(size=1)),
        styled_cell(font=Font(strike=True)),
        styled_cell(number_format=";;;"),
        styled_cell("9875", number_format=";;;"),
        styled_cell(number_format="[White]0"),
        styled_cell(CellRichText(TextBlock(InlineFont(color="FFFFFF"), "9875"))),
    ],
)
def test_a_workbook_leaves_out_what_is_hidden_as_a_document_and_as_a_table(change):
    document = read_document(path := workbook(change))
    assert stated(document) == "Flat: A; Town: Ayr; Rent: 1450"
    with withholding() as events:
        assert read_table(path).rows == [{"Flat": "A", "Town": "Ayr", "Rent": 1450}]
    warning = "a.xlsx has hidden or struck-out text, which is left out."
    assert [*document.warnings] == [event["message"] for event in events] == [warning]


@pytest.mark.parametrize(
    "ground",
    [
        lambda sheet: setattr(sheet["C2"], "fill", PatternFill("solid", Color(theme=4))),
        lambda sheet: setattr(sheet["C2"], "fill", PatternFill("solid", Color(theme=0, tint=-0.5))),
        lambda sheet: sheet.add_table(Table(displayName="Rents", ref="A1:C2")),
        lambda sheet: sheet.conditional_formatting.add(
            "C1:C9", CellIsRule(">", ["0"], fill=PatternFill(bgColor="000000"))
        ),
    ],
)
def test_a_white_cell_on_a_dark_ground_is_read(ground):
    path = workbook(
        lambda sheet: (setattr(sheet["C2"], "font", Font(color="FFFFFF")), ground(sheet))
    )
    document = read_document(path)
    assert (stated(document), document.warnings) == ("Flat: A; Town: Ayr; Rent: 1450", ())
