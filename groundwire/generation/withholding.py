"""Leaves values out of JSON data, taking with them as little as the schema allows."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from groundwire.validator.violation import pointer

Edit = Literal["null", "omit"]


@dataclass(frozen=True)
class Remains:
    value: Any
    """None if nothing that fits the schema is left."""
    edits: Mapping[str, Edit]
    moved: Mapping[str, str]
    """Where each pointer leads now. A list's lost items count on after its last kept one."""

    def lacks(self, path: str) -> bool:
        return any(each in self.edits for each in ancestry(path))


def withhold(value: Any, paths: Collection[str], fits: Callable[[Any], bool]) -> Remains:
    """Each value becomes null, or else is left out, or else takes what holds it along."""
    edits: dict[str, Edit] = {}
    waiting = set(paths)
    while waiting:
        # The same field of every item goes the same way, so a long list costs only a few trials.
        deepest = kind_of(max(waiting, key=lambda path: (path.count("/"), path)))
        if not deepest:
            return Remains(None, dict.fromkeys(paths, "omit"), {})
        alike = {path for path in waiting if kind_of(path) == deepest}
        waiting -= alike
        ways: tuple[Edit, ...] = ("null", "omit")
        trials = (edits | dict.fromkeys(alike, way) for way in ways)
        if fitting := next((each for each in trials if fits(_edited(value, each, {}))), None):
            edits = fitting
        else:
            waiting |= {path.rpartition("/")[0] for path in alike}
    return after(value, edits)


def after(value: Any, edits: Mapping[str, Edit]) -> Remains:
    moved: dict[str, str] = {}
    return Remains(_edited(value, edits, moved), edits, moved)


def kind_of(path: str) -> str:
    """The pointer with its list indices blanked."""
    return re.sub(r"/\d+(?=/|$)", "/-", path)


def ancestry(path: str) -> Iterator[str]:
    """The pointer, then those of all that holds its value, up to the root's."""
    yield path
    while path:
        path = path.rpartition("/")[0]
        yield path


def _edited(
    value: Any, edits: Mapping[str, Edit], moved: dict[str, str], old: str = "", new: str = ""
) -> Any:
    moved[old] = new
    if isinstance(value, list):
        order = sorted(range(len(value)), key=lambda index: f"{old}/{index}" in edits)
        items = {
            f"{old}/{index}": _edited(value[index], edits, moved, f"{old}/{index}", f"{new}/{now}")
            for now, index in enumerate(order)
        }
        return [item for path, item in items.items() if path not in edits]
    if not isinstance(value, dict):
        return value
    kept = {}
    for key, part in value.items():
        step = pointer([key])
        part = _edited(part, edits, moved, old + step, new + step)
        if (edit := edits.get(old + step)) != "omit":
            kept[key] = None if edit else part
    return kept
