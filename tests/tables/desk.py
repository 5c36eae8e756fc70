"""Records whose answers a test chooses, and a person who works on the table of them."""

import re
from contextlib import contextmanager
from pathlib import Path

import openpyxl

from groundwire import extract_table, fill_table
from groundwire.runtime.events import withholding
from tests.standins.world import answer
from tests.tables.office import read_csv, write_csv

KINDS = {
    "text": {"type": "string"},
    "amount": {"type": "number"},
    "day": {"type": "string", "format": "date"},
}
USUAL = {"text": "plain", "amount": 1.5, "day": "2031-03-14"}


class Desk:
    """`said` has the last run's warnings."""

    def __init__(self, world, suffix):
        self.world, self.path, self.facts, self.said = world, Path(f"out.{suffix}"), {}, ""
        self.is_workbook = suffix == "xlsx"
        world.replies["answer"] = self._reply
        Path("records").mkdir()

    def _reply(self, call):
        found = re.search(r"Record <(.*?)>\.", call.prompt)
        return answer(self.facts[found[1]], found[0])

    def record(self, name, file=None, **facts):
        """Writes or changes a document, and what the model finds in it."""
        self.facts[name] = self.facts.get(name, USUAL) | facts
        text = f"Record <{name}>. It says {self.facts[name]}."
        Path(file or f"records/{name}.txt").write_text(text, encoding="utf-8")

    def run(self, names=None, kinds=KINDS, **options):
        """`extract`, or with `names`, `batch` on rows of those names."""
        schema = {"type": "object", "properties": kinds}
        options = self.world.settings(hops=1, retries=0, output=self.path, **options)
        self.world.chat.calls.clear()
        with withholding() as events:
            if names is None:
                filled = extract_table("records", schema, **options)
            else:
                rows, question = [{"name": name} for name in names], "Record <{name}>."
                self.world.replies["answer"] = lambda call: self._reply(call)["answer"]
                filled = fill_table(rows, question, schema, **options | {"retrieve": "never"})
        self.said = "\n".join(event["message"] for event in events if event["type"] == "warning")
        return filled

    def rows(self):
        if not self.is_workbook:
            return read_csv(self.path)
        header, *lines = openpyxl.load_workbook(self.path)["Table"].values
        return [dict(zip(header, line, strict=True)) for line in lines]

    def save(self, rows):
        if not self.is_workbook:
            return write_csv(self.path, rows)
        with self.workbook() as book:
            page = book["Table"]
            page.delete_rows(1, page.max_row)
            for line in [list(rows[0]), *(row.values() for row in rows)]:
                page.append(list(line))
            for cell in (cell for line in page for cell in line if cell.data_type == "f"):
                cell.data_type = "s"
        return None

    @contextmanager
    def editing(self):
        rows = self.rows()
        yield rows
        self.save(rows)

    @contextmanager
    def workbook(self):
        book = openpyxl.load_workbook(self.path)
        yield book
        book.save(self.path)


def column(filled, name):
    return [row[name] for row in filled.rows]


def without(rows, *names):
    return [{name: cell for name, cell in row.items() if name not in names} for row in rows]


def renamed(rows, **names):
    return [{names.get(name, name): cell for name, cell in row.items()} for row in rows]
