"""Worked examples for the embedded model, which copies a pattern better than it follows a rule.

Their subjects are made up, so that nothing in them can pass for the answer to a real question.
"""

from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from groundwire.schemas.cited import Cited


class Example(NamedTuple):
    """`sources` pairs titles with texts, best first. A `schema` of None asks for prose."""

    sources: list[tuple[str, str]]
    question: str
    schema: Any
    reply: dict[str, Any]
    key: str = ""


class _Bridge(BaseModel):
    name: str
    opened: int
    material: Literal["stone", "iron", "wood"]


class _CitedBridge(BaseModel):
    name: str
    length_m: Cited[float]
    designer: Cited[str]


_BUILT = "Ada Lorne designed the iron Mill Bridge, and her brother Tom Lorne paid for it."
_OPENED = "It opened in 1902, four years late, and is 61.5 m long."
_HARWICK = [("Harwick", f"{_BUILT} {_OPENED}"), ("Harwick", "The town hall dates from 1871.")]
_STOPS = "The pump stops when its filter is blocked by sand or leaves"
_RESTARTS = f"{_STOPS}, and restarts after ten minutes."
_PUMP = [("Pumps", f"Check the seals monthly. {_RESTARTS}")]
_LAKE = [("Lake Orsa", "The lake is 14 km long and freezes in most winters.")]

PROSE = [
    Example(_LAKE, "How deep is Lake Orsa?", None, {"answer": None}, key=_LAKE[0][1]),
    Example(
        _PUMP,
        "What makes the pump stop?",
        None,
        {"answer": f"{_STOPS}.", "evidence": [_RESTARTS]},
        key=_RESTARTS,
    ),
    Example(
        _HARWICK,
        "Who paid for Harwick's bridge?",
        None,
        {"answer": _BUILT.replace("the iron", "the"), "evidence": [_BUILT]},
        key=_BUILT,
    ),
]

TYPED = [
    Example(
        _PUMP,
        "What can block the pump?",
        list[str],
        {"answer": ["sand", "leaves"], "evidence": [_STOPS]},
    ),
    Example(_LAKE, "How deep is Lake Orsa?", float, {"answer": None}),
    Example(
        _HARWICK,
        "When did Harwick's bridge open?",
        _Bridge,
        {
            "answer": {"name": "Mill Bridge", "opened": 1902, "material": "iron"},
            "evidence": [_BUILT, _OPENED],
        },
    ),
]

CITED = [
    Example(_LAKE, "How deep is Lake Orsa?", Cited[float], {"answer": None}),
    Example(
        _HARWICK,
        "How long is Harwick's bridge?",
        _CitedBridge,
        {
            "answer": {
                "name": "Mill Bridge",
                "length_m": {"value": 61.5, "quote": _OPENED},
                "designer": {"value": "Ada Lorne", "quote": _BUILT},
            }
        },
    ),
]
