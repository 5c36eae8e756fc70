"""Which of a page's declarations hold for each element, on a desktop screen."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode

from groundwire.documents.html.selectors import Matcher, listed, specificity
from groundwire.documents.text import read_bytes
from groundwire.runtime.threads import checkpoint

SCREEN_PIXELS = 1280

Style = dict[str, str]  # In lower case, without comments or escapes, and the strongest last.

_Declarations = list[tuple[str, str, bool]]  # A name, a value, and whether it is important.

# What a browser does unless a page says otherwise.
_DEFAULTS = """
    [hidden], dialog:not([open]), [popover], datalist, noembed, noframes, title, iframe,
    video, audio { display: none }
    del, s, strike { text-decoration: line-through }
    a[href] { color: #00e }
    mark { color: black; background: yellow }
"""
_HINTS = {"bgcolor": "background", "text": "color", "color": "color", "face": "font-family"}
_BEARS_ON_SIGHT = re.compile(
    r"--.*|display|(?:content-)?visibility|opacity|filter|color|(?:-webkit-)?(?:background|text-"
    r"fill).*|font(?:-size|-family)?|text-(?:decoration.*|indent|shadow)|position|left|right|top|bottom"
    r"|inset|margin.*|padding.*|(?:m..-)?(?:width|height)|overflow.*|clip.*|transform|scale|zoom"
    r"|translate|animation.*"
)
_DISPLAY = re.compile(
    r"none|contents|inherit|initial|unset|revert|var\(.*|-(?:webkit|moz|ms)-.*"
    r"|(?:(?:block|inline|flex|grid|table|flow|root|list|item|ruby|row|cell|caption|column|group"
    r"|header|footer)(?:[ -]|$))+"
)
_WIDTH = re.compile(
    r"(min|max)-(?:device-)?width: ?(\d*\.?\d+)(r?em)?|width ?([<>])=? ?(\d*\.?\d+)(r?em)?"
)
_OTHER_MEDIA = re.compile(r"print|speech|dark|portrait|forced-colors|coarse|hover: ?none|reduce")
_RELATIVE = re.compile(r"[^\0/\\:][^\0:]{,200}(?<=\.css)", re.IGNORECASE)
_MOST_SHEETS = 50
_BARE = {"skip_comments": True, "skip_whitespace": True}


class Cascade:
    """`folder` is where the page's own style sheets may lie. No other is fetched."""

    def __init__(self, page: LexborHTMLParser, folder: Path | None) -> None:
        self.incomplete = False  # Whether the page has a style sheet that could not be read.
        self._matcher, self._folder = Matcher(page), folder
        self._loaded: set[Path] = set()
        self._found = defaultdict[int, list[tuple[tuple[int, ...], _Declarations]]](list)
        self._add(tinycss2.parse_stylesheet(_DEFAULTS, **_BARE), origin=0)
        for node in page.css("[bgcolor], body[text], font[color], font[face], [background]"):
            self._found[node.mem_id].append(((1,), list(_hints(node))))
        for node in page.css("style, link[rel~=stylesheet i]:not([rel~=alternate i], [disabled])"):
            if _suits(node.attributes.get("media") or "") and not _needs_no_script(node):
                link = node.attributes.get("href") or ""
                css = node.text() if node.tag == "style" else self._load(link)
                self._add(tinycss2.parse_stylesheet(css, **_BARE))
        inline: dict[str, _Declarations] = {}
        for node in page.css("[style]"):
            checkpoint()
            if (text := node.attributes.get("style") or "") not in inline:
                inline[text] = _declarations(tinycss2.parse_blocks_contents(text, **_BARE))
            self._found[node.mem_id].append(((4,), inline[text]))

    def __bool__(self) -> bool:
        return bool(self._found)

    def of(self, node: LexborNode) -> Style:
        style: Style = {}
        if found := self._found.get(node.mem_id):
            ranked = (each for _, some in sorted(found, key=itemgetter(0)) for each in some)
            for name, value, _ in sorted(ranked, key=itemgetter(2)):
                style.pop(name, None)
                style[name] = value
        return style

    def _add(self, rules: Iterable[Any], outer: str = "", origin: int = 3) -> None:
        for rule in rules:
            checkpoint()
            if rule.type == "qualified-rule":
                content = tinycss2.parse_blocks_contents(rule.content, **_BARE)
                selectors = [
                    _nested(tinycss2.serialize(each), outer) for each in listed(rule.prelude)
                ]
                self._apply(selectors, _declarations(content), origin)
                self._add(content, ", ".join(selectors), origin)
            elif rule.type == "at-rule":
                self._add_at_rule(rule, outer, origin)

    def _add_at_rule(self, rule: Any, outer: str, origin: int) -> None:
        kind, prelude = rule.lower_at_keyword, _spelled(rule.prelude)
        if kind == "import":
            link = re.search(r"""([^\s"'(]+)["')]+(.*)""", tinycss2.serialize(rule.prelude))
            if link and _suits(link[2].lower()):
                self._add(tinycss2.parse_stylesheet(self._load(link[1]), **_BARE))
        elif rule.content and (
            kind == "layer"
            or (kind == "media" and _suits(prelude))
            or (kind == "supports" and not prelude.startswith("not"))
        ):
            content = tinycss2.parse_blocks_contents(rule.content, **_BARE)
            self._apply([outer] if outer else [], _declarations(content), origin)
            self._add(content, outer, 2 if kind == "layer" else origin)

    def _apply(self, selectors: list[str], declarations: _Declarations, origin: int) -> None:
        for selector in map(tinycss2.parse_component_value_list, selectors if declarations else ()):
            found = (origin, specificity(selector)), declarations
            for element in self._matcher.matches(selector):
                self._found[element].append(found)

    def _load(self, link: str) -> str:
        name = unquote(re.split("[?#]", link)[0])
        if self._folder and _RELATIVE.fullmatch(name) and len(self._loaded) < _MOST_SHEETS:
            if (path := (self._folder / name).resolve()) in self._loaded:
                return ""
            if path.is_file():
                self._loaded.add(path)
                return read_bytes(path).decode("utf-8-sig", "replace")
        self.incomplete = True
        return ""


def _hints(node: LexborNode) -> Iterator[tuple[str, str, bool]]:
    for attribute, name in _HINTS.items():
        if given := (node.attributes.get(attribute) or "").strip().lower():
            yield name, re.sub("^(?=[0-9a-f]{6}$)", "#", given), False
    if node.attributes.get("background"):
        yield "background-image", "url()", False


def _needs_no_script(node: LexborNode) -> bool:
    return node.parent is not None and node.parent.tag == "noscript"


def _declarations(content: Iterable[Any]) -> _Declarations:
    return [
        (each.lower_name, _spelled(each.value), each.important)
        for each in content
        if each.type == "declaration" and _BEARS_ON_SIGHT.fullmatch(each.lower_name)
        # A browser passes over a value that it does not know, and the one before it holds.
        if each.lower_name != "display" or _DISPLAY.fullmatch(_spelled(each.value))
    ]


def _spelled(tokens: Iterable[Any]) -> str:
    text = tinycss2.serialize(token for token in tokens if token.type != "comment")
    return " ".join(text.lower().split())


def _suits(media: str) -> bool:
    def holds(query: str) -> bool:
        widths = (
            ((named or sign) in ("min", ">"), float(a or b) * (16 if unit or other else 1))
            for named, a, unit, sign, b, other in _WIDTH.findall(query)
        )
        fits = all(least == (width <= SCREEN_PIXELS) for least, width in widths)
        return (fits and not _OTHER_MEDIA.search(query)) != query.strip().startswith("not")

    return any(map(holds, media.lower().split(",")))


def _nested(selector: str, outer: str) -> str:
    if not outer:
        return selector
    selector = selector if "&" in selector else f"& {selector}"
    if len(outer) * selector.count("&") > 100_000:
        raise OverflowError("its style sheet nests too deep")
    return selector.replace("&", f":is({outer})")
