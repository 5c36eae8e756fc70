import json
import sqlite3
from dataclasses import dataclass
from enum import Enum
from typing import Annotated, Literal

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from groundwire import Cited, Resource, ResourceError, SchemaError, ask
from groundwire.graph import build_graph
from tests.standins.world import QUESTION, QUOTE, answer


class Depot:
    pass


DEPOTS = {"north": Depot(), "south": Depot()}


class Record(BaseModel, frozen=True):
    name: str
    secret_db: Annotated[sqlite3.Connection, Resource("db")]


@dataclass(frozen=True)
class Stored:
    name: str
    secret_db: Annotated[sqlite3.Connection, Resource("db")]


class Row(TypedDict):
    name: str
    secret_db: Annotated[sqlite3.Connection, Resource("db")]


class Pickup(BaseModel):
    kind: Literal["pickup"]
    depot_id: str | None
    depot: Annotated[Depot | None, Resource("depots", key="depot_id")]


class Post(BaseModel):
    kind: Literal["post"]


class Plan(BaseModel):
    legs: list[Annotated[Pickup | Post, Field(discriminator="kind")]]
    then: "Plan | None" = None


def pickup(depot_id):
    return {"kind": "pickup", "depot_id": depot_id}


@pytest.fixture
def db():
    connection = sqlite3.connect(":memory:")
    yield connection
    connection.close()


@pytest.mark.parametrize("schema", [Record, Stored, Row])
@pytest.mark.parametrize("forged", [{}, {"secret_db": "the model's own"}])
def test_a_resource_is_filled_but_never_shown_or_dumped(world, db, schema, forged):
    world.say(answer({"name": "Skytree", **forged}))
    result = ask(QUESTION, schema, resources={"db": db}, **world.settings())
    fields = result.output if schema is Row else vars(result.output)
    assert fields["secret_db"] is db
    assert "secret_db" not in json.dumps(world.calls()[0].body)
    assert "secret_db" not in result.model_dump_json() + str(result.model_dump())


def test_keyed_resources_at_any_depth(world):
    plan = {"legs": [{"kind": "post"}, pickup("south")], "then": {"legs": [pickup(None)]}}
    world.say(answer(plan))
    output = ask(QUESTION, Plan, resources={"depots": DEPOTS}, **world.settings()).output
    assert output.legs[1].depot is DEPOTS["south"]
    assert output.then.legs[0].depot is None


def test_only_a_mappings_keys_can_be_written(world):
    world.say(answer(pickup("nowhere")), answer(pickup("north")))
    result = ask(QUESTION, Pickup, resources={"depots": DEPOTS}, **world.settings())
    assert result.attempts[0].violation.excerpt.endswith('"now')
    assert '"north", "south"' in json.dumps(world.calls()[0].body["tools"])
    assert result.output.depot is DEPOTS["north"]


def test_an_enum_finds_the_key_that_is_its_value(world):
    class Trip(BaseModel):
        to: Enum("Side", {"NORTH": "north", "WEST": "west"})
        depot: Annotated[Depot, Resource("depots", key="to")]

    world.say(answer({"to": "north"}))
    result = ask(QUESTION, Trip, resources={"depots": DEPOTS}, **world.settings())
    assert result.output.depot is DEPOTS["north"]


def test_a_cited_field_can_be_the_key(world):
    class Visit(BaseModel):
        place: Cited[str]
        depot: Annotated[Depot, Resource("depots", key="place")]

    world.say(*({"answer": {"place": {"quote": QUOTE, "value": to}}} for to in ("west", "north")))
    result = ask(QUESTION, Visit, resources={"depots": DEPOTS}, **world.settings())
    assert result.output.depot is DEPOTS["north"] and len(result.attempts) == 2


def test_a_function_runs_on_the_callers_thread_or_is_awaited(world, db):
    def in_sqlite(key):
        return db.execute("select upper(?)", [key]).fetchone()[0]

    async def awaited(key):
        return key.upper()

    for look_up in (in_sqlite, awaited):
        world.say(answer(pickup("east")))
        result = ask(QUESTION, Pickup, resources={"depots": look_up}, **world.settings())
        assert result.output.depot == "EAST"


def test_a_function_that_raises_is_named(world):
    world.say(answer(pickup("east")))
    with pytest.raises(ResourceError, match="'depots' raised KeyError for depot_id='east'"):
        ask(QUESTION, Pickup, resources={"depots": lambda key: DEPOTS[key]}, **world.settings())


@pytest.mark.parametrize("resources", [None, {"depots": {}}, {"depots": 5}])
def test_a_missing_resource_is_an_error_before_any_call(world, resources):
    with pytest.raises(ResourceError, match="depots"):
        ask(QUESTION, Plan, resources=resources, **world.settings(retrieve="auto"))
    assert world.chat.calls == world.search.requests == []


def test_a_key_must_be_a_sibling(world):
    class Lost(BaseModel):
        depot: Annotated[Depot, Resource("depots", key="nothing")]

    with pytest.raises(SchemaError, match="no field 'nothing'"):
        ask(QUESTION, Lost, resources={"depots": DEPOTS}, **world.settings())


def test_the_users_own_code_can_pass_the_resource(db):
    assert Record(name="x", secret_db=db).secret_db is db


@pytest.mark.parametrize("pause", [None, ["resolve"]])
def test_a_checkpoint_holds_no_resource(world, db, pause):
    graph, thread = build_graph(InMemorySaver()), {"configurable": {"thread_id": "1"}}
    context = world.settings(output_schema=Record, resources={"db": db})
    world.say(answer({"name": "Skytree"}))
    state = graph.invoke({"question": QUESTION}, thread, context=context, interrupt_before=pause)
    if pause:
        state = graph.invoke(None, thread, context=context)
    assert state["output"].secret_db is db
    saved = graph.get_state(thread).values
    assert json.loads(json.dumps({**saved, "messages": None}))["result"]["output"] == {
        "name": "Skytree"
    }
