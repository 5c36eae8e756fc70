"""From where words stand as they are read to where they stand on the page as it is shown."""

import ctypes
import math
from collections.abc import Callable, Iterable
from typing import Any

import pypdfium2.raw as pdfium

from groundwire.documents.pdf.spans import Word
from groundwire.schemas.places import Box

Frame = Callable[[float, float], tuple[float, float]]
"""From a point along and below the lines, to fractions of the page."""

_ASCENT, _DESCENT = 0.8, 0.2
_FAR = 1000


def page_frame(page: Any, degrees: int) -> Frame:
    """For text that runs in this direction. The page may be turned and cropped."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))

    def shown(along: float, down: float) -> tuple[float, float]:
        whole, x, y = 100_000, ctypes.c_int(), ctypes.c_int()
        point = along * cos + down * sin, along * sin - down * cos
        pdfium.FPDF_PageToDevice(page.raw, 0, 0, whole, whole, 0, *point, x, y)
        return x.value / whole, y.value / whole

    (x, y), *far = shown(0, 0), shown(_FAR, 0), shown(0, _FAR)
    (a, b), (c, d) = (((u - x) / _FAR, (v - y) / _FAR) for u, v in far)
    return lambda along, down: (x + a * along + c * down, y + b * along + d * down)


def picture_frame(width: float, height: float, turns: int) -> Frame:
    """For a picture that has this size once it has had its quarter turns, against the clock."""

    def shown(along: float, down: float) -> tuple[float, float]:
        x, y = along / width, down / height
        for _ in range(turns):
            x, y = 1 - y, x
        return x, y

    return shown


def boxed(words: Iterable[Word], frame: Frame) -> list[Word]:
    def box(word: Word) -> Box:
        x0, y0 = frame(word.left, word.base - _ASCENT * word.size)
        x1, y1 = frame(word.right, word.base + _DESCENT * word.size)
        edges = min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
        return Box(*[round(edge, 4) for edge in edges])

    return [word._replace(box=box(word)) for word in words]
