"""A Word document, as it reads with every tracked change accepted."""

import re
from collections.abc import Iterator

from docx.oxml.parser import parse_xml
from docx.package import Package

from groundwire.files.office import SHIFTS, package
from groundwire.files.office.word_styles import Element, Numbering, Styles, W, value
from groundwire.files.parts import Cell, File, Heading, Part, Table, Title, joined_runs

_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_GONE = {f"{W}del", f"{W}moveFrom", f"{W}pPr", f"{W}rt", _FALLBACK}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = {"F06D": "µ", "F0B0": "°", "F0B1": "±", "F0A3": "≤", "F0B3": "≥", "F0B4": "×"}
_TICKS = {"F0FE": "☒", "F0FD": "☒", "F078": "☒", "F0FC": "✓", "F0A8": "☐", "F06F": "☐"}
_PAGE_NUMBER = re.compile(r"(?:page|of|[\W\d])*", re.IGNORECASE)
_HEADING = re.compile(r"heading (\d)", re.IGNORECASE)


def read(file: File) -> Iterator[Part]:
    opened = Package.open(package(file))
    main = opened.main_document_part
    related: dict[str, list[Element]] = {}
    for link in main.rels.values():
        kind = link.reltype.rpartition("/")[2]
        if kind in ("styles", "numbering", "footnotes", "endnotes", "header", "footer"):
            related.setdefault(kind, []).append(parse_xml(link.target_part.blob))
    reader = _Reader(related)
    root = main.element if hasattr(main, "element") else parse_xml(main.blob)
    yield from reader.parts(root.find(f"{W}body"))
    yield Title(opened.core_properties.title)
    margins = (*related.get("header", []), *related.get("footer", []))
    texts = [text for margin in margins if not _PAGE_NUMBER.fullmatch(text := reader.text(margin))]
    yield Heading(0, "Header and footer" if texts else "")
    yield from dict.fromkeys(texts)


def _find(parent: Element, *tags: str) -> Iterator[Element]:
    """The outermost of these, through links, insertions, content controls and other wrappers."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _GONE and not value(child, "sdtPr", "showingPlcHdr"):
            yield from _find(child, *tags)


class _Reader:
    def __init__(self, related: dict[str, list[Element]]) -> None:
        self._styles = Styles(related.get("styles", [None])[0])
        self._numbering = Numbering(related.get("numbering", [None])[0], self._styles)
        self._notes = {
            (f"{note.tag}Reference", note.get(f"{W}id")): note
            for notes in (*related.get("footnotes", []), *related.get("endnotes", []))
            for note in notes
        }
        self._marks = 0
        self._asides: list[tuple[str, Element]] = []  # Notes and text boxes, after their paragraph.

    def parts(self, parent: Element) -> Iterator[Part]:
        outer, self._asides = self._asides, []
        for block in _find(parent, f"{W}p", f"{W}tbl"):
            yield from self._paragraph(block) if block.tag == f"{W}p" else self._table(block)
            asides, self._asides = self._asides, []
            for mark, aside in asides:
                yield from [f"{mark} {self.text(aside)}"] if mark else self.parts(aside)
        self._asides = outer

    def text(self, parent: Element) -> str:
        return " ".join(" ".join(map(self._line, _find(parent, f"{W}p"))).split())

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
        runs = [piece for run in _find(paragraph, f"{W}r", f"{_MATH}r") for piece in self._run(run)]
        text = re.sub(r"[^\S\n]+", " ", joined_runs(runs)).strip()
        if not text and value(paragraph, "pPr", "rPr", "del"):
            return ""
        label = self._numbering.next_label(paragraph)
        return f"{label} {text}" if label and text else text

    def _run(self, run: Element) -> Iterator[tuple[str, int]]:
        shift = 0
        if run.tag == f"{_MATH}r":
            shift = {f"{_MATH}sup": 1, f"{_MATH}sub": -1}.get(run.getparent().tag, 0)
            if run.getparent().tag == f"{_MATH}den" and run.getprevious() is None:
                yield "/", 0
        elif value(run, "rPr"):
            if any(self._styles.is_on(run, name) for name in ("vanish", "strike", "dstrike")):
                return
            shift = SHIFTS.get(self._styles.of(run, "rPr", "vertAlign") or "", 0)
            lift = self._styles.of(run, "rPr", "position") or ""  # In half points.
            shift = shift or int(lift.isdigit() and int(lift) >= 6)
        for child in run:
            name = str(child.tag).rpartition("}")[2]
            if name == "t":
                yield child.text or "", shift
            elif name in _CHARACTERS:
                yield _CHARACTERS[name], 0
            elif name == "sym":
                yield (_SYMBOLS | _TICKS).get(child.get(f"{W}char", "").upper(), "\ufffd"), shift
            elif (note := self._notes.pop((child.tag, child.get(f"{W}id")), None)) is not None:
                self._marks += 1
                self._asides.append((f"[{self._marks}]", note))
                yield f"[{self._marks}]", 0
            elif name == "fldChar":
                yield _chosen(child), 0
            elif name != "rPr":
                self._asides += (("", box) for box in _find(child, f"{W}txbxContent"))

    def _table(self, table: Element) -> Iterator[Part]:
        rows = [row for row in _find(table, f"{W}tr") if not value(row, "trPr", "del")]
        cells = [list(_find(row, f"{W}tc")) for row in rows]
        if table.find(f".//{W}tbl") is not None or max(map(len, cells), default=0) < 2:
            yield from (part for row in cells for cell in row for part in self.parts(cell))
            return
        grid: list[list[Cell]] = []
        above: dict[int, tuple[list[Cell], int]] = {}
        for row, row_cells in zip(rows, cells, strict=True):
            column = min(int(value(row, "trPr", "gridBefore") or 0), 63)
            grid.append(made := [Cell("")] * column)
            for cell in row_cells:
                across = min(max(int(value(cell, "tcPr", "gridSpan") or 1), 1), 63)
                if value(cell, "tcPr", "vMerge") in ("1", "continue") and column in above:
                    held, place = above[column]
                    held[place] = held[place]._replace(down=held[place].down + 1)
                else:
                    heads = value(row, "trPr", "tblHeader") in ("1", "true") or self._bold(cell)
                    above[column] = made, len(made)
                    made.append(Cell(self.text(cell), heads, across))
                column += across
        yield Table(grid)

    def _bold(self, cell: Element) -> bool:
        return all(
            self._styles.is_on(run, "b") or self._styles.is_on(paragraph, "b")
            for paragraph in _find(cell, f"{W}p")
            for run in _find(paragraph, f"{W}r")
            if run.findtext(f"{W}t")
        )


def _chosen(field: Element) -> str:
    """A form's tick boxes and lists keep their values apart from the text."""
    if value(field, "ffData", "checkBox"):
        states = (value(field, "ffData", "checkBox", name) for name in ("checked", "default"))
        return "☒" if next(filter(None, states), "0") in ("1", "true") else "☐"
    entries = [entry.get(f"{W}val") for entry in field.iter(f"{W}listEntry")]
    place = int(value(field, "ffData", "ddList", "result") or 0)
    return "".join(entries[place : place + 1])
