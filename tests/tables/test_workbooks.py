"""A workbook that a person has worked on is updated in place."""

from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font, PatternFill
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

from tests.tables.desk import KINDS, column, without


@pytest.fixture
def desk(book_desk):
    """The amounts are in C2 to C4, and O is the first free column."""
    for number, name in enumerate("bcd", 1):
        book_desk.record(name, amount=number)
    book_desk.run()
    return book_desk


def opened():
    return openpyxl.load_workbook("out.xlsx")


def test_formulas_formats_and_sheets_stay_beside_a_new_row(desk):
    with desk.workbook() as book:
        page = book["Table"]
        for place, cell in enumerate(["double", "=C2*2", "=C3*2", "=C4*2"], 1):
            page[f"O{place}"] = cell
        page["B2"].font, page["B2"].comment = Font(bold=True), Comment("Ask again", "")
        page["C3"], page["C3"].fill = 7, PatternFill("solid", fgColor="00FF00")
        page["C4"].number_format, page.column_dimensions["B"].width = "0.000", 33
        book.create_sheet("Sums").append(["=SUM(Table!C:C)", "=SUM(Table!C2:C4)"])
    desk.record("a", amount=4)
    for said in (True, False):
        assert desk.run().marks == [{}, {}, {"amount": "edited"}, {}]
        assert ("ends before the new rows: Sums!B1." in desk.said) == said
    page = opened()["Table"]
    assert [(row["file"][8], row["amount"], row["double"]) for row in desk.rows()] == [
        ("b", 1, "=C2*2"),
        ("c", 7, "=C3*2"),
        ("d", 3, "=C4*2"),
        ("a", 4, "=C5*2"),
    ]
    assert list(opened()["Sums"].values) == [("=SUM(Table!C:C)", "=SUM(Table!C2:C4)")]
    assert (page["B2"].font.b, page["B2"].comment.text) == (True, "Ask again")
    assert (page["C3"].fill.fgColor.rgb, page["C5"].number_format) == ("0000FF00", "0.000")
    assert (page.column_dimensions["B"].width, page.auto_filter.ref) == (33, "A1:N5")
    assert (4, "records/a.txt") in [line[:2] for line in opened()["Evidence"].values]
    desk.run(again=4)
    assert ["Record <a>" in call.prompt for call in desk.world.calls()] == [True]


def test_references_follow_when_a_row_and_a_column_go(desk):
    with desk.workbook() as book:
        page = book["Table"]
        page["A6"], page["C6"], page["A8"] = "Total", "=SUM(C2:C4)", "Signed"
        page.merge_cells("A8:C8")
        page.row_dimensions[4].hidden = True
        page.conditional_formatting.add("C2:C4", CellIsRule(">", ["$C$4"], font=Font(b=True)))
        book.defined_names["last"] = DefinedName("last", attr_text="Table!$C$4")
        chart = BarChart()
        chart.add_data(Reference(page, 3, 2, 3, 4))
        book.create_sheet("Sums").add_chart(chart)
        book["Sums"].append(['=Table!C4&"C4"&C4', "=LOG10('Table'!C3)", "=Table!C2"])
    Path("records/b.txt").unlink()
    desk.run(kinds=without([KINDS], "text")[0])
    book = opened()
    assert [line[:2] for line in book["Table"].values][1:5] == [
        ("records/c.txt", 2),
        ("records/d.txt", 3),
        (None, None),
        ("Total", "=SUM(B2:B3)"),
    ]
    page = book["Table"]
    assert next(book["Sums"].values) == ('=Table!B3&"C4"&C4', "=LOG10('Table'!B2)", "=Table!#REF!")
    assert (str(page.merged_cells), page.row_dimensions[3].hidden) == ("A7:B7", True)
    (formats,) = page.conditional_formatting
    assert (str(formats.sqref), formats.rules[0].formula) == ("B2:B3", ["$B$3"])
    assert book.defined_names["last"].attr_text == "Table!$B$3"
    assert book["Sums"]._charts[0].series[0].val.numRef.f == "'Table'!$B$2:$B$3"


def test_a_title_a_renamed_sheet_and_a_table_style_stay_with_a_new_field(desk):
    with desk.workbook() as book:
        page = book["Table"]
        page.insert_rows(1)
        page.title, page["A1"], page["C3"], page.auto_filter.ref = "Deals", "Mine", "=1+1", None
        page.add_table(Table(displayName="Deals", ref="A2:N5"))
    desk.record("e")
    desk.facts = {name: facts | {"more": "new"} for name, facts in desk.facts.items()}
    filled = desk.run(kinds=KINDS | {"more": {"type": "string"}})
    page = opened()["Deals"]
    assert (filled.marks[0], page["A1"].value, page["C3"].value) == (
        {"amount": "edited"},
        "Mine",
        "=1+1",
    )
    assert [cell.value for cell in page["E"]][1:] == ["more", *["new"] * 4]
    assert (page.tables["Deals"].ref, page.tables["Deals"].column_names[4]) == ("A2:O6", "more")


def test_what_cannot_be_kept_is_named_and_set_aside(desk):
    with desk.workbook() as book:
        book["Evidence"]["M2"] = "Checked"
    with ZipFile("out.xlsx", "a") as parts:
        parts.writestr("xl/slicers/slicer1.xml", "<slicers/>")
    before = Path("out.xlsx").read_bytes()
    desk.run()
    assert (Path("out.xlsx").read_bytes(), desk.said) == (before, "")
    desk.record("e")
    desk.run()
    first, second = desk.said.splitlines()
    assert "cannot keep slicers, your changes to the sheet 'Evidence'" in first
    assert "out.earlier-1.xlsx" in second
    assert Path("out.earlier-1.xlsx").read_bytes() == before


def test_a_new_format_is_no_edit_and_a_hidden_cell_is_read(desk):
    with desk.workbook() as book:
        page = book["Table"]
        page["C2"].number_format, page["D2"].number_format = "yyyy-mm-dd", "General"
        page["C3"] = 99
        page.row_dimensions[3].hidden = page.column_dimensions["N"].hidden = True
    filled = desk.run()
    assert (column(filled, "amount"), filled.marks) == ([1, 99, 3], [{}, {"amount": "edited"}, {}])
    assert opened()["Table"].column_dimensions["N"].hidden
