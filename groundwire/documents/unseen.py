"""What a person cannot see is not evidence. Every format judges it by these measures."""

import re

from groundwire.runtime.events import warn

Colour = tuple[float, ...]  # Red, green and blue, from 0 to 255.

WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)
FAINTEST = 16  # Colours that differ by no more than this look the same.
TINY_POINTS = 2.2  # Type of this size or less looks like a speck or a rule.

# These show as nothing, but a model reads them as letters. A few spell a region's flag.
_TAGS = re.compile("(\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f)|[\U000e0000-\U000e007f]+")


def without_tags(text: str) -> str:
    return text if text.isascii() else _TAGS.sub(lambda found: found[1] or "", text)


def has_tags(text: str) -> bool:
    return without_tags(text) != text


def warn_of_unseen(place: object) -> None:
    """Always in the same words, so that a file's warnings come to one. The text is never quoted."""
    warn(f"{place} has hidden or struck-out text, which is left out.")


def blends(ink: Colour | None, ground: Colour | None, opacity: float = 1) -> bool:
    """None is a colour that is not known, such as a picture's."""
    if ink is None or ground is None:
        return opacity * 255 <= FAINTEST
    return opacity * max(abs(a - b) for a, b in zip(ink, ground, strict=True)) <= FAINTEST


def from_hex(digits: str | None) -> Colour | None:
    """Of RRGGBB, or of AARRGGBB."""
    try:
        return tuple(bytes.fromhex(digits[-6:])) if digits and len(digits) in (6, 8) else None
    except ValueError:
        return None
