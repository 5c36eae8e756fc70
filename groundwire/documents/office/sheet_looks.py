"""Opening a workbook, and telling what of a sheet a person sees."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import IO, Any
from xml.etree.ElementTree import iterparse

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.cell import range_boundaries

from groundwire.documents.office import SHIFTS
from groundwire.documents.office.number_formats import section_for, shows_nothing
from groundwire.documents.office.theme import relit, theme_colours
from groundwire.documents.parts import stopping
from groundwire.documents.symbols import as_shown
from groundwire.documents.unseen import BLACK, TINY_POINTS, WHITE, Colour, blends, from_hex
from groundwire.runtime.threads import checkpoint

# Built-in dates and times of Chinese, Japanese, Korean and Thai, for which a file holds no code.
_ASIAN_DATES = {*range(27, 37), *range(50, 59), *range(71, 79), 81}
_THEME = ("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in range(1, 7)), "hlink", "folHlink")
_FORMAT_COLOUR = re.compile(r"\[(?:(white|color ?2)|(black|color ?1)|[a-z]{3,7} ?\d*)\]", re.I)
# The streaming reader, which alone keeps memory small, passes over all of these.
_TAG = re.compile(rb"<(?:\w+:)?(row|col|conditionalFormatting|table|picture)(?=[\s/>])([^>]*)")
_ATTRIBUTE = re.compile(rb"""(\w+)\s*=\s*["']([^"']*)""")
_ON = (b"1", b"true")
_LAST_COLUMN, _LAST_ROW = 16_384, 1_048_576
_SLIVER_CHARACTERS = 0.3  # A column's width is in characters.


def open_workbook(content: IO[bytes]) -> Any:
    with warnings.catch_warnings(action="ignore"):  # They concern styles and extensions.
        book: Any = load_workbook(content, read_only=True, data_only=True, rich_text=True)
    # A number that the file defines for itself has been given another by now.
    styles = enumerate(book._cell_styles)
    book._date_formats = {
        *book._date_formats,
        *(n for n, s in styles if s.numFmtId in _ASIAN_DATES),
    }
    return book


class SheetLooks:
    """`left_out` tells whether anything that was asked about was not seen."""

    def __init__(self, sheet: Any, place: object) -> None:
        book, self._place = sheet.parent, place
        self.source: bytes = book._archive.read(sheet._worksheet_path)
        self.left_out = False
        self._theme, self._palette = theme_colours(book.loaded_theme), book._colors
        self._hidden_rows: set[int] = set()
        self._hidden_columns: set[int] = set()
        self._painted: list[Any] = []  # Where a table's style or a condition may set the colours.
        self._styles: dict[int, tuple[Any, str, Colour | None, bool]] = {}
        self._inline = dict(_styled_inline(self.source))
        for source in (self.source, *_tables(book._archive, sheet._worksheet_path)):
            self._note(source)

    def hides(self, row: int, column: int | None = None) -> bool:
        """Both count from 1."""
        return row in self._hidden_rows or column in self._hidden_columns

    def runs(self, cell: Any) -> list[tuple[str, int]]:
        """Those of a cell of text that show, each with its shift."""
        font, _, ground, _ = self._style(cell)
        runs = []
        for run in self._rich(cell) or [cell.value]:
            own = font if isinstance(run, str) else run.font
            if self._is_unseen(cell, own, self._colour(own.color), ground):
                self.left_out |= bool(str(run).strip())
                continue
            text = as_shown(str(run), font.name if own is font else own.rFont, self._place)
            runs.append((text, SHIFTS.get(own.vertAlign, 0) if run is not cell.value else 0))
        return runs

    def shows(self, cell: Any) -> bool:
        """Whether its style lets its value be seen, wherever it stands."""
        font, form, ground, unseen = self._style(cell)
        rich = bool(self._rich(cell))
        section = section_for("" if rich else cell.value, form) if form != "General" else None
        # Zeros are often left blank for tidiness, and the blank then means zero.
        if section is not None and shows_nothing(section) and (cell.value != 0 or form[0] == ";"):
            self.left_out = True
            return False
        if named := _FORMAT_COLOUR.search(section or ""):
            ink = WHITE if named[1] else BLACK if named[2] else None
            unseen = self._is_unseen(cell, font, ink, ground)
        elif unseen:
            unseen = not rich and self._is_unseen(cell, font, self._colour(font.color), ground)
        self.left_out |= unseen
        return not unseen

    def _rich(self, cell: Any) -> Any:
        """Its runs, if it has text of several styles."""
        if isinstance(cell.value, CellRichText):
            return cell.value
        return self._inline and self._inline.get(cell.coordinate)

    def _is_unseen(self, cell: Any, font: Any, ink: Colour | None, ground: Colour | None) -> bool:
        if _is_struck_or_tiny(font):
            return True
        return blends(ink, ground) and not any(
            left <= cell.column <= right and top <= cell.row <= bottom
            for left, top, right, bottom in self._painted
        )

    def _style(self, cell: Any) -> tuple[Any, str, Colour | None, bool]:
        """Its font, its format, its ground, and whether the font may be unseen on that."""
        if cell._style_id not in self._styles:
            font, pattern = cell.font, getattr(cell.fill, "patternType", "gradient")
            solid = self._colour(cell.fill.fgColor) if pattern == "solid" else None
            ground = solid if pattern else WHITE
            unseen = _is_struck_or_tiny(font) or blends(self._colour(font.color), ground)
            self._styles[cell._style_id] = font, cell.number_format or "General", ground, unseen
        return self._styles[cell._style_id]

    def _colour(self, colour: Any) -> Colour | None:
        """The automatic one is not known, since some programs suit it to the ground."""
        if colour is None or colour.type == "auto":
            return None
        if colour.type == "theme":
            plain = self._theme.get(dict(enumerate(_THEME)).get(colour.value, ""))
        elif colour.type == "indexed":
            plain = from_hex(dict(enumerate(self._palette[:64])).get(colour.value))
        else:
            plain = from_hex(colour.value)
        return relit(plain, 1 - abs(colour.tint), max(colour.tint, 0))

    def _note(self, source: bytes) -> None:
        row = 0
        for tag in _TAG.finditer(source):
            checkpoint()
            given = dict(_ATTRIBUTE.findall(tag[2]))
            hidden = given.get(b"hidden") in _ON
            if tag[1] == b"row":
                row = int(float(given.get(b"r", row + 1)))
                if hidden or float(given.get(b"ht", 15)) <= TINY_POINTS:
                    self._hidden_rows.add(row)
            elif tag[1] == b"col":
                if hidden or float(given.get(b"width", 8)) < _SLIVER_CHARACTERS:
                    last = min(int(given[b"max"]), _LAST_COLUMN)
                    self._hidden_columns.update(range(max(int(given[b"min"]), 1), last + 1))
            elif tag[1] == b"picture":
                self._painted.append((1, 1, _LAST_COLUMN, _LAST_ROW))
            else:
                ranges = (given.get(b"sqref") or given.get(b"ref", b"")).decode().split()
                self._painted += (
                    (left or 1, top or 1, right or _LAST_COLUMN, bottom or _LAST_ROW)
                    for left, top, right, bottom in map(range_boundaries, ranges)
                )


def _is_struck_or_tiny(font: Any) -> bool:
    return bool(font.strike or (font.sz and font.sz <= TINY_POINTS))


def _styled_inline(source: bytes) -> Iterator[tuple[str, Any]]:
    """The streaming reader keeps the styles of shared text, but not of the sheet's own."""
    element: Any
    for _, element in stopping(iterparse(io.BytesIO(source)) if b"rPr" in source else ()):
        if element.tag.endswith("}c") and element.find("{*}is/{*}r") is not None:
            yield element.get("r"), CellRichText.from_tree(element.find("{*}is"))
        elif element.tag.endswith("}row"):
            element.clear()


def _tables(archive: Any, sheet_path: str) -> Iterator[bytes]:
    if (links := get_rels_path(sheet_path)) in archive.namelist():  # type: ignore[no-untyped-call]
        for link in get_dependents(archive, links):
            if link.Type.endswith("/table") and link.target in archive.namelist():
                yield archive.read(link.target)
