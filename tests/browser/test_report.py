from pathlib import Path

from click.testing import CliRunner
from playwright.sync_api import expect

from groundwire.cli import main
from groundwire.schemas.settings import load_settings
from groundwire.spreadsheets import table_of
from groundwire.tables.assembling import assemble
from groundwire.tables.review import write_report
from tests.browser.visitor import Visitor
from tests.documents.test_pdf import at, write_pdf
from tests.notebooks.test_html import result
from tests.release.scene import flags
from tests.standins.search import page
from tests.standins.world import QUESTION, QUOTE, answer
from tests.test_views import PARTS, in_a_workbook

MARKUP = "</script><!--<img src=x onerror=alert(1)>"


def test_a_cell_shows_its_quote_on_its_page_and_doubtful_rows_can_come_first(office, tab):
    Path("contracts/3.txt").unlink()
    second = [at(60, 700, "It was signed on 2031-03-03."), at(60, 400, "The fee is 12 euros.")]
    write_pdf(Path("contracts/3.pdf"), [at(60, 700, "The buyer is Buyer3.")], second)
    Path("contracts/4.pdf").write_text("Not a PDF")
    office.lie("Buyer3", fee="77")
    office.extract(report="report.html", verifier="model", context_tokens=4000)
    tab.goto(Path("report.html").resolve().as_uri())
    expect(tab.locator("mark")).to_have_text("The buyer is Buyer1.")
    expect(tab.locator(".summary > *")).to_have_text(
        ["4 rows", "supported 8", "withheld 1", "failed 1"]
    )

    tab.get_by_label("Doubtful first").check()
    expect(tab.locator("tbody th").first).to_have_text("contracts/3.pdf")
    tab.get_by_role("button", name="Next to check").click()
    expect(tab.locator(".said del")).to_have_text("77")
    tab.keyboard.press("ArrowRight")
    expect(tab.locator("figcaption")).to_have_text("3.pdfpage 2")
    image, box = (tab.locator(name).bounding_box() for name in (".sheet img", ".box"))
    assert tab.locator(".sheet img").evaluate("image => image.naturalHeight") == 1500
    assert 0.02 < (box["x"] - image["x"]) / image["width"] < 0.045
    assert 0.11 < (box["y"] - image["y"]) / image["height"] < 0.125

    tab.get_by_role("rowheader", name="contracts/4.pdf").click()
    expect(tab.get_by_role("alert")).to_contain_text("cannot be read as a PDF")


def test_a_long_table_is_drawn_as_it_is_reached_and_a_list_opens_at_its_weakest(tab):
    def listing(confidence):
        claims = [
            {"path": f"/{n}", "value": n, "verdict": "supported", "confidence": sure}
            for n, sure in enumerate((0.9, confidence))
        ]
        quoted = result(output=[0, 1])
        return result(output=[0, 1], claims=[c | {"citations": quoted.citations} for c in claims])

    table = table_of({"id": f"Row {n}"} for n in range(200))
    results = [listing(0.6 if n == 150 else 0.95) for n in range(200)]
    write_report(Path("r.html"), "", assemble(table, results, list[int], load_settings()), None)
    tab.goto(Path("r.html").resolve().as_uri())
    rows = tab.locator("tbody tr")
    assert 10 < rows.count() < 40
    tab.locator(".scroller").evaluate("list => list.scrollTo(0, list.scrollHeight)")
    expect(tab.get_by_role("rowheader", name="Row 199")).to_be_in_viewport()
    tab.get_by_role("button", name="Next to check").click()
    expect(tab.locator(".evidence h3")).to_have_text("Row 150 · answer")
    expect(tab.locator("[aria-selected]")).to_be_in_viewport(ratio=0.9)
    expect(tab.locator("details[open] .badge")).to_have_text("doubtful 60%")
    tab.locator("summary").first.click()
    expect(tab.locator("mark")).to_have_count(2)
    tab.get_by_label("Filter rows").fill("row 199")
    expect(rows).to_have_count(1)


def test_an_answer_has_a_report_in_which_text_stays_text(world, tab):
    world.search.results = [page(f"🗼 {MARKUP} {QUOTE}", "https://a.example/", MARKUP)]
    world.say(answer(f"634 m {MARKUP}"))
    given = ["ask", QUESTION + MARKUP, "--report=report.html", *flags(world.settings())]
    assert CliRunner().invoke(main, given, catch_exceptions=False).exit_code == 0
    tab.goto(Path("report.html").resolve().as_uri())
    expect(tab.locator("h1")).to_have_text(QUESTION + MARKUP)
    expect(tab.locator("li .value")).to_have_text(f"634 m {MARKUP}")
    assert tab.locator("mark").text_content() == QUOTE
    expect(tab.get_by_role("link")).to_have_attribute("href", "https://a.example/")
    expect(tab.locator("img")).to_have_count(0)


def test_formulas_rivals_dates_papers_and_coverage_are_shown(tab, monkeypatch):
    in_a_workbook(monkeypatch)
    tab.goto(Path("out.html").resolve().as_uri())
    expect(tab.locator("tbody th")).to_have_text("Apartly read")
    tab.get_by_text("Not read whole").click()
    shown = tab.locator(".evidence").inner_text()
    tab.get_by_role("button", name="Next to check").click()
    shown += tab.locator(".evidence").inner_text()
    assert [part for part in PARTS if part not in shown] == []
    Visitor(tab).is_accessible()


def test_a_cells_highlight_shows_its_headers_in_the_page_and_the_report(world, tab, visit):
    rows = [("Item", "2030", "2031"), ("Sales", "3,980", "4,310"), ("Costs", "1,200", "1,350")]
    cells = [at(60 + 150 * x, 700 - 20 * y, t) for y, r in enumerate(rows) for x, t in enumerate(r)]
    write_pdf(Path("year.pdf"), cells)
    Path("year.md").write_text("|Item|2030|2031|\n|-|-|-|\n|Sales|3,980|4,310|\n\n" + MARKUP)
    world.replies["answer"] = lambda call: answer({"sales": 4310}, "4,310")
    me = visit(verifier="off")
    me.add_files("year.pdf", "year.md")
    me.add_fields(sales="Number")
    me.run()
    me.cell("year.md", "sales").click()
    expect(me.find(".reader mark.header")).to_have_text(["2031", "Sales"])
    me.is_accessible()
    me.cell("year.pdf", "sales").click()
    expect(me.find(".reader .box.header")).to_have_count(2)
    expect(me.find(".headers")).to_have_text("Under: Sales · 2031")
    tab.goto(Path(me.download("Report")).resolve().as_uri())
    expect(me.find(".frame .box.header")).to_have_count(2)
