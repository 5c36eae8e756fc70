"""Fonts that show a symbol in the place of a letter. In Symbol, "50 mg" shows as "50 µg"."""

import re
from string import ascii_letters

from groundwire.runtime.events import warn

UNKNOWN = "\ufffd"

_EMBEDDED = re.compile(
    r"(?:\w{6}\+)?(?:(wingdings|webdings) ?(\d)?|symbol(?:MT)?|StandardSym\w*)(?:[-,].*)?", re.I
)
_PRIVATE = 0xF000  # Windows adds this to the codes of such fonts.


def _from(code: int, symbols: str) -> dict[int, str]:
    return dict(enumerate(symbols, code))


_FONTS = {
    "symbol": {
        **_from(0x20, " !∀#∃%&∋()∗+,−./0123456789:;<=>?"),
        **_from(0x40, "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"),
        **_from(0x60, "‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"),
        **_from(0xA0, " ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵"),
        **_from(0xC0, "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓"),
        **_from(0xE0, "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪"),
        **_from(0xF1, "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"),
    },
    # Of these, the ticks, boxes, bullets and arrows that documents use.
    "wingdings": {
        **{0x28: "☎", 0x2A: "✉", 0x78: "☒", 0x9F: "•", 0xA1: "○", 0xD8: "➢", 0xE8: "➔"},
        **_from(0x4A, "☺😐☹"),
        **_from(0x6C, "●❍■☐☐☐☐⬧⧫◆❖"),
        **_from(0xA7, "▪☐"),
        **_from(0xDF, "←→↑↓"),
        **_from(0xFB, "✗✓☒☒"),
    },
    "wingdings 2": {0x2A: "☐", 0x97: "•", 0xA3: "☐", **_from(0x4F, "✗✓☒☒☒☒")},
    "wingdings 3": {},
    "webdings": {0x61: "✓", 0x63: "☐", 0x72: "✗"},
    "mt extra": {},
}


def is_symbol_font(font: str | None) -> bool:
    return _name(font) in _FONTS


def as_shown(text: str, font: str | None, place: object) -> str:
    """Office draws the private codes from Symbol if the font is an ordinary one."""
    own = _FONTS.get(_name(font))
    if own is None and text.isascii():
        return text

    def shown(character: str) -> str:
        code = ord(character)
        if _PRIVATE <= code <= _PRIVATE + 0xFF:
            code -= _PRIVATE
        elif own is None or code > 0xFF:
            return character
        symbols = _FONTS["symbol"] if own is None else own
        return chr(code) if chr(code).isspace() else symbols.get(code, UNKNOWN)

    symbols = "".join(map(shown, text))
    if symbols.count(UNKNOWN) > text.count(UNKNOWN):
        name = _name(font).title() if own is not None else "Symbol"
        warn(f"{place} has symbols in the font {name} that are read as {UNKNOWN}.")
    return symbols


def embedded_symbols(font: str) -> dict[int, str]:
    """A table for `str.translate`, by a font's name in a PDF. It is empty for an ordinary font.

    A PDF may give the symbols themselves, or their codes, so only what the font lacks is a code.
    """
    if font.endswith("OpenSymbol"):  # LibreOffice's stand-in for all of them. It has no letters.
        return {code: each for code, each in _FONTS["symbol"].items() if chr(code) in ascii_letters}
    found = _EMBEDDED.fullmatch(font)
    name = "" if not found else f"{found[1] or 'symbol'} {found[2] or ''}"
    symbols = _FONTS.get(_name(name), {})
    own = {*symbols.values(), *"-*~·"}
    plain = {code: symbol for code, symbol in symbols.items() if chr(code) not in own}
    return plain | {_PRIVATE + code: symbol for code, symbol in symbols.items()}


def _name(font: str | None) -> str:
    return (font or "").strip(" \"'").lower().removesuffix("mt").strip()
