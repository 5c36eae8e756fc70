"""A filled table for a spreadsheet: typed and marked, with its evidence and its lists beside it."""

from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any

from groundwire.spreadsheets import Row, as_text, names_beside
from groundwire.spreadsheets.workbook_writer import Sheet
from groundwire.tables.evidence import evidence_of
from groundwire.tables.filled import Filling, Mark

COLOURS: dict[Mark, str] = {
    "doubtful": "FFEB9C",
    "withheld": "FFC7CE",
    "missing": "D9D9D9",
    "edited": "BDD7EE",
    "confirmed": "C6EFCE",
}


def typed_rows(filling: Filling) -> list[Row]:
    """With dates and decimals as such."""
    retrieved = filling.added.about["retrieved"]

    def typed(row: Row, marks: dict[str, Mark]) -> Row:
        cells = {
            column: filling.fields.typed((key,), row[column])
            for key, column in filling.added.fields.items()
        }
        for column, mark in marks.items():
            if mark == "edited" and isinstance(cells.get(column), Decimal):
                cells[column] = row[column]  # A person's text stays text.
        if row[retrieved] and retrieved not in marks:
            cells[retrieved] = datetime.fromisoformat(row[retrieved])
        return row | cells

    return list(map(typed, filling.rows, filling.marks))


def table_sheet(filling: Filling) -> Sheet:
    colours = {
        place: {column: COLOURS[mark] for column, mark in marks.items()}
        for place, marks in enumerate(filling.marks)
        if marks
    }
    fields = filling.added.fields.values()
    rows = [row | {name: _plain(row[name]) for name in fields} for row in typed_rows(filling)]
    return Sheet("Table", filling.columns, rows, colours)


def _plain(value: Any) -> Any:
    return readable(value) if isinstance(value, list | dict) else value


def readable(value: Any, is_inner: bool = False) -> str:
    """A list has an item on each line, and an object its named parts."""
    if isinstance(value, list):
        return ("; " if is_inner else "\n").join(readable(item, True) for item in value)
    if isinstance(value, dict):
        given = {name: part for name, part in value.items() if part is not None}
        return ", ".join(f"{name}: {readable(part, True)}" for name, part in given.items())
    return as_text(value)


def evidence_sheet(filling: Filling) -> tuple[Sheet, dict[tuple[int, str], int]]:
    """And for each cell of the table, the place of the first line about it."""
    columns, lines = evidence_of(filling)
    colours, links, first = {}, {}, dict[tuple[int, str], int]()
    for place, (cells, mark, cell) in enumerate(lines):
        if mark:
            colours[place] = dict.fromkeys(("value", "verdict"), COLOURS[mark])
        if url := as_text(cells["link"]).partition("\n")[0]:
            page = as_text(cells["page"]).partition("\n")[0]
            is_paged = page and url.lower().endswith(".pdf")
            links[place] = {"link": f"{url}#page={page}" if is_paged else url}
        if cell:
            first.setdefault(cell, place)
    rows = [cells | {"value": _plain(cells["value"])} for cells, *_ in lines]
    return Sheet("Evidence", columns, rows, colours, links), first


def list_sheets(filling: Filling) -> Iterator[Sheet]:
    """One for each field that is a list of objects, with a line for each object."""
    for key, column in filling.added.fields.items():
        items = [
            (place, index, item)
            for place, row in enumerate(filling.rows)
            if isinstance(row[column], list)
            for index, item in enumerate(row[column])
            if isinstance(item, dict)
        ]
        if not items:
            continue
        naming = names_beside(filling.work.naming, ["row", "#"])
        leading = ["row", *naming.values(), "#"]
        own = names_beside(
            list(dict.fromkeys(part for *_, item in items for part in item)), leading
        )
        lines = [
            {"row": filling.numbers[place], "#": index + 1}
            | {name: filling.rows[place][source] for source, name in naming.items()}
            | {
                name: filling.fields.typed((key, index, part), item.get(part))
                for part, name in own.items()
            }
            for place, index, item in items
        ]
        yield Sheet(column, [*leading, *own.values()], lines)
