from datetime import date
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from groundwire import Cited
from groundwire.models.reply_shape import shape_of


class Tower(BaseModel):
    """A docstring that the model has no use for."""

    name: str = Field(description="As the\n  owner spells it.")
    height_m: Cited[float]
    use: Literal["radio", "homes"]
    floors: list[int] = Field(description="Lowest first")
    opened: date | None


class Node(BaseModel):
    children: list["Node"]


def test_a_model_becomes_an_outline_with_its_descriptions():
    assert shape_of(Tower.model_json_schema()) == (
        '{"name": <text> (As the owner spells it), '
        '"height_m": {"quote": <quote from a source>, "value": <number>}, '
        '"use": "radio" or "homes", "floors": [<integer>, ...] (Lowest first), '
        '"opened": <date> or null}'
    )


@pytest.mark.parametrize(
    ("schema", "outline"),
    [
        ({}, "<value>"),
        ({"const": "東京"}, '"東京"'),
        ({"type": ["boolean", "null"]}, "<true or false> or null"),
        ({"type": "integer", "minimum": 1, "maximum": 5}, "<integer, at least 1, at most 5>"),
        ({"type": "object", "additionalProperties": {"type": "number"}}, "{<key>: <number>, ...}"),
        ({"type": "array", "prefixItems": [{"type": "string"}, True]}, "[<text>, <value>]"),
        ({"allOf": [{"type": "string"}], "description": "A city"}, "<text> (A city)"),
        ({"$ref": "#/$defs/a~1b", "$defs": {"a/b": {"type": "string"}}}, "<text>"),
        ({"$ref": "#anchor", "$defs": {"a": {"$anchor": "anchor"}}}, "<value>"),
        (Node.model_json_schema(), '{"children": [<another Node>, ...]}'),
    ],
)
def test_outline(schema, outline):
    assert shape_of(schema) == outline


def test_references_that_double_at_each_level_give_a_short_outline():
    levels = {
        str(n): {"properties": {side: {"$ref": f"#/$defs/{n + 1}"} for side in "ab"}}
        for n in range(40)
    }
    assert len(shape_of({"$ref": "#/$defs/0", "$defs": levels | {"40": {}}})) < 5000


def test_a_steered_model_is_shown_the_value_before_its_quote():
    outline = shape_of(Tower.model_json_schema(), steered=True)
    assert '"height_m": {"value": <number>, "quote": <quote from a source>}' in outline
