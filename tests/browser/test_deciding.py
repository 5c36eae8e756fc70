"""Reviewing a table to its end, and taking it elsewhere."""

import json
import re
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from PIL import ExifTags, Image, ImageDraw
from playwright.sync_api import expect

from groundwire.cli import main
from groundwire.schemas.claims import Rival
from groundwire.server.service import Service
from tests.browser.visitor import Deals, Visitor
from tests.release.scene import flags
from tests.standins.world import answer
from tests.tables.office import read_csv
from tests.tables.test_evidence import lines


@pytest.fixture
def deals(world):
    return Deals(world)


@pytest.fixture
def disputes(monkeypatch):
    """Cy's fee comes back as sources that disagree give it."""
    extract = Service.extract

    async def disputing(*arguments):
        result = await extract(*arguments)
        for claim in (each for each in result.claims if each.value == 30):
            claim.verdict, claim.withheld, result.output["fee"] = "disputed", True, None
            claim.rivals = [Rival(value=3, citations=claim.citations)]
        return result

    monkeypatch.setattr(Service, "extract", disputing)


def test_each_kind_of_decision_outlives_a_reload_a_second_run_and_a_download(
    deals, disputes, tab, visit
):
    me = visit()
    me.read("a.pdf", "b.txt", "c.txt")
    expect(me.find(".left")).to_have_text("5 left to check")
    me.cell("a.pdf", "buyer").click()
    me.press("c", "n")
    expect(me.find(".evidence h3")).to_have_text("a.pdf · signed")
    expect(me.find(".about figcaption")).to_have_text("a.pdfpage 2")
    expect(me.find(".reader .box.quote").first).to_be_in_viewport()
    me.press("f")
    tab.keyboard.type("14 march")
    me.press("Tab", "Tab", "Tab", "Shift+ArrowRight")
    expect(me.find(".use")).to_have_text("Use “14 March 2031.”")
    me.is_accessible()
    me.press("Enter")
    me.shows("a.pdf", "signed", "2031-03-14")
    me.press("n", "a", "n", "x", "n")
    me.shows("c.txt", "fee", "30disputed, 1 rival")
    me.is_accessible()
    me.press("2", "n", "Enter")
    tab.keyboard.type("1 May 2031")
    me.press("Enter")
    expect(me.find(".left")).to_have_text("Nothing left to check")

    decided = {
        ("a.pdf", "buyer"): ("Al", "confirmed"),
        ("a.pdf", "signed"): (datetime(2031, 3, 14), "selected"),
        ("b.txt", "fee"): (77, "accepted"),
        ("b.txt", "signed"): (None, "absent"),
        ("c.txt", "fee"): (3, "chosen"),
        ("c.txt", "signed"): (datetime(2031, 5, 1), "edited"),
    }

    def are_shown(who):
        for (file, column), (value, kind) in decided.items():
            who.shows(file, column, f"{str(value or '')[:10]}(confirmed )?{kind}")

    me.kept()
    me.reload()
    are_shown(me)
    deals.asked()
    me.add_fields(months="Whole number")
    me.run()
    assert deals.asked() == [("Al", "months"), ("Bo", "months"), ("Cy", "months")]
    are_shown(me)

    book = openpyxl.load_workbook(me.download("Excel"))
    table = {row["file"]: row for row in lines(book["Table"])}
    evidence = {(e["file"], e["field"], e["verdict"]): e for e in lines(book["Evidence"])}
    for (file, column), (value, kind) in decided.items():
        assert table[file][column] == evidence[file, column, kind]["value"] == value
    selected = evidence["a.pdf", "signed", "selected"]
    assert (selected["quote"], selected["link"], selected["page"]) == ("14 March 2031.", "a.pdf", 2)
    assert ("a.pdf", "fee", "supported") in evidence

    report = Visitor(tab.context.new_page())
    report.tab.goto(Path(me.download("Report")).resolve().as_uri())
    are_shown(report)
    report.is_accessible()

    for file, column in decided:
        me.cell(file, column).click()
        me.press("u")
    me.kept()
    me.reload()
    expect(me.find(".left")).to_have_text("5 left to check")
    me.shows("a.pdf", "buyer", "Alsupported")


