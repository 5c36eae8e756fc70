"""What a schema lets through although the object no longer says what the model wrote."""

import json
import math
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from ipaddress import IPv4Address, IPv6Address
from typing import Any

from groundwire.schemas.resources import fields_of
from groundwire.validator import CompiledSchema
from groundwire.validator.evaluation import Evaluation
from groundwire.validator.shapes import Shapes
from groundwire.validator.violation import listed, pointer

Path = tuple[str | int, ...]

# Read as a timestamp, a year or a date with no separators lies within three years of 1970.
_FIRST_TIMESTAMP = 1e8
_DATE_AND_TIME_IN_DIGITS = re.compile(r"(19|20)\d\d(0\d|1[012])[0-3]\d(\d{4}|\d{6})")
_NOT_FINITE = math.inf
_FIRST_ROUNDED = 2**53


def silent_changes(document: str, output: Any, schema: CompiledSchema) -> Iterator[tuple[str, str]]:
    """The path of each, and what is expected there."""
    fractions: list[str] = []
    json.loads(document, parse_float=fractions.append)
    written, leaves = json.loads(document), list(_leaves(output, set()))
    yield from (("", wanted) for wanted in _lost_digits(fractions, leaves))
    for path, value, shapes in _places(written, schema.shapes(strict=False)):
        if isinstance(value, dict) and (wanted := _lost_keys(value, shapes)):
            yield pointer(path), wanted
    # Aliases, sets and validators move values about, so they are matched by number, not by place.
    guesses = dict(filter(None, map(_guess, leaves)))
    for path, value, shapes in _places(written, schema.shapes(strict=True)):
        counted = isinstance(value, bool) and any("number" in shape.kinds for shape in shapes)
        wanted = "a number" if counted else guesses.get(_number(value))
        if wanted and not _was_asked_for(value, shapes):
            yield pointer(path), f"{wanted}, not {listed([value])}"


def _places(value: Any, shapes: Shapes, path: Path = ()) -> Iterator[tuple[Path, Any, Shapes]]:
    """Every value and key, with the shapes that the schema allows it."""
    yield path, value, shapes
    if isinstance(value, dict):
        for key, member in value.items():
            inner = (each for s in shapes if "object" in s.kinds for each in s.member(key))
            yield (*path, key), key, ()
            yield from _places(member, tuple(dict.fromkeys(inner)), (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            inner = (each for s in shapes if "array" in s.kinds for each in s.item(index))
            yield from _places(item, tuple(dict.fromkeys(inner)), (*path, index))


def _lost_digits(fractions: list[str], leaves: list[Any]) -> Iterator[str]:
    """Pydantic reads a JSON fraction as a float, even for a Decimal or an integer."""
    decimals = {leaf for leaf in leaves if isinstance(leaf, Decimal) and leaf.is_finite()}
    long = {leaf for leaf in leaves if isinstance(leaf, int) and abs(leaf) >= _FIRST_ROUNDED}
    for text in fractions if decimals or long else ():
        if float(text) and Decimal(repr(float(text))) in decimals and Decimal(text) not in decimals:
            yield f"{text[:40]} in double quotes, which keeps all its digits"
        elif float(text) in long and Decimal(text) not in long:
            yield f"{text[:40]} in digits alone, with no point or exponent"


def _lost_keys(members: dict[str, Any], shapes: Shapes) -> str | None:
    """Unknown keys are harmless, unless they are all there is, or misspell or wrap a field."""
    objects = [shape for shape in shapes if "object" in shape.kinds]
    if not objects or not all(shape.lists_its_keys and shape.declared for shape in objects):
        return None
    declared = {key: None for shape in objects for key in shape.declared}
    unknown = [key for key in members if not any(shape.speaks_of(key) for shape in objects)]
    if not unknown:
        return None
    absent = {_bare(key): key for key in declared if key not in members}
    given = {_bare(key) for key in members if key in declared}
    for key in unknown:
        if _bare(key) in absent and _bare(key) not in given:
            return f"the key {listed([absent[_bare(key)]])}, not {listed([key])}"
    if len(unknown) == len(members):
        return f"keys out of {listed(declared)}, not {listed(unknown)}"
    for key in unknown:
        for name, value in members[key].items() if isinstance(members[key], dict) else ():
            if name in declared and value is not None and members.get(name) is None:
                return f"the key {listed([name])} here, not inside {listed([key])}"
    return None


def _bare(key: str) -> str:
    return re.sub(r"[\s_-]", "", key).casefold()


def _leaves(value: Any, seen: set[int]) -> Iterator[Any]:
    if not (parts := fields_of(value)):
        yield value
    elif id(value) not in seen:  # A validator may have linked a child to its parent.
        seen.add(id(value))
        for key, part in parts.items():
            yield key
            yield from _leaves(part, seen)


def _guess(leaf: Any) -> tuple[float, str] | None:
    """The bare number that Pydantic would make this of, and what to write in its place."""
    match leaf:
        case float() | Decimal() if not Decimal(leaf).is_finite():
            return _NOT_FINITE, "a finite number"
        case datetime():
            seconds = leaf.replace(tzinfo=leaf.tzinfo or UTC).timestamp()
            wanted = "a date and time such as 2024-12-31T23:59:00Z"
            if _DATE_AND_TIME_IN_DIGITS.fullmatch(str(milliseconds := round(seconds * 1000))):
                return milliseconds, wanted
            return (seconds, wanted) if abs(seconds) < _FIRST_TIMESTAMP else None
        case date() if abs(seconds := (leaf - date(1970, 1, 1)).total_seconds()) < _FIRST_TIMESTAMP:
            return seconds, "a date such as 2024-12-31"
        case time():
            seconds = leaf.hour * 3600 + leaf.minute * 60 + leaf.second + leaf.microsecond / 1e6
            return round(seconds, 6), "a time such as 23:59:00"
        case timedelta():
            return leaf.total_seconds(), "a duration with its unit, such as PT90M or P2D"
        case IPv4Address() | IPv6Address():
            return int(leaf), "an IP address"
    return None


def _number(value: Any) -> float:
    """NaN, which equals nothing, for what is no number."""
    try:
        number = float(str(value) if isinstance(value, int) else value)
    except (TypeError, ValueError):
        return math.nan
    return round(number, 6) if math.isfinite(number) else _NOT_FINITE


def _was_asked_for(value: Any, shapes: Shapes) -> bool:
    if isinstance(value, int) and _number(value) == _NOT_FINITE:
        return False
    return any(all(Evaluation().holds(rule, value) for rule in shape.rules) for shape in shapes)
