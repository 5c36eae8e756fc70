"""A question or a path, with a column's name in braces wherever a row's cell goes."""

import re
from collections.abc import Callable

from groundwire.errors import InputError
from groundwire.spreadsheets import Row, Table, as_text

# Not str.format, which would read the dots and colons of a column's name as code.
_PLACE = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
_SHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!")
_HOW = (
    'Name columns in braces, as in "When was {company} founded?". '
    "Write {{ or }} for a brace itself."
)


class Template:
    """The cell for `{name?}` may be empty, unless the question mark is part of a column's name."""

    def __init__(self, text: str, needs_a_cell: bool = True) -> None:
        """With `needs_a_cell`, nothing but its cells tells one row's text from another's."""
        self.text, self._needs_a_cell = text, needs_a_cell
        places = [place for place in _PLACE.finditer(text) if place[0] not in ("{{", "}}")]
        self._names = list(dict.fromkeys(place[1] or "" for place in places))
        if (needs_a_cell and not places) or not all(map(str.strip, self._names)):
            raise InputError(_HOW)
        self.required = [name for name in self._names if not name.endswith("?")]

    def columns(self, table: Table) -> dict[str, str]:
        """For each name in braces, the table's own spelling."""
        return {
            name: table.find(name) or table.column(name.removesuffix("?")) for name in self._names
        }

    def fill(self, row: Row, columns: dict[str, str], escape: Callable[[str], str] = str) -> str:
        cells = {}
        for name, column in columns.items():
            cell = cells[name] = as_text(row[column])
            optional = name.endswith("?") and not column.endswith("?")
            if optional and cell in _SHEET_ERRORS:
                cells[name] = ""
            elif not optional and (not cell or cell in _SHEET_ERRORS):
                raise InputError(f"The cell in the column {column!r} is {cell or 'empty'}.")
        if self._needs_a_cell and not any(cells.values()):
            raise InputError(f"The cells in {', '.join(map(repr, columns.values()))} are empty.")
        return _PLACE.sub(
            lambda place: escape(cells[place[1]]) if place[1] else place[0][0], self.text
        )
