"""The colours that an Office file names through its theme."""

import colorsys
from typing import Any
from xml.etree.ElementTree import fromstring

from groundwire.documents.unseen import Colour, from_hex

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"

_USUAL = {"lt1": "FFFFFF", "dk1": "000000"}


def theme_colours(theme: bytes | None) -> dict[str, Colour | None]:
    """By names such as lt1, dk1 and accent1."""
    digits: dict[str, Any] = dict(_USUAL)
    if theme:
        root = fromstring(theme)
        for named in root.iterfind(f"{A}themeElements/{A}clrScheme/{A}*"):
            for colour in named:
                digits[named.tag.removeprefix(A)] = colour.get("lastClr") or colour.get("val")
    return {name: from_hex(each) for name, each in digits.items()}


def relit(colour: Colour | None, times: float, plus: float) -> Colour | None:
    """With its lightness changed, which is how a theme's tints and shades are given."""
    if colour is None:
        return None
    hue, lightness, saturation = colorsys.rgb_to_hls(*(each / 255 for each in colour))
    lightness = min(max(lightness * times + plus, 0), 1)
    return tuple(255 * each for each in colorsys.hls_to_rgb(hue, lightness, saturation))
