"""Asking in the page: questions, conversations, runs that stop, and what goes wrong."""

import re
from functools import partial
from pathlib import Path
from random import Random
from threading import Event

from playwright.sync_api import expect

from groundwire.errors import ModelError
from groundwire.models import downloads
from groundwire.models.reader import READER
from groundwire.runtime.threads import in_thread
from groundwire.server.limits import Limits
from groundwire.server.redaction import Redaction
from groundwire.server.service import Service
from tests.browser.visitor import FIELDS, MARKUP, Deals
from tests.standins.chat import Say, failure
from tests.standins.search import page
from tests.standins.world import NULL, QUESTION, QUOTE, URL, answer


def test_a_question_is_answered_with_its_quote_on_a_narrow_screen(world, tab, visit):
    world.search.results = [page(f"{QUOTE} See {MARKUP}", URL, MARKUP)]
    world.say(answer(f"634 metres {MARKUP}"))
    tab.set_viewport_size({"width": 360, "height": 700})
    me = visit()
    me.ready()
    me.is_accessible()
    me.ask()
    me.ended()
    expect(me.find("#steps")).to_contain_text("Searching")
    me.reload()
    expect(me.find(".choice .badge")).to_have_text(re.compile(r"\w+ \d+%"))
    me.find(".choice").click()
    expect(me.find("mark")).to_have_text(QUOTE)
    expect(me.find("mark")).to_be_in_viewport()
    expect(tab.get_by_role("link", name=MARKUP)).to_have_attribute("href", URL)
    assert me.find("main img").count() == 0
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    me.is_accessible()
    me.press("Escape")
    expect(me.find("mark")).to_be_hidden()


def test_a_follow_up_is_sent_with_the_earlier_turns_until_a_new_start(world, visit):
    world.say(answer("634 metres"), NULL, NULL, rewrite=lambda call: "How deep is the Skytree?")
    me = visit()
    me.ask()
    me.ended()
    expect(me.find("#asking")).to_have_text("Follow-up question")
    me.ask("And how deep?")
    expect(me.find(".turn").last).to_contain_text("The sources may still hold one")
    expect(me.find(".asked")).to_have_text([QUESTION, "And how deep?"])
    assert QUESTION in world.calls("rewrite")[0].prompt
    assert "634 metres" in world.calls("rewrite")[0].prompt
    me.ended()
    assert [row["question"] for row in me.sheet("Table")] == [QUESTION, "And how deep?"]
    me.find("#log summary").click()
    me.is_accessible()

    me.button("New").click()
    me.ask("Who built it?")
    expect(me.find(".asked")).to_have_text(["Who built it?"])
    me.ended()
    assert len(world.calls("rewrite")) == 1


def test_values_arrive_as_they_are_written_and_a_double_click_leaves_it_stopped(world, visit):
    whole = answer({"name": "Skytree", "height": 634})
    world.say(Say('{"answer": {"name": "Skytree", "hei', ending="stall"), whole)
    me = visit()
    me.add_fields(name="Text", height="Number")
    me.ask()
    expect(me.find(".working .value")).to_have_text("Skytree")
    me.is_accessible()
    box = me.button("Stop").bounding_box()
    me.tab.mouse.move(box["x"] + box["width"] - 10, box["y"] + 10)
    for count in (1, 2):
        me.tab.mouse.down(click_count=count)
        me.tab.mouse.up(click_count=count)
        expect(me.button("Try again")).to_be_visible()
    assert world.calls()[0].over.wait(10)
    expect(me.find(".turn .note")).to_have_text("The run was stopped before this was answered.")
    me.is_accessible()
    assert len(world.calls()) == 1
    me.run("#resume")
    expect(me.find(".answered .value")).to_have_text(["Skytree", "634"])


def with_little_room(me):
    quota = {"origin": me.tab.url.rstrip("/"), "quotaSize": 500_000}
    me.tab.context.new_cdp_session(me.tab).send("Storage.overrideQuotaForOrigin", quota)
    me.reload()
    return me


