"""A PowerPoint file. A slide's number is its page."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.shapes.group import GroupShape

from groundwire.documents.model import Gap
from groundwire.documents.office import package
from groundwire.documents.office.slide_looks import remove_unseen
from groundwire.documents.parts import (
    File,
    Grid,
    GridCell,
    Heading,
    Page,
    Part,
    Title,
    joined_runs,
    stopping,
)
from groundwire.documents.symbols import as_shown, is_symbol_font
from groundwire.documents.unseen import warn_of_unseen

_RUNNING = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE)
_WIDEST = 51_206_400  # That a slide can be, in its own units.
_PRIVATE = re.compile(r"[\uf000-\uf0ff\s]+")
_DIAGRAM_DATA = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}dm"


def read(file: File) -> Iterator[Part]:
    deck = Presentation(package(file))
    yield Title(deck.core_properties.title)
    unread: list[str] = []
    for number, slide in enumerate(stopping(deck.slides), 1):
        if slide.element.get("show") in ("0", "false"):
            warn_of_unseen(file.place)
            continue
        if remove_unseen(slide, deck.slide_width or _WIDEST, deck.slide_height or _WIDEST):
            warn_of_unseen(file.place)
        _spell_symbols(slide.element, file)
        title = slide.shapes.title
        name = "" if title is None else " ".join(_lines(title.element))
        parts = [name, *_shapes(slide.shapes, title)]
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
            parts += [f"Notes: {line}" for line in _lines(notes.element)[:1]]
            parts += _lines(notes.element)[1:]
        if any(parts):
            heading = f"Slide {number}: {name}" if name else f"Slide {number}"
            yield from [Page(number), Heading(1, heading), *parts]
        elif slide.element.xpath(".//p:pic"):
            unread.append(str(number))
    if unread:
        yield Gap(f"These slides of {file.place} hold only pictures: {', '.join(unread)}.")


def _spell_symbols(slide: Any, file: File) -> None:
    """A run has one font for its letters, and may have another for its private codes."""
    for text in slide.iter(qn("a:t")):
        fonts = {
            each.tag: each.get("typeface") for each in text.getparent().iterfind(f"{qn('a:rPr')}/*")
        }
        if not is_symbol_font(font := fonts.get(qn("a:latin"))):
            font = fonts.get(qn("a:sym")) if _PRIVATE.fullmatch(text.text or "") else None
        text.text = as_shown(text.text or "", font, file.place)


def _shapes(shapes: Any, title: Any) -> Iterator[Part]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if shape == title or (shape.is_placeholder and shape.placeholder_format.type in _RUNNING):
            continue
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes, title)
        elif getattr(shape, "has_table", False):
            yield _table(shape.table)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart)
        else:
            yield "\n".join(_lines(shape.element))
            for diagram in shape.element.iterfind(f".//*[@{_DIAGRAM_DATA}]"):
                data = shape.part.related_part(diagram.get(_DIAGRAM_DATA))
                yield "\n".join(_lines(parse_xml(data.blob)))


def _lines(element: Any) -> list[str]:
    lines = []
    counts: Counter[str] = Counter()
    for paragraph in stopping(element.iter(qn("a:p"))):
        if text := " ".join(joined_runs(list(_runs(paragraph))).split()):
            counted = paragraph.find(f"{qn('a:pPr')}/{qn('a:buAutoNum')}")
            if counted is not None and counted.get("type", "").startswith("arabic"):
                level = counted.getparent().get("lvl", "0")
                counts = Counter({outer: n for outer, n in counts.items() if outer <= level})
                text = f"{int(counted.get('startAt', 1)) + counts[level]}. {text}"
                counts[level] += 1
            lines.append(text)
    return lines


def _runs(paragraph: Any) -> Iterator[tuple[str, int]]:
    for run in paragraph:
        style = {} if (found := run.find(qn("a:rPr"))) is None else found.attrib
        if run.tag == qn("a:br"):
            yield " ", 0
        elif style.get("strike", "noStrike") == "noStrike":
            shift = float(style.get("baseline", "0").rstrip("%"))
            yield run.findtext(qn("a:t")) or "", (shift > 0) - (shift < 0)


def _table(table: Any) -> Grid:
    return Grid(
        [
            [
                GridCell(
                    " ".join(_lines(cell._tc)),
                    table.first_row and number == 0,
                    min(cell.span_width, len(table.columns)),
                    cell.span_height,
                )
                for cell in row.cells
                if not cell.is_spanned
            ]
            for number, row in enumerate(table.rows)
        ]
    )


def _chart(chart: Any) -> Iterator[Grid]:
    caption = " ".join(_lines(chart.chart_title.element)) if chart.has_title else ""
    for plot in chart.plots:
        columns = [
            ["", *map(str, plot.categories)],
            *(
                [each.name, *("" if n is None else f"{n:.15g}" for n in each.values)]
                for each in plot.series
            ),
        ]
        yield Grid(
            [list(map(GridCell, row)) for row in zip_longest(*columns, fillvalue="")], caption, 1
        )
