"""A whole document, as the page's viewer needs it."""

from base64 import b64encode
from bisect import bisect_left
from pathlib import Path
from typing import Any

from groundwire.documents.pdf.pictures import Picture, page_sizes
from groundwire.documents.reading import is_drawn, read_document
from groundwire.runtime.events import withholding
from groundwire.runtime.threads import stoppably
from groundwire.tables.requests import digest_of
from groundwire.text import encodable

_STEPS = 10_000


def outline_of(path: Path) -> dict[str, Any]:
    """What is known without reading it. `pages` has each one's width over its height."""
    sizes = page_sizes(path) if is_drawn(path) else []
    shapes = [round(width / (height or 1), 4) for width, height in sizes]
    return {"pages": shapes, "content": digest_of(path)}


def document_of(path: Path, encoding: str | None) -> dict[str, Any]:
    """Its text and blocks and, if its pages can be drawn, the words on each with their boxes."""
    with withholding():
        document = read_document(path, encoding)
    wide = [at for at, letter in enumerate(document.text) if letter > "\uffff"]

    def units(span: tuple[int, int]) -> list[int]:
        """JavaScript counts such a letter twice."""
        return [at + bisect_left(wide, at) for at in span]

    pages: dict[int, list[list[int]]] = {}
    placed = stoppably(document.blocks if is_drawn(path) else ())
    for span, page, box in (word for block in placed for word in block.words):
        pages.setdefault(page or 1, []).append([*units(span), *(round(n * _STEPS) for n in box)])
    blocks = [
        {"kind": block.kind, "span": units(block.span), "page": block.page}
        | {"table": block.table and block.table.number}
        | {"cells": [[*units(cell.span), cell.column] for cell in block.cells if block.table]}
        for block in (() if pages else document.blocks)
    ]
    words = [pages.get(number, []) for number in range(1, max(pages, default=0) + 1)]
    return {"text": encodable(document.text), "blocks": blocks, "words": words}


def picture_of(path: Path, number: int) -> dict[str, Any]:
    picture = Picture(path, number, cropped=False)
    url = f"data:image/webp;base64,{b64encode(picture.image).decode()}"
    return {"url": url, "width": picture.width, "height": picture.height}
