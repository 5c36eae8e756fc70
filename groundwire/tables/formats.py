"""How each kind of output file is read back, compared and written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

from groundwire.spreadsheets import Table, as_text, build_table, read_table
from groundwire.spreadsheets.separated import read_separated
from groundwire.spreadsheets.table_writer import encode_table
from groundwire.spreadsheets.workbook_cells import holds
from groundwire.spreadsheets.workbook_editor import Layout, OpenWorkbook
from groundwire.spreadsheets.workbook_writer import (
    Sheet,
    digest_of,
    encode_workbook,
    paged,
    stored_text,
)
from groundwire.tables.columns import PROBE, PROBE_TEXT, STATUS
from groundwire.tables.fields import Fields
from groundwire.tables.filled import Filling
from groundwire.tables.ledger import Ledger, Texts, name_of, role_of
from groundwire.tables.portable import portable_sheet
from groundwire.tables.sheets import COLOURS, evidence_sheet, list_sheets, table_sheet
from groundwire.tables.spellings import Change, change_of


def files_of(table: Path) -> list[Path]:
    """A format without sheets or nesting has its evidence in a second file."""
    flat = table.suffix.lower() in (".csv", ".tsv")
    return [table, table.with_suffix(f".evidence{table.suffix}")] if flat else [table]


@dataclass(frozen=True)
class Version:
    """A table that is about to be written. `rows` are its rows' names in the ledger."""

    table: Sheet
    filling: Filling
    ledger: Ledger
    rows: Sequence[str]


@dataclass
class Format:
    """Cells have types, so any difference is an edit. `constants` are cells that each row gets."""

    path: Path
    fields: Fields
    has_lists: ClassVar[bool] = False
    constants: ClassVar[Texts] = {}

    def read(self, headings: list[str]) -> tuple[Table, OpenWorkbook | None]:
        """The table, and the workbook around it. `headings` are those that it is likely to have."""
        return read_table(self.path), None

    def compare(self, key: str, written: str, cell: Any) -> Change:
        return Change.NONE if as_text(cell) == written else Change.TYPED

    def sheet(self, filling: Filling) -> Sheet:
        return Sheet("Table", filling.columns, filling.rows)

    def text(self, value: Any) -> str:
        """As the file gives it back."""
        return as_text(value)

    def contents(self, new: Version) -> dict[Path, bytes]:
        return {self.path: encode_table(self.path, new.table.columns, new.table.rows)}


class JsonLines(Format):
    has_lists = True


class Separated(Format):
    """Cells are text, which a spreadsheet may respell."""

    constants: ClassVar[Texts] = {PROBE: PROBE_TEXT}

    def read(self, headings: list[str]) -> tuple[Table, None]:
        header, body = read_separated(self.path, headings, None, may_lack=True)
        return build_table(self.path, header, body), None

    def compare(self, key: str, written: str, cell: Any) -> Change:
        is_number = role_of(key) == "field" and self.fields.is_number(name_of(key))
        return change_of(written, as_text(cell), is_number)

    def contents(self, new: Version) -> dict[Path, bytes]:
        contents = super().contents(new)
        evidence, path = evidence_sheet(new.filling)[0], files_of(self.path)[1]
        if evidence.rows or path.exists():
            contents[path] = encode_table(path, evidence.columns, evidence.rows)
        return contents


class Workbook(Format):
    def read(self, headings: list[str]) -> tuple[Table, OpenWorkbook]:
        book = OpenWorkbook(self.path, headings)
        return book.table, book

    def compare(self, key: str, written: str, cell: Any) -> Change:
        return Change.NONE if holds(cell, written) else Change.TYPED

    def sheet(self, filling: Filling) -> Sheet:
        return table_sheet(filling)

    def text(self, value: Any) -> str:
        return stored_text(value)

    def contents(self, new: Version) -> dict[Path, bytes]:
        table, *further = _sheets(new, lambda name: name)
        new.ledger.sheets = {sheet.name: [digest_of(sheet)] for sheet in further}
        return {self.path: encode_workbook([table, *further])}


def updated(book: OpenWorkbook, layout: Layout, new: Version) -> bytes:
    """The content of a workbook that a person has saved, with our sheets brought up to date."""
    known = new.ledger.sheets
    table, *further = _sheets(new, lambda name: book.name_for(name, known or [name]))
    book.update(table, layout, COLOURS.values())
    ours = known or {sheet.name: [] for sheet in further}
    new.ledger.sheets = book.replace_sheets(further, ours)
    return book.content()


def _sheets(new: Version, name_for: Callable[[str], str]) -> list[Sheet]:
    """The table, whose cells lead to their evidence, and the sheets that follow it."""
    evidence, first = evidence_sheet(new.filling)
    headings, keys = new.ledger.headings(new.ledger.run), new.filling.keys()
    links: dict[int, dict[str, str]] = {}
    title = name_for(evidence.name)
    for (place, column), line in first.items():
        # Some readers would take an empty cell's link for its value, so the status has that one.
        is_empty = not as_text(new.table.rows[place][headings[keys[column]]])
        heading = headings[STATUS if is_empty else keys[column]]
        links.setdefault(place, {}).setdefault(heading, f"#'{title}'!A{line + 2}")
    portable = portable_sheet(new.filling, new.ledger, new.rows)
    return paged([replace(new.table, links=links), evidence, *list_sheets(new.filling), portable])


def format_of(path: Path, fields: Fields) -> Format:
    kinds = {".xlsx": Workbook, ".jsonl": JsonLines}
    return kinds.get(path.suffix.lower(), Separated)(path, fields)
