"""Updating a table inside a workbook that a person has worked on, and leaving the rest alone."""

import io
import re
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from copy import copy
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from groundwire.documents.text import read_bytes
from groundwire.errors import InputError
from groundwire.runtime.events import warn
from groundwire.spreadsheets import MAX_UNPACKED_BYTES, Table, folded, unused_name
from groundwire.spreadsheets.header import TOP_ROWS, names_held
from groundwire.spreadsheets.limits import check_size
from groundwire.spreadsheets.table import column_names
from groundwire.spreadsheets.workbook_cells import Formula, grid_of, holds, value_of
from groundwire.spreadsheets.workbook_shift import Shift, Shifter
from groundwire.spreadsheets.workbook_writer import (
    Sheet,
    digest_of,
    digest_of_lines,
    fill_page,
    link,
    put,
    stored_text,
)

# The parts of an xlsx file that openpyxl drops, or writes again in its own way.
_UNKEPT = {
    r"xl/charts/": "the finer formats of charts",
    r"xl/(slicers|timelines)/": "slicers",
    r"xl/threadedComments/": "the threads of comments",
    r"xl/(ctrlProps|activeX|featurePropertyBag)/": "controls",
    r"xl/(embeddings|diagrams)/": "embedded objects",
    r"xl/(connections|queryTables/|model/)": "queries and data connections",
    r"xl/richData/": "pictures and linked data in cells",
    r"xl/metadata": "the spilling of array formulas",
    r"xl/media/.*\.(emf|wmf|svg)": "vector pictures",
}
_SHAPE = re.compile(rb"<(\w+:)?(sp|cxnSp|grpSp)[ >]")

Digests = dict[str, list[str]]


class Layout(NamedTuple):
    """From the open table's rows and columns to a new sheet's, or to None if they are to go.

    A row that is not named stays as it is. `own` are a person's columns.
    """

    rows: Mapping[int, int | None]
    columns: Mapping[str, str | None]
    own: Collection[str]


