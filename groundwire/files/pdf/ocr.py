"""The words in a picture of a page. The models come inside the `ocr` extra's package."""

import threading
from functools import cache
from typing import Any

from groundwire.files.pdf.spans import Word

_READING = threading.Lock()


def recognised(picture: Any, scale: float) -> list[Word]:
    """`picture` is an array with `scale` pixels to a point."""
    with _READING:
        found = _engine()(picture)
    if not found.txts:
        return []
    # A box's height depends on its letters, so only one far from the usual is another size of type.
    heights = sorted(float(box[3][1] - box[0][1]) for box in found.boxes)
    usual = heights[len(heights) // 2]
    words = []
    for box, text in zip(found.boxes, found.txts, strict=True):
        height = float(box[3][1] - box[0][1])
        size = (height if height > 1.4 * usual else usual) / scale
        left, right, middle = (float(n) / scale for n in (box[0][0], box[1][0], box[:, 1].mean()))
        words.append(Word(text.strip(), left, right, middle + size / 3, size, spaced=True))
    return [word for word in words if word.text]


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical"})
