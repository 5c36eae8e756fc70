"""Taking out of a slide the text that does not show on it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml.ns import qn
from pptx.shapes.group import GroupShape

from groundwire.documents.office.theme import A, relit, theme_colours
from groundwire.documents.unseen import BLACK, TINY_POINTS, WHITE, Colour, blends, from_hex
from groundwire.runtime.threads import checkpoint

Box = tuple[float, float, float, float]  # Left, top, right and bottom.

_FILLS = tuple(f"{A}{kind}Fill" for kind in ("no", "solid", "grad", "blip", "patt", "grp"))
_NAMED = {"white": WHITE, "black": BLACK}
_ON = ("1", "true")


class _Paint(NamedTuple):
    colour: Colour | None
    opacity: float = 1


class _Placed(NamedTuple):
    element: Any
    box: Box | None
    paint: _Paint
    covers: bool  # Whether it is opaque to the corners of its box.


_CLEAR, _UNKNOWN = _Paint(None, 0), _Paint(None)


def remove_unseen(slide: Any, width: int, height: int) -> bool:
    """Whether any text was taken out."""
    palette, layout = _Palette(slide), slide.slide_layout
    hidden = [
        name.getparent().getparent()
        for name in slide.element.iter(qn("p:cNvPr"))
        if name.get("hidden") in _ON
    ]
    had_text = _remove(hidden)
    furniture = [
        s for each in (layout.slide_master, layout) for s in each.shapes if not s.is_placeholder
    ]
    below, own = list(_placed(furniture, palette)), list(_placed(slide.shapes, palette))
    animated = {each.get("spid") for each in slide.element.iter(qn("p:spTgt"))}
    background = palette.background(slide, layout, layout.slide_master)
    for number, (element, box, paint, _) in enumerate(own):
        checkpoint()
        above = (each for each in own[number + 1 :] if _id(each.element) not in animated)
        if (
            box
            and _id(element) not in animated
            and (
                not _meets(box, (0, 0, width, height))
                or any(each.covers and each.box and _holds(each.box, box) for each in above)
            )
        ):
            had_text |= _remove([element])
            continue
        ground = _over(paint, _ground(box, [*below, *own[:number]], background))
        runs = element.iter(f"{A}r", f"{A}fld")
        had_text |= _remove([run for run in runs if _is_unseen(run, ground, palette)])
    return had_text


def _remove(elements: list[Any]) -> bool:
    had_text = any(
        each.tag == qn("p:graphicFrame") or any((t.text or "").strip() for t in each.iter(f"{A}t"))
        for each in elements
    )
    for element in elements:
        element.getparent().remove(element)
    return had_text


def _is_unseen(run: Any, ground: Colour | None, palette: "_Palette") -> bool:
    """By the run's own properties, and those that its shape sets for its level."""
    paragraph = run.getparent()
    level = next((each.get("lvl", "0") for each in paragraph.iterchildren(f"{A}pPr")), "0")
    shared = paragraph.getparent().find(f"{A}lstStyle/{A}lvl{int(level) + 1}pPr/{A}defRPr")
    styles = [each for each in (run.find(f"{A}rPr"), shared) if each is not None]

    def given(name: str, default: str) -> str:
        return next((each.get(name) for each in styles if each.get(name)), default)

    if given("strike", "noStrike") != "noStrike" or float(given("sz", "1800")) <= 100 * TINY_POINTS:
        return True
    if any(each.find(f"{A}ln/{A}solidFill") is not None for each in styles):
        return False  # It is outlined.
    if (cell := next(run.iterancestors(f"{A}tc"), None)) is not None:
        ground = _over(palette.fill(cell.find(f"{A}tcPr")) or _UNKNOWN, ground)
    if (highlight := run.find(f"{A}rPr/{A}highlight")) is not None:
        ground = palette.colour(highlight).colour
    ink = next(filter(None, map(palette.fill, styles)), _UNKNOWN)
    return blends(ink.colour, ground, ink.opacity)


def _placed(shapes: Any, palette: "_Palette", frame: Box = (0, 0, 1, 1)) -> Iterator[_Placed]:
    """From the back to the front. `frame` is how a group shifts and scales its shapes."""
    x, y, across, down = frame
    for shape in shapes:
        checkpoint()
        element, box = shape.element, None
        if None not in (size := (shape.left, shape.top, shape.width, shape.height)):
            left, top = x + across * size[0], y + down * size[1]
            box = left, top, left + across * size[2], top + down * size[3]
        if isinstance(shape, GroupShape):
            yield from _placed(shape.shapes, palette, _frame(element, box) or frame)
            continue
        paint = palette.of_shape(shape)
        upright = not element.xpath("p:spPr/a:xfrm[@rot != 0]")
        square = element.xpath("p:spPr/a:prstGeom[@prst = 'rect']")
        solid = paint.colour is not None and paint.opacity == 1
        yield _Placed(element, box, paint, bool(upright and square and (solid or _is_photo(shape))))