def test_undoing_goes_back_one_decision_at_a_time(deals, visit):
    me = visit()
    me.read("a.pdf", "b.txt")
    me.correct("b.txt", "fee", "20")
    me.shows("b.txt", "fee", "20edited")
    me.press("x", "ArrowUp", "c", "Control+z", "Control+z")
    me.shows("a.pdf", "fee", "10supported")
    me.shows("b.txt", "fee", "20edited")


def test_corrections_in_two_tabs_both_stand(deals, tab, visit):
    me = visit()
    me.read("a.pdf", "b.txt")
    other = Visitor(tab.context.new_page())
    other.tab.add_init_script("BroadcastChannel = class { postMessage() {} }")  # As if asleep.
    other.tab.goto(tab.url)
    other.find("#jobs .open").click()
    other.shows("b.txt", "fee", "77")
    me.correct("b.txt", "fee", "20")
    me.shows("b.txt", "fee", "20")
    other.correct("b.txt", "buyer", "Bob")
    other.shows("b.txt", "buyer", "Bob")
    other.kept()
    other.tab.close()
    me.reload()
    me.shows("b.txt", "fee", "20")
    me.shows("b.txt", "buyer", "Bob")

    awake = Visitor(tab.context.new_page())
    awake.tab.goto(tab.url)
    awake.find("#jobs .open").click()
    awake.shows("a.pdf", "fee", "10")
    me.correct("a.pdf", "fee", "11")
    awake.shows("a.pdf", "fee", "11")


def test_a_table_grows_by_a_file_and_a_field_and_only_what_is_new_is_asked(deals, visit):
    me = visit()
    me.read("b.txt")
    me.find(".choice", has_text="fee").click()
    me.tab.get_by_label("Correct this value").fill("20")
    me.press("Enter")
    expect(me.find(".choice .edited")).to_be_visible()
    deals.asked()
    me.add_files("b.txt", "c.txt")
    me.add_fields(months="Whole number")
    me.run("text=Update the table")
    assert deals.asked() == [("Bo", "months"), ("Cy", "buyer", "fee", "signed", "months")]
    me.shows("b.txt", "fee", "20edited")
    expect(me.find("#jobs li")).to_have_count(1)

    me.button("Remove b.txt").click()
    me.run()
    expect(me.find("#remarks")).to_contain_text("1 decision on fields or files that you removed")
    me.add_files("b.txt")
    me.run()
    me.shows("b.txt", "fee", "20edited")
    assert deals.asked() == []

    me.button("Remove b.txt").click()
    me.run()
    Path("b.txt").write_text(Path("b.txt").read_text() + " It was revised.")
    me.add_files("b.txt")
    me.run()
    assert [each[0] for each in deals.asked()] == ["Bo"]


def test_a_file_that_was_out_while_the_fields_changed_gets_the_new_ones(deals, visit):
    me = visit()
    me.read("b.txt", "c.txt")
    me.correct("b.txt", "fee", "20")
    me.shows("b.txt", "fee", "20edited")
    deals.asked()
    me.button("Remove b.txt").click()
    me.add_fields(months="Whole number")
    me.run()
    assert deals.asked() == [("Cy", "months")]
    me.kept()
    me.reload()
    me.add_files("b.txt")
    me.run()
    assert deals.asked() == [("Bo", "months")]
    rows = [(row["file"], row["fee"], row["months"]) for row in me.sheet("Table")]
    assert sorted(rows) == [("b.txt", 20, 9), ("c.txt", 30, 3)]


