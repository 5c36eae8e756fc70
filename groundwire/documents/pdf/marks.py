"""Watermarks and stamps: text that lies across a page's own, and belongs to none of its lines."""

from collections import defaultdict

import numpy as np

from groundwire.documents.pdf.drawing import (
    Rectangle,
    Text,
    around,
    core,
    length,
    overlaps,
    thickness,
)

_LARGE = 2.2  # Times the usual height of a line.
_CROSSING_SHARE = 0.15
_FEWEST_TILES = 8


def marks_among(texts: list[Text], frame: Rectangle) -> list[Text]:
    """They are told by their colour, so that a tile which happens to cross nothing is one too."""
    texts = [text for text in texts if thickness(text.box) > 0 and not text.unpainted]
    large = _LARGE * np.percentile([thickness(text.box) for text in texts], 80) if texts else 0
    by_colour: dict[object, list[Text]] = defaultdict(list)
    for text in texts:
        is_large = thickness(text.box) > large
        if text.colour.is_faint or (is_large and length(text.box) > 1.3 * thickness(text.box)):
            by_colour[text.colour, is_large].append(text)
    marks: list[Text] = []
    for alike in by_colour.values():
        own = {text.order for text in alike}
        others = [core(text.box) for text in texts if text.order not in own]
        crossing = [*map(bool, overlaps([core(text.box) for text in alike], others))]
        if not alike[0].colour.is_faint:
            marks += (text for text, crosses in zip(alike, crossing, strict=True) if crosses)
        elif sum(crossing) > _CROSSING_SHARE * len(alike) or _fills(
            alike, frame, large, any(crossing) or len(alike) > len(others)
        ):
            marks += alike
    return marks if len(marks) < len(texts) else []


def _fills(alike: list[Text], frame: Rectangle, large: float, intrudes: bool) -> bool:
    """One large word in the middle of the page, or tiles all over it."""
    _, bottom, _, top = around([end for text in alike for end in (text.box[:2], text.box[2:])])
    height = frame[3] - frame[1]
    if thickness(alike[0].box) > large:
        return frame[1] + height / 5 < bottom and top < frame[3] - height / 5
    shapes = {round(length(text.box)) for text in alike}
    is_tiled = len(alike) >= _FEWEST_TILES * len(shapes) and top - bottom > height / 2
    return is_tiled and (intrudes or alike[0].colour.opacity < 255)
