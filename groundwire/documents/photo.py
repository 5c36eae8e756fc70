"""A photograph or a scan in a picture's format. It is read, and drawn, as a PDF of its pages."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from groundwire.documents import pdf
from groundwire.documents.parts import File, Part, stopping

MAX_PIXELS = 120_000_000
MAX_FRAMES = 200

_LONGEST_SIDE, _PAGE_POINTS = 2400, 800
_FORMATS = ("PNG", "JPEG", "TIFF")


def read(file: File) -> Iterator[Part]:
    yield from pdf.read(file._replace(content=as_pdf(file.content)))


def as_pdf(content: bytes) -> bytes:
    """Each page is upright as a viewer shows it."""
    if content.startswith(b"%PDF-"):
        return content
    try:
        with Image.open(io.BytesIO(content), formats=_FORMATS) as picture:
            # The further frames of a photograph are previews and maps of its depth.
            frames = ImageSequence.Iterator(picture) if picture.format == "TIFF" else [picture]
            first, *rest = (_page(frame, n) for n, frame in enumerate(stopping(frames), 1))
    except Image.DecompressionBombError:
        raise OverflowError(f"it has over {MAX_PIXELS:,} pixels") from None
    saved, dots = io.BytesIO(), 72 * max(first.size) / _PAGE_POINTS
    first.save(saved, "PDF", save_all=True, append_images=rest, quality=92, resolution=dots)
    return saved.getvalue()


def _page(frame: Image.Image, number: int) -> Image.Image:
    if frame.width * frame.height > MAX_PIXELS or number > MAX_FRAMES:
        raise OverflowError(f"it has over {MAX_PIXELS:,} pixels, or over {MAX_FRAMES} pages")
    page = ImageOps.exif_transpose(frame)
    if page.mode.startswith("I"):  # Sixteen bits of grey would all turn white.
        page = Image.fromarray((np.asarray(page) >> 8).astype(np.uint8))
    if page.has_transparency_data:
        page = Image.alpha_composite(Image.new("RGBA", page.size, "white"), page.convert("RGBA"))
    page = page.convert("L" if page.mode in ("1", "L") else "RGB")
    page.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return page
