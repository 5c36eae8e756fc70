"""Pydantic types: lenient, yet early; with quotes, choices and hidden fields."""

import dataclasses
import datetime
from typing import Annotated, Any, Literal

import pytest
from pydantic import AfterValidator, AliasPath, BaseModel, BeforeValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from groundwire.validator import SchemaError, compile_schema
from tests.validator.support import marked, verdict

Quoted = Annotated[str, Field(json_schema_extra={"x-quote": True})]
SOURCES = ["The tower is 634 metres tall."]


class Order(BaseModel, extra="forbid"):
    depot: str | None = Field(alias="depotId")
    count: int = Field(1, le=10)
    db: SkipJsonSchema[Any] = None


@pytest.mark.parametrize(
    ("annotation", "document", "kind"),
    [
        (int, '"‸many"', "type"),
        (int, "‸[1]", "type"),
        (int, "‸null", "type"),
        (float, '"n‸/a"', "type"),
        (bool, '"‸maybe"', "type"),
        (list[datetime.date], '["2024-02-30‸"', "format"),
        (Literal["red", "green"], '"gr‸ay"', "enum"),
        (Annotated[str, Field(max_length=2)], '"ab‸c"', "length"),
        (Annotated[str, Field(pattern=r"^\p{L}+$")], '"é‸1"', "pattern"),
        (Annotated[list[int], Field(max_length=1)], "[1‸,", "count"),
        (Annotated[int, AfterValidator(abs)], "‸{}", "type"),
        (dict[int, str], '{"‸a"', "key"),
        (Order, '{"count":11‸}', "bound"),
        (Order, '{"count":1‸}', "required"),
        (Order, '{"depot‸":', "key"),
    ],
)
def test_leniency_does_not_delay_the_stop(annotation, document, kind):
    data, offset = marked(document)
    violation = verdict(annotation, data)
    assert (violation.offset, violation.kind) == (offset, kind)


def test_a_users_function_is_never_run():
    calls = []
    assert verdict(list[Annotated[int, AfterValidator(calls.append)]], "[1]") is None
    assert calls == []


def test_a_hidden_field_is_tolerated_but_never_shown_or_offered():
    document = '{"depotId":null,"db":[1]}'
    assert list(compile_schema(Order).json_schema["properties"]) == ["depotId", "count"]
    assert verdict(Order, document) is None
    assert verdict(Order, document, strict=True).kind == "key"


@pytest.mark.parametrize("strict", [False, True])
def test_choices_narrow_a_field(strict):
    depots = [f"d{number}" for number in range(3000)]
    compiled = compile_schema(list[Order], choices={(Order, "depot"): depots})
    assert compiled.json_schema["$defs"]["Order"]["properties"]["depotId"]["enum"] == [
        *depots,
        None,
    ]
    assert verdict(compiled, '[{"depotId":"d2999"},{"depotId":null}]', strict=strict) is None
    data, offset = marked('[{"depotId":"d300‸0"}]')
    assert verdict(compiled, data, strict=strict).offset == offset
    assert verdict(Order, '{"depotId":"elsewhere"}', strict=strict) is None


def test_choices_narrow_a_dataclass_field():
    @dataclasses.dataclass
    class Visit:
        room: int

    compiled = compile_schema(Visit, choices={(Visit, "room"): {7: "a", 12: "b"}})
    assert compiled.json_schema["properties"]["room"]["enum"] == [7, 12]
    assert verdict(compiled, '{"room":12}') is None
    assert verdict(compiled, '{"room":13}').kind == "enum"


class Rewritten(BaseModel):
    quote: Quoted
    depot: str
    height: int

    @model_validator(mode="before")
    @classmethod
    def tidy(cls, data):
        return data | {"height": 0}


def test_quotes_and_choices_are_enforced_even_below_a_validator_that_rewrites():
    compiled = compile_schema(Rewritten, choices={(Rewritten, "depot"): ["a"]})
    assert verdict(compiled, '{"quote":"634 metres","depot":"a","height":[]}', SOURCES) is None
    assert verdict(compiled, '{"quote":"700 metres","depot":"a"}', SOURCES).kind == "quote"
    assert verdict(compiled, '{"quote":"634 metres","depot":"b"}', SOURCES).kind == "enum"
    assert verdict(compiled, '{"depot":"a"}', SOURCES).kind == "required"


def test_a_quote_is_enforced_under_every_name():
    class Aliased(BaseModel, populate_by_name=True):
        quote: Quoted = Field(validation_alias=AliasPath("proof", 0))

    for document in ('{"quote":"invented text"}', '{"proof":["invented text"]}'):
        assert verdict(Aliased, document, SOURCES).kind == "quote"


def test_has_quotes():
    types = [Rewritten, list[Quoted], Quoted | None, Order, {"items": compile_schema(Rewritten)}]
    assert [compile_schema(t).has_quotes for t in types] == [True, True, True, False, True]


def test_a_quote_is_enforced_however_it_is_marked():
    class Both(BaseModel):
        plain: Quoted
        computed: str = Field(json_schema_extra=lambda schema: schema.update({"x-quote": True}))

    assert verdict(Both, '{"computed":"invented text"}', SOURCES).kind == "quote"


def test_nothing_that_could_be_made_into_a_string_stands_for_a_quote():
    assert (
        verdict(Annotated[Quoted, BeforeValidator(" ".join)], '["invented"]', SOURCES).offset == 0
    )
    assert verdict(Annotated[Quoted, Field(coerce_numbers_to_str=True)], "12", SOURCES).offset == 0


@pytest.mark.parametrize(
    "annotation",
    [Annotated[list[str] | None, Field(json_schema_extra={"x-quote": True})], dict[Quoted, int]],
)
def test_a_quote_mark_on_anything_but_a_string_value_is_refused(annotation):
    with pytest.raises(SchemaError, match="x-quote"):
        compile_schema(annotation)


def test_choices_for_no_field_are_refused():
    with pytest.raises(SchemaError, match=r"Order\.depto"):
        compile_schema(Order, choices={(Order, "depto"): ["a"]})