def stop_midway(world, me, is_audited=False):
    deals = Deals(world)
    stalled = Say('{"answer": {', ending="stall")
    world.replies["answer"] = lambda c: deals.reply(c) if "is Al." in c.prompt else stalled
    me.add_files("a.pdf", "b.txt", "c.txt")
    me.add_fields(**FIELDS)
    me.button("Read 3 files").click()
    expect(me.find("tr.answered")).to_have_count(1)
    if is_audited:
        me.is_accessible()
    me.button("Stop").click()
    expect(me.find("#step")).to_contain_text("Stopped after")
    world.replies["answer"] = deals.reply
    deals.asked()
    me.reload()
    return deals


def test_a_stopped_table_goes_on_after_a_reload(world, visit):
    deals = stop_midway(world, me := visit(), is_audited=True)
    expect(me.find("#jobs")).to_contain_text("1 of 3 rows")
    me.run("text=Go on with 2 rows")
    me.shows("c.txt", "fee", "30")
    assert [buyer for buyer, *_ in deals.asked()] == ["Bo", "Cy"]


def test_files_that_the_browser_had_no_room_for_are_asked_for_by_name(world, visit):
    deals = stop_midway(world, me := with_little_room(visit()))
    expect(me.find("#remarks")).to_have_text("To go on, add these files again: b.txt, c.txt.")
    me.is_accessible()
    me.add_files("b.txt", "c.txt")
    expect(me.find("#remarks")).not_to_contain_text("To go on")
    me.run("#resume")
    assert [buyer for buyer, *_ in deals.asked()] == ["Bo", "Cy"]
    me.cell("a.pdf", "fee").click()
    expect(me.find(".viewer .drop")).to_be_visible()
    me.is_accessible()
    me.find(".viewer input[type=file]").set_input_files("a.pdf")
    expect(me.find(".reader .box.quote")).to_be_in_viewport()


def test_a_damaged_file_marks_only_its_row_and_the_report_has_no_path(world, visit):
    deals = Deals(world)
    Path("d.pdf").write_text("Not a PDF")
    me = visit()
    me.read("a.pdf", "d.pdf")
    expect(me.find(".scroller tbody th")).to_have_text(["a.pdf", "d.pdffailed"])
    expect(me.tab.get_by_role("alert")).to_have_count(0)
    me.correct("d.pdf", "fee", "5")
    expect(me.tab.get_by_role("alert")).to_have_text(re.compile("^d.pdf cannot be read as a PDF"))
    me.shows("d.pdf", "fee", "5edited")
    me.is_accessible()
    report = Path(me.download("Report")).read_text("utf-8")
    assert "d.pdf cannot be read" in report and "data:image/webp" in report
    assert not re.search(r"/tmp|groundwire-upload|file://|No document", report)

    Path("d.pdf").write_bytes(Path("a.pdf").read_bytes())
    deals.asked()
    me.add_files("d.pdf")
    me.run("#resume")
    me.shows("d.pdf", "buyer", "Al")
    assert [row["fee"] for row in me.sheet("Table")] == [10, 5]


