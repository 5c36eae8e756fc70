"""What can be kept of a reply that was cut, or hung up on."""

import re
from typing import Any, NamedTuple

from groundwire.fields import Field
from groundwire.generation.spelling import parse

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[][{}]', re.DOTALL)
_CLOSING = {"[": "]", "{": "}"}


class Unfinished(NamedTuple):
    answer: Any
    """Its finished values. None if it has none."""
    open: Field | None
    """The innermost field that was being written. None if the answer was finished."""


def closed(settled: str) -> tuple[str, int]:
    """JSON that ends with a finished value, as a whole document, and how much was still open."""
    stack = []
    for token in _TOKEN.findall(settled):
        if token in _CLOSING:
            stack.append(_CLOSING[token])
        elif token in "]}":
            stack.pop()
    return settled + "".join(reversed(stack)), len(stack)


def is_unfinished(reply: str) -> bool:
    tokens = _TOKEN.findall(reply)
    return sum(token in _CLOSING for token in tokens) > sum(token in "]}" for token in tokens)


def unfinished(settled: str, root: Field) -> Unfinished:
    text, depth = closed(settled)
    reply = parse(text) if text else {}
    if "answer" not in reply:
        return Unfinished(None, root)
    if depth < 2 or list(reply)[-1] != "answer":
        return Unfinished(reply["answer"], None)
    return _trimmed(reply["answer"], root, depth - 1)


def _trimmed(value: Any, field: Field, depth: int) -> Unfinished:
    """`value` is open, and so is its last part, and that one's, to this depth."""
    if field.is_cited:  # What its quote backs is not all there.
        return Unfinished(None, field)
    if depth == 1:
        return Unfinished(value, field)
    if isinstance(value, dict):
        key = list(value)[-1]
        inner = _trimmed(value.pop(key), field.member(key), depth - 1)
        return Unfinished(value | ({key: inner.answer} if inner.answer else {}), inner.open)
    inner = _trimmed(value.pop(), field.item_at(len(value)), depth - 1)
    # An item that is too long for one reply can only be had in pieces, by the rows in it.
    is_piece = not value and inner.answer and inner.open and inner.open.item
    return Unfinished([inner.answer], inner.open) if is_piece else Unfinished(value, field)