@pytest.mark.slow
@pytest.mark.ci
def test_a_photo_is_shown_upright_with_its_quote_and_its_words_can_be_selected(deals, tab, visit):
    photo = Image.new("L", (700, 240), "white")
    for top, words in ((30, "The buyer is Al."), (150, "Signed: 14 March 2031")):
        ImageDraw.Draw(photo).text((40, top), words, font_size=40)
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    photo.rotate(90, expand=True).save("a.jpg", exif=exif)
    me = visit()
    me.read("a.jpg", "c.txt")
    me.cell("a.jpg", "buyer").click()
    sheet, box = (me.find(f".reader {e}").bounding_box() for e in ("img", ".box.quote"))
    assert sheet["width"] > 2 * sheet["height"]
    assert (box["x"] - sheet["x"]) / sheet["width"] == pytest.approx(40 / 700, abs=0.03)
    assert (box["y"] - sheet["y"]) / sheet["height"] == pytest.approx(35 / 240, abs=0.06)
    me.is_accessible()

    me.cell("a.jpg", "signed").click()
    tab.get_by_label("Find in the document").fill("14 march 2031")
    me.button("Use “14 March 2031”").click()
    me.shows("a.jpg", "signed", "2031-03-14selected")
    selected = next(each for each in me.sheet("Evidence") if each["verdict"] == "selected")
    assert (selected["quote"], selected["link"]) == ("14 March 2031", "a.jpg")


def test_words_in_a_number_or_a_date_are_refused_and_a_replaced_value_says_so(deals, tab, visit):
    me = visit()
    me.read("a.pdf", "b.txt")
    for column, words, meant in (("signed", "soon", "3/14/2031"), ("fee", "a lot", "€1,250")):
        me.correct("a.pdf", column, words)
        expect(me.find(".correction [role=alert]")).to_contain_text(f"“{words}” is not")
        expect(tab.get_by_label("Correct this value")).to_have_value(words)
        expect(me.cell("a.pdf", column)).not_to_contain_text("edited")
        tab.get_by_label("Correct this value").fill(meant)
        me.press("Enter")
        expect(me.cell("a.pdf", column)).to_contain_text("edited")
    evidence = [e for e in read_csv(me.download("Evidence CSV")) if e["file"] == "a.pdf"]
    assert [(e["field"], e["value"], e["verdict"]) for e in evidence[1:]] == [
        ("fee", "10", "replaced"),
        ("fee", "1250", "edited"),
        ("signed", "2031-03-14", "edited"),
    ]


def test_an_empty_cell_opens_its_document_whose_words_the_pointer_selects(deals, tab, visit):
    me = visit()
    me.read("a.pdf", "b.txt")
    me.cell("b.txt", "signed").click()
    expect(me.find(".about")).to_contain_text("The sources may still hold one")
    expect(me.find(".reader")).to_contain_text("It lasts 9 months.")
    me.is_accessible()
    me.cell("b.txt", "buyer").click()
    me.find(".reader mark.quote").dblclick(position={"x": 40, "y": 8})
    me.button("Use “buyer”").click()
    me.shows("b.txt", "buyer", "buyerselected")

    me.cell("a.pdf", "buyer").click()
    expect(me.find(".reader .drawn").first).to_contain_text("The buyer is Al.")
    box = me.find(".reader .box.quote").bounding_box()
    middle = box["y"] + box["height"] / 2
    tab.mouse.move(box["x"] + 2, middle)
    tab.mouse.down()
    tab.mouse.move(box["x"] + box["width"] / 2, middle)
    tab.mouse.up()
    expect(me.find(".use")).to_have_text("Use “The buyer”")
    me.button("Zoom in").click()
    assert me.find(".reader .box.quote").bounding_box()["width"] > 1.2 * box["width"]
    expect(me.find(".where")).to_have_text("Page 1 of 2")


