"""Adding and removing a sheet's rows and columns, with all that refers to them kept in step.

openpyxl moves cells, but leaves formulas, ranges and dimensions as they were.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from typing import Any

_CELL, _COLUMN, _ROW = r"\$?[A-Z]{1,3}\$?\d+", r"\$?[A-Z]{1,3}", r"\$?\d+"
_REFERENCE = re.compile(
    r'"(?:[^"]|"")*"|\[[^\]]*\]|'  # Text and bracketed names hold none.
    r"(?<![\w.$!\]])(?P<prefix>(?P<sheet>'(?:[^']|'')+'|[\w.]+)!)?"
    rf"(?P<range>{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.(!\[])"
)
_CORNER = re.compile(r"(\$?)([A-Z]*)(\$?)(\d*)")
_LAST_ROW, _LAST_COLUMN = 1_048_576, 16_384


@dataclass(frozen=True)
class Shift:
    """Along one axis, in sorted numbers from 1. A new one goes before each number in `added`."""

    gone: list[int] = field(default_factory=list)
    added: list[int] = field(default_factory=list)

    def moved(self, number: int) -> int:
        return number - bisect_left(self.gone, number) + bisect_right(self.added, number)

    def is_gone(self, number: int) -> bool:
        return bisect_left(self.gone, number) != bisect_right(self.gone, number)

    def new(self) -> list[int]:
        return [at - bisect_left(self.gone, at) + count for count, at in enumerate(self.added)]

    def span(self, first: int, last: int, grows: bool) -> tuple[int, int] | None:
        """One that `grows` takes in what is added right after it."""
        end = self.moved(last + 1) - 1 if grows else self.moved(last) - self.is_gone(last)
        return (self.moved(first), end) if self.moved(first) <= end else None


class Shifter:
    """`cut_short` are the cells whose formulas have a range that ends just before new rows."""

    def __init__(self, page: Any, rows: Shift, columns: Shift) -> None:
        self._page, self._rows, self._columns = page, rows, columns
        self.cut_short: list[str] = []

    def apply(self) -> None:
        self._move_cells()
        self._move_dimensions()
        self._move_ranges()
        book = self._page.parent
        for page in book.worksheets:
            self._mend_formulas(page)
        for holder in (book, *book.worksheets):
            for name in holder.defined_names.values():
                name.attr_text = self._formula(name.attr_text, None)
        for page in (*book.worksheets, *book.chartsheets):
            for data in _chart_data(page):
                data.f = self._formula(data.f, None, grows=True)

    def _move_cells(self) -> None:
        cells, self._page._cells = self._page._cells, {}
        for (row, column), cell in cells.items():
            if not (self._rows.is_gone(row) or self._columns.is_gone(column)):
                cell.row, cell.column = self._rows.moved(row), self._columns.moved(column)
                self._page._cells[cell.row, cell.column] = cell
                if cell.hyperlink:
                    cell.hyperlink.ref = cell.coordinate

    def _move_dimensions(self) -> None:
        from openpyxl.utils import get_column_letter

        heights, widths = self._page.row_dimensions, self._page.column_dimensions
        rows, columns = list(heights.items()), list(widths.values())
        heights.clear()
        widths.clear()
        for number, row in rows:
            if not self._rows.is_gone(number):
                row.index = self._rows.moved(number)
                heights[row.index] = row
        for column in columns:
            column.reindex()
            if span := self._columns.span(column.min, column.max, grows=False):
                column.min, column.max = (min(number, _LAST_COLUMN) for number in span)
                column.index = get_column_letter(column.min)
                widths[column.index] = column

    def _move_ranges(self) -> None:
        from openpyxl.formatting.formatting import ConditionalFormattingList

        page = self._page
        merged, page.merged_cells.ranges = list(page.merged_cells.ranges), set()
        for moved in filter(None, (self._range(each.coord) for each in merged)):
            page.merge_cells(moved)
        formats, page.conditional_formatting = (
            page.conditional_formatting,
            ConditionalFormattingList(),
        )
        for each in formats:
            for rule in each.rules if (where := self._ranges(each.sqref)) else ():
                page.conditional_formatting.add(where, rule)
        for check in page.data_validations.dataValidation:
            check.sqref = self._ranges(check.sqref)
        for table in page.tables.values():
            table.ref = self._range(table.ref, grows=True, widens=True) or table.ref
            if self._columns.gone or self._columns.added:
                table.tableColumns = []  # They are made again from the header's cells.
        for sieve in (page.auto_filter, *(table.autoFilter for table in page.tables.values())):
            if sieve and sieve.ref:
                self._move_filter(sieve)

    def _move_filter(self, sieve: Any) -> None:
        from openpyxl.utils import range_boundaries

        first, columns = range_boundaries(sieve.ref)[0] or 1, self._columns
        kept = [each for each in sieve.filterColumn if not columns.is_gone(first + each.colId)]
        for each in kept:
            each.colId = columns.moved(first + each.colId) - columns.moved(first)
        sieve.ref, sieve.filterColumn = self._range(sieve.ref, grows=True, widens=True), kept
        sieve.sortState = None

    def _mend_formulas(self, page: Any) -> None:
        for cell in page._cells.values():
            if cell.data_type != "f":
                continue
            formula = cell.value
            text = formula if isinstance(formula, str) else getattr(formula, "text", None) or ""
            mended = self._formula(text, page.title)
            if mended != self._formula(text, page.title, grows=True):
                self.cut_short.append(f"{page.title}!{cell.coordinate}")
            if isinstance(formula, str):
                cell.value = mended
            elif text:
                cell.value = formula = copy(formula)
                formula.text = mended
                formula.ref = self._range(formula.ref) if page is self._page else formula.ref
        for rule in (rule for each in page.conditional_formatting for rule in each.rules):
            rule.formula = [self._formula(text, page.title) for text in rule.formula]
        for check in page.data_validations.dataValidation:
            check.formula1 = check.formula1 and self._formula(check.formula1, page.title)
            check.formula2 = check.formula2 and self._formula(check.formula2, page.title)

    def _formula(self, text: str, home: str | None, grows: bool = False) -> str:
        def mended(found: re.Match[str]) -> str:
            sheet = found["sheet"].strip("'").replace("''", "'") if found["sheet"] else home
            if not found["range"] or (sheet or "").lower() != self._page.title.lower():
                return found[0]
            return (found["prefix"] or "") + (self._range(found["range"], grows) or "#REF!")

        return _REFERENCE.sub(mended, text)

    def _ranges(self, ranges: Any) -> str:
        return " ".join(filter(None, (self._range(each.coord, grows=True) for each in ranges)))

    def _range(self, text: str, grows: bool = False, widens: bool = False) -> str | None:
        """None if all of it has gone. It `grows` by new rows, and `widens` by new columns."""
        from openpyxl.utils import column_index_from_string, get_column_letter

        corners = [list(_CORNER.findall(corner)[0]) for corner in text.split(":")]
        first, last = corners[0], corners[-1]
        if first[1]:
            ends = sorted(map(column_index_from_string, (first[1], last[1])))
            if not (span := self._columns.span(ends[0], ends[1], widens)):
                return None
            first[1], last[1] = (get_column_letter(min(end, _LAST_COLUMN)) for end in span)
        if first[3]:
            top, bottom = sorted((int(first[3]), int(last[3])))
            if not (span := self._rows.span(top, bottom, grows and (widens or top < bottom))):
                return None
            first[3], last[3] = (str(min(end, _LAST_ROW)) for end in span)
        return ":".join(map("".join, corners))


def _chart_data(page: Any) -> Iterator[Any]:
    for series in (s for chart in page._charts for plot in chart._charts for s in plot.series):
        for part in (series.tx, series.cat, series.val, series.xVal, series.yVal):
            for kind in ("numRef", "strRef"):
                if (data := getattr(part, kind, None)) and data.f:
                    yield data
