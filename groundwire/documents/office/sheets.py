"""An Excel workbook: each visible sheet, with its values as they are shown."""

import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils.cell import range_boundaries

from groundwire.documents.grids import MAX_PLACES
from groundwire.documents.model import Gap
from groundwire.documents.office import package
from groundwire.documents.office.sheet_looks import SheetLooks, open_workbook
from groundwire.documents.office.sheet_tables import BLANK, tables_in, valued
from groundwire.documents.parts import (
    File,
    GridCell,
    Heading,
    Part,
    Title,
    joined_runs,
)
from groundwire.documents.unseen import warn_of_unseen
from groundwire.runtime.threads import checkpoint

# The streaming reader, which alone keeps memory small, passes over both of these.
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')


def read(file: File) -> Iterator[Part]:
    with closing(open_workbook(package(file))) as book:
        yield Title(book.properties.title or "")
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                warn_of_unseen(file.place)
                continue
            looks = SheetLooks(sheet, file.place)
            if _UNCALCULATED.search(looks.source):
                yield Gap(
                    f"{file.place} has formulas with no values. Open it in Excel and save it."
                )
            if tables := list(tables_in(_rows(sheet, looks))):
                yield Heading(1, sheet.title)
                yield from tables
            if looks.left_out:
                warn_of_unseen(file.place)


def _rows(sheet: Any, looks: SheetLooks) -> Iterator[list[GridCell]]:
    """Every row has its merged cells in place, so that a table can start at any row."""
    sheet.reset_dimensions()  # Some programs declare a size that cuts off their own rows.
    starting: dict[int, list[tuple[int, int, int]]] = {}
    merged: list[Any] = [range_boundaries(ref.decode()) for ref in _MERGED.findall(looks.source)]
    for left, top, right, bottom in merged:
        starting.setdefault(top, []).append((left - 1, right, bottom))
    held: list[tuple[int, int, int, GridCell]] = []
    scanned = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        checkpoint()
        row = [_cell(cell, looks) for cell in cells]
        held = [each for each in held if each[2] >= number] + [
            (left, right, bottom, row[left])
            for left, right, bottom in starting.get(number, [])
            if left < len(row)
        ]
        for left, right, _, cell in held:
            row += [BLANK] * (right - len(row))
            row[left:right] = [cell] * (right - left)
        if (scanned := scanned + (len(row) or 1)) > MAX_PLACES:
            raise OverflowError(f"a sheet has over {MAX_PLACES:,} cells, empty ones too")
        seen = [BLANK if looks.hides(number, n) else cell for n, cell in enumerate(row, 1)]
        looks.left_out |= seen != row
        if not looks.hides(number):
            yield seen


def _cell(cell: Any, looks: SheetLooks) -> GridCell:
    if cell.value is None or not looks.shows(cell):
        return BLANK
    is_text = isinstance(cell.value, str | CellRichText)
    value = joined_runs(looks.runs(cell)) if is_text else cell.value
    return valued(value, cell.number_format or "General", bool(cell.font.b))