def test_errors_are_in_plain_words_with_a_next_step(world, tab, visit):
    world.say(failure(401))
    me = visit(token="sesame", limits=Limits(upload_bytes=10_000))
    for token, told in (("wrong", "Ask whoever runs"), ("sesame", "That token is wrong")):
        expect(tab.get_by_role("dialog")).to_contain_text(told)
        me.is_accessible()
        me.find("#token").fill(token)
        me.press("Enter")
    expect(me.find("#about")).to_contain_text("stand-in")

    def fails(cure, question=QUESTION):
        me.ask(question)
        expect(tab.get_by_role("alert").filter(has_text=cure)).to_be_visible()
        expect(me.find("#stop")).to_be_hidden()

    fails("Type a question", "")
    fails("Ask whoever runs the server")
    assert "OPENAI_API_KEY" not in me.find(".turn").inner_text()
    me.find(".turn summary").click()
    assert "OPENAI_API_KEY" in me.find(".turn").inner_text()
    me.is_accessible()
    me.button("Edit as JSON").click()
    for schema, cure in (("{", "Mend it"), ('{"type": "colour"}', "cannot be used")):
        tab.get_by_label("JSON Schema").fill(schema)
        fails(cure)
    me.is_accessible()
    me.button("New").click()
    dropped = """() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["x".repeat(20000)], "big.txt"));
        document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    tab.evaluate(dropped)
    expect(me.find("#files")).to_contain_text("big.txt")
    fails("smaller parts")
    me.button("Remove big.txt").click()
    me.stop_server()
    fails("Check that it is still running")


def test_a_new_job_starts_clean_and_earlier_ones_can_be_told_apart_and_renamed(world, tab, visit):
    Deals(world)
    me = visit()
    me.read("a.pdf", "b.txt")
    me.button("New").click()
    expect(me.find("#files li, #fields li")).to_have_count(0)
    expect(me.find("#welcome")).to_be_visible()
    me.read("c.txt")
    year = r".* \d{4}, .*"
    entries = [f"c.txt{year}1 row · 1 to check", f"a.pdf and 1 other{year}2 rows · 3 to check"]
    expect(me.find("#jobs .open")).to_have_text([re.compile(each) for each in entries])

    tab.once("dialog", lambda asking: asking.accept(f"March {MARKUP}"))
    me.button("Rename a.pdf and 1 other").click()
    me.find("#jobs").get_by_text(f"March {MARKUP}").click()
    expect(me.find("#title")).to_have_text(f"March {MARKUP}")
    expect(me.find("#files bdi")).to_have_text(["a.pdf", "b.txt"])
    me.is_accessible()
    me.button("The form").click()
    me.is_accessible()
    me.button("The form").click()
    tab.once("dialog", lambda asking: asking.accept())
    me.button("Delete c.txt").click()
    expect(me.find("#jobs .open")).to_have_count(1)


def test_a_browser_that_keeps_nothing_is_said_to_before_any_work(world, tab, visit):
    Deals(world)
    refusal = "() => { throw new DOMException('No', 'SecurityError'); }"
    tab.add_init_script(
        f"indexedDB.open = {refusal}; Object.defineProperty(self, 'sessionStorage', "
        f"{{ get: {refusal} }})"
    )
    me = visit()
    expect(tab.get_by_role("alert")).to_contain_text("does not let the page keep anything")
    me.is_accessible()
    me.read("a.pdf", "b.txt")
    me.correct("b.txt", "fee", "20")
    me.shows("b.txt", "fee", "20")
    with tab.expect_event("dialog") as asking:
        tab.evaluate("setTimeout(() => location.reload())")
    assert asking.value.type == "beforeunload"
    asking.value.dismiss()
    assert [row["fee"] for row in me.sheet("Table")] == [10, 20]


def test_a_full_store_is_said_at_once_and_the_page_holds_on_to_the_work(world, tab, visit):
    Deals(world)
    me = with_little_room(visit())
    me.read("a.pdf", "b.txt")
    expect(me.find("#remarks")).to_contain_text("no room for 2 files")
    me.cell("b.txt", "buyer").click()
    tab.get_by_label("Correct this value").fill(long := Random(0).randbytes(400_000).hex())
    me.press("Enter")
    expect(me.find("#unkept")).to_contain_text(re.compile("store is (nearly )?full"))
    assert long in Path(me.download("CSV")).read_text("utf-8")


def test_with_no_key_the_footer_names_the_reader(visit):
    me = visit(model=None, base_url=None, verifier="off")
    expect(me.find("#about")).to_contain_text(f"{READER} reads")


def test_a_download_of_models_shows_its_size_and_progress(visit, monkeypatch):
    def transfer(meter):
        meter(total=400e6, initial=50e6).update(50e6)
        shown.wait(30)
        raise ModelError("The hub is down.")

    async def ask(service, body, listener):
        await service._in_turn(download, listener, Redaction([Path.home()]))

    shown, download = Event(), partial(in_thread, downloads._watched, "a/reader", transfer)
    monkeypatch.setattr(Service, "ask", ask)
    me = visit()
    me.ask()
    expect(me.find("#step")).to_have_text("Downloading a/reader: 100 of 400 MB")
    expect(me.find("#progress")).to_have_attribute("value", "0.25")
    me.is_accessible()
    shown.set()
