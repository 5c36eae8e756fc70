"""JSON that is taken apart and written again with its numbers as spelled: a Decimal needs that."""

import json
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class _Number:
    spelling: str


def parse(text: str) -> Any:
    return json.loads(text, parse_float=_Number, parse_int=_Number)


def spell(value: Any) -> str:
    if isinstance(value, _Number):
        return value.spelling
    if isinstance(value, dict):
        return "{" + ", ".join(f"{spell(key)}: {spell(part)}" for key, part in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(spell, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
