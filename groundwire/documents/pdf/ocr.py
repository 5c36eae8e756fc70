"""The words in a picture of a page. The models come inside the `ocr` extra's package."""

import threading
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from groundwire.documents.pdf.spans import Word
from groundwire.runtime.sharing import unpaused
from groundwire.runtime.threads import checkpoint, holding

_READING = threading.Lock()
_LINES_AT_ONCE = 2
_LINES_TO_VOTE = 12
_LONG = 1.5  # A box this much longer than it is thick shows which way its line runs.
_SURE = 0.8
_SLOPES, _MOST_POINTS = np.linspace(-0.12, 0.12, 81), 40_000
_WIDEST_LETTER = 1.6  # In heights of its line. With fewer letters, some were lost.


class Recognition(NamedTuple):
    """`words` stand in the picture once it has had its quarter `turns`, against the clock."""

    words: list[Word]
    turns: int = 0
    whole: bool = True  # False if a fair share of its lines could not be read.
    slope: float = 0  # By how much its lines fall as they run along.


def recognised(picture: Any, scale: float) -> Recognition:
    """`picture` is an array with `scale` pixels to a point. Mostly illegible, it gives no words."""
    with holding(_READING), unpaused():
        boxes, crops = _lines(picture)
        if turns := _turns(boxes, crops):
            boxes, crops = _lines(picture := np.ascontiguousarray(np.rot90(picture, turns)))
        texts = _texts(crops)
    lengths = [max(crop.shape[:2]) for crop in crops]
    lost = sum(length for length, text in zip(lengths, texts, strict=True) if not text)
    if lost >= sum(lengths) / 2:
        return Recognition([], whole=False)
    read = [(box, text) for box, text in zip(boxes, texts, strict=True) if text]
    return Recognition(_words(read, scale), turns, lost < sum(lengths) / 10, _slope(picture, boxes))


def _lines(picture: Any) -> tuple[list[Any], list[Any]]:
    """Each line's corners, and its picture. That of a tall line has had one turn."""
    from rapidocr.main import RapidOCRError

    checkpoint()
    try:
        crops, found = _engine().detect_and_crop(picture, {})
    except RapidOCRError:  # It found no text.
        return [], []
    return list(found.boxes), crops


def _turns(boxes: list[Any], crops: list[Any]) -> int:
    """The longest lines vote. The engine turns single lines upright, but never the page."""
    checkpoint()
    sides = [np.ptp(box, axis=0) for box in boxes]
    wide = [n for n, (across, down) in enumerate(sides) if across > _LONG * down]
    tall = [n for n, (across, down) in enumerate(sides) if down > _LONG * across]
    lines = max(wide, tall, key=lambda some: sum(sides[n].max() for n in some))
    if not (longest := sorted(lines, key=lambda n: -sides[n].max())[:_LINES_TO_VOTE]):
        return 0
    _, judged = _engine().cls_and_rotate([crops[n] for n in longest])
    upside_down = sum(score if angle == "180" else -score for angle, score in judged.cls_res) > 0
    return int(lines is tall) + 2 * int(upside_down)


def _slope(picture: Any, boxes: list[Any]) -> float:
    """That along which the print falls into the sharpest lines. Short words' boxes are level."""
    grey, points = picture.min(axis=2), []
    for box in boxes:
        (left, top), (right, bottom) = box.min(axis=0).astype(int), box.max(axis=0).astype(int) + 1
        part = grey[top:bottom, left:right]
        points.append(np.argwhere(part < part.mean()) + np.array([top, left]))
    ink = np.concatenate(points)
    down, along = ink[:: len(ink) // _MOST_POINTS + 1].T

    def sharpness(slope: float) -> float:
        level = down - slope * along
        return float(np.square(np.bincount(((level - level.min()) / 3).astype(int))).sum())

    return float(max(_SLOPES, key=sharpness)) if len(ink) else 0


def _texts(crops: list[Any]) -> list[str]:
    """Of a script that the model lacks, it gives digits and look-alikes, which are dropped."""
    texts = []
    for start in range(0, len(crops), _LINES_AT_ONCE):
        checkpoint()
        found = _engine().recognize_txt(some := crops[start : start + _LINES_AT_ONCE])
        for crop, text, score in zip(some, found.txts, found.scores, strict=True):
            height, width = crop.shape[:2]
            complete = len("".join(text.split())) * _WIDEST_LETTER * height > width
            texts.append(text.strip() if complete and score > _SURE else "")
    return texts


def _words(lines: list[tuple[Any, str]], scale: float) -> list[Word]:
    # A box's height depends on its letters, so only one far from the usual is another size of type.
    heights = sorted(float(box[3][1] - box[0][1]) for box, _ in lines)
    usual = heights[len(heights) // 2]
    words = []
    for box, text in lines:
        height = float(box[3][1] - box[0][1])
        size = (height if height > 1.4 * usual else usual) / scale
        left, right, middle = (float(n) / scale for n in (box[0][0], box[1][0], box[:, 1].mean()))
        words.append(Word(text, left, right, middle + size / 3, size, spaced=True, parted=True))
    return words


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical", "Global.use_vertical_padding": False})
