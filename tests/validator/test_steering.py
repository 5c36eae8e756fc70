"""Strict reading, and endings that finish a document."""

import datetime
from decimal import Decimal
from typing import Literal
from uuid import UUID

import pytest
from pydantic import BaseModel, Field, TypeAdapter

from groundwire.validator import compile_schema
from tests.validator.support import marked, verdict

OPEN = {"properties": {"a": True}}


@pytest.mark.parametrize(
    ("schema", "document"),
    [
        (int, '‸"3"'),
        (int, "3‸.0"),
        (OPEN, '{"‸b":1}'),
        (OPEN | {"patternProperties": {"^x": True}}, '{"x1":1,"‸b":1}'),
        ({"maximum": 1}, "‸95e-2"),
        ({"type": "integer", "minimum": 1900, "maximum": 2030}, "20‸4"),
        ({"exclusiveMinimum": 0}, "‸-1"),
        ({"format": "date"}, '"2023-02-2‸9"'),
        (OPEN | {"discriminator": {"propertyName": "a"}}, "{‸}"),
        ({"format": "uuid"}, '"‸none"'),
    ],
)
def test_strict_reading_leaves_no_dead_ends(schema, document):
    data, offset = marked(document)
    assert verdict(schema, data, strict=True).offset == offset


@pytest.mark.parametrize(
    ("schema", "document"),
    [
        (OPEN | {"additionalProperties": True}, '{"b":1}'),
        ({"allOf": [OPEN, {"properties": {"b": True}}], "required": ["c"]}, '{"a":1,"b":1,"c":1}'),
        ({"type": "object"}, '{"b":1e3}'),
        ({"minimum": -1, "maximum": 1}, "-0.50"),
        (datetime.datetime, '"2024-01-01T10:00:00"'),
    ],
)
def test_strict_reading_takes_what_the_schema_offers(schema, document):
    assert verdict(schema, document, strict=True) is None


class Negation(BaseModel):
    op: Literal["not"]
    operand: "Negation | Constant"


class Constant(BaseModel):
    op: Literal["constant"]
    value: float = Field(gt=0.25, lt=0.26)


class Record(BaseModel):
    tags: set[Literal["a", "b", "c"]] = Field(min_length=3)
    numbers: set[int] = Field(min_length=12)
    code: str = Field(pattern=r"^[A-Z]+-\d+$", min_length=6)
    when: datetime.datetime
    id: UUID
    price: Decimal
    scores: dict[str, bool] = Field(min_length=2)
    pair: tuple[int, str]
    term: Negation


def test_every_prefix_of_an_ending_has_an_ending():
    compiled, adapter = compile_schema(Record), TypeAdapter(Record)
    validator = compiled.validator(strict=True)
    whole = validator.completion()
    assert len(whole) < 330
    for at in range(0, len(whole), 3):
        assert adapter.validate_json(whole[:at] + validator.completion()).term.op == "not"
        validator.feed(whole[at : at + 3])
    assert validator.completion() == b""


@pytest.mark.parametrize(
    ("schema", "start", "ending"),
    [
        ({"required": ["name"]}, b'{"na', b'me":0}'),
        ({"items": {"enum": ["longer", "lo"]}}, b'["l', b'o"]'),
        ({"enum": ["é"]}, b'"\\u00E', b'9"'),
        ({"type": "integer"}, b"1.5", b"e1"),
        ({"minItems": 300}, b"[0", b",0" * 299 + b"]"),
        ({"not": {"type": "array"}}, b"[1", None),
        ({"type": "object", "required": ["a"], "properties": {"a": {"$ref": "#"}}}, b"", None),
    ],
)
def test_an_ending_is_short_and_leaves_the_validator_as_it_was(schema, start, ending):
    validator = compile_schema(schema).validator()
    validator.feed(start)
    assert validator.completion() == ending
    assert validator.offset == len(start)
