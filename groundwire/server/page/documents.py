"""A whole document, as the page's viewer needs it."""

from base64 import b64encode
from bisect import bisect_left
from contextlib import closing
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pypdfium2

from groundwire.documents.pdf.pictures import Picture
from groundwire.documents.pdf.turns import PDFIUM
from groundwire.documents.reading import read_document
from groundwire.runtime.events import withholding
from groundwire.tables.requests import digest_of
from groundwire.text import encodable

_STEPS = 10_000


def document_of(path: Path, encoding: str | None) -> dict[str, Any]:
    """Its text and blocks and, if its pages can be drawn, the words on each with their boxes."""
    with withholding():
        document = read_document(path, encoding)
    wide = [at for at, letter in enumerate(document.text) if letter > "\uffff"]

    def units(span: tuple[int, int]) -> list[int]:
        """JavaScript counts such a letter twice."""
        return [at + bisect_left(wide, at) for at in span]

    pages: dict[int, list[list[int]]] = {}
    for span, page, box in document.words if path.suffix.lower() != ".eml" else ():
        pages.setdefault(page or 1, []).append([*units(span), *(round(n * _STEPS) for n in box)])
    blocks = [
        {"kind": block.kind, "span": units(block.span), "page": block.page}
        | {"table": block.table and block.table.number}
        | {"cells": [[*units(cell.span), cell.column] for cell in block.cells if block.table]}
        for block in (() if pages else document.blocks)
    ]
    shapes = _shapes(path) if pages else []
    drawn = [
        {"words": pages.get(number, []), "shape": shape}
        for number, shape in zip_longest(range(1, max([len(shapes), *pages]) + 1), shapes)
    ]
    told = {"text": encodable(document.text), "content": digest_of(path)}
    return told | {"blocks": blocks, "pages": drawn}


def _shapes(path: Path) -> list[float]:
    """Each page's width over its height, so that it has its room before it is drawn."""
    if path.suffix.lower() != ".pdf":
        return []
    with PDFIUM.turn(), closing(pypdfium2.PdfDocument(path)) as pdf:
        sizes = [pdf.get_page_size(index) for index in range(len(pdf))]
    return [round(width / (height or 1), 4) for width, height in sizes]


def picture_of(path: Path, number: int) -> dict[str, Any]:
    picture = Picture(path, number, cropped=False)
    url = f"data:image/webp;base64,{b64encode(picture.image).decode()}"
    return {"url": url, "width": picture.width, "height": picture.height}
