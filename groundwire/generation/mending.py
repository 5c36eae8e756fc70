"""Reading a reply through the validator, past the slips that need not cost the whole of it."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import regex
from pydantic import TypeAdapter

from groundwire.validator import CompiledSchema, Quote, Reply, Violation

# Stands in for a bad quote. It is given as one more source, so that the validator lets it pass.
MISQUOTED = "[misquoted]"
# Each mend reads the reply again from its start.
_MOST_MENDS = 64
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"', re.DOTALL)
_MAY_HOLD_JSON = re.compile(rb'"(?:\s|\\[nrt]?)*+(?:[{[]|null"|(?:n|nu|nul|null)?\Z)')
_WANTS_STRUCTURE = re.compile(r"\ban (object|array)\b")
# A number or a truth in quotation marks, or as much of one as has come.
_QUOTED_SCALAR = regex.compile(rb'(?i)" ?(?:[-+\d.][\d._e+-]{0,40}|true|false|yes|no|on|off) ?"')
_SCALARS: list[TypeAdapter[object]] = [TypeAdapter(kind) for kind in (int, float, bool)]


class MendedReply:
    """A value that is sent as a string is read as meant, and if `lenient`, bad quotes are noted.

    Either is mended in the bytes once its string has closed. Any other fault raises `Violation`.
    """

    def __init__(
        self, compiled: CompiledSchema, sources: Sequence[str], lenient: bool = False
    ) -> None:
        self._compiled, self._sources, self._lenient = compiled, sources, lenient
        self.reply = Reply(compiled, sources)
        self.first_misquote: tuple[Violation, bytes] | None = None
        """The fault at which a strict reading would have stopped, and the reply until then."""
        self._slip: Violation | None = None  # its string has not closed yet
        self._held = bytearray()
        self._mends = 0
        self._unquoting = False
        self._unfed = b""

    @property
    def received(self) -> bytes:
        return bytes(self._held) if self._slip else self.reply.received + self._unfed

    @property
    def quotes(self) -> list[Quote]:
        return [quote for quote in self.reply.quotes if quote.source < len(self._sources)]

    @property
    def misquoted(self) -> list[str]:
        return [quote.path for quote in self.reply.quotes if quote.source == len(self._sources)]

    def feed(self, chunk: bytes) -> None:
        if self._slip is None:
            try:
                self._feed(chunk)
            except Violation as violation:
                self._hold(violation)
        else:
            self._held += chunk
        while self._slip and (mended := self._mended(self._slip)) is not None:
            self._read_again(mended)

    def finish(self) -> None:
        whole = self.received.strip()
        if _STRING.fullmatch(whole) and (inner := _json_in(whole)):
            self._read_again(inner)
            self.feed(b"")
        while self._slip is None:
            try:
                return self.reply.finish()
            except Violation as violation:  # The verdict on an object after prose comes only now.
                self._hold(violation)
            self.feed(b"")
        raise self._slip

    def _hold(self, violation: Violation) -> None:
        self._slip, self._held = violation, bytearray(self.reply.received + self._unfed)
        self._unfed = b""

    def _feed(self, chunk: bytes) -> None:
        if not self._unquoting:
            return self.reply.feed(chunk)
        # A model that quotes one number quotes them all, so the rest are mended as they come.
        text, at = self._unfed + chunk, 0
        try:
            while at < len(text):
                end = text.find(b'"', at + 1)
                piece = text[at : end if end > 0 else None]
                end = at + len(piece)
                quoted = _QUOTED_SCALAR.match(text, at, partial=True)
                if quoted and not self.reply.would_take(b'"'):
                    if quoted.partial:
                        break
                    if bare := next(filter(self.reply.would_take, _bare(quoted[0])), None):
                        piece, end = bare, quoted.end()
                at = end
                self.reply.feed(piece)
        finally:
            self._unfed = text[at:]

    def _read_again(self, text: bytes) -> None:
        self._slip, self._mends = None, self._mends + 1
        stand_in = [MISQUOTED] if self.first_misquote else []
        self.reply = Reply(self._compiled, [*self._sources, *stand_in])
        try:
            self._feed(text)
        except Violation as violation:
            self._hold(violation)

    def _mended(self, slip: Violation) -> bytes | None:
        """None while the string is still being written. Raises the slip if it is a real fault."""
        held, start = self._held, slip.offset
        if self._mends >= _MOST_MENDS:
            raise slip
        if not self._unquoting and _QUOTED_SCALAR.match(held, start, partial=True) and held[start:]:
            self._unquoting = True
            return bytes(held)
        if is_misquote := self._lenient and slip.kind == "quote":
            self.first_misquote = self.first_misquote or (slip, bytes(held))
            start = string_start(held, slip.offset)
        elif not (_WANTS_STRUCTURE.search(slip.expected) and _MAY_HOLD_JSON.match(held, start)):
            raise slip
        if not (string := _STRING.match(held, start)):
            return None
        meant = json.dumps(MISQUOTED).encode() if is_misquote else _json_in(string[0])
        if not meant:
            raise slip
        return bytes(held[:start] + meant + held[string.end() :])


def string_start(text: bytes | bytearray, within: int) -> int:
    """The last quotation mark before `within` that has no backslash before it."""
    at = text.rfind(b'"', 0, within)
    while at > 0 and text[at - 1] == ord("\\"):
        at = text.rfind(b'"', 0, at)
    return at


def _bare(quoted: bytes) -> Iterator[bytes]:
    """What Pydantic would make of it for each type, so that a JSON Schema gets the same."""
    for scalar in _SCALARS:
        with suppress(ValueError):
            yield json.dumps(scalar.validate_json(quoted), allow_nan=False).encode()


def _json_in(string: bytes | bytearray) -> bytes | None:
    """Only if it is one whole value, or its words could add fields to the object around it."""
    try:
        text: str = json.loads(string, strict=False)
        json.loads(text, parse_int=str)
        return text.strip().encode()
    except (ValueError, RecursionError):
        return None
