import pytest
from pydantic import BaseModel, Field

from groundwire import Cited
from groundwire.generation.target import target_for
from groundwire.retrieval.needs import MAX_NEEDS, needs_of


class Line(BaseModel):
    unitPrice: Cited[float]
    quote: str = Field(json_schema_extra={"x-quote": True})


class Buyer(BaseModel):
    vat_number: Cited[str] | None = Field(description="As the tax office knows it")


class Invoice(BaseModel):
    buyer: Buyer | None
    lines: list[Line] = Field(description="What was sold")
    tags: Cited[list[str]]


class Tree(BaseModel):
    left: "Tree | None"
    right: "Tree | None"


def found(schema):
    return [(need.path, need.query, need.many) for need in needs_of(target_for(schema).field)]


def test_each_value_and_each_list_has_a_query():
    assert found(Invoice) == [
        (("buyer", "vat_number"), "vat number: As the tax office knows it", False),
        (("lines",), "lines: What was sold unit price", True),
        (("tags",), "tags", True),
    ]


@pytest.mark.parametrize("schema", [int, Cited[str], dict[str, int], {}])
def test_the_question_alone_describes_a_single_value(schema):
    assert found(schema) == []


def test_a_list_at_the_root_is_one_need():
    assert found(list[Line]) == [((), "unit price", True)]


def test_a_vast_or_endless_schema_is_read_less_deeply():
    row = {"type": "object", "properties": {f"n{n}": {"type": "integer"} for n in range(20)}}
    assert len(found({"type": "object", "properties": {f"r{n}": row for n in range(20)}})) == 20
    assert 0 < len(found(Tree)) <= MAX_NEEDS
