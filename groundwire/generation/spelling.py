"""JSON that is taken apart and written again with its numbers as spelled: a Decimal needs that."""

import json
from dataclasses import dataclass
from typing import Any

from groundwire.validator.violation import steps_of


@dataclass(frozen=True)
class _Number:
    spelling: str


def parse(text: str) -> Any:
    return json.loads(text, parse_float=_Number, parse_int=_Number)


def parse_start(text: str) -> Any:
    """Whatever follows it."""
    return json.JSONDecoder(parse_float=_Number, parse_int=_Number).raw_decode(text)[0]


def plain(value: Any) -> Any:
    """With its numbers as numbers."""
    return json.loads(spell(value))


def value_at(data: Any, path: str) -> Any:
    for step in steps_of(path):
        data = data[int(step) if isinstance(data, list) else step]
    return data


def put(data: Any, path: str, value: Any) -> None:
    holder, last = value_at(data, path.rpartition("/")[0]), steps_of(path)[-1]
    holder[int(last) if isinstance(holder, list) else last] = value


def spell(value: Any) -> str:
    if isinstance(value, _Number):
        return value.spelling
    if isinstance(value, dict):
        return "{" + ", ".join(f"{spell(key)}: {spell(part)}" for key, part in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(spell, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
