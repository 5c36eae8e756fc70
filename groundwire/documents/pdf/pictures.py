"""The picture of a page, on which a citation's boxes are marked."""

import io
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pypdfium2

from groundwire.documents.pdf.sight import Sight
from groundwire.documents.pdf.turns import PDFIUM
from groundwire.documents.photo import as_pdf
from groundwire.errors import InputError
from groundwire.runtime.threads import checkpoint
from groundwire.schemas.places import Box

_PIXELS = 1500
_QUALITY, _QUALITY_FOR_MODELS = 45, 80
_BLANK = 200
_MARGIN = 0.025


class Picture:
    """`image` is WebP. It leaves out blank margins at the sides, so that the text shows larger."""

    def __init__(self, path: Path, number: int, cropped: bool = True) -> None:
        image = _drawn(path, number)
        self.sides = _sides(np.asarray(image)) if cropped else (0, 1)
        left, right = (round(side * image.width) for side in self.sides)
        image = image.crop((left, 0, right, image.height))
        self.width, self.height = image.size
        content = io.BytesIO()
        image.save(content, "WEBP", quality=_QUALITY, method=2)
        self.image = content.getvalue()

    def shown(self, boxes: Iterable[Box]) -> list[Box]:
        """From fractions of the page to fractions of this picture."""
        left, width = self.sides[0], self.sides[1] - self.sides[0]
        return [
            box._replace(left=(box.left - left) / width, right=(box.right - left) / width)
            for box in boxes
        ]


def page_sizes(path: Path) -> list[tuple[float, float]]:
    try:
        source = _source(path)
        with PDFIUM.turn(), closing(pypdfium2.PdfDocument(source)) as pdf:
            return [pdf.get_page_size(index) for index in range(len(pdf))]
    except (OSError, OverflowError, pypdfium2.PdfiumError) as error:
        raise InputError(f"{path.name} cannot be drawn: {error}") from error


def _source(path: Path) -> Path | bytes:
    return path if path.suffix.lower() == ".pdf" else as_pdf(path.read_bytes())


def as_jpeg(path: Path, number: int) -> bytes:
    """The whole page, in the format that every model's server takes."""
    content = io.BytesIO()
    _drawn(path, number).convert("RGB").save(content, "JPEG", quality=_QUALITY_FOR_MODELS)
    return content.getvalue()


def _drawn(path: Path, number: int) -> Any:
    checkpoint()
    try:
        return _rendered(path, number)
    except (OSError, OverflowError, pypdfium2.PdfiumError) as error:
        raise InputError(f"Page {number} of {path.name} cannot be drawn: {error}") from error


def _rendered(path: Path, number: int) -> Any:
    source = _source(path)
    with PDFIUM.turn(), closing(pypdfium2.PdfDocument(source)) as pdf:
        pdf.init_forms()
        with (
            closing(pdf[number - 1]) as page,
            closing(Sight(page)),  # It switches hidden text off.
            closing(page.render(_PIXELS / max(page.get_size()))) as bitmap,
        ):
            return bitmap.to_pil().copy()


def _sides(pixels: Any) -> tuple[float, float]:
    """The middle half of the page is always kept."""
    columns = (pixels.min(axis=0).min(axis=1) < _BLANK).nonzero()[0] / pixels.shape[1]
    left, right = columns.min(initial=0.25), columns.max(initial=0.75)
    return max(float(left) - _MARGIN, 0), min(float(right) + _MARGIN, 1)