class OpenWorkbook:
    """`table` is the one with most of `headings`, hidden rows and all. A cell may be a `Formula`.

    `unkept` names what saving the workbook would lose.
    """

    def __init__(self, path: Path, headings: Sequence[str]) -> None:
        self._path, self._content = path, read_bytes(path)
        self.has_changed = False
        try:
            self._open(headings)
        except InputError:
            raise
        except Exception as error:  # Whatever its zip or XML reader raises.
            raise InputError(
                f"{path} is not an xlsx workbook, or is damaged or has a password."
            ) from error

    def _open(self, headings: Sequence[str]) -> None:
        from openpyxl import load_workbook

        parts = ZipFile(io.BytesIO(self._content))
        if sum(part.file_size for part in parts.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{self._path} unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB.")
        _index_relationships()
        with warnings.catch_warnings(record=True, action="always") as caught:
            self._book = load_workbook(io.BytesIO(self._content), rich_text=True)
        self.unkept = list(dict.fromkeys(_unkept(parts, [str(each.message) for each in caught])))

        for cell in (cell for page in self._book.worksheets for cell in page._cells.values()):
            target = getattr(cell, "hyperlink", None)
            if target and target.location and cell.value == target.location:
                cell.value = None  # It is empty, and openpyxl has put its link there.
        grids = {page.title: grid_of(page) for page in self._book.worksheets}
        _, _, title, self._header = max(
            (
                (names_held(list(cells.values()), headings), title == "Table", title, number)
                for title, grid in grids.items()
                for number, cells in list(grid.items())[:TOP_ROWS]
            ),
            key=lambda choice: choice[:2],
        )
        self._page: Any = self._book[title]
        grid = grids[title]
        self._add_saved_values(grid)
        self._numbers = [number for number in grid if number > self._header]
        used = sorted(
            {column for number in (self._header, *self._numbers) for column in grid[number]}
        )
        check_size(self._path, len(self._numbers), len(used))
        header, *body = (
            [grid[number].get(column, "") for column in used]
            for number in (self._header, *self._numbers)
        )
        names = column_names([getattr(cell, "text", cell) for cell in header], body)
        self._columns = {name: used[place] for place, name in names.items()}
        rows = [{name: line[place] for place, name in names.items()} for line in body]
        self.table = Table(self._path, list(self._columns), rows)

    def _add_saved_values(self, grid: dict[int, dict[int, Any]]) -> None:
        from openpyxl import load_workbook

        if not any(isinstance(cell, Formula) for line in grid.values() for cell in line.values()):
            return
        with (
            warnings.catch_warnings(action="ignore"),
            closing(load_workbook(io.BytesIO(self._content), True, data_only=True)) as values,
        ):
            page = values[self._page.title]
            page.reset_dimensions()
            for number, line in enumerate(page.iter_rows(max_row=max(grid)), 1):
                for column, cell in grid.get(number, {}).items():
                    if isinstance(cell, Formula) and column <= len(line):
                        grid[number][column] = Formula(cell.text, value_of(line[column - 1]))

    def update(self, sheet: Sheet, layout: Layout, marks: Collection[str]) -> None:
        """Make the table show `sheet`, with no row changing places. `marks` are our colours."""
        rows, columns, own = layout
        kept = {place: at for at, place in rows.items() if place is not None}
        numbers, letters, new_rows = self._make_room(sheet, rows, columns)
        old_names = {new: old for old, new in columns.items() if new}
        for name, column in letters.items():
            if name not in own and old_names.get(name) != name:
                self._put(self._header, column, name)
        for place, row in enumerate(sheet.rows):
            before = self.table.rows[kept[place]] if place in kept else {}
            for name, column in letters.items():
                was = before.get(old_names.get(name, ""))
                if not (isinstance(was, Formula) or holds(was, stored_text(row[name]))):
                    self._put(numbers[place], column, row[name])
                if name not in own:
                    colour = sheet.colours.get(place, {}).get(name)
                    self._mark(numbers[place], column, colour, marks)
                    self._link(numbers[place], column, sheet.links.get(place, {}).get(name))
        old_rows = sorted(numbers[place] for place in kept)
        for name in own:
            self._fill_down(letters[name], old_rows, new_rows)

    def _make_room(
        self, sheet: Sheet, rows: Mapping[int, int | None], columns: Mapping[str, str | None]
    ) -> tuple[dict[int, int], dict[str, int], list[int]]:
        """The number of each of the sheet's rows and columns, and those of the new rows."""
        numbers = {place: self._numbers[at] for at, place in rows.items() if place is not None}
        end = max((self._numbers[at] for at in rows), default=self._header)
        new_rows = [place for place in range(len(sheet.rows)) if place not in numbers]
        gone = sorted(self._numbers[at] for at, place in rows.items() if place is None)
        down = Shift(gone, [end + 1] * len(new_rows))

        letters = {new: self._columns[old] for old, new in columns.items() if new}
        new_columns, left = [], 0
        for name in sheet.columns:
            left = letters.get(name, left)
            new_columns += [(left + 1, name)] * (name not in letters)
        new_columns.sort(key=lambda pair: pair[0])
        gone = sorted(self._columns[old] for old, new in columns.items() if not new)
        across = Shift(gone, [at for at, _ in new_columns])

        if down != Shift() or across != Shift():
            self.has_changed = True
            shifter = Shifter(self._page, down, across)
            shifter.apply()
            if short := shifter.cut_short:
                warn(
                    f"In {self._path}, formulas have a range that ends before the new rows: "
                    f"{', '.join(short[:5])}{' and others' * (len(short) > 5)}. Extend them, or "
                    "refer to whole columns."
                )
        numbers = {place: down.moved(number) for place, number in numbers.items()}
        letters = {name: across.moved(column) for name, column in letters.items()}
        for (_, name), column in zip(new_columns, across.new(), strict=True):
            self._copy_style(self._header, max(column - 1, 1), self._header, column)
            letters[name] = column
            self._put(self._header, column, name)
        for number in down.new() if numbers else ():
            self._copy_row_style(max(numbers.values()), number, letters.values())
        return numbers | dict(zip(new_rows, down.new(), strict=True)), letters, down.new()

    def _copy_row_style(self, model: int, number: int, columns: Collection[int]) -> None:
        """All but the colours, which may single out that row."""
        from openpyxl.styles import PatternFill

        self._page.row_dimensions[number].height = self._page.row_dimensions[model].height
        for column in columns:
            self._copy_style(model, column, number, column)
            self._page.cell(number, column).fill = PatternFill()

    def _copy_style(self, row: int, column: int, to_row: int, to_column: int) -> None:
        self._page.cell(to_row, to_column)._style = copy(self._page.cell(row, column)._style)

    def _put(self, row: int, column: int, value: Any) -> None:
        for merged in list(self._page.merged_cells.ranges):
            if self._page.cell(row, column).coordinate in merged:
                self._page.unmerge_cells(merged.coord)
        put(self._page.cell(row, column), value)
        self.has_changed = True

    def _mark(self, row: int, column: int, colour: str | None, marks: Collection[str]) -> None:
        """A colour that a person chose stays."""
        from openpyxl.styles import PatternFill

        cell = self._page._cells.get((row, column))
        now = str(cell.fill.fgColor.rgb)[2:] if cell is not None and cell.fill.patternType else None
        if now != colour and now in (None, *marks):
            fill = PatternFill("solid", fgColor=colour) if colour else PatternFill()
            self._page.cell(row, column).fill, self.has_changed = fill, True

    def _link(self, row: int, column: int, target: str | None) -> None:
        """A link that leads out of the workbook is a person's own. None is a cause to save it."""
        cell = self._page.cell(row, column) if target else self._page._cells.get((row, column))
        if hasattr(cell, "_hyperlink") and not getattr(cell.hyperlink, "target", None):
            link(cell, target)

    def name_for(self, wish: str, ours: Collection[str]) -> str:
        """The name that one of our further sheets has here."""
        titles = self._book.sheetnames
        theirs = (title for title in titles if title not in ours or title == self._page.title)
        return unused_name(wish, set(map(folded, theirs)))

    def _fill_down(self, column: int, old_rows: list[int], new_rows: list[int]) -> None:
        """A formula that every row has goes into the new ones too."""
        from openpyxl.formula.translate import Translator

        cells = [self._page.cell(row, column) for row in old_rows] if new_rows else []
        if not cells or not all(c.data_type == "f" and isinstance(c.value, str) for c in cells):
            return
        with suppress(Exception):  # openpyxl cannot take every formula apart.
            model = Translator(cells[0].value, cells[0].coordinate)
            if all(model.translate_formula(cell.coordinate) == cell.value for cell in cells):
                for cell in (self._page.cell(row, column) for row in new_rows):
                    cell.value = model.translate_formula(cell.coordinate)

    def replace_sheets(self, sheets: Sequence[Sheet], ours: Digests) -> Digests:
        """`ours` has the digests of all that was written to each sheet. Returns the new ones."""
        book, written = self._book, {}
        ours = {title: known for title, known in ours.items() if title != self._page.title}
        wanted = {self.name_for(sheet.name, ours): sheet for sheet in sheets}
        for title in dict.fromkeys([*wanted, *ours]):
            known, sheet = ours.get(title, []), wanted.get(title)
            new = digest_of(sheet) if sheet else None
            if new:
                written[title] = [*(each for each in known if each != new), new]
            if title in book.sheetnames:
                now = digest_of_lines(line.values() for line in grid_of(book[title]).values())
                is_edited = bool(known) and now not in known
                if now == new or (is_edited and new == known[-1]):
                    continue
                self.unkept += [f"your changes to the sheet {title!r}"] * is_edited
            if sheet:
                fill_page(book[title] if title in book else book.create_sheet(title), sheet)
            elif title in book:
                book.remove(book[title])
            else:
                continue
            self.has_changed = True
        return written

    def content(self) -> bytes:
        if not self.has_changed:
            return self._content
        for table in self._page.tables.values():  # Excel refuses one whose names are out of step.
            header = self._page[table.ref][0] if table.headerRowCount else ()
            for column, cell in zip(table.tableColumns, header, strict=False):
                column.name = str(cell.value)
        self._book.calculation.fullCalcOnLoad = True
        content = io.BytesIO()
        self._book.save(content)
        return content.getvalue()


@cache
def _index_relationships() -> None:
    """openpyxl searches all of a sheet's links for each one that it loads, which is quadratic."""
    from openpyxl.packaging.relationship import RelationshipList

    def get(relationships: Any, key: str) -> Any:
        index = vars(relationships).get("by_id", {})
        if key not in index:
            index = vars(relationships)["by_id"] = {one.Id: one for one in reversed(relationships)}
        return index[key]

    RelationshipList.get = get  # type: ignore[method-assign, assignment]


def _unkept(parts: ZipFile, complaints: list[str]) -> Iterator[str]:
    for name in parts.namelist():
        yield from (what for pattern, what in _UNKEPT.items() if re.match(pattern, name))
        if re.fullmatch(r"xl/drawings/[^/]*\.xml", name) and _SHAPE.search(parts.read(name)):
            yield "shapes and text boxes"
    for complaint in complaints:
        if found := re.match(r"(?!Unknown)(.*) extension is not supported", complaint):
            yield f"the newer kinds of {found[1].lower()}"
