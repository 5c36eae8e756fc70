"""A Word document, as it reads with every tracked change accepted."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

from docx.oxml.parser import parse_xml
from docx.package import Package

from groundwire.documents import html, mail, plain
from groundwire.documents.labelled import MOST_FORM_ROWS, are_fields
from groundwire.documents.model import Gap
from groundwire.documents.office import PAGE_NUMBER, SHIFTS, package
from groundwire.documents.office.theme import theme_colours
from groundwire.documents.office.word_looks import WordLooks
from groundwire.documents.office.word_styles import OFF, Element, Numbering, Styles, W, value
from groundwire.documents.parts import (
    File,
    Grid,
    GridCell,
    Heading,
    Part,
    Title,
    joined_runs,
    stopping,
)
from groundwire.documents.symbols import as_shown
from groundwire.documents.unseen import warn_of_unseen
from groundwire.runtime.threads import checkpoint

_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_GONE = {f"{W}del", f"{W}moveFrom", f"{W}pPr", f"{W}rt", _FALLBACK}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_RELATED = ("styles", "numbering", "footnotes", "endnotes", "settings")
_LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing}docPr"
_DRAWN = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_DIAGRAM = "{http://schemas.openxmlformats.org/drawingml/2006/diagram}relIds"
_DIAGRAM_DATA = _LINK.removesuffix("id") + "dm"
_REMOVED = (f"{W}del", f"{W}moveFrom")
_HEADING = re.compile(r"heading (\d)", re.IGNORECASE)


def read(file: File, within_another: bool = False) -> Iterator[Part]:
    opened = Package.open(package(file))
    main = opened.main_document_part
    root = main.element if hasattr(main, "element") else parse_xml(main.blob)
    reader = _Reader(file, main, root, within_another)
    yield from reader.parts(root.find(f"{W}body"))
    if not within_another:
        yield Title(opened.core_properties.title)
        texts = [text for text in reader.margins(root) if not PAGE_NUMBER.fullmatch(text)]
        yield Heading(0, "Header and footer" if texts else "")
        yield from dict.fromkeys(texts)
    removed = (each for each in root.iter(*_REMOVED) if "".join(each.itertext()).strip())
    if reader.left_out or any(True for _ in removed):
        warn_of_unseen(file.place)


def _find(parent: Element, *tags: str) -> Iterator[Element]:
    """The outermost of these, through links, insertions, content controls and other wrappers."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _GONE and not value(child, "sdtPr", "showingPlcHdr"):
            yield from _find(child, *tags)


