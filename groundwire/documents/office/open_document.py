"""OpenDocument texts and spreadsheets, as LibreOffice saves them."""

from collections import Counter
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from groundwire.documents.grids import MAX_PLACES
from groundwire.documents.numbering import numeral
from groundwire.documents.office import PAGE_NUMBER, package
from groundwire.documents.office.open_styles import Look, Styles, attribute
from groundwire.documents.office.sheet_tables import BLANK, tables_in
from groundwire.documents.parts import File, Grid, GridCell, Heading, Part, Title, joined_runs
from groundwire.documents.unseen import warn_of_unseen
from groundwire.documents.xml import name_of, tree_of
from groundwire.errors import InputError
from groundwire.runtime.threads import checkpoint

_NOT_TEXT = {"annotation", "change-info", "forms", "desc", "title", "binary-data"}
_SPACES = {"s": " ", "tab": " ", "line-break": "\n"}
_GROUPS = {"table-header-rows", "table-rows", "table-row-group"}
_GROUPS |= {"table-header-columns", "table-columns", "table-column-group"}
_MOST_COLUMNS = 16_384


def read(file: File) -> Iterator[Part]:
    archive = ZipFile(package(file))
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise InputError(f"{file.place} needs a password. Save a copy without one.")
    names = (
        name for name in ("content.xml", "styles.xml", "meta.xml") if name in archive.namelist()
    )
    content, *others = (tree_of(archive.read(name)) for name in names)
    yield from (Title(each.findtext("{*}meta/{*}title") or "") for each in others)
    reader = _Reader(file, Styles([*others, content]))
    yield from reader.parts(content.find("{*}body"), Look())
    margins = (e for each in others for e in each.iterfind("{*}master-styles/*/*"))
    texts = [
        reader.text(each, Look()) for each in margins if content.find("{*}body/{*}text") is not None
    ]
    if texts := [text for text in dict.fromkeys(texts) if not PAGE_NUMBER.fullmatch(text)]:
        yield Heading(0, "Header and footer")
        yield from texts


