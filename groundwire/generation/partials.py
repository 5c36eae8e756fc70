"""Telling listeners of the answer so far."""

from contextlib import suppress

from pydantic_core import from_json

from groundwire.generation.mending import string_start
from groundwire.runtime.events import emit
from groundwire.validator import Reply

# Each partial is parsed whole, so they thin out as the reply grows.
_GROWTH = 1.03
_LONG_TEXT_BYTES = 40
_STEP_BYTES = 12
# Only free text could go on so: no quote, no choice and no date.
_ANYTHING = b"~^|~"


class Partials:
    """They hold finished values, and free text that is long and still being written."""

    def __init__(self, wrapped: bool) -> None:
        self._wrapped = wrapped
        self._settled = self._fed = self._next_look = 0

    def update(self, reply: Reply, fed: int) -> None:
        self._fed += fed
        if reply.settled_size > self._settled * _GROWTH:
            self._settled = reply.settled_size
            self._announce(reply.settled)
        elif self._fed >= self._next_look:
            document = reply.document
            self._next_look = self._fed + max(_STEP_BYTES, int(self._fed * (_GROWTH - 1)))
            unfinished = len(document) - string_start(document, len(document))
            if unfinished > _LONG_TEXT_BYTES and reply.would_take(_ANYTHING):
                self._announce(document)

    def _announce(self, document: bytes) -> None:
        with suppress(ValueError):  # Deeper or larger than the quick parser goes.
            so_far = from_json(document, allow_partial="trailing-strings")
            value = so_far.get("answer") if self._wrapped else so_far
            if value is not None:
                emit({"type": "partial", "message": "", "value": value})
