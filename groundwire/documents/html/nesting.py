"""Refusing a page that would stall the parser, which cannot be stopped once it has started.

For each tag it may look through all the open elements, and open again every formatting element that
was left unclosed. So this follows its rules for closing elements, and in doubt leaves them open.
"""

import re
from collections import Counter

from groundwire.runtime.threads import checkpoint

MAX_NESTING = 5000
MAX_ATTRIBUTES = 2000

_TAGS_AT_ONCE = 500
_USUAL_DEPTH = 100
_MOST_STEPS = 30_000_000  # Beyond those that elements at the usual depth take.
_STEPS_TO_REOPEN = 100
_TOKEN = re.compile(
    r"<!--(?:-?>|.*?(?:--!?>|\Z))|<[!?][^>]*+"
    r"""|<(/?)([a-z][^\s/>]*+)((?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+)""",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)
_ATTRIBUTE = re.compile(r"""[^\s/=]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|\S*))?""")


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_RAW = _names("script style textarea title xmp iframe noembed noframes")
_EMPTY = _names(
    "area base basefont bgsound br col embed frame hr image img input keygen link meta param "
    "source track wbr html head body"
)
_FORMATTING = _names("a b big code em font i nobr s small strike strong tt u")
_CELLS = _names("td th caption")
_ROWS = _CELLS | _names("tr tbody thead tfoot colgroup")
_SCOPES = _CELLS | _names("table template object applet marquee select foreignobject desc")
_BLOCKS = _SCOPES | _names(
    "address article aside blockquote button center dd details dir div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hgroup li listing main menu nav noscript ol p pre "
    "search section summary ul"
)
# What an end tag cannot reach past. Any that is not listed here stops at a block.
_BARRIERS = {
    **dict.fromkeys(_BLOCKS, _SCOPES),
    **dict.fromkeys(_ROWS | {"table"}, _names("table template")),
    "p": _SCOPES | {"button"},
    "li": _SCOPES | {"ol", "ul"},
    "form": _BLOCKS,
    "noscript": _BLOCKS,
}
# What the start of one of these cannot reach past, to end the one before it.
_ENDED_BY_THE_NEXT = {
    **dict.fromkeys(_names("li dd dt"), _BLOCKS - _names("address div p dd dt")),
    **dict.fromkeys(_names("a nobr option optgroup rt rp"), _BLOCKS),
    **{name: _BARRIERS[name] for name in _ROWS | {"p"}},
}


def check_nesting(html: str) -> None:
    elements, place, count = _OpenElements(), 0, 0
    while token := _TOKEN.search(html, place):
        place, count = token.end(), count + 1
        if not count % _TAGS_AT_ONCE:
            checkpoint()
        closes, name, rest = token.groups()
        if not name:
            continue
        if len(rest) > MAX_ATTRIBUTES and len(_ATTRIBUTE.findall(rest)) > MAX_ATTRIBUTES:
            raise OverflowError(f"a tag has over {MAX_ATTRIBUTES:,} attributes")
        name = name.lower()
        if closes:
            elements.close(name)
        elif name in _RAW and not elements.in_drawing():
            end = re.compile(rf"</{name}[\s/>]", re.IGNORECASE).search(html, place)
            place = end.start() if end else len(html)
        elif name not in _EMPTY:
            elements.open(name, rest)
        elements.count_steps()


class _OpenElements:
    def __init__(self) -> None:
        self._names: list[str] = []
        self._attributes: list[str] = []
        self._counts: Counter[str] = Counter()
        self._unclosed: dict[tuple[str, str], None] = {}
        self._before_cells: list[int] = []  # How many were unclosed when each open cell started.
        self._steps = 0

    def in_drawing(self) -> bool:
        return bool(self._counts["svg"] or self._counts["math"])

    def open(self, name: str, attributes: str) -> None:
        if name in _ENDED_BY_THE_NEXT:
            self._end(name, _ENDED_BY_THE_NEXT[name])
        drawn = name in ("svg", "math") or (self.in_drawing() and name not in _BLOCKS | _FORMATTING)
        if drawn and attributes.endswith("/"):
            return
        self._names.append(name)
        self._attributes.append(attributes)
        self._counts[name] += 1
        if name in _CELLS:
            self._before_cells.append(len(self._unclosed))
        if len(self._names) > MAX_NESTING:
            raise OverflowError(f"it nests over {MAX_NESTING:,} elements deep")

    def close(self, name: str) -> None:
        if self._names and self._names[-1] == name and name not in _CELLS:
            self._remove(-1)
        elif not self._end(name, _BARRIERS.get(name, _BLOCKS)) and name in _FORMATTING:
            self._end_misnested(name)

    def count_steps(self) -> None:
        self._steps += max(len(self._names) - _USUAL_DEPTH, 0)
        self._steps += max(len(self._unclosed) - _USUAL_DEPTH // 10, 0) * _STEPS_TO_REOPEN
        if self._steps > _MOST_STEPS:
            raise OverflowError("it has too many tags that are never closed")

    def _find(self, name: str, barriers: frozenset[str]) -> int | None:
        if self._counts[name]:
            for place in range(len(self._names) - 1, -1, -1):
                if self._names[place] == name:
                    return place
                if self._names[place] in barriers:
                    break
                self._steps += 10 * (len(self._names) - place > _USUAL_DEPTH)  # Our own are slow.
        return None

    def _end(self, name: str, barriers: frozenset[str]) -> bool:
        if (place := self._find(name, barriers)) is None:
            return False
        while len(self._names) > place:
            inner = self._remove(-1)
            if inner[0] in _FORMATTING and len(self._names) > place:
                self._unclosed[inner] = None
            elif inner[0] in _CELLS:
                for _ in range(len(self._unclosed) - self._before_cells.pop()):
                    self._unclosed.popitem()
        return True

    def _end_misnested(self, name: str) -> None:
        """A formatting element ends by itself, and the blocks within it stay open."""
        if unclosed := [each for each in self._unclosed if each[0] == name]:
            del self._unclosed[unclosed[-1]]
        elif (place := self._find(name, _SCOPES)) is not None:
            self._remove(place)

    def _remove(self, place: int) -> tuple[str, str]:
        self._counts[self._names[place]] -= 1
        return self._names.pop(place), self._attributes.pop(place)
