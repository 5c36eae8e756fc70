"""From the events of a chat stream to the bytes of one reply."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from groundwire.models.protocols import Count, Meter

HUNG_UP = "hung_up"
"""The ending of a call that Groundwire has cut off. The count that comes with it is an estimate."""

_OBJECT_START = re.compile(r'\{\s*"')
_MOST_HELD = 4096


class CallPart(NamedTuple):
    """`id` is given only by the part that opens a call. Some servers number no call, or all 0."""

    position: int | None
    id: str | None
    arguments: str


class Delta(NamedTuple):
    text: str = ""
    calls: Sequence[CallPart] = ()
    reasoning: bool = False
    endings: Sequence[str] = ()
    counted: Count | None = None


class Deltas:
    """Follows either the text or the first tool call, whichever turns out to hold the reply."""

    def __init__(self, meter: Meter, as_tool: bool, prefix: bytes) -> None:
        self._meter = meter
        self._prefix = prefix
        self._as_tool = as_tool
        self._following: str | None = None
        self._calls: list[list[str]] = []
        self._position = 0
        self._open: dict[int, tuple[str | None, list[str]]] = {}
        self._held = ""
        self._half_pair = ""
        self.endings: set[str] = set()

    @property
    def is_call(self) -> bool:
        return self._following == "call"

    @property
    def is_text(self) -> bool:
        return self._following == "text"

    @property
    def has_other_calls(self) -> bool:
        return len(self._calls) > 1

    @property
    def other_calls(self) -> list[str]:
        """The arguments of the later calls that do not just repeat the first."""
        texts = ["".join(parts).strip() for parts in self._calls]
        return [text for text in texts[1:] if text and text != texts[0]]

    def read(self, delta: Delta) -> bytes:
        self.note(delta)
        if delta.calls and self._following is None:
            self._following, self._held = "call", ""
        if self._following == "call":
            return self._encode("".join(map(self._sort, delta.calls)))
        self._held += delta.text
        # Text may be a remark before the call, or the reply in place of it.
        if self._as_tool and self._following is None and not self._is_reply():
            return b""
        return self.flush()

    def flush(self) -> bytes:
        text, self._held = self._held, ""
        if text:
            self._following = "text"
        return self._encode(text)

    def note(self, delta: Delta) -> None:
        self.endings.update(delta.endings)
        if delta.text or delta.calls or delta.reasoning:
            self._meter.output_tokens += 1  # An event is about a token, until the count comes.
            self._meter.reasoning_tokens += delta.reasoning
        if delta.counted and HUNG_UP not in delta.endings:
            self._meter.correct(delta.counted)

    def _is_reply(self) -> bool:
        _, thinking, outside = self._held.rpartition("</think>")
        if not thinking and "<think>" in outside:
            return False
        return bool(_OBJECT_START.search(outside)) or len(outside) > _MOST_HELD

    def _sort(self, part: CallPart) -> str:
        """Files the part under its call, and gives it back if that is the first."""
        position = self._position = self._position if part.position is None else part.position
        known, call = self._open.get(position, (None, None))
        if call is None or (part.id and known and part.id != known):
            self._calls.append(call := [])
            self._open[position] = part.id, call
        call.append(part.arguments)
        return part.arguments if call is self._calls[0] else ""

    def _encode(self, text: str) -> bytes:
        # A server that escapes its JSON may cut a surrogate pair in two.
        text, self._half_pair = self._half_pair + text, ""
        if "\ud800" <= text[-1:] <= "\udbff":
            text, self._half_pair = text[:-1], text[-1]
        whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
        if not self._prefix:
            return whole
        if not whole.strip():
            return b""
        # The prefix ends on a finished value. Anything else than what may follow one means
        # that the server has echoed the prefix, or has begun again.
        prefix, self._prefix = self._prefix, b""
        return prefix + whole if whole.lstrip()[0] in b",]}" else whole
