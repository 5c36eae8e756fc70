"""Writing xlsx, with numbers and dates as such, and text as text."""

import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from hashlib import sha256
from itertools import accumulate
from typing import Any

from groundwire.runtime.events import warn
from groundwire.runtime.threads import stoppably
from groundwire.spreadsheets import Row, as_text, folded, unused_name

FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

# Excel's limits.
MAX_TEXT = 32_767
_MAX_ROWS = 1_048_575
_MAX_LINKS = 65_000
_MAX_DIGITS = 15

_LIVE_LINK = re.compile(r"(https?://|file:///)\S{1,2000}|\w[^:/\\]{1,300}", re.IGNORECASE)
_LINE_POINTS = 15
_HEADER_COLOUR = "E7E6E6"


@dataclass(frozen=True)
class Sheet:
    """For a row's place, `colours` has the RGB of each column that is to stand out, and `links`
    where a cell leads: to an address, a file beside the workbook, or a cell such as `#Other!A2`.
    """

    name: str
    columns: Sequence[str]
    rows: Sequence[Row]
    colours: Mapping[int, Mapping[str, str]] = field(default_factory=dict)
    links: Mapping[int, Mapping[str, str]] = field(default_factory=dict)


def encode_workbook(sheets: Sequence[Sheet]) -> bytes:
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    for sheet in paged(sheets):
        page = book.create_sheet(sheet.name)
        _lay_out(page, sheet)
        for line in _lines(page, sheet):
            page.append(line)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def paged(sheets: Sequence[Sheet]) -> list[Sheet]:
    """With names that a workbook allows, and split where they are too long for one."""
    pages: list[Sheet] = []
    for sheet in sheets:
        name = re.sub(r"[^\w ()]", "_", sheet.name)[:24].strip() or "Sheet"
        for start in range(0, len(sheet.rows) or 1, _MAX_ROWS):
            title = unused_name(name, {folded(page.name) for page in pages})
            colours = {place - start: own for place, own in sheet.colours.items()}
            links = {} if start else _allowed(sheet.links)
            rows = sheet.rows[start : start + _MAX_ROWS]
            pages.append(replace(sheet, name=title, rows=rows, colours=colours, links=links))
    return pages


def _allowed(links: Mapping[int, Mapping[str, str]]) -> dict[int, Mapping[str, str]]:
    totals = accumulate(map(len, links.values()))
    return {at: own for (at, own), n in zip(links.items(), totals, strict=True) if n <= _MAX_LINKS}


def link(cell: Any, target: str | None) -> None:
    from openpyxl.worksheet.hyperlink import Hyperlink

    # The public setter would write the target into a cell that is empty.
    if target and target.startswith("#"):
        cell._hyperlink = Hyperlink(cell.coordinate, location=target[1:])
    elif target and _LIVE_LINK.fullmatch(target) and not _NOT_IN_XML.search(target):
        cell._hyperlink = Hyperlink(cell.coordinate, target=target)
    else:
        cell._hyperlink = None


def fill_page(page: Any, sheet: Sheet) -> None:
    """In an open workbook, in place of the page's cells. Its columns keep their widths."""
    if not page._cells:
        _lay_out(page, sheet)
    page.delete_rows(1, page.max_row)
    page.row_dimensions.clear()
    page.merged_cells.ranges = set()
    for line in _lines(page, sheet):
        page.append(line)
    for cell in page._cells.values():
        if cell.hyperlink:
            cell.hyperlink.ref = cell.coordinate
    page.auto_filter.ref, page.auto_filter.filterColumn = page.dimensions, []


def put(cell: Any, given: Any) -> None:
    """Into a cell of an open workbook, whose format stays if it suits the value."""
    from openpyxl.styles.numbers import is_date_format

    value = _storable(given)
    if isinstance(value, int | float | Decimal) and is_date_format(cell.number_format):
        cell.number_format = "General"
    cell.value = value
    _keep_as_given(cell, value)


def stored_text(given: Any) -> str:
    """The text of what a workbook gives back for this value."""
    value = _storable(given)
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    text = as_text(float(value) if isinstance(value, Decimal) else value)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def digest_of(sheet: Sheet) -> str:
    rows = ([row[name] for name in sheet.columns] for row in sheet.rows)
    return digest_of_lines([sheet.columns, *rows])


