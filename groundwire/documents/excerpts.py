"""A snippet's part of its document's layout, as JSON that an index, a cache or a thread keeps."""

import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from groundwire.documents.model import Block, Cell, Document, Table, Word
from groundwire.documents.outline import outlined
from groundwire.schemas.places import Box, Label, Span

VERSION = 1

_LONGEST_REMEMBERED = 20_000


def document_in(source: Mapping[str, Any]) -> Document:
    """Its text is the source's. Without a layout, the blocks are found in the text."""
    read = _remembered if len(source["text"]) < _LONGEST_REMEMBERED else _document
    return read(source["text"], source.get("layout"), source.get("page"))


def layout_of(document: Document) -> str | None:
    """None if the text tells it all."""
    if all(block.kind == "paragraph" and not block.words for block in document.blocks):
        return None
    # Cells share their labels and tables, so each is written once and then named by its number.
    labels: dict[Label, int] = {}
    tables: dict[int, tuple[int, Table]] = {}

    def named(some: Iterable[Label]) -> list[int]:
        return [labels.setdefault(label, len(labels)) for label in some]

    def cell(each: Cell) -> list[Any]:
        own = None if each.text == each.span.of(document.text) else each.text
        grid = each.row, each.column, each.across
        return [own, each.span, named(each.row_headers), each.box, *grid, each.shown, each.ticked]

    def block(each: Block) -> list[Any]:
        table = each.table and tables.setdefault(id(each.table), (len(tables), each.table))[0]
        words = [(*word.span, *word.box) for word in each.words]
        return [each.kind, each.span, each.page, table, list(map(cell, each.cells)), words]

    layout = {
        "version": VERSION,
        "blocks": list(map(block, document.blocks)),
        "tables": [
            (table.number, list(map(named, table.columns)), named(table.notes), table.rows)
            for _, table in tables.values()
        ],
        "labels": [(label.text, label.page, label.box) for label in labels],
    }
    return json.dumps(layout, ensure_ascii=False, separators=(",", ":"))


def _document(text: str, stored: str | None, page: int | None) -> Document:
    layout = json.loads(stored) if stored else {}
    if layout.get("version") != VERSION:
        return outlined(text, page)
    labels = [Label(words, at, box and Box(*box)) for words, at, box in layout["labels"]]

    def named(numbers: list[int]) -> tuple[Label, ...]:
        return tuple(labels[number] for number in numbers)

    tables = [
        Table(number, tuple(map(named, columns)), named(notes), rows)
        for number, columns, notes, rows in layout["tables"]
    ]

    def block(kind: Any, span: Any, page: Any, number: Any, cells: Any, words: Any) -> Block:
        table = None if number is None else tables[number]

        def cell(own: str | None, span: Any, headers: list[int], box: Any, *rest: Any) -> Cell:
            at = Span(*span)
            return Cell(
                own or at.of(text), at, named(headers), page, box and Box(*box), table, *rest
            )

        placed = tuple(Word(Span(start, end), page, Box(*box)) for start, end, *box in words)
        return Block(kind, Span(*span), page, (), tuple(cell(*e) for e in cells), table, placed)

    return Document(text, [block(*each) for each in layout["blocks"]])


_remembered = lru_cache(maxsize=256)(_document)
