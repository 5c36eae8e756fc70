"""Whatever a person and a spreadsheet do between runs, each typed value stays in its cell, and no
other cell is marked."""

import re
from datetime import datetime
from pathlib import Path
from random import Random

import pytest

from tests.tables.desk import KINDS, renamed, without

ANSWERS = {
    "text": ["0042", "4.10", "3-4", "4006381333931", "plain", "Dvořák", "=1+1", "007", "7"],
    "amount": [1.25, 10.5, 1250, 0.1 + 0.2, 4006381333931, -3],
    "day": ["2024-03-04", "2024-04-03", "2021-03-24", "2024-05-05"],
}
TYPED = ["1,250", "0815", "9.90", "21/3/2024", "15/3/1924", "5-6", "by hand", "8888888888888", ""]


def as_a_spreadsheet_saves(text, is_german):
    point = "," if is_german else "."
    if re.fullmatch(r"\d{12,}", text):
        return f"{int(text):.5E}".replace(".", point)
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        return f"{float(text):.15g}".replace(".", point)
    if found := re.fullmatch(r"(\d)-(\d)", text):
        return f"{datetime(2031, int(found[1]), int(found[2])):%d-%b}"
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        day = datetime.fromisoformat(text)
        return f"{day:%d.%m.%Y}" if is_german else f"{day.month}/{day.day}/{day.year}"
    return text


class Story:
    """`files` has each record's document, and `typed` each cell that a person has filled."""

    def __init__(self, desk, seed):
        self.desk, self.random = desk, Random(seed)
        self.files, self.away, self.typed, self.headings = {}, {}, {}, {}
        self.count = 0

    def fresh(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def new_file(self):
        return Path(f"records/{self.random.choice('amz')}{self.fresh('-')}.txt")

    def add_document(self, name=None):
        name = name or self.fresh("r")
        facts = {field: self.random.choice(choices) for field, choices in ANSWERS.items()}
        self.desk.record(name, self.files.setdefault(name, self.new_file()), **facts)

    def change_documents(self):
        """Each at most once, since one that is renamed and changed is another document."""
        names = self.random.sample(sorted(self.files), 3)
        if self.random.random() < 0.5:
            self.add_document(names[0])
        if self.random.random() < 0.5:
            self.files[names[1]] = self.files[names[1]].rename(self.new_file())
        if self.away and self.random.random() < 0.5:
            name, file = self.away.popitem()
            self.files[name] = file.rename(self.new_file())
        elif self.random.random() < 0.5:
            self.away[names[2]] = self.files.pop(names[2]).rename(f"{names[2]}.txt")
            self.add_document()

    def work_on(self, rows, is_current):
        """`rows` are what the person's window shows, each with its record's name."""
        chance = self.random.random
        if not self.desk.is_workbook and chance() < 0.5:
            is_german = chance() < 0.5
            for _, row in rows:
                row |= {key: as_a_spreadsheet_saves(cell, is_german) for key, cell in row.items()}
        for name, row in self.random.sample(rows, 2):
            field = self.random.choice([*KINDS, "note"])
            typed = self.random.choice(TYPED if field != "note" else TYPED[:-1])
            if (name, field) not in self.typed:
                row[self.headings.get(field, field)] = self.typed[name, field] = typed
        if is_current and chance() < 0.3:
            name, _ = rows.pop(self.random.randrange(len(rows)))
            self.typed = {cell: text for cell, text in self.typed.items() if cell[0] != name}
        self.random.shuffle(rows)
        lines = [row | {"note": row.get("note")} for _, row in rows]
        lines = [{key: line[key] for key in lines[0]} for line in lines]
        if is_current and chance() < 0.2:
            lines = without(lines, "groundwire_row")
        elif is_current and not self.headings and chance() < 0.3:
            self.headings["text"] = "Wording"
            lines = renamed(lines, text="Wording")
        self.desk.save(lines)

    def run(self):
        """Returns the rows of the file, each with its record's name."""
        filled = self.desk.run()
        names = {file.as_posix(): name for name, file in self.files.items()}
        saved = {row["file"]: row for row in self.desk.rows()}
        assert sorted(saved) == sorted(names) == [row["file"] for row in filled.rows]
        for row, marks in zip(filled.rows, filled.marks, strict=True):
            name = names[row["file"]]
            typed = {field: text for (whose, field), text in self.typed.items() if whose == name}
            assert marks == dict.fromkeys(typed, "edited")
            for field, value in (self.desk.facts[name] | typed).items():
                assert row[field] == (value or None)
            for field, text in typed.items():
                assert (saved[row["file"]][self.headings.get(field, field)] or "") == text
        away = sorted(text for (name, _), text in self.typed.items() if name in self.away)
        assert sorted(each.value or "" for each in filled.unplaced) == away
        return [(names[file], row) for file, row in saved.items()]


@pytest.mark.parametrize("seed", range(4))
def test_no_typed_value_is_lost_or_moved_and_no_other_cell_is_marked(desk, seed):
    story = Story(desk, seed)
    for _ in range(6):
        story.add_document()
    window = story.run()
    for _ in range(6):
        if stays_open := story.random.random() < 0.3:
            story.change_documents()
            story.run()
        story.work_on(window, is_current=not stays_open)
        story.change_documents()
        window = story.run()
