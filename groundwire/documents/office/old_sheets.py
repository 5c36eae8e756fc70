"""The workbooks of Excel 97 to 2003."""

import io
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import xlrd

from groundwire.documents.office.number_formats import section_for, shows_nothing
from groundwire.documents.office.sheet_tables import BLANK, tables_in, valued
from groundwire.documents.parts import File, GridCell, Heading, Part, joined_runs, stopping
from groundwire.documents.unseen import TINY_POINTS, WHITE, blends, warn_of_unseen
from groundwire.errors import InputError

_TWIPS = 20  # To a point.
_SOLID = 1
_SHIFTS = {1: 1, 2: -1}


def read(file: File) -> Iterator[Part]:
    try:
        book = xlrd.open_workbook(
            file_contents=file.content,
            formatting_info=True,
            logfile=io.StringIO(),
            ragged_rows=True,
        )
    except xlrd.XLRDError as error:
        if "encrypted" not in str(error):
            raise
        raise InputError(f"{file.place} needs a password. Save a copy without one.") from None
    for sheet in book.sheets():
        if sheet.visibility:
            warn_of_unseen(file.place)
        elif tables := list(tables_in(_rows(sheet, file))):
            yield Heading(1, sheet.name)
            yield from tables


def _rows(sheet: Any, file: File) -> list[list[GridCell]]:
    rows = [
        [_cell(sheet, number, column, file) for column in range(sheet.row_len(number))]
        for number in stopping(range(sheet.nrows))
    ]
    for top, bottom, left, right in stopping(sheet.merged_cells):
        cell = rows[top][left] if top < len(rows) and left < len(rows[top]) else BLANK
        for row in rows[top:bottom] if cell.text else ():
            row += [BLANK] * (right - len(row))
            row[left:right] = [cell] * (right - left)
    columns = {n for n, column in sheet.colinfo_map.items() if column.hidden or not column.width}
    hidden = {n for n, row in sheet.rowinfo_map.items() if row.hidden}
    seen = [
        [BLANK if number in hidden or n in columns else cell for n, cell in enumerate(row)]
        for number, row in enumerate(rows)
    ]
    if seen != rows:
        warn_of_unseen(file.place)
    return [row for number, row in enumerate(seen) if number not in hidden]


def _cell(sheet: Any, row: int, column: int, file: File) -> GridCell:
    cell, book = sheet.cell(row, column), sheet.book
    if cell.value == "":
        return BLANK
    style = book.xf_list[cell.xf_index]
    form, fill = book.format_map[style.format_key].format_str or "General", style.background
    solid = book.colour_map.get(fill.pattern_colour_index) if fill.fill_pattern == _SOLID else None
    ground = solid if fill.fill_pattern else WHITE
    section = section_for(cell.value, form) if form != "General" and cell.value else None
    # A text may change its font along the way.
    starts: list[tuple[Any, int]] = [
        (0, style.font_index),
        *sheet.rich_text_runlist_map.get((row, column), ()),
    ]
    runs = []
    for (start, number), (end, _) in pairwise([*starts, (None, 0)]):
        font = book.font_list[number]
        is_faint = blends(book.colour_map.get(font.colour_index), ground)
        is_blanked = section is not None and shows_nothing(section)
        if is_faint or is_blanked or font.struck_out or font.height <= TINY_POINTS * _TWIPS:
            warn_of_unseen(file.place)
        else:
            runs.append((str(cell.value)[start:end], _SHIFTS.get(font.escapement, 0)))
    value = joined_runs(runs) if cell.ctype == xlrd.XL_CELL_TEXT else _value(cell, book)
    return valued(value, form, book.font_list[style.font_index].weight > 500) if runs else BLANK


def _value(cell: Any, book: Any) -> Any:
    if cell.ctype == xlrd.XL_CELL_DATE:
        moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
        return moment.time() if cell.value < 1 else moment
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value, "#N/A")
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
