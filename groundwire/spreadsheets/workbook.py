"""An xlsx sheet, with its values as they are shown."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

from groundwire.documents.office import transitional
from groundwire.documents.parts import stopping
from groundwire.documents.text import read_bytes
from groundwire.documents.unseen import warn_of_unseen
from groundwire.errors import InputError
from groundwire.runtime.events import warn
from groundwire.spreadsheets.header import TOP_ROWS, filled_width, header_place, names_held
from groundwire.spreadsheets.limits import MAX_CELLS, MAX_UNPACKED_BYTES, check_size
from groundwire.spreadsheets.table import Cells, whole_number

if TYPE_CHECKING:
    from groundwire.documents.office.sheet_looks import SheetLooks

_FORMULA = re.compile(rb"<(\w+:)?f[ />]")


def read_workbook(path: Path, required: Sequence[str]) -> tuple[Cells, list[Cells]]:
    """The first visible sheet with the most required names, without what is hidden in it."""
    from openpyxl import load_workbook

    from groundwire.documents.office.sheet_looks import SheetLooks, open_workbook

    content = read_bytes(path)
    try:
        parts = ZipFile(io.BytesIO(content))
        if sum(part.file_size for part in parts.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path} unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB. Split it.")
        with (
            warnings.catch_warnings(action="ignore"),  # They concern styles and extensions.
            closing(open_workbook(opened := transitional(content))) as book,
        ):
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            looks = [SheetLooks(sheet, path) for sheet in sheets]
            readers = [_sheet_rows(path, *pair) for pair in zip(sheets, looks, strict=True)]
            tops = [list(islice(reader, TOP_ROWS)) for reader in readers]
            names = [max((names_held(row, required) for row in top), default=-1) for top in tops]
            best = names.index(max(names))
            rows = [*tops[best], *readers[best]][header_place(tops[best], required) :]
            if looks[best].left_out or len(sheets) < len(book.worksheets):
                warn_of_unseen(path)
            if any(
                _FORMULA.search(parts.read(name)) for name in parts.namelist() if "sheet" in name
            ):
                with closing(load_workbook(opened, read_only=True)) as formulas:
                    _warn_of_unsaved(path, sheets[best], formulas[sheets[best].title])
    except InputError:
        raise
    except Exception as error:  # A damaged workbook raises whatever its zip or XML reader does.
        raise InputError(
            f"{path} is not an xlsx workbook, or is damaged or has a password. Save it again."
        ) from error
    return (rows[0], rows[1:]) if rows else ([], [])


def _warn_of_unsaved(path: Path, values: Any, formulas: Any) -> None:
    """A program may write a formula without working it out. One that gives "" has the type str."""
    formulas.reset_dimensions()
    unsaved = [
        formula.coordinate
        for pair in zip(values.iter_rows(), formulas.iter_rows(), strict=True)
        for value, formula in zip(*pair, strict=True)
        if formula.data_type == "f" and value.value is None and value.data_type != "str"
    ]
    if unsaved:
        warn(
            f"Formulas with no saved value are read as empty in {path}: {len(unsaved):,}, "
            f"the first in {unsaved[0]}. Open it in a spreadsheet program, and save it."
        )


def _sheet_rows(path: Path, sheet: Any, looks: "SheetLooks") -> Iterator[Cells]:
    sheet.reset_dimensions()  # Some programs declare a size that cuts off their own rows.
    count = scanned = 0
    for cells in stopping(sheet.iter_rows()):
        scanned += len(cells) or 1  # Empty cells take time too.
        if scanned > MAX_CELLS:
            raise InputError(f"{path} has over {MAX_CELLS:,} cells. Delete its empty ones.")
        row = [_sheet_value(cell, looks) for cell in cells]
        if width := filled_width(row):
            check_size(path, count, width)
            count += 1
            yield row[:width]


def _sheet_value(cell: Any, looks: "SheetLooks") -> Any:
    value = whole_number(cell.value)
    if value is not None and looks.hides(cell.row, cell.column):
        looks.left_out = True
        return ""
    if value is not None and not looks.shows(cell):
        return ""
    if isinstance(value, str | list):  # Text of several styles is a list.
        value = "".join(text for text, _ in looks.runs(cell))
    if isinstance(value, str):
        return value.replace("_x000D_", "")
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # A postcode, shown with its zeros.
    return "" if value is None else value
