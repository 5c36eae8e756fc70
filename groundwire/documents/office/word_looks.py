"""Whether a run of a Word document shows: its switches, its size, and its colour on its ground."""

import re

from groundwire.documents.office.word_styles import OFF, Element, Formatting, Styles, W, value
from groundwire.documents.unseen import BLACK, TINY_POINTS, WHITE, Colour, blends, from_hex

_W14 = "{http://schemas.microsoft.com/office/word/2010/wordml}"
_ANCHOR = "{http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing}anchor"
_VML_SHAPES = tuple(f"{{urn:schemas-microsoft-com:vml}}{name}" for name in ("shape", "rect"))
_THEME_NAMES = {"background": "lt", "light": "lt", "text": "dk", "dark": "dk"}
_HIGHLIGHTS = {
    **{"black": "000000", "white": "FFFFFF", "red": "FF0000", "green": "00FF00"},
    **{"blue": "0000FF", "yellow": "FFFF00", "cyan": "00FFFF", "magenta": "FF00FF"},
    **{"darkRed": "800000", "darkGreen": "008000", "darkBlue": "000080", "darkYellow": "808000"},
    **{"darkCyan": "008080", "darkMagenta": "800080", "darkGray": "808080", "lightGray": "C0C0C0"},
}
_PARAGRAPHS_ON_A_SHAPE = 20
_NARROWEST_PERCENT = 10


class WordLooks:
    """It is told of the paragraphs in order, since a shape may lie behind those that follow it."""

    def __init__(self, root: Element, styles: Styles, theme: dict[str, Colour | None]) -> None:
        self._styles, self._theme = styles, theme
        background = root.find(f"{W}background")
        self._paper: Colour | None = WHITE
        if background is not None:
            self._paper = None if len(background) else from_hex(background.get(f"{W}color"))
        self._on_a_shape = 0

    def enter(self, paragraph: Element) -> None:
        shapes = paragraph.iter(_ANCHOR, *_VML_SHAPES)
        behind = (
            s.get("behindDoc") in ("1", "true") or "z-index:-" in s.get("style", "") for s in shapes
        )
        self._on_a_shape = _PARAGRAPHS_ON_A_SHAPE if any(behind) else self._on_a_shape - 1

    def hides(self, paragraph: Element, formatting: Formatting) -> bool:
        def given(name: str, default: str = "") -> str:
            return formatting[name].get(f"{W}val", "1") if name in formatting else default

        if any(given(name, "0") not in OFF for name in ("vanish", "strike", "dstrike")):
            return True
        size = given("sz", "20")  # In half points, unless it names its unit.
        if _number(size) / (1 if size.endswith("pt") else 2) <= TINY_POINTS:
            return True
        if _number(given("w", "100")) < _NARROWEST_PERCENT or _is_clear(formatting):
            return True
        ink = self._colour(
            formatting.get("color", {}), "val", "themeColor", "themeTint", "themeShade"
        )
        if (highlight := given("highlight", "none")) != "none":
            return blends(ink or BLACK, from_hex(_HIGHLIGHTS.get(highlight)))
        # The automatic colour suits itself to any shading.
        return ink is not None and blends(ink, self._ground(paragraph, formatting))

    def _ground(self, paragraph: Element, formatting: Formatting) -> Colour | None:
        for shading in (formatting.get("shd"), self._styles.shading(paragraph)):
            if _paints(shading):
                return self._shade(shading)
        for outer in paragraph.iterancestors(f"{W}tc", f"{W}tbl", f"{W}txbxContent"):
            if outer.tag == f"{W}txbxContent":
                return None
            if _paints(shading := outer.find(f"{W}*/{W}shd")):
                return self._shade(shading)
            if self._styles.shades(value(outer, "tblPr", "tblStyle")):
                return None
        return None if self._on_a_shape > 0 else self._paper

    def _shade(self, shading: Element) -> Colour | None:
        if (pattern := shading.get(f"{W}val", "clear")) == "solid":
            return self._colour(shading, "color", "themeColor", "themeTint", "themeShade") or BLACK
        names = "fill", "themeFill", "themeFillTint", "themeFillShade"
        return self._colour(shading, *names) if pattern == "clear" else None

    def _colour(self, given: Element, own: str, themed: str, *changes: str) -> Colour | None:
        """Word saves a theme's colour as digits too, which serve if it is tinted."""
        name = re.sub(r"\D+", lambda n: _THEME_NAMES.get(n[0], n[0]), given.get(W + themed, ""))
        if name in self._theme and not any(given.get(W + change) for change in changes):
            return self._theme[name]
        return from_hex(given.get(W + own))


def _paints(shading: Element) -> bool:
    if shading is None or (pattern := shading.get(f"{W}val", "clear")) == "nil":
        return False
    return bool(pattern != "clear" or shading.get(f"{W}fill", "auto") != "auto")


def _is_clear(formatting: Formatting) -> bool:
    """Here alpha is the share that is transparent."""
    fill = formatting.get("textFill", {})
    outlined = f"{_W14}solidFill" in formatting.get("textOutline", {})
    opacity = 0 if f"{_W14}noFill" in fill else 1 - _number(fill.get(f"{_W14}alpha", "0")) / 100_000
    return not outlined and blends(None, None, opacity)


def _number(text: str) -> float:
    found = re.match(r"\d+(?:\.\d+)?", text)
    return float(found[0]) if found else 100