class _Reader:
    def __init__(self, file: File, styles: Styles) -> None:
        self._file, self._styles = file, styles
        self._asides: list[tuple[str, Any]] = []  # Notes and text boxes, after their paragraph.
        self._counts: Counter[tuple[str, int]] = Counter()
        self._label = ""  # The number of a list's item, until its first paragraph takes it.

    def parts(self, parent: Any, outer: Look, listed: tuple[str, int] = ("", 0)) -> Iterator[Part]:
        """`listed` has the style and the depth of the list that it stands in."""
        for node in parent:
            checkpoint()
            name, look = name_of(node), self._styles.look(node, outer)
            if name in _NOT_TEXT or self._is_hidden(node, look):
                continue
            if name in ("p", "h"):
                yield from self._paragraph(node, look)
            elif name == "table":
                yield from self._table(node, look)
            elif name == "list":
                inner = attribute(node, "style-name") or listed[0], listed[1] + 1
                if not (attribute(node, "continue-numbering") or attribute(node, "continue-list")):
                    self._counts[inner] = 0
                yield from self.parts(node, look, inner)
            else:
                self._label = self._numbered(*listed) if name == "list-item" else self._label
                yield from self.parts(node, look, listed)

    def text(self, parent: Any, look: Look) -> str:
        parts = self.parts(parent, look)
        texts = (
            e.text if isinstance(e, Heading) else e for e in parts if isinstance(e, str | Heading)
        )
        return " ".join(" ".join(texts).split())

    def _is_hidden(self, node: Any, look: Look) -> bool:
        is_off = look.is_off or attribute(node, "display") == "none"
        hidden = is_off or name_of(node) == "deletion"
        if hidden and "".join(node.itertext()).strip():
            warn_of_unseen(self._file.place)
        return hidden

    def _numbered(self, style: str, depth: int) -> str:
        if (level := self._styles.numbering(style, depth)) is None:
            return ""
        self._counts[style, depth] += 1
        self._counts[style, depth + 1] = 0
        number = self._counts[style, depth] + int(attribute(level, "start-value") or 1) - 1
        outer = range(depth + 1 - min(int(attribute(level, "display-levels") or 1), depth), depth)
        own = numeral(number, attribute(level, "num-format") or "1")
        whole = ".".join([*(str(self._counts[style, each]) for each in outer), own])
        return f"{attribute(level, 'num-prefix')}{whole}{attribute(level, 'num-suffix')} "

    def _paragraph(self, node: Any, look: Look) -> Iterator[Part]:
        label, self._label = self._label, ""
        lines = joined_runs(list(self._runs(node, look))).split("\n")
        text = label + "\n".join(" ".join(line.split()) for line in lines)
        is_heading = name_of(node) == "h" and len(text) <= 120
        yield Heading(int(attribute(node, "outline-level") or 1), text) if is_heading else text
        asides, self._asides = self._asides, []
        for mark, aside in asides:
            yield from (
                [f"{mark} {self.text(aside, Look())}"]
                if mark
                else self.parts(aside, Look(ground=None))
            )

    def _runs(self, node: Any, look: Look) -> Iterator[tuple[str, int]]:
        yield from self._seen(node.text, look)
        for child in node:
            name, own = name_of(child), self._styles.look(child, look)
            if name in _SPACES:
                yield _SPACES[name], 0
            elif name in _NOT_TEXT or self._is_hidden(child, own):
                pass
            elif name == "note":
                self._asides.append(
                    (f"[{child.findtext('{*}note-citation')}]", child.find("{*}note-body"))
                )
                yield self._asides[-1][0], 0
            elif name in ("frame", "custom-shape"):
                self._asides.append(("", child))
            else:
                yield from self._runs(child, own)
            yield from self._seen(child.tail, look)

    def _seen(self, text: str | None, look: Look) -> Iterator[tuple[str, int]]:
        if text and text.strip() and look.is_unseen:
            warn_of_unseen(self._file.place)
        elif text:
            yield text.replace("\n", " "), look.shift

    def _table(self, table: Any, look: Look) -> Iterator[Part]:
        if name_of(table.getparent()) == "spreadsheet":
            if tables := list(tables_in(self._rows(table, look))):
                yield Heading(1, attribute(table, "name"))
                yield from tables
        elif table.find(".//{*}table") is None:
            yield Grid(list(self._rows(table, look)))
        else:  # It arranges a page.
            yield from self.parts(table, look)

    def _rows(self, table: Any, look: Look) -> Iterator[list[GridCell]]:
        """A merged cell stands in each place that it covers."""
        columns = list(_repeated(_within(table, "table-column")))
        covering: dict[int, tuple[GridCell, int]] = {}
        places = 0
        for number, row in enumerate(_within(table, "table-row")):
            cells, nodes = [], [*_repeated(row)]
            for place, node in enumerate(nodes):
                cell = self._cell(node, look, [row, *columns[place : place + 1]])
                across = min(int(attribute(node, "number-columns-spanned") or 1), _MOST_COLUMNS)
                down = int(attribute(node, "number-rows-spanned") or 1)
                if across * down > 1:
                    covering |= dict.fromkeys(range(place, place + across), (cell, number + down))
                held, until = covering.get(place, (cell, 0))
                cells.append(held if until > number and _is_shown(row) else cell)
            while cells and not cells[-1].text:
                cells.pop()
            times = int(attribute(row, "number-rows-repeated") or 1) if cells else _is_shown(row)
            if (places := places + times * (len(cells) or 1)) > MAX_PLACES:
                raise OverflowError(f"a sheet has over {MAX_PLACES:,} cells")
            yield from [cells] * times

    def _cell(self, node: Any, outer: Look, lines: list[Any]) -> GridCell:
        """`lines` are its row and its column."""
        if not len(node):
            return BLANK
        default = (attribute(line, "default-cell-style-name") for line in lines)
        look = self._styles.look(node, outer, next(filter(None, default), ""))
        is_off = name_of(node) != "table-cell" or not all(map(_is_shown, lines))
        if self._is_hidden(node, look._replace(is_off=is_off)) or not (
            text := self.text(node, look)
        ):
            return BLANK
        is_bold = self._styles.look(node[0], look).is_bold
        heads = is_bold or name_of(lines[0].getparent()) == "table-header-rows"
        return GridCell(attribute(node, "date-value").removesuffix("T00:00:00") or text, heads)


def _within(table: Any, name: str) -> Iterator[Any]:
    for node in table:
        checkpoint()
        yield from (
            _within(node, name) if name_of(node) in _GROUPS else [node] * (name_of(node) == name)
        )


def _repeated(nodes: Any) -> list[Any]:
    """Without the empty ones that fill a row up to the sheet's edge."""
    made: list[Any] = []
    nodes = list(nodes)
    for node in nodes:
        times = int(attribute(node, "number-columns-repeated") or 1)
        is_filler = node is nodes[-1] and not len(node) and name_of(node) == "table-cell"
        made += [node] * (0 if is_filler else min(times, _MOST_COLUMNS - len(made)))
    return made


def _is_shown(line: Any) -> bool:
    return attribute(line, "visibility") in ("", "visible")
