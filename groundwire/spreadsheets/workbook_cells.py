"""The cells of a workbook that Groundwire wrote, exactly as they come back."""

import math
import re
from collections import defaultdict
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any, NamedTuple

from groundwire.spreadsheets import as_text
from groundwire.spreadsheets.table import whole_number
from groundwire.spreadsheets.workbook_writer import stored_text

_TRUTHS = {"=TRUE()": True, "=FALSE()": False}  # As LibreOffice saves them.


class Formula(NamedTuple):
    """`value` is None until a spreadsheet has worked it out."""

    text: str
    value: Any


def holds(cell: Any, written: str) -> bool:
    """Whether a cell has exactly what was written, given as its `stored_text`.

    A sheet keeps a number to 15 digits, and a date as a number whose format a person may change.
    """
    if isinstance(cell, Formula):
        return cell.value is not None and holds(cell.value, written)
    if stored_text(cell) == written:
        return True
    if isinstance(cell, bool) or not isinstance(cell, int | float | date | time):
        return False
    now = cell if isinstance(cell, int | float) else _serial(cell)
    with suppress(ValueError):
        if as_text(was := float(written)) == written:
            return math.isclose(was, now, rel_tol=1e-14)
    with suppress(ValueError, TypeError):
        if re.match(r"\d{4}-\d\d-\d\d", written) and len(written) <= 26:
            return abs(_serial(datetime.fromisoformat(written)) - now) < 1 / 86_400
    return False


def _serial(moment: date | time) -> float:
    from openpyxl.utils.datetime import to_excel

    return float(to_excel(moment))  # type: ignore[no-untyped-call]


def grid_of(page: Any) -> dict[int, dict[int, Any]]:
    """The cells that are not empty, by row and column."""
    grid = defaultdict[int, dict[int, Any]](dict)
    for (row, column), cell in sorted(page._cells.items()):
        if as_text(value := value_of(cell)):
            grid[row][column] = value
    return dict(grid)


def value_of(cell: Any) -> Any:
    value = cell.value
    if cell.data_type == "f":
        text = value if isinstance(value, str) else getattr(value, "text", None) or "="
        return _TRUTHS.get(text, Formula(text, None))
    if isinstance(value, str | list):  # A list is text with formats inside it.
        return str(value).replace("_x000D_", "")
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    return whole_number(value)
