"""A filled table for a spreadsheet: typed and marked, with its evidence and its lists beside it."""

from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any

from groundwire.schemas.claims import Claim
from groundwire.spreadsheets import Row, names_beside
from groundwire.spreadsheets.workbook_writer import Sheet
from groundwire.tables.filled import Filling, Mark

COLOURS: dict[Mark, str] = {"doubtful": "FFEB9C", "withheld": "FFC7CE", "edited": "BDD7EE"}
_GONE = "A correction whose row or column has gone."
_OF_A_CLAIM = (
    "field",
    "value",
    "verdict",
    "confidence",
    "quote",
    "link",
    "page",
    "withheld",
    "why",
)


def sheets_of(filling: Filling) -> list[Sheet]:
    return [table_sheet(filling), *further_sheets(filling)]


def further_sheets(filling: Filling) -> list[Sheet]:
    return [evidence_sheet(filling), *_list_sheets(filling)]


def table_sheet(filling: Filling) -> Sheet:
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

    colours = {
        place: {column: COLOURS[mark] for column, mark in marks.items()}
        for place, marks in enumerate(filling.marks)
        if marks
    }
    rows = list(map(typed, filling.rows, filling.marks))
    return Sheet("Table", filling.columns, rows, colours)


def evidence_sheet(filling: Filling) -> Sheet:
    """A line for each claim, and for each field that a person has edited, in the table or not."""
    naming = names_beside(filling.work.naming, ["row", *_OF_A_CLAIM])
    lines: list[Row] = []
    colours: dict[int, dict[str, str]] = {}
    for place, row in enumerate(filling.rows):
        whose = {"row": filling.numbers[place]} | {
            name: row[column] for column, name in naming.items()
        }
        for line, mark in _evidence(filling, place):
            if mark:
                colours[len(lines)] = dict.fromkeys(("value", "verdict"), COLOURS[mark])
            lines.append(dict.fromkeys(_OF_A_CLAIM) | whose | line)
    for name, column, value in filling.unplaced:
        whose = dict.fromkeys(["row", *naming.values()]) | dict.fromkeys(
            [*naming.values()][:1], name
        )
        line = {"field": column, "value": value, "verdict": "unplaced", "why": _GONE}
        lines.append(dict.fromkeys(_OF_A_CLAIM) | whose | line)
    return Sheet("Evidence", ["row", *naming.values(), *_OF_A_CLAIM], lines, colours, "link")


def _evidence(filling: Filling, place: int) -> Iterator[tuple[Row, Mark | None]]:
    result, columns = filling.answers[place].result, filling.added.fields
    for claim in result.claims if result else ():
        steps = filling.fields.steps(claim.path)
        field = columns.get(str(steps[0]), str(steps[0])) + filling.part(claim)
        value = filling.fields.typed(steps, claim.value)
        yield {"field": field, "value": value} | _grounds(claim), filling.mark(claim)
    for column in columns.values():
        if filling.marks[place].get(column) == "edited":
            value = filling.rows[place][column]
            yield {"field": column, "value": value, "verdict": "edited"}, "edited"


def _grounds(claim: Claim) -> Row:
    def each(part: str) -> Any:
        found = [one for one in dict.fromkeys(getattr(c, part) for c in claim.citations) if one]
        return found[0] if len(found) == 1 else "\n".join(map(str, found))

    return {
        "verdict": claim.verdict,
        "confidence": claim.confidence and round(claim.confidence, 3),
        "quote": each("quote"),
        "link": each("url"),
        "page": each("page"),
        "withheld": "yes" if claim.withheld else None,
        "why": claim.reason,
    }


def _list_sheets(filling: Filling) -> Iterator[Sheet]:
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
