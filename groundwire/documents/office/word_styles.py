"""What a Word paragraph takes from its style and its list: its properties, and its number."""

import re
from collections.abc import Iterator
from functools import reduce
from typing import Any

from groundwire.documents.numbering import numeral

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

Element = Any
Formatting = dict[str, dict[str, str]]  # The attributes of each property, by its bare name.

OFF = ("0", "false", "off")

_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_LONGEST_INHERITANCE = 20


def value(element: Element, *path: str) -> str | None:
    """A property that stands without a value is switched on."""
    for name in path:
        element = None if element is None else next(element.iterchildren(W + name), None)
    return None if element is None else str(element.get(f"{W}val", "1"))


def _by(root: Element, tag: str, key: str) -> dict[str | None, Element]:
    return {} if root is None else {each.get(W + key): each for each in root.iterchildren(W + tag)}


def _overlaid(formatting: Formatting, holder: Element) -> Formatting:
    """Fonts are inherited one by one. The parts of a text effect count as its attributes."""
    for properties in holder.iterchildren(f"{W}rPr"):
        formatting = dict(formatting)
        for each in properties.iterchildren("{*}*"):
            name, given = each.tag.rpartition("}")[2], dict(each.attrib)
            given |= {part.tag: "".join(part.values()[:1]) for part in each.iterdescendants("{*}*")}
            formatting[name] = formatting.get(name, {}) | given if name == "rFonts" else given
    return formatting


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = _by(root, "style", "styleId")
        self._inherited: dict[tuple[str | None, ...], str | None] = {}
        self._formatting: dict[tuple[str | None, str | None], Formatting] = {}
        self._defaults = [] if root is None else root.findall(f"{W}docDefaults/{W}rPrDefault")
        usual = (
            name
            for name, style in self._styles.items()
            if style.get(f"{W}type") == "paragraph" and style.get(f"{W}default", "0") not in OFF
        )
        self._usual = next(usual, None)

    def of(self, element: Element, *path: str) -> str | None:
        """A paragraph's or a run's own property, or else its style's."""
        if (own := value(element, *path)) is not None:
            return own
        style = ("pPr", "pStyle") if element.tag == f"{W}p" else ("rPr", "rStyle")
        key = (value(element, *style), *path)
        if key not in self._inherited:
            found = (value(each, *path) for each in self._lineage(key[0]))
            self._inherited[key] = next(filter(None, found), None)
        return self._inherited[key]

    def is_on(self, element: Element, name: str) -> bool:
        return self.of(element, "rPr", name) not in (None, *OFF)

    def formatting(self, run: Element, paragraph: Element) -> Formatting:
        """What the document, the paragraph's style, the run's style and the run set, in turn."""
        key = value(paragraph, "pPr", "pStyle") or self._usual, value(run, "rPr", "rStyle")
        if key not in self._formatting:
            styles = (each for name in key for each in reversed([*self._lineage(name)]))
            self._formatting[key] = reduce(_overlaid, (*self._defaults, *styles), {})
        return _overlaid(self._formatting[key], run)

    def shading(self, paragraph: Element) -> Element:
        styles = self._lineage(value(paragraph, "pPr", "pStyle") or self._usual)
        found = (each.find(f"{W}pPr/{W}shd") for each in (paragraph, *styles))
        return next((each for each in found if each is not None), None)

    def shades(self, table_style: str | None) -> bool:
        """Whether it gives a colour to any of a table's cells."""
        return any(each.find(f".//{W}shd") is not None for each in self._lineage(table_style))

    def _lineage(self, name: str | None) -> Iterator[Element]:
        for _ in range(_LONGEST_INHERITANCE):
            if (style := self._styles.get(name)) is None:
                return
            yield style
            name = value(style, "basedOn")


class Numbering:
    """Word stores no numbers, so "clause 4.2" is found only by counting as Word does."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._lists = _by(root, "num", "numId")
        self._kinds = _by(root, "abstractNum", "abstractNumId")
        self._linked = {value(kind, "styleLink"): kind for kind in self._kinds.values()}
        self._counts: dict[str | None, dict[int, int]] = {}
        self._restarted: set[tuple[str | None, int]] = set()

    def next_label(self, paragraph: Element) -> str:
        name = self._styles.of(paragraph, "pPr", "numPr", "numId")
        if (listing := self._lists.get(name)) is None:
            return ""
        depth = int(self._styles.of(paragraph, "pPr", "numPr", "ilvl") or 0)
        level = self._level(listing, depth)
        counts = self._counts.setdefault(value(listing, "abstractNumId"), {})
        restart = value(_by(listing, "lvlOverride", "ilvl").get(str(depth)), "startOverride")
        if restart and (name, depth) not in self._restarted:
            self._restarted.add((name, depth))
            counts[depth] = int(restart)
        else:
            counts[depth] = counts[depth] + 1 if depth in counts else _start(level)
        for deeper in [each for each in counts if each > depth]:
            del counts[deeper]

        def written(place: re.Match[str]) -> str:
            outer = self._level(listing, int(place[1]) - 1)
            count = counts.setdefault(int(place[1]) - 1, _start(outer))
            style = value(outer, "numFmt") or ""
            if style == "decimalZero":
                return f"{count:02}"
            return numeral(count, "1" if value(level, "isLgl") else _NUMERALS.get(style, "1"))

        if value(level, "numFmt") == "bullet":
            return "•"
        pattern = "" if value(level, "numFmt") == "none" else value(level, "lvlText") or ""
        return re.sub(r"%(\d)", written, pattern)

    def _level(self, listing: Element, depth: int) -> Element:
        kind = self._kinds.get(value(listing, "abstractNumId"))
        if link := value(kind, "numStyleLink"):
            kind = self._linked.get(link)
        override = _by(listing, "lvlOverride", "ilvl").get(str(depth))
        return (_by(kind, "lvl", "ilvl") | _by(override, "lvl", "ilvl")).get(str(depth))


def _start(level: Element) -> int:
    return int(value(level, "start") or 0)
