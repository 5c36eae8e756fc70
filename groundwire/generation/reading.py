"""Reading a reply through the validator, past the slips whose meaning is plain."""

import json
import re
from collections.abc import Sequence

from groundwire.validator import CompiledSchema, Reply, Violation

# Each mend reads the reply again from its start.
_MOST_MENDS = 64
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"', re.DOTALL)
_MAY_HOLD_JSON = re.compile(rb'"(?:\s|\\[nrt]?)*+(?:[{[]|null"|(?:n|nu|nul|null)?\Z)')
_WANTS_STRUCTURE = re.compile(r"\ban (object|array)\b")


class Reading:
    """Models send an object as a string of JSON, above all in a tool call. It is read as meant."""

    def __init__(self, compiled: CompiledSchema, sources: Sequence[str]) -> None:
        self._compiled, self._sources = compiled, list(sources)
        self.reply = Reply(compiled, sources)
        self._slip: Violation | None = None  # its string has not closed yet
        self._held = bytearray()
        self._mends = 0

    @property
    def received(self) -> bytes:
        return bytes(self._held) if self._slip else self.reply.received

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
        self.reply = Reply(self._compiled, self._sources)
        try:
            self.reply.feed(text)
        except Violation as violation:
            self._hold(violation)

    def _mended(self, slip: Violation) -> bytes | None:
        """None while the string is still being written. Raises the slip if it is a real fault."""
        held, start = self._held, slip.offset
        is_wrapped = _WANTS_STRUCTURE.search(slip.expected) and _MAY_HOLD_JSON.match(held, start)
        if not is_wrapped or self._mends >= _MOST_MENDS:
            raise slip
        if not (string := _STRING.match(held, start)):
            return None
        if not (inner := _json_in(string[0])):
            raise slip
        return bytes(held[:start] + inner + held[string.end() :])


def _json_in(string: bytes) -> bytes | None:
    """Only if it is one whole value, or its words could add fields to the object around it."""
    try:
        text: str = json.loads(string, strict=False)
        json.loads(text, parse_int=str)
        return text.strip().encode()
    except (ValueError, RecursionError):
        return None
