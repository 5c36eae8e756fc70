"""A result is data that a program can change, dump, copy and send to another process."""

import pickle
from dataclasses import dataclass
from typing import Annotated

import pytest
from pydantic import AfterValidator, BaseModel
from typing_extensions import TypedDict

from groundwire import Cited, Resource, Result, ask
from tests.standins.world import QUESTION, QUOTE, answer

CITED = {"quote": QUOTE, "value": 634}


class Tower(BaseModel):
    height: Cited[int]


class AsModel(BaseModel):
    height: int
    key: Annotated[str, Resource("key")]


@dataclass
class AsDataclass:
    height: int
    key: Annotated[str, Resource("key")]


class AsDict(TypedDict):
    height: int
    key: Annotated[str, Resource("key")]


@pytest.mark.parametrize(
    ("schema", "reply"),
    [
        (Tower, {"answer": {"height": CITED}}),
        (Cited[int], {"answer": CITED}),
        (list[Cited[list[int]]], {"answer": [CITED | {"value": [634]}]}),
        (Annotated[int, AfterValidator(lambda height: height)], answer(634)),
    ],
)
def test_a_result_can_be_pickled(world, schema, reply):
    world.replies["answer"] = lambda _: reply
    result = ask(QUESTION, schema, **world.settings())
    back = pickle.loads(pickle.dumps(result))
    assert (back.output, type(back.output)) == (result.output, type(result.output))
    assert back.model_dump() == result.model_dump()


def test_a_parametrised_result_can_be_pickled():
    given = {"question": "?", "status": "answered", "text": "", "route": "direct"}
    result = Result[Cited[int]](output=CITED, **given)
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize("schema", [AsModel, AsDataclass, AsDict])
def test_a_dump_follows_the_output_and_holds_no_resource(world, schema):
    world.replies["answer"] = lambda _: answer({"height": 634})
    result = ask(QUESTION, schema, resources={"key": "secret"}, **world.settings())
    (result.output if schema is AsDict else vars(result.output))["height"] = 635
    for each in (result, result.model_copy(deep=True), pickle.loads(pickle.dumps(result))):
        assert each.model_dump()["output"] == {"height": 635}
        assert "secret" not in each.model_dump_json()
    result.output = None
    assert result.model_dump()["output"] is None
