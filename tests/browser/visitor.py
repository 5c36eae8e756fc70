"""A person at the page, and the deals that they have it read."""

import re
from pathlib import Path

import openpyxl
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.documents.test_pdf import lines, write_pdf
from tests.standins.world import QUESTION, answer, verdicts
from tests.tables.test_evidence import lines as lines_of

MARKUP = "<img src=x onerror=alert(1)>"
FIELDS = {"buyer": "Text", "fee": "Whole number", "signed": "Date"}
FACTS = {
    "buyer": r"The buyer is (\w+)\.",
    "fee": r"The fee is (\d+) euros\.",
    "signed": r"It was signed on ([\d-]+)\.",
    "months": r"It lasts (\d+) months\.",
}


class Deals:
    """The model gets Bo's fee wrong, and finds neither deal's date."""

    def __init__(self, world):
        self.world = world
        world.replies |= {"answer": self.reply, "verify": verdicts(77)}
        first = "The buyer is Al. The fee is 10 euros. It lasts 6 months."
        write_pdf(Path("a.pdf"), lines(first), lines("Both sides signed it on 14 March 2031."))
        Path("b.txt").write_text("The buyer is Bo. The fee is 20 euros. It lasts 9 months.")
        Path("c.txt").write_text("The buyer is Cy. The fee is 30 euros. It lasts 3 months.")

    def reply(self, call):
        found = {name: re.search(FACTS[name], call.prompt) for name in wanted_by(call)}
        values = {
            name: match and (int(match[1]) if match[1].isdecimal() else match[1])
            for name, match in found.items()
        }
        values |= {"fee": 77} if values.get("fee") == 20 else {}
        return answer(values, *(match[0] for match in found.values() if match))

    def asked(self):
        """Each call since the last look: its buyer, and the fields that it wanted."""
        calls = self.world.calls()
        self.world.chat.calls.clear()
        return sorted((re.search(FACTS["buyer"], c.prompt)[1], *wanted_by(c)) for c in calls)


def wanted_by(call):
    shown = str(call.body.get("tools") or call.body.get("response_format") or call.prompt)
    return [name for name in FACTS if re.search(rf"""['"]{name}['"]: """, shown)]


class Visitor:
    def __init__(self, tab, stop_server=None):
        self.tab, self.stop_server, self.find = tab, stop_server, tab.locator

    def button(self, name):
        return self.tab.get_by_role("button", name=name, exact=True)

    def ready(self):
        expect(self.find("#task")).not_to_have_attribute("inert", "")

    def reload(self):
        self.tab.reload()
        self.ready()

    def ask(self, question=QUESTION):
        self.ready()
        self.find("#question").fill(question)
        self.tab.keyboard.press("Enter")

    def add_files(self, *names):
        self.ready()
        self.find("#picker").set_input_files(names)
        expect(self.find("#files")).to_contain_text(Path(names[-1]).name)

    def add_fields(self, **types):
        for name, kind in types.items():
            self.button("+ Add a field").click()
            self.tab.keyboard.type(name)
            self.tab.get_by_label("Field type").last.select_option(kind)

    def run(self, control="#go"):
        self.tab.evaluate("document.getElementById('step').textContent = ''")
        self.find(control).click()
        self.ended()

    def ended(self):
        expect(self.find("#step")).to_contain_text(re.compile("Done in|Failed after"))

    def read(self, *names):
        self.add_files(*names)
        self.add_fields(**FIELDS)
        self.run()

    def cell(self, file, column):
        at = self.find(".scroller thead th").all_inner_texts().index(column)
        return self.find(".scroller tbody tr", has_text=file).locator("> *").nth(at)

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)

    def correct(self, file, column, text):
        self.cell(file, column).click()
        self.press("Enter")
        self.tab.keyboard.type(text)
        self.press("Enter")

    def shows(self, file, column, text):
        expect(self.cell(file, column)).to_have_text(re.compile(f"^{text}"))

    def kept(self):
        """Waits until the store has all that was written to it."""
        self.tab.evaluate("import('/page/store.js').then((store) => store.jobs())")

    def download(self, name):
        with self.tab.expect_download() as waiting:
            self.button(name).click()
        waiting.value.save_as(waiting.value.suggested_filename)
        return waiting.value.suggested_filename

    def sheet(self, name):
        return lines_of(openpyxl.load_workbook(self.download("Excel"))[name])

    def is_accessible(self):
        """In light and in dark, which changes only colours."""
        if not self.tab.evaluate("'axe' in window"):
            self.tab.evaluate(Axe().axe_script)
        colours = {"runOnly": ["color-contrast", "link-in-text-block"]}
        for scheme, rules in (("dark", colours), ("light", {})):
            self.tab.emulate_media(color_scheme=scheme)
            options = rules | {"resultTypes": ["violations"]}
            found = self.tab.evaluate("async (e) => (await axe.run(e)).violations", options)
            serious = [each for each in found if each["impact"] in ("serious", "critical")]
            assert [(e["id"], [node["html"] for node in e["nodes"]]) for e in serious] == []