def digest_of_lines(lines: Iterable[Iterable[Any]]) -> str:
    """Of the cells that are not empty, and the same once a spreadsheet has saved them."""
    digest = sha256()
    for line in lines:
        cells = (float(f"{cell:.14g}") if isinstance(cell, float) else cell for cell in line)
        digest.update(ascii([text for cell in cells if (text := stored_text(cell))]).encode())
    return digest.hexdigest()[:16]


def _lay_out(page: Any, sheet: Sheet) -> None:
    from openpyxl.utils import get_column_letter

    page.freeze_panes = "A2"
    for place, name in enumerate(sheet.columns, 1):
        longest = max(len(as_text(row[name])) for row in [{name: name}, *sheet.rows[:100]])
        page.column_dimensions[get_column_letter(place)].width = min(longest + 3, 50)
        page.auto_filter.ref = f"A1:{get_column_letter(place)}{len(sheet.rows) + 1}"


def _lines(page: Any, sheet: Sheet) -> Iterator[list[Any]]:
    from openpyxl.cell import Cell, WriteOnlyCell
    from openpyxl.styles import Alignment, Font, PatternFill

    @cache
    def style(colour: str | None, wrapped: bool) -> Any:
        """Setting a style compares it with all others, which would take most of the time."""
        model: Any = WriteOnlyCell(page)
        if colour:
            model.fill = PatternFill("solid", fgColor=colour)
        if wrapped:  # Or its lines would spill over the rows above.
            model.alignment = Alignment(wrap_text=True, vertical="top")
        return model._style

    def cell(given: Any, colour: str | None, target: str | None = None) -> Any:
        value = _storable(given)
        text = value if isinstance(value, str) else ""
        wrapped = "\n" in text
        if not (_is_risky(text) or colour or wrapped or target or isinstance(value, Decimal)):
            return value
        styled: Any = Cell(page, 1, 1, value, style(colour, wrapped))
        _keep_as_given(styled, value)
        link(styled, target)
        return styled

    header = [cell(name, _HEADER_COLOUR) for name in sheet.columns]
    for each in header:
        each.font = Font("Calibri", 11, bold=True)
    yield header
    for place, row in stoppably(enumerate(sheet.rows)):
        colours, links = sheet.colours.get(place, {}), sheet.links.get(place, {})
        if any(isinstance(value, str) and "\n" in value for value in row.values()):
            # One line, however many quotes. LibreOffice clips only a row with a height of its own.
            page.row_dimensions[place + 2].height = _LINE_POINTS
        yield [cell(row[name], colours.get(name), links.get(name)) for name in sheet.columns]


def _is_risky(text: str) -> bool:
    return bool(FORMULA.match(text)) or text.startswith("#")


def _keep_as_given(cell: Any, value: Any) -> None:
    if isinstance(value, str) and _is_risky(value):
        cell.data_type, cell.quotePrefix = "s", True  # It stays text when edited, too.
    elif isinstance(value, Decimal) and re.fullmatch(r"General|0\.0+", cell.number_format):
        decimals = f"{value:f}".partition(".")[2]
        cell.number_format = "0." + "0" * len(decimals) if decimals else "General"


def _storable(value: Any) -> Any:
    """What a sheet would change, such as a long number or a time with a zone, is safe as text."""
    if isinstance(value, int | Decimal):
        if len(Decimal(value).as_tuple().digits) <= _MAX_DIGITS and math.isfinite(value):
            return value
    elif isinstance(value, date | time | timedelta):
        if not getattr(value, "tzinfo", None) and getattr(value, "year", 1900) >= 1900:
            return value
    elif isinstance(value, float) and math.isfinite(value):
        return value
    text = _NOT_IN_XML.sub("", value if isinstance(value, str) else as_text(value))
    if len(text) > MAX_TEXT:
        warn(f"A cell was cut to xlsx's {MAX_TEXT:,} characters. CSV keeps it whole.")
    return text[:MAX_TEXT] or None
