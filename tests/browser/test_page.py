import re
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

from groundwire.models.reader import READER
from groundwire.server.app import create_app
from groundwire.server.limits import Limits
from groundwire.server.service import Service
from tests.documents.test_pdf import lines, write_pdf
from tests.standins.chat import Say, failure
from tests.standins.search import page
from tests.standins.service import serving_app
from tests.standins.world import NULL, QUESTION, QUOTE, URL, answer, verdicts
from tests.tables.office import read_csv
from tests.tables.test_evidence import lines as lines_of

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def visit(world, tab):
    """Starts a server, and opens its page."""
    with ExitStack() as stack:

        def start(token=None, limits=None, **changes):
            usual = {"verifier": "model", "hops": 1, "retries": 0, "context_tokens": 4000}
            service = Service(world.settings(**usual | changes), limits)
            tab.goto(stack.enter_context(serving_app(create_app(service, token))))
            return stack

        yield start
        tab.close()


def button(tab, name):
    return tab.get_by_role("button", name=name, exact=True)


def ask(tab, question=QUESTION):
    tab.get_by_label("Question").fill(question)
    tab.keyboard.press("Enter")


def add_fields(tab, **types):
    for name, kind in types.items():
        button(tab, "+ Add a field").click()
        tab.keyboard.type(name)
        tab.get_by_label("Field type").last.select_option(kind)


def downloaded(tab, name):
    with tab.expect_download() as waiting:
        button(tab, name).click()
    waiting.value.save_as(waiting.value.suggested_filename)
    return waiting.value.suggested_filename


def read_deals(call):
    buyer, fee = re.search(r"The buyer is (\w+)\. The fee is (\d+) euros\.", call.prompt).groups()
    values = {"buyer": buyer, "fee": 77 if buyer == "Bo" else int(fee), "signed": None}
    return answer(values, f"The buyer is {buyer}.", f"The fee is {fee} euros.")


def test_a_question_is_answered_with_its_quote_and_outlives_a_reload(world, tab, visit):
    world.search.results = [page(f"{QUOTE} See {MARKUP}", URL, MARKUP)]
    world.say(answer(f"634 metres {MARKUP}"), NULL)
    tab.set_viewport_size({"width": 360, "height": 700})
    visit()
    ask(tab)
    expect(tab.locator("#step")).to_contain_text("Done in")
    expect(tab.locator("#steps")).to_contain_text("Searching")
    tab.reload()
    expect(tab.locator(".choice .badge")).to_have_text(re.compile(r"\w+ \d+%"))
    tab.locator(".choice").press("Enter")
    expect(tab.locator("mark")).to_have_text(QUOTE)
    expect(tab.locator("mark")).to_be_in_viewport()
    expect(tab.get_by_role("link", name=MARKUP)).to_have_attribute("href", URL)
    assert tab.locator("main img").count() == 0
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    tab.keyboard.press("Escape")
    expect(tab.locator("mark")).to_be_hidden()

    ask(tab, "And how deep?")
    expect(tab.locator(".values")).to_contain_text("No answer.")
    tab.get_by_role("navigation").get_by_text(QUESTION).click()
    expect(tab.locator(".choice")).to_contain_text("634 metres")