class _Reader:
    def __init__(self, file: File, main: Any, root: Element, within_another: bool) -> None:
        self._file, self._within_another, self.left_out = file, within_another, False
        self._links = {name: link for name, link in main.rels.items() if not link.is_external}
        blobs = {link.reltype.rpartition("/")[2]: link.target_part for link in self._links.values()}
        related = {kind: parse_xml(blobs[kind].blob) for kind in _RELATED if kind in blobs}
        self._styles, self._settings = Styles(related.get("styles")), related.get("settings")
        self._numbering = Numbering(related.get("numbering"), self._styles)
        theme = theme_colours(blobs["theme"].blob if "theme" in blobs else None)
        self._looks = WordLooks(root, self._styles, theme)
        self._notes = {
            (f"{note.tag}Reference", note.get(f"{W}id")): note
            for kind in ("footnotes", "endnotes")
            for note in related.get(kind, ())
        }
        self._marks = 0
        self._asides: list[tuple[str, Element]] = []  # Notes and text boxes, after their paragraph.

    def parts(self, parent: Element) -> Iterator[Part]:
        outer, self._asides = self._asides, []
        readers: dict[str, Callable[[Element], Iterator[Part]]] = {
            f"{W}p": self._paragraph,
            f"{W}tbl": self._table,
            f"{W}altChunk": self._chunk,
        }
        readers[f"{_DRAWN}p"] = _drawn_paragraph
        for block in _find(parent, *readers):
            yield from readers[block.tag](block)
            asides, self._asides = self._asides, []
            for mark, aside in asides:
                yield from [f"{mark} {self.text(aside)}"] if mark else self.parts(aside)
        self._asides = outer

    def text(self, parent: Element) -> str:
        return " ".join(self._lines(parent).split())

    def _lines(self, parent: Element) -> str:
        return "\n".join(filter(None, map(self._line, _find(parent, f"{W}p"))))

    def margins(self, root: Element) -> Iterator[str]:
        """Word keeps the headers of first and even pages after they have been switched off."""
        sections = list(root.iter(f"{W}sectPr"))
        used = {
            "first": any((value(each, "titlePg") or "0") not in OFF for each in sections),
            "even": (value(self._settings, "evenAndOddHeaders") or "0") not in OFF,
        }
        for tag in (f"{W}headerReference", f"{W}footerReference"):
            for margin in (each for section in sections for each in section.iterchildren(tag)):
                if link := self._links.pop(margin.get(_LINK), None):
                    text = self.text(parse_xml(link.target_part.blob))
                    if used.get(margin.get(f"{W}type"), True):
                        yield text
                    else:
                        self.left_out |= not PAGE_NUMBER.fullmatch(text)

    def _chunk(self, chunk: Element) -> Iterator[Part]:
        """Another file, which Word shows in this place."""
        if not (link := self._links.pop(chunk.get(_LINK), None)):
            return
        kind, inner = link.target_part.content_type, File(self._file.place, link.target_part.blob)
        parts: Iterable[Part] = ()
        if "html" in kind:
            parts = html.read(inner)
        elif kind == "text/plain":
            parts = plain.read(inner)
        elif kind in ("message/rfc822", "multipart/related"):
            parts = mail.read_body(inner)
        elif inner.content.startswith(b"PK") and not self._within_another:
            parts = read(inner, within_another=True)
        else:
            yield Gap(
                f"{self._file.place} has an embedded part (altChunk, {kind[:80]}) that is not "
                "read. Open it in Word and save it."
            )
        yield from (part for part in parts if not isinstance(part, Title))

    def _paragraph(self, paragraph: Element) -> Iterator[Part]:
        text, style = self._line(paragraph), self._styles.of(paragraph, "name") or ""
        named = _HEADING.fullmatch(style)
        level = (
            int(named[1])
            if named
            else int(self._styles.of(paragraph, "pPr", "outlineLvl") or 9) + 1
        )
        if style.lower() == "title":
            yield Title(text)
        # Contracts give a heading's style to whole clauses, for its numbering.
        if text and level <= 9:
            is_clause = len(text) > 120 or (text.endswith((".", ";")) and len(text.split()) > 6)
            yield Heading(level, "" if is_clause else text)
            yield text if is_clause else ""
        else:
            yield text

    def _line(self, paragraph: Element) -> str:
        self._looks.enter(paragraph)
        checkpoint()
        found = stopping(_find(paragraph, f"{W}r", f"{_MATH}r"))
        runs = [piece for run in found for piece in self._run(run, paragraph)]
        text = re.sub(r"[^\S\n]+", " ", joined_runs(runs)).strip()
        if not text and value(paragraph, "pPr", "rPr", "del"):
            return ""
        label = self._numbering.next_label(paragraph)
        return f"{label} {text}" if label and text else text

    def _run(self, run: Element, paragraph: Element) -> Iterator[tuple[str, int]]:
        formatting, shift = self._styles.formatting(run, paragraph), 0
        hidden = self._looks.hides(paragraph, formatting)
        self.left_out |= hidden and any(_says_something(child) for child in run)
        if hidden:  # A text box has a colour and a size of its own.
            if formatting.get("vanish", {f"{W}val": "0"}).get(f"{W}val") in OFF:
                self._add_boxes(run)
            return
        if run.tag == f"{_MATH}r":
            shift = {f"{_MATH}sup": 1, f"{_MATH}sub": -1}.get(run.getparent().tag, 0)
            if run.getparent().tag == f"{_MATH}den" and run.getprevious() is None:
                yield "/", 0
        elif value(run, "rPr"):
            shift = SHIFTS.get(self._styles.of(run, "rPr", "vertAlign") or "", 0)
            lift = self._styles.of(run, "rPr", "position") or ""  # In half points.
            shift = shift or int(lift.isdigit() and int(lift) >= 6)
        for child in run:
            name = str(child.tag).rpartition("}")[2]
            if name == "t":
                yield self._spelled(child.text or "", formatting.get("rFonts", {})), shift
            elif name in _CHARACTERS:
                yield _CHARACTERS[name], 0
            elif name == "sym":
                symbol = chr(int(child.get(f"{W}char") or "FFFD", 16))
                yield as_shown(symbol, child.get(f"{W}font"), self._file.place), shift
            elif (note := self._notes.pop((child.tag, child.get(f"{W}id")), None)) is not None:
                self._marks += 1
                self._asides.append((f"[{self._marks}]", note))
                yield f"[{self._marks}]", 0
            elif name == "fldChar":
                yield _chosen(child), 0
        self._add_boxes(run)

    def _add_boxes(self, run: Element) -> None:
        for diagram in _find(run, _DIAGRAM) if run.find(f"{W}t") is None else ():
            if link := self._links.pop(diagram.get(_DIAGRAM_DATA), None):
                self._asides.append(("", parse_xml(link.target_part.blob)))
        for box in (
            _find(run, f"{W}txbxContent") if run.find(f".//{W}txbxContent") is not None else ()
        ):
            if _is_in_hidden_shape(box):
                self.left_out |= any(map(_says_something, box.iter(f"{W}t")))
            else:
                self._asides.append(("", box))

    def _spelled(self, text: str, fonts: dict[str, str]) -> str:
        """ASCII has one font, and other Western letters another."""
        first, other = fonts.get(f"{W}ascii"), fonts.get(f"{W}hAnsi") or fonts.get(f"{W}ascii")
        return "".join(
            as_shown("".join(letters), first if is_ascii else other, self._file.place)
            for is_ascii, letters in (
                groupby(text, str.isascii) if first != other else [(True, text)]
            )
        )

    def _table(self, table: Element) -> Iterator[Part]:
        rows = [row for row in _find(table, f"{W}tr") if not value(row, "trPr", "del")]
        hidden = {row for row in rows if (value(row, "trPr", "hidden") or "0") not in OFF}
        self.left_out |= any(_says_something(text) for row in hidden for text in row.iter(f"{W}t"))
        rows = [row for row in rows if row not in hidden]
        cells = [list(_find(row, f"{W}tc")) for row in rows]
        holds_blocks = any(True for _ in table.iterdescendants(f"{W}tbl", f"{W}altChunk"))
        if holds_blocks or max(map(len, cells), default=0) < 2:
            yield from (part for row in cells for cell in row for part in self.parts(cell))
            return
        lines = {cell: self._lines(cell) for row in cells for cell in row}
        if len(rows) <= MOST_FORM_ROWS and are_fields(list(lines.values())):
            yield from lines.values()
            return
        grid: list[list[GridCell]] = []
        above: dict[int, tuple[list[GridCell], int]] = {}
        for row, row_cells in zip(rows, cells, strict=True):
            column = min(int(value(row, "trPr", "gridBefore") or 0), 63)
            grid.append(made := [GridCell("")] * column)
            for cell in row_cells:
                across = min(max(int(value(cell, "tcPr", "gridSpan") or 1), 1), 63)
                if value(cell, "tcPr", "vMerge") in ("1", "continue") and column in above:
                    held, place = above[column]
                    held[place] = held[place]._replace(down=held[place].down + 1)
                else:
                    heads = value(row, "trPr", "tblHeader") in ("1", "true") or self._bold(cell)
                    above[column] = made, len(made)
                    made.append(GridCell(" ".join(lines[cell].split()), heads, across))
                column += across
        yield Grid(grid)

    def _bold(self, cell: Element) -> bool:
        return all(
            self._styles.is_on(run, "b") or self._styles.is_on(paragraph, "b")
            for paragraph in _find(cell, f"{W}p")
            for run in _find(paragraph, f"{W}r")
            if run.findtext(f"{W}t")
        )


def _drawn_paragraph(paragraph: Element) -> Iterator[Part]:
    """Of SmartArt."""
    yield "".join(each.text or " " for each in paragraph.iter(f"{_DRAWN}t", f"{_DRAWN}br"))


def _says_something(element: Element) -> bool:
    return element.tag == f"{W}sym" or (
        element.tag == f"{W}t" and bool((element.text or "").strip())
    )


def _is_in_hidden_shape(box: Element) -> bool:
    return any(
        "visibility:hidden" in outer.get("style", "").replace(" ", "")
        or any(name.get("hidden", "0") not in OFF for name in outer.iterchildren(_DRAWING))
        for outer in box.iterancestors()
    )


def _chosen(field: Element) -> str:
    """A form's tick boxes and lists keep their values apart from the text."""
    if value(field, "ffData", "checkBox"):
        states = (value(field, "ffData", "checkBox", name) for name in ("checked", "default"))
        return "☒" if next(filter(None, states), "0") in ("1", "true") else "☐"
    entries = [entry.get(f"{W}val") for entry in field.iter(f"{W}listEntry")]
    place = int(value(field, "ffData", "ddList", "result") or 0)
    return "".join(entries[place : place + 1])
