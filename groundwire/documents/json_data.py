"""JSON and JSON Lines. A record is labelled values, under the keys that lead to it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from groundwire.documents.parts import File, GridCell, Heading, Labelled, Part, stopping
from groundwire.errors import InputError

_CONTENT = re.compile(r"\S")
_LONG_RECORD = 600
# Numbers stay as they are written: as floats, 1.10 would lose a digit and 1e400 its value.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)


def read(file: File) -> Iterator[Part]:
    text, end = file.text(), 0
    try:
        while ahead := _CONTENT.search(text, end):
            value, end = _DECODER.raw_decode(text, ahead.start())
            yield from parts_of(value)
    except json.JSONDecodeError as error:
        raise InputError(f"Line {error.lineno} of {file.place} is not JSON: {error.msg}.") from None
    except RecursionError:
        raise OverflowError("it nests too deep") from None


def parts_of(value: Any, level: int = 1) -> Iterator[Part]:
    if isinstance(value, list):
        for item in value:
            yield from parts_of(item, level) if _holds_records(item) else [_written(item)]
        return
    if not isinstance(value, dict):
        yield _written(value)
        return
    fields = list(_fields(value, ""))
    facts = [(f"{key}:", _written(each)) for key, each in fields if not _holds_records(each)]
    pairs = [list(map(GridCell, fact)) for fact in facts if fact[1].strip()]
    if sum(len(value) for _, value in facts) > _LONG_RECORD:
        yield from map(Labelled, pairs)
    else:
        yield Labelled([cell for pair in pairs for cell in pair])
    for key, records in fields:
        if _holds_records(records):
            # A record's first fact is most often its name, which tells whose these are.
            yield Heading(level, f"{key} ({' '.join(facts[0])[:60]})" if facts else key)
            yield from parts_of(records, level + 1)
            yield Heading(level, "")


def _fields(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in stopping(record.items()):
        if isinstance(value, dict) and value:
            yield from _fields(value, f"{prefix}{key} > ")
        else:
            yield prefix + key, value


def _holds_records(value: Any) -> bool:
    return (isinstance(value, dict) and bool(value)) or (
        isinstance(value, list) and any(map(_holds_records, stopping(value)))
    )


def _written(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_written, stopping(value)))}]"
    return value if isinstance(value, str) else json.dumps(value)
