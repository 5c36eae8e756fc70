"""What is wrong with a document, and the words for it."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

from groundwire.errors import GroundwireError

_MOST_LISTED = 20


class Violation(GroundwireError):
    """The byte at `offset` cannot be part of any valid document.

    `path` is the JSON Pointer of the value at fault, and `expected` completes "expected ...".
    """

    def __init__(self, offset: int, path: str, kind: str, expected: str) -> None:
        super().__init__(offset, path, kind, expected)
        self.offset = offset
        self.path = path
        self.kind = kind
        self.expected = expected

    def __str__(self) -> str:
        place = f" in {self.path}" if self.path else ""
        return f"{self.kind} at byte {self.offset}{place}: expected {self.expected}"


class Fault(Exception):
    """A violation that does not know its place yet. It never leaves the package."""

    def __init__(self, kind: str, expected: str) -> None:
        self.kind = kind
        self.expected = expected


def merged(faults: list[Fault]) -> Fault:
    """One fault for union branches that died at the same byte: mending any of them would do."""
    return Fault(faults[0].kind, either(fault.expected for fault in faults))


def either(phrases: Iterable[str]) -> str:
    return " or ".join(islice(dict.fromkeys(phrases), _MOST_LISTED))


def listed(values: Collection[Any]) -> str:
    shown = [json.dumps(v, ensure_ascii=False, default=str) for v in islice(values, _MOST_LISTED)]
    rest = len(values) - len(shown)
    return ", ".join(shown) + (f" and {rest} more" if rest else "")


def one_of(values: Collection[Any]) -> str:
    return ("one of " if len(values) > 1 else "") + listed(values)


def counted(number: float, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


def pointer(keys: Iterable[str | int]) -> str:
    return "".join("/" + str(key).replace("~", "~0").replace("/", "~1") for key in keys)


def steps_of(path: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in path.split("/")[1:]]
