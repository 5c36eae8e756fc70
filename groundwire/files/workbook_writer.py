"""Writing xlsx, with numbers and dates as such, and text as text."""

import io
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from decimal import Decimal
from functools import cache
from typing import Any

from groundwire.files.tables import Row, as_text, folded, unused_name
from groundwire.runtime.events import warn

FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

# Excel's limits.
MAX_TEXT = 32_767
_MAX_ROWS = 1_048_575
_MAX_LINKS = 65_000
_MAX_DIGITS = 15

_LIVE_LINK = re.compile(r"(https?|file)://\S{1,2000}", re.IGNORECASE)
_LINE_POINTS = 15
_HEADER_COLOUR = "E7E6E6"


@dataclass(frozen=True)
class Sheet:
    """`colours` has, for a row's place, the RGB of each column that is to stand out."""

    name: str
    columns: Sequence[str]
    rows: Sequence[Row]
    colours: Mapping[int, Mapping[str, str]] = field(default_factory=dict)
    link_column: str | None = None


def encode_workbook(sheets: Sequence[Sheet]) -> bytes:
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    for sheet in sheets:
        for start in range(0, len(sheet.rows) or 1, _MAX_ROWS):
            name = re.sub(r"[^\w ]", "_", sheet.name)[:24].strip() or "Sheet"
            page = book.create_sheet(unused_name(name, set(map(folded, book.sheetnames))))
            _lay_out(page, sheet)
            for line in _lines(page, sheet, range(len(sheet.rows))[start : start + _MAX_ROWS]):
                page.append(line)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _lay_out(page: Any, sheet: Sheet) -> None:
    from openpyxl.utils import get_column_letter

    page.freeze_panes = "A2"
    for place, name in enumerate(sheet.columns, 1):
        longest = max(len(as_text(row[name])) for row in [{name: name}, *sheet.rows[:100]])
        page.column_dimensions[get_column_letter(place)].width = min(longest + 3, 50)
        page.auto_filter.ref = f"A1:{get_column_letter(place)}{min(len(sheet.rows), _MAX_ROWS) + 1}"


def _lines(page: Any, sheet: Sheet, places: range) -> Iterator[list[Any]]:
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

    def cell(given: Any, colour: str | None, linked: bool = False) -> Any:
        value = _storable(given)
        text = value if isinstance(value, str) else ""
        risky, wrapped = FORMULA.match(text) or text.startswith("#"), "\n" in text
        if not (risky or colour or wrapped or linked or isinstance(value, Decimal)):
            return value
        styled: Any = Cell(page, 1, 1, value, style(colour, wrapped))
        if risky:
            styled.data_type, styled.quotePrefix = "s", True  # It stays text when edited, too.
        elif isinstance(value, Decimal) and (decimals := f"{value:f}".partition(".")[2]):
            styled.number_format = "0." + "0" * len(decimals)
        elif linked and _LIVE_LINK.fullmatch(text):
            styled.hyperlink = value
        return styled

    header = [cell(name, _HEADER_COLOUR) for name in sheet.columns]
    for each in header:
        each.font = Font("Calibri", 11, bold=True)
    yield header
    for place in places:
        row, colours = sheet.rows[place], sheet.colours.get(place, {})
        link = sheet.link_column if place - places.start < _MAX_LINKS else None
        if any(isinstance(value, str) and "\n" in value for value in row.values()):
            # One line, however many quotes. LibreOffice clips only a row with a height of its own.
            page.row_dimensions[place - places.start + 2].height = _LINE_POINTS
        yield [cell(row[name], colours.get(name), name == link) for name in sheet.columns]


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
    text = NOT_IN_XML.sub("", value if isinstance(value, str) else as_text(value))
    if len(text) > MAX_TEXT:
        warn(f"A cell was cut to xlsx's {MAX_TEXT:,} characters. CSV keeps it whole.")
    return text[:MAX_TEXT] or None