def test_rows_and_choices_are_defined_tried_corrected_saved_and_exported(world, tab, visit):
    text = "The order is paid. It has 2 pens and 5 cups."
    items = [{"thing": "pens", "count": 2}, {"thing": "cups", "count": 5}]
    world.replies["answer"] = lambda call: answer({"state": "paid", "items": items}, text)
    for name in "ab":
        Path(f"{name}.txt").write_text(text)
    me = visit()
    me.add_files("a.txt", "b.txt")
    me.add_fields(state="Choice", items="List of rows")
    tab.get_by_label("Field choices").first.fill("paid, open")
    for name, kind in (("thing", "Text"), ("count", "Whole number")):
        me.button("+ Add a column").click()
        tab.keyboard.type(name)
        tab.get_by_label("Column type").last.select_option(kind)
    me.run("#trial")
    assert len(world.calls()) == 1
    me.run("text=Go on with 1 row")

    me.cell("a.txt", "state").click()
    tab.get_by_label("Correct this value").select_option("open")
    me.button("Save").click()
    me.shows("a.txt", "state", "openedited")
    me.cell("a.txt", "items").click()
    me.button("Remove item 1").click()
    me.button("+ Add a row").click()
    tab.keyboard.type("mugs")
    tab.get_by_label("Item 3, count").fill("a few")
    me.press("Enter")
    expect(me.find("#fault")).to_contain_text("“a few” is not one number")
    me.is_accessible()
    tab.get_by_label("Item 3, count").fill("7")
    me.press("Enter")
    me.shows("a.txt", "items", "2 rowsedited")
    assert me.sheet("Table")[0]["items"] == "thing: cups, count: 5\nthing: mugs, count: 7"
    assert json.loads(read_csv(me.download("CSV"))[1]["items"]) == items

    tab.once("dialog", lambda asking: asking.accept("Orders"))
    me.button("Save these fields").click()
    expect(me.find("#sets")).to_have_value("own:Orders")
    me.button("New").click()
    me.find("#sets").select_option("Orders")
    expect(tab.get_by_label("Column name").last).to_have_value("count")
    schema = me.download("Export these fields")
    given = ["extract", "a.txt", f"--schema={schema}", *flags(world.settings(hops=1))]
    assert json.loads(CliRunner().invoke(main, given).stdout)["items"] == items
    for name in ("Invoice", "Receipt", "Contract", "Paper"):
        me.find("#sets").select_option(name)
        assert len(json.loads(Path(me.download("Export these fields")).read_text())["required"]) > 3


def test_a_workbook_goes_from_the_page_to_the_command_and_back(deals, world, tab, visit):
    me = visit()
    me.read("a.pdf", "b.txt")
    me.correct("b.txt", "fee", "20")
    me.shows("b.txt", "fee", "20")
    me.press("ArrowLeft", "c")
    Path("deals").mkdir()
    for name in ("a.pdf", "b.txt", "c.txt"):
        Path(name).rename(f"deals/{name}")
    Path(me.download("Excel")).rename("deals.xlsx")
    deals.asked()
    settings = flags(world.settings(hops=1, retries=0))
    assert CliRunner().invoke(main, ["extract", "deals", "-odeals.xlsx", *settings]).exit_code == 0
    assert deals.asked() == [("Cy", "buyer", "fee", "signed")]
    book = openpyxl.load_workbook("deals.xlsx")
    book["Table"]["C4"] = 33
    book["Table"]["Z1"], book["Table"]["Z2"] = "note", "seen"
    book.save("deals.xlsx")

    me.find("#book").set_input_files("deals.xlsx")
    expect(me.find("#title")).to_have_text("deals")
    me.shows("b.txt", "fee", "20edited")
    me.shows("b.txt", "buyer", "Boconfirmed")
    me.shows("c.txt", "fee", "33edited")
    me.correct("a.pdf", "fee", "11")
    me.shows("a.pdf", "fee", "11")
    me.add_files(*map(str, sorted(Path("deals").iterdir())))
    expect(me.find(".reader .box.quote")).to_be_visible()
    me.add_fields(months="Whole number")
    me.run()
    assert deals.asked() == [("Al", "months"), ("Bo", "months"), ("Cy", "months")]

    Path(me.download("Excel")).replace("deals.xlsx")
    assert CliRunner().invoke(main, ["extract", "deals", "-odeals.xlsx", *settings]).exit_code == 0
    rows = lines(openpyxl.load_workbook("deals.xlsx")["Table"])
    shown = [(re.sub(".*/", "", e["file"]), e["fee"], e["months"], e["note"]) for e in rows]
    assert shown == [("a.pdf", 11, 6, "seen"), ("b.txt", 20, 9, None), ("c.txt", 33, 3, None)]
    assert deals.asked() == []
