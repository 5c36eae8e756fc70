"""Reading a reply through the validator, past the slips that need not cost the whole of it."""

import json
import re
from collections.abc import Sequence

from groundwire.validator import CompiledSchema, Quote, Reply, Violation

# Stands in for a bad quote. It is given as one more source, so that the validator lets it pass.
_MISQUOTED = "[misquoted]"
# Each mend reads the reply again from its start.
_MOST_MENDS = 64
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"', re.DOTALL)
_MAY_HOLD_JSON = re.compile(rb'"(?:\s|\\[nrt]?)*+(?:[{[]|null"|(?:n|nu|nul|null)?\Z)')
_WANTS_STRUCTURE = re.compile(r"\ban (object|array)\b")


class Reading:
    """An object sent as a string of JSON is read as meant, and if `lenient`, bad quotes are noted.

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

    @property
    def received(self) -> bytes:
        return bytes(self._held) if self._slip else self.reply.received

    @property
    def quotes(self) -> list[Quote]:
        return [quote for quote in self.reply.quotes if quote.source < len(self._sources)]

    @property
    def misquoted(self) -> list[str]:
        return [quote.path for quote in self.reply.quotes if quote.source == len(self._sources)]

    def feed(self, chunk: bytes) -> None:
        if self._slip is None:
            try:
                self.reply.feed(chunk)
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
        self._slip, self._held = violation, bytearray(self.reply.received)

    def _read_again(self, text: bytes) -> None:
        self._slip, self._mends = None, self._mends + 1
        stand_in = [_MISQUOTED] if self.first_misquote else []
        self.reply = Reply(self._compiled, [*self._sources, *stand_in])
        try:
            self.reply.feed(text)
        except Violation as violation:
            self._hold(violation)

    def _mended(self, slip: Violation) -> bytes | None:
        """None while the string is still being written. Raises the slip if it is a real fault."""
        held, start = self._held, slip.offset
        if self._mends >= _MOST_MENDS:
            raise slip
        if is_misquote := self._lenient and slip.kind == "quote":
            self.first_misquote = self.first_misquote or (slip, bytes(held))
            start = string_start(held, slip.offset)
        elif not (_WANTS_STRUCTURE.search(slip.expected) and _MAY_HOLD_JSON.match(held, start)):
            raise slip
        if not (string := _STRING.match(held, start)):
            return None
        meant = json.dumps(_MISQUOTED).encode() if is_misquote else _json_in(string[0])
        if not meant:
            raise slip
        return bytes(held[:start] + meant + held[string.end() :])


def string_start(text: bytes | bytearray, within: int) -> int:
    """The last quotation mark before `within` that has no backslash before it."""
    at = text.rfind(b'"', 0, within)
    while at > 0 and text[at - 1] == ord("\\"):
        at = text.rfind(b'"', 0, at)
    return at


def _json_in(string: bytes | bytearray) -> bytes | None:
    """Only if it is one whole value, or its words could add fields to the object around it."""
    try:
        text: str = json.loads(string, strict=False)
        json.loads(text, parse_int=str)
        return text.strip().encode()
    except (ValueError, RecursionError):
        return None