def test_files_give_a_table_to_review_correct_and_download(world, tab, visit):
    world.replies |= {"answer": read_deals, "verify": verdicts(77)}
    write_pdf(Path("a.pdf"), lines("The buyer is Al. The fee is 10 euros."))
    Path("b.txt").write_text("The buyer is Bo. The fee is 20 euros.")
    Path("c.pdf").write_text("Not a PDF")
    visit()
    tab.locator("#picker").set_input_files(["a.pdf", "b.txt", "c.pdf"])
    add_fields(tab, buyer="Text", fee="Whole number", signed="Date")
    button(tab, "Read 3 files").click()
    expect(tab.locator("#step")).to_contain_text("Done in")
    expect(tab.locator("#troubles")).to_contain_text("c.pdf cannot be read as a PDF")
    expect(tab.locator("td.withheld span")).to_contain_text(["77", "withheld", "say otherwise"])
    expect(tab.locator("tbody .badge.doubtful")).to_have_count(0)
    tab.locator("td").get_by_text("Al", exact=True).click()
    expect(tab.locator(".sheet .box")).to_be_visible()

    for keys, text in ((("ArrowDown", "ArrowRight"), "20"), (("ArrowRight",), "2031-03-14")):
        for key in keys:
            tab.keyboard.press(key)
        tab.get_by_label("Correct this value").fill(text)
        tab.keyboard.press("Enter")
    workbook = downloaded(tab, "Excel")
    tab.reload()
    expect(tab.locator("td.edited .value")).to_have_text(["20", "2031-03-14"])

    book, shown = openpyxl.load_workbook(workbook), ("file", "fee", "signed", "status", "edited")
    assert [[row[name] for name in shown] for row in lines_of(book["Table"])] == [
        ["a.pdf", 10, None, "answered", None],
        ["b.txt", 20, datetime(2031, 3, 14), "answered", "fee\nsigned"],
        ["c.pdf", None, None, "failed", None],
    ]
    first = lines_of(book["Evidence"])[0]
    assert (first["quote"], first["link"], first["page"]) == ("The buyer is Al.", "a.pdf", 1)
    assert [row["fee"] for row in read_csv(downloaded(tab, "CSV"))] == ["10", "20", ""]
    assert "77" in [line["value"] for line in read_csv(downloaded(tab, "Evidence CSV"))]


def test_values_arrive_as_they_are_written_and_stopping_ends_the_call(world, tab, visit):
    whole = answer({"name": "Skytree", "height": 634})
    world.say(Say('{"answer": {"name": "Skytree", "hei', ending="stall"), whole)
    visit()
    add_fields(tab, name="Text", height="Number")
    ask(tab)
    expect(tab.locator(".working .value")).to_have_text("Skytree")
    button(tab, "Stop").click()
    expect(tab.locator(".values")).to_have_text("The run was stopped before this was answered.")
    assert world.calls()[0].over.wait(10)
    button(tab, "Try again").click()
    expect(tab.locator(".answered .value")).to_have_text(["Skytree", "634"])


def test_errors_name_their_cure(world, tab, visit):
    world.say(failure(401))
    server = visit(token="sesame", limits=Limits(upload_bytes=10_000))
    for token, told in (("wrong", "Ask whoever runs"), ("sesame", "That token is wrong")):
        expect(tab.get_by_role("dialog")).to_contain_text(told)
        tab.locator("#token").fill(token)
        tab.keyboard.press("Enter")
    expect(tab.locator("#about")).to_contain_text("stand-in")

    def fails(cure, question=QUESTION):
        ask(tab, question)
        expect(tab.get_by_role("alert").first).to_contain_text(cure)

    fails("Type a question", "")
    fails("OPENAI_API_KEY")
    button(tab, "Paste a JSON Schema").click()
    for schema, cure in (("{", "Mend it"), ('{"type": "colour"}', "colour")):
        tab.get_by_label("JSON Schema").fill(schema)
        fails(cure)
    button(tab, "Use the form").click()
    dropped = """() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["x".repeat(20000)], "big.txt"));
        document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    tab.evaluate(dropped)
    expect(button(tab, "Read 1 file")).to_be_visible()
    fails("smaller parts")
    button(tab, "Remove big.txt").click()
    server.close()
    fails("Check that it is still running")


def test_a_correction_ends_the_note_that_a_value_is_withheld(world, tab, visit):
    world.say(answer(635), verify=verdicts(635))
    visit()
    button(tab, "Paste a JSON Schema").click()
    tab.get_by_label("JSON Schema").fill('{"type": "integer"}')
    ask(tab)
    note = tab.get_by_text("Some values are withheld")
    expect(note.first).to_be_visible()
    tab.locator(".choice").click()
    tab.get_by_label("Correct this value").fill("634")
    tab.keyboard.press("Enter")
    expect(note).to_have_count(0)


def test_with_no_key_the_footer_names_the_reader(tab, visit):
    visit(model=None, base_url=None, verifier="off")
    expect(tab.locator("#about")).to_contain_text(f"{READER} reads")
