"""Taking out of a page the text that its styles hide or strike out."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode
from tinycss2.color4 import parse_color

from groundwire.documents.html.stylesheets import SCREEN_PIXELS, Cascade, Style
from groundwire.documents.parts import File
from groundwire.documents.symbols import as_shown, is_symbol_font
from groundwire.documents.unseen import BLACK, TINY_POINTS, WHITE, Colour, blends
from groundwire.runtime.threads import checkpoint

_NO_TEXT = ("head", "script", "style", "template", "noscript", "svg")
_FAR = 500  # So many pixels above or to the left of its place, a thing is off the screen.
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 37.8, "mm": 3.78, "rem": 16}
_PIXELS |= {"vw": SCREEN_PIXELS / 100, "vh": 8}
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
_LENGTH = re.compile(rf"(?:calc\()?({_NUMBER})([a-z%]*)\)?")
_FONT_SIZE = re.compile(r"(?:^| )(0|[\d.]+[a-z%]+)(?=[ /])")
_VARIABLE = re.compile(r"var\( ?(--[^\s,()]+) ?(?:, ?((?:[^()]|\([^()]*\))*))?\)")
_FUNCTION = re.compile(r"([\w-]+)\(([^()]*)\)")
_WORD = re.compile(r"[\w-]+\([^()]*\)|\S+")
_LONGEST_VALUE = 2000


class _Look(NamedTuple):
    """What an element hands down to those within it."""

    variables: Style
    ink: Colour | None = BLACK
    ink_opacity: float = 1
    ground: Colour | None = WHITE
    opacity: float = 1
    size: float = 16  # In pixels.
    scale: float = 1
    font: str = ""  # Only if it is one of symbols.
    invisible: bool = False
    indented: bool = False  # So far that its text is off the screen.
    away: bool = False  # Moved off the screen, or in a box of no size. What is fixed escapes that.
    gone: bool = False  # Struck out or clipped. Nothing within can undo that.

    def hides_text(self) -> bool:
        tiny = self.size * self.scale * 0.75 <= TINY_POINTS + 0.1
        faint = blends(self.ink, self.ground, self.ink_opacity * self.opacity)
        return any((self.invisible, self.indented, self.away, self.gone, tiny, faint))


def remove_unseen(page: LexborHTMLParser, file: File) -> bool:
    """Whether any text was taken out. A hidden cell that keeps its place keeps its column too."""
    cascade = Cascade(page, file.folder)
    if page.root is None or not cascade:
        return False
    scripted = page.css_first("script") is not None
    unseen: list[LexborNode] = []
    waiting = [(page.root, _Look({}), False)]
    while waiting:
        checkpoint()
        node, look, hides = waiting.pop()
        style = cascade.of(node)
        if cascade.incomplete and (node.id or "class" in node.attributes):
            look = look._replace(ground=None)  # The missing sheet may well give it a colour.
        if style:
            if scripted and node.tag in ("html", "body"):  # It is shown once the page has loaded.
                style = {
                    k: v for k, v in style.items() if k not in ("display", "opacity", "visibility")
                }
            style, look = _resolved(style, look)
            if style.get("display") == "none":
                unseen.append(node)
                continue
            look = _look(node, style, look)
            hides = look.hides_text()
        if look.font and not hides:
            _spell_symbols(node, look.font, file)
        for child in node.iter(include_text=hides):
            if child.is_text_node or (hides and child.tag == "input"):
                unseen += [child] if _has_text(child) else []
            elif child.is_element_node and child.tag not in _NO_TEXT:
                waiting.append((child, look, hides))
    had_text = any(map(_has_text, unseen))
    for node in unseen:
        for part in list(node.iter(include_text=True)) if node.tag == "html" else [node]:
            part.decompose()
    return had_text


def _spell_symbols(node: LexborNode, font: str, file: File) -> None:
    for text in [child for child in node.iter(include_text=True) if child.is_text_node]:
        text.replace_with(as_shown(text.text_content or "", font, file.place))


def _has_text(node: LexborNode) -> bool:
    if node.tag == "input":
        return bool(node.attributes.get("value")) and node.attributes.get("type") != "hidden"
    return any(map(str.isalnum, node.text())) or (node.is_text_node and bool(node.text().strip()))


def _resolved(style: Style, look: _Look) -> tuple[Style, _Look]:
    """With variables filled in."""

    def filled(value: str) -> str:
        for _ in range(5 * ("var(" in value)):
            value = _VARIABLE.sub(lambda use: variables.get(use[1], use[2] or "?"), value)
            value = value[:_LONGEST_VALUE]
        return value[:_LONGEST_VALUE]

    own = {name: value[:_LONGEST_VALUE] for name, value in style.items() if name.startswith("--")}
    variables = look.variables | own if own else look.variables
    style = {name: filled(value) for name, value in style.items() if name not in own}
    return style, look._replace(variables=variables)


def _look(node: LexborNode, style: Style, outer: _Look) -> _Look:
    ink, ink_opacity, size = outer.ink, outer.ink_opacity, outer.size
    ground, invisible, struck = outer.ground, outer.invisible, False
    for name, value in style.items():
        if name in ("color", "-webkit-text-fill-color") and (colour := _colour(value)):
            ink, ink_opacity = colour
        elif name in ("font-size", "font"):
            found = _FONT_SIZE.search(value)
            pixels = _pixels(
                found[1] if found and name == "font" else value, outer.size, outer.size
            )
            size = pixels if pixels is not None else outer.size if value == "inherit" else 16
        elif name in ("text-decoration", "text-decoration-line"):
            struck = "line-through" in value
        elif name == "visibility" and value in ("hidden", "collapse", "visible", "initial"):
            invisible = value in ("hidden", "collapse")
    placed = style.get("position") in ("absolute", "fixed")
    if (
        placed
        and node.parent
        and any(each.tag in ("img", "picture") for each in node.parent.iter())
    ):
        ground = None
    ground = _ground(style, ground, ink)
    if "text" in (style.get("background-clip"), style.get("-webkit-background-clip")):
        ink, ink_opacity = None, 1
    # What fades or slides in is hidden only at first.
    moves = any(style.get(name, "none") != "none" for name in ("animation", "animation-name"))
    opacity, scale = (1, 1) if moves else (_opacity(style), _scale(style))
    indent = _pixels(style.get("text-indent"), size, _FAR / 2)
    away = outer.away and style.get("position") != "fixed"
    clipped = style.get("content-visibility") == "hidden" or (
        not moves and _is_clipped(style, size)
    )
    font = style.get("font-family", outer.font).partition(",")[0]
    return outer._replace(
        ink=ink,
        ink_opacity=ink_opacity,
        ground=ground,
        opacity=outer.opacity * opacity,
        size=size,
        scale=outer.scale * scale,
        font=font if is_symbol_font(font) else "",
        invisible=invisible,
        indented=outer.indented if indent is None else indent < -_FAR,
        away=away or (not moves and (_is_moved_away(style, size) or _has_no_room(style, size))),
        gone=outer.gone or struck or clipped,
    )


@lru_cache(maxsize=1024)
def _colour(value: str) -> tuple[Colour | None, float] | None:
    """With its opacity. A variable that is not known gives a colour that is not known."""
    if value in ("initial", "canvastext", "windowtext"):
        return BLACK, 1
    if value in ("canvas", "window"):
        return WHITE, 1
    colour = parse_color(value)
    if colour is None or isinstance(colour, str):
        return (None, 1) if "?" in value or "(" in value else None
    try:
        channels = colour.to("srgb").coordinates
    except NotImplementedError:  # Of such spaces only white and black are told, by lightness.
        lightness = (colour.coordinates[0] or 0) / (1 if colour.space.startswith("ok") else 100)
        return WHITE if lightness > 0.98 else BLACK if lightness < 0.02 else None, colour.alpha
    return tuple(255 * min(max(each or 0, 0), 1) for each in channels), colour.alpha


def _ground(style: Style, behind: Colour | None, ink: Colour | None) -> Colour | None:
    paint: tuple[Colour | None, float] = (None, 0)
    pictured = False
    for name, value in style.items():
        if name in ("background", "background-image"):
            pictured = "url(" in value or "gradient(" in value
        if name in ("background", "background-color"):
            colours = filter(None, map(_colour, _WORD.findall(value)))
            paint = (ink, 1) if "currentcolor" in value else next(colours, (None, 0))
    colour, opacity = paint
    if pictured or style.get("text-shadow", "none") != "none":
        return None
    if opacity in (0, 1):
        return colour if opacity else behind
    if colour is None or behind is None:
        return None
    return tuple(opacity * a + (1 - opacity) * b for a, b in zip(colour, behind, strict=True))


def _pixels(value: str | None, em: float, whole: float = SCREEN_PIXELS) -> float | None:
    if not (found := _LENGTH.fullmatch(value or "")):
        return None
    unit = {"em": em, "ex": em / 2, "ch": em / 2, "%": whole / 100}.get(found[2])
    return float(found[1]) * (_PIXELS.get(found[2], 16) if unit is None else unit)


def _calls(style: Style, name: str, *functions: str) -> Iterator[list[str]]:
    for function, arguments in _FUNCTION.findall(style.get(name, "")):
        if function in functions:
            yield arguments.replace(",", " ").split()


def _factors(values: list[str]) -> list[float]:
    return [abs(each) for value in values if (each := _pixels(value, 1, 1)) is not None]


def _opacity(style: Style) -> float:
    filters = (value for values in _calls(style, "filter", "opacity") for value in values)
    values = (_pixels(value, 1, 1) for value in (style.get("opacity"), *filters))
    return min([1, *(max(each, 0) for each in values if each is not None)])


def _scale(style: Style) -> float:
    scaled = _calls(style, "transform", "scale", "scalex", "scaley")
    values = [*style.get("scale", "").split(), *(value for each in scaled for value in each)]
    return min(_factors(values), default=1) * (
        min(_factors([style.get("zoom", "")]), default=1) or 1
    )


def _is_moved_away(style: Style, em: float) -> bool:
    def pixels(value: str | None) -> float:
        # A percentage may be of something small, so only a large one counts.
        return _pixels(value, em, _FAR / 2) or 0

    margins = style.get("margin", "").split()
    back = [*map(style.get, ("margin-left", "margin-top")), *margins[::3]]
    if any(
        pixels(each) > _FAR for name in style if "padding" in name for each in style[name].split()
    ):
        back = []  # A bar is stretched across the screen that way, and its text stays in place.
    on: list[str | None] = []
    if style.get("position", "static") != "static":
        back += [style.get("left"), style.get("top"), *style.get("inset", "").split()[::3]]
        on += map(style.get, ("left", "right", "bottom"))
    shifts = _calls(style, "transform", "translate", "translatex", "translatey", "translate3d")
    moved = [*style.get("translate", "").split(), *(value for each in shifts for value in each)]
    return any(pixels(each) < -_FAR for each in (*back, *moved)) or any(
        abs(pixels(each)) > 4 * SCREEN_PIXELS for each in (*on, *moved)
    )


def _has_no_room(style: Style, em: float) -> bool:
    def is_nothing(*names: str) -> bool:
        lengths = (_pixels(style.get(name), em) for name in names)
        return any(each is not None and each <= 1 for each in lengths)

    cuts = any(
        re.search("hidden|clip|auto|scroll", value)
        for name, value in style.items()
        if name.startswith("overflow")
    )
    # A box of no height may get its size from its padding, as the frame of a video does.
    paddings = (style.get(name, "0").split()[0:1] for name in ("padding-bottom", "padding-top"))
    padded = any((_pixels(each, em) or 0) > em for values in paddings for each in values)
    flat = is_nothing("height", "max-height") and not padded
    return cuts and (flat or is_nothing("width", "max-width"))


def _is_clipped(style: Style, em: float) -> bool:
    for values in _calls(style, "clip", "rect"):
        top, right, bottom, left = ([_pixels(each, em) for each in values] + [None] * 4)[:4]
        pairs = (top, bottom), (left, right)
        if any(end is not None and end - (start or 0) <= 1 for start, end in pairs):
            return True
    for values in _calls(style, "clip-path", "inset"):
        top, right, bottom, left = _sides(
            [_pixels(v, 0, 1) or 0 if "%" in v else 0 for v in values]
        )
        if top + bottom >= 1 or left + right >= 1:
            return True
    rounds = (values[:1] for values in _calls(style, "clip-path", "circle", "ellipse"))
    corners = (set(_factors(values)) for values in _calls(style, "clip-path", "polygon"))
    return any(_factors(radius) == [0] for radius in rounds) or any(each == {0} for each in corners)


def _sides(values: list[float]) -> list[float]:
    """Top, right, bottom and left, of which CSS lets the later ones be left out."""
    return [*values, values[1]] if len(values) == 3 else ((values or [0]) * 4)[:4]