def _frame(group: Any, box: Box | None) -> Box | None:
    start, size = (group.find(f"{qn('p:grpSpPr')}/{A}xfrm/{A}{tag}") for tag in ("chOff", "chExt"))
    if box is None or start is None or size is None:
        return None
    across, down = (box[2] - box[0]) / (size.cx or 1), (box[3] - box[1]) / (size.cy or 1)
    return box[0] - across * start.x, box[1] - down * start.y, across, down


def _is_photo(shape: Any) -> bool:
    """A JPEG has no transparent parts."""
    links = shape.element.xpath("p:blipFill/a:blip[not(a:alphaModFix | a:clrChange)]/@r:embed")
    return any(shape.part.related_part(link).content_type == "image/jpeg" for link in links)


def _ground(box: Box | None, below: list[_Placed], background: Colour | None) -> Colour | None:
    for each in reversed(below):
        if each.paint.opacity and (not box or not each.box or _meets(box, each.box)):
            whole = each.covers and box and each.box and _holds(each.box, box)
            return each.paint.colour if whole else None
    return background


def _over(paint: _Paint, ground: Colour | None) -> Colour | None:
    return paint.colour if paint.opacity == 1 else None if paint.opacity else ground


def _meets(one: Box, other: Box) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


def _holds(box: Box, inner: Box) -> bool:
    within = box[0] <= inner[0] < inner[2] <= box[2]
    return within and box[1] <= inner[1] < inner[3] <= box[3]


def _id(element: Any) -> str | None:
    return next((name.get("id") for name in element.iter(qn("p:cNvPr"))), None)


class _Palette:
    def __init__(self, slide: Any) -> None:
        layout = slide.slide_layout
        links = layout.slide_master.part.rels.values()
        themes = (
            link.target_part.blob for link in links if link.reltype == RELATIONSHIP_TYPE.THEME
        )
        self._theme = theme_colours(next(themes, None))
        self._names: dict[str, str] = {}
        for each in (layout.slide_master, layout, slide):
            for names in each.element.iter(qn("p:clrMap"), f"{A}overrideClrMapping"):
                self._names |= names.attrib

    def background(self, *sheets: Any) -> Colour | None:
        for given in (each for sheet in sheets for each in sheet.element.xpath("p:cSld/p:bg/*")):
            if given.tag == qn("p:bgRef"):  # Only the first of a theme's backgrounds is plain.
                return self.colour(given).colour if given.get("idx") == "1001" else None
            return _over(self.fill(given) or _UNKNOWN, WHITE)
        return WHITE

    def of_shape(self, shape: Any) -> _Paint:
        element = shape.element
        if element.tag != qn("p:sp"):
            return _CLEAR if element.tag == qn("p:cxnSp") else _UNKNOWN
        if paint := self.fill(element.find(qn("p:spPr"))):
            return paint
        for styled in element.xpath("p:style/a:fillRef[@idx != 0]"):
            return self.colour(styled)
        base = getattr(shape, "_base_placeholder", None)
        return _CLEAR if base is None else self.of_shape(base)

    def fill(self, properties: Any) -> _Paint | None:
        """None if these properties leave it to be inherited."""
        for fill in () if properties is None else properties.iterchildren(*_FILLS):
            return (
                _CLEAR
                if fill.tag == _FILLS[0]
                else self.colour(fill)
                if fill.tag == _FILLS[1]
                else _UNKNOWN
            )
        return None

    def colour(self, holder: Any) -> _Paint:
        for given in holder.iterchildren(f"{A}*"):
            name = given.get("lastClr") or given.get("val", "")
            colour = (
                self._theme.get(self._names.get(name, name)) or _NAMED.get(name) or from_hex(name)
            )
            changes = {
                each.tag.removeprefix(A): _share(each) for each in given.iterchildren(f"{A}*")
            }
            opacity = changes.pop("alpha", 1)
            colour = relit(colour, changes.pop("lumMod", 1), changes.pop("lumOff", 0))
            return _Paint(None if changes else colour, opacity)
        return _UNKNOWN


def _share(change: Any) -> float:
    given = change.get("val", "0")
    return float(given.rstrip("%")) / (100 if given.endswith("%") else 100_000)
