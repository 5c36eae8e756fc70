"""An Excel workbook: each visible sheet, with its values as they are shown."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time, timedelta
from itertools import zip_longest
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils.cell import range_boundaries

from groundwire.files.office import SHIFTS, package
from groundwire.files.parts import Cell, File, Heading, Part, Table, Title, joined_runs
from groundwire.files.rows import MAX_PLACES, is_figure
from groundwire.runtime.events import warn

# The streaming reader, which alone keeps memory small, passes over both of these.
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].|([$€£¥%])')
_CODE = re.compile(r"00+|\(?[0#]+(?:(?:\) ?|-)[0#]+)+")


def read(file: File) -> Iterator[Part]:
    content = package(file)
    with warnings.catch_warnings(action="ignore"):  # They concern styles and extensions.
        book = load_workbook(content, read_only=True, data_only=True, rich_text=True)
    with closing(book):
        yield Title(book.properties.title or "")
        sheet: Any
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                warn(f"The sheet {sheet.title} of {file.place} is hidden, and is left out.")
                continue
            source = ZipFile(content).read(sheet._worksheet_path)
            if _UNCALCULATED.search(source):
                warn(f"{file.place} has formulas with no values. Open it in Excel and save it.")
            merged: list[Any] = [range_boundaries(ref.decode()) for ref in _MERGED.findall(source)]
            if tables := list(_tables(_rows(sheet, merged))):
                yield Heading(1, sheet.title)
                yield from tables


def _rows(sheet: Any, merged: list[tuple[int, int, int, int]]) -> Iterator[list[Cell]]:
    """Every row has its merged cells in place, so that a table can start at any row."""
    sheet.reset_dimensions()  # Some programs declare a size that cuts off their own rows.
    starting: dict[int, list[tuple[int, int, int]]] = {}
    for left, top, right, bottom in merged:
        starting.setdefault(top, []).append((left - 1, right, bottom))
    held: list[tuple[int, int, int, Cell]] = []
    scanned = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = [_cell(cell) for cell in cells]
        held = [each for each in held if each[2] >= number] + [
            (left, right, bottom, row[left])
            for left, right, bottom in starting.get(number, [])
            if left < len(row)
        ]
        for left, right, _, cell in held:
            row += [_BLANK] * (right - len(row))
            row[left:right] = [cell] * (right - left)
        if (scanned := scanned + (len(row) or 1)) > MAX_PLACES:
            raise OverflowError(f"a sheet has over {MAX_PLACES:,} cells, empty ones too")
        yield row


def _tables(rows: Iterator[list[Cell]]) -> Iterator[Table]:
    """After an empty row, a new table starts only with a row that looks like a header."""
    table: list[list[Cell]] = []
    lone: list[list[Cell]] = []  # Lines of one cell since the gap: a title, or a note.
    gap = False
    for row in rows:
        filled = {id(cell): cell for cell in row if cell.text}.values()
        if not filled:
            table, lone, gap = table + lone if lone else table, [], True
        elif gap and len(filled) == 1:
            lone.append(row)
        else:
            if gap and table and not any(is_figure(cell.text) for cell in filled):
                followed_figures = any(is_figure(cell.text) for cell in table[-1])
                if all(cell.heads for cell in filled) or (followed_figures and lone):
                    yield _table(table)
                    table = []
            table += [*lone, row]
            lone, gap = [], False
    if table or lone:
        yield _table(table + lone)


def _table(rows: list[list[Cell]]) -> Table:
    used = sorted({column for row in rows for column, cell in enumerate(row) if cell.text})
    return Table([[row[column] for column in used if column < len(row)] for row in rows])


_BLANK = Cell("")


def _cell(cell: Any) -> Cell:
    if cell.value is None:
        return _BLANK
    if isinstance(cell.value, CellRichText):
        return Cell(_shown(joined_runs(list(_runs(cell))), ""), bool(cell.font.b))
    if cell.font.strike:
        return _BLANK
    return Cell(_shown(cell.value, cell.number_format or ""), bool(cell.font.b))


def _runs(cell: Any) -> Iterator[tuple[str, int]]:
    for run in cell.value:
        font = cell.font if isinstance(run, str) else run.font
        if not font.strike:
            yield str(run), SHIFTS.get(font.vertAlign, 0)


def _shown(value: Any, form: str) -> str:
    """With its unit, as 15% or $1200. No digit is rounded away."""
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if isinstance(value, timedelta):  # Hours that are added up go on past 24.
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if type(value) not in (int, float):
        return " ".join(str(value).replace("_x000D_", "").split())
    form = form.partition(";")[0]
    if _CODE.fullmatch(pattern := re.sub(r'[\\"]|\[.*?\]', "", form)) and 0 <= value == int(value):
        return _coded(int(value), pattern)
    digits = _LITERAL.sub(lambda literal: " " * len(literal[0]), form)
    if re.search(r"[0#],+(?![0#,])", digits):
        return _figure(value)  # Shown in thousands, so its unit does not fit the whole value.
    marks = [mark.start() for mark in re.finditer("[0#?]|General", digits)] or [-1]
    before = after = ""
    for literal in _LITERAL.finditer(form):
        text = "".join(filter(None, literal.groups()))
        value *= 100 if literal[4] == "%" else 1
        before += text * (literal.start() < marks[0])
        after += text * (literal.start() > marks[-1])
    return f"{'-' * (value < 0)}{before.lstrip('+ ')}{_figure(abs(value))}{after}".strip()


def _figure(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.15g}"


def _coded(value: int, pattern: str) -> str:
    """A postcode or a telephone number, with its zeros and dashes."""
    digits = str(value).zfill(pattern.count("0"))
    gaps = re.split("[0#]", pattern)
    if len(digits) != len(gaps) - 1:
        return digits
    return "".join(gap + digit for gap, digit in zip_longest(gaps, digits, fillvalue=""))
