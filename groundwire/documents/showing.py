"""A document for people and for programs: as Markdown, and as JSON data."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from groundwire.documents.model import Block, Cell, Document, Table

_IN_COLUMNS = ("header", "group", "row")


def bar_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def column_names(table: Table) -> list[str]:
    return [" ".join(label.text for label in labels) for labels in table.columns]


def with_bars(document: Document) -> str:
    """Its text, with bars for the tabs between cells. A quote may have either."""
    pieces, done = list[str](), 0
    for block in document.blocks:
        text = block.span.of(document.text)
        if "\t" in text and block.kind != "paragraph":
            text = bar_row(text.split("\t"))
        pieces += document.text[done : block.span.start], text
        done = block.span.end
    return "".join(pieces) + document.text[done:]


def as_markdown(document: Document) -> str:
    pieces: list[str] = []
    for page, on_page in groupby(document.blocks, lambda block: block.page):
        pieces += [f"<!-- Page {page} -->"] if page else []
        for table, blocks in groupby(on_page, lambda e: e.table if e.kind in _IN_COLUMNS else None):
            if table:
                pieces.append("\n".join(_table(table, list(blocks), document.text)))
            else:
                pieces += (_paragraph(block, document.text) for block in blocks)
    return "\n\n".join(pieces)


def _paragraph(block: Block, text: str) -> str:
    if block.kind == "heading":
        return f"{'#' * min(len(block.headings) or 1, 6)} {block.span.of(text)}"
    return block.stated(text)[0]


def _table(table: Table, blocks: Sequence[Block], text: str) -> Iterator[str]:
    rows = [block.span.of(text).split("\t") for block in blocks if block.kind != "header"]
    width = max(map(len, [table.columns, *rows]))
    names = column_names(table)
    headers = (block.span.of(text).split("\t") for block in blocks if block.kind == "header")
    notes = [note for cells in headers for note in cells if note and note not in " ".join(names)]
    yield from [" ".join(notes), ""] if notes else ()
    for cells in names, ["---"] * width, *rows:
        yield bar_row(cell.replace("|", "\\|") for cell in cells + [""] * (width - len(cells)))


def as_data(document: Document) -> dict[str, Any]:
    tables = {block.table.number: block.table for block in reversed(document.blocks) if block.table}
    return {
        "title": document.title,
        "language": document.language,
        "published": document.published and document.published.isoformat(),
        "warnings": list(document.warnings),
        "text": document.text,
        "blocks": [_block(block, document.text) for block in document.blocks],
        "tables": [
            {
                "table": number,
                "rows": table.rows,
                "columns": [list(map(asdict, labels)) for labels in table.columns],
                "notes": list(map(asdict, table.notes)),
            }
            for number, table in sorted(tables.items())
        ],
    }


def _block(block: Block, text: str) -> dict[str, Any]:
    return {
        "kind": block.kind,
        "text": block.span.of(text),
        **block.span._asdict(),
        "page": block.page,
        "box": block.box,
        "headings": block.headings,
        "table": block.table and block.table.number,
        "cells": [_cell(cell, in_a_row=block.kind == "row") for cell in block.cells],
    }


def _cell(cell: Cell, in_a_row: bool) -> dict[str, Any]:
    return {
        "text": cell.text,
        **cell.span._asdict(),
        "box": cell.box,
        "row": cell.row if in_a_row else None,
        "column": cell.column if in_a_row else None,
        "row_headers": list(map(asdict, cell.row_headers)),
        "column_headers": list(map(asdict, cell.column_headers)),
        "ticked": cell.ticked,
    }
