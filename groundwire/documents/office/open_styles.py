"""How text looks in an OpenDocument file, by its styles and those around it."""

from typing import Any, NamedTuple

from groundwire.documents.unseen import TINY_POINTS, WHITE, Colour, blends, from_hex
from groundwire.documents.xml import name_of

_DEEPEST = 20


class Look(NamedTuple):
    ink: Colour | None = None
    ground: Colour | None = WHITE
    is_off: bool = False
    is_struck: bool = False
    is_tiny: bool = False
    is_bold: bool = False
    shift: int = 0

    @property
    def is_unseen(self) -> bool:
        return self.is_struck or self.is_tiny or blends(self.ink, self.ground)


def attribute(node: Any, name: str) -> str:
    """In whichever namespace."""
    return next((str(text) for key, text in node.items() if key.endswith(f"}}{name}")), "")


class Styles:
    def __init__(self, roots: list[Any]) -> None:
        styles = [e for root in roots for e in root.iter("{*}style", "{*}list-style")]
        self._named = {attribute(style, "name"): style for style in styles}
        self._looks: dict[tuple[str, Look], Look] = {}

    def look(self, node: Any, outer: Look, default: str = "") -> Look:
        name = attribute(node, "style-name") or default
        if (name, outer) not in self._looks:
            self._looks[name, outer] = _applied(self._properties(name), outer)
        return self._looks[name, outer]

    def numbering(self, name: str, depth: int) -> Any:
        """None if that level of a list has no numbers."""
        levels = (e for e in self._named.get(name, ()) if name_of(e) == "list-level-style-number")
        found = (e for e in levels if attribute(e, "level") == str(depth))
        return next((level for level in found if attribute(level, "num-format")), None)

    def _properties(self, name: str) -> dict[str, str]:
        found: dict[str, str] = {}
        for _ in range(_DEEPEST):
            if (style := self._named.get(name)) is None:
                break
            given = (
                each for node in style if "properties" in name_of(node) for each in node.items()
            )
            found = {key.rpartition("}")[2]: text for key, text in given} | found
            name = attribute(style, "parent-style-name")
        return found


def _applied(given: dict[str, str], look: Look) -> Look:
    changes: dict[str, Any] = {}
    for key, text in given.items():
        match key:
            case "color" if given.get("use-window-font-color") != "true":
                changes["ink"] = from_hex(text[1:])
            case "background-color" if text != "transparent":
                changes["ground"] = from_hex(text[1:])
            case "display":
                changes["is_off"] = text in ("none", "false")
            case "text-line-through-style" | "text-line-through-type":
                changes["is_struck"] = text != "none"
            case "font-size" if text.endswith("pt"):
                changes["is_tiny"] = float(text[:-2]) <= TINY_POINTS
            case "font-weight":
                changes["is_bold"] = text in ("bold", "700", "800", "900")
            case "text-position":
                is_low = text.startswith(("sub", "-"))
                changes["shift"] = -1 if is_low else int(not text.startswith("0"))
    return look._replace(**changes)
