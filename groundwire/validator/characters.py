"""One character of a JSON string, read a byte at a time: UTF-8, an escape or a surrogate pair."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from groundwire.validator.matchers import LAST_CODE_POINT
from groundwire.validator.violation import Fault

Ranges = tuple[tuple[int, int], ...]

EVERY_CHARACTER: Ranges = ((0, 0xD7FF), (0xE000, LAST_CODE_POINT))
_ESCAPES = dict(zip(b'"\\/bfnrt', '"\\/\b\f\n\r\t', strict=True))
_BY_UTF8_SIZE: dict[int, Ranges] = {
    2: ((0x80, 0x7FF),),
    3: ((0x800, 0xD7FF), (0xE000, 0xFFFF)),
    4: ((0x10000, LAST_CODE_POINT),),
}
_HEX = re.compile(rb"[0-9a-fA-F]*")
_PLAIN = bytes(byte for byte in range(0x20, 0x80) if byte not in b'"\\')
_CONTINUATIONS = range(0x80, 0xC0)
_LEADS = (range(0xC2, 0xE0), bytes([*range(0xE1, 0xED), 0xEE, 0xEF]), range(0xF1, 0xF4))
# The lead bytes that take any one, two or three continuation bytes.
_OWING = (b"\xc2", b"\xe1", b"\xf1")


@lru_cache(maxsize=8192)
def decode(written: bytes) -> str | Ranges:
    """The character, or the code points that it can still become. Shorter prefixes were legal."""
    if written[0] == ord("\\"):
        return _escape(written)
    if written[0] >= 0x80:
        return _utf8(written)
    if written[0] < 0x20:
        raise Fault("syntax", "an escape such as \\n in place of a raw control character")
    return written.decode()


def _utf8_size(lead: int) -> int:
    return 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4


def _utf8(written: bytes) -> str | Ranges:
    size = _utf8_size(written[0])
    bits = written[0] & (0xFF >> size + 1)
    for byte in written[1:]:
        bits = bits << 6 | byte & 0x3F
    open_bits = 6 * (size - len(written))
    ranges = _within(_BY_UTF8_SIZE[size], bits << open_bits, (bits + 1 << open_bits) - 1)
    if not (ranges and 0xC2 <= written[0] <= 0xF4 and all(b >> 6 == 2 for b in written[1:])):
        raise Fault("encoding", "valid UTF-8")
    return ranges if open_bits else chr(bits)


def _escape(written: bytes) -> str | Ranges:
    if written in (b"\\", b"\\u"):
        return EVERY_CHARACTER
    if written[1] != ord("u"):
        if written[1] not in _ESCAPES:
            raise Fault("syntax", 'one of the escapes \\" \\\\ \\/ \\b \\f \\n \\r \\t \\uXXXX')
        return _ESCAPES[written[1]]
    first, joint, second = _units(written[2:6]), written[6:8], _units(written[8:])
    ranges = _within(EVERY_CHARACTER, *first)
    if ranges and len(written) == 6:
        return chr(first[0])
    highs, lows = _within(((0xD800, 0xDBFF),), *first), _within(((0xDC00, 0xDFFF),), *second)
    if highs and lows and b"\\u".startswith(joint):
        low, high = (
            0x10000 + (upper - 0xD800 << 10) + lower - 0xDC00
            for upper, lower in zip(highs[0], lows[0], strict=True)
        )
        return chr(low) if len(written) == 12 else (*ranges, (low, high))
    if not ranges:
        raise Fault("encoding", "a whole surrogate pair, such as \\ud83d\\ude00")
    return ranges


def _units(digits: bytes) -> tuple[int, int]:
    if not _HEX.fullmatch(digits):
        raise Fault("syntax", "four hexadecimal digits after \\u")
    return int(digits.ljust(4, b"0"), 16), int(digits.ljust(4, b"f"), 16)


def _within(ranges: Ranges, low: int, high: int) -> Ranges:
    return tuple((max(a, low), min(b, high)) for a, b in ranges if a <= high and low <= b)


def blurred(written: bytes) -> bytes:
    """One stand-in for all unfinished characters that the same bytes would finish."""
    if written[0] != ord("\\"):
        if len(written) == 1 and written[0] in b"\xe0\xed\xf0\xf4":
            return written
        return _OWING[_utf8_size(written[0]) - len(written) - 1]
    tells_a_surrogate = written[2:3] in (b"d", b"D") and len(written) in (3, 4, 7, 8, 9, 10)
    return written if len(written) <= 2 or tells_a_surrogate else written[:-1] + b"0"


def alike(pending: bytes, byte: int) -> Iterable[int]:
    """The bytes that do as this one does, where it does not matter which character is written."""
    classes = [_CONTINUATIONS] if pending in _OWING else [] if pending else [_PLAIN, *_LEADS]
    return next((members for members in classes if byte in members), [byte])


def spellings(character: str, pending: bytes) -> Iterator[bytes]:
    """What remains to be written of a character whose first bytes are `pending`."""
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    shortest = json.dumps(character, ensure_ascii=False)[1:-1].encode(errors="surrogatepass")
    escaped = "".join("\\u" + unit for unit in units).encode()
    if shortest.startswith(pending):
        yield shortest[len(pending) :]
    elif escaped.startswith(pending.lower()):
        yield escaped[len(pending) :]
