import asyncio
import json

import pytest
from pydantic import BaseModel

from groundwire import aask, ask, generate
from tests.standins.chat import Say, chat_server, failure
from tests.standins.world import QUESTION, QUOTE, answer


class Tower(BaseModel, extra="forbid"):
    floors: int
    notes: str


PADDING = "and so on " * 60
GOOD = answer({"floors": 32, "notes": ""})
FAULTS = {
    "/answer/floors": answer({"floors": "many", "notes": PADDING}),
    "/answer": answer({"colour": "white", "floors": 32, "notes": PADDING}),
    "/evidence/0": answer({"floors": 32, "notes": ""}, f"{QUOTE[:21]}quite {PADDING}"),
}


@pytest.mark.parametrize("path", FAULTS)
@pytest.mark.parametrize("strategy", ["tool", "prompt"])
@pytest.mark.parametrize("call", [ask, lambda *a, **k: asyncio.run(aask(*a, **k))])
def test_the_connection_closes_at_the_fault(world, path, strategy, call):
    # The server waits for the hang-up where the fault is, so no clock decides the test.
    world.say(Say(FAULTS[path], ending="stall"), GOOD)
    result = call(QUESTION, Tower, **world.settings(strategy=strategy))
    first, second = world.calls()
    assert first.over.wait(10)
    dropped = result.attempts[0]
    assert dropped.violation.path.startswith(path)
    assert dropped.bytes <= dropped.violation.offset + 4 < 100
    error = json.loads(second.last_message.partition("rejected: ")[2].split("\n")[0])
    assert error["error"] == dropped.violation.model_dump()
    assert result.output.floors == 32
    assert 0 < result.usage.aborted_tokens < result.usage.output_tokens


class Pair(BaseModel):
    a: str
    b: int


BROKEN = '{"a": "kept", "b": "many"}'


@pytest.mark.parametrize(
    "continuation", [', "b": 2}', '{"a": "kept", "b": 2}', '```json\n{"b": 2, "a": "kept"}\n```']
)
def test_a_retry_continues_from_the_valid_start(continuation):
    with chat_server([BROKEN, continuation]) as server:
        assert generate("Go.", Pair, resume=True, **server.settings) == Pair(a="kept", b=2)
    assert server.calls[1].body["messages"][-1] == {"role": "assistant", "content": '{"a": "kept"'}
    assert "tools" not in server.calls[1].body


def test_a_continuation_that_gets_no_further_starts_over():
    with chat_server([BROKEN, ', "b": "lots"}', {"a": "new", "b": 2}]) as server:
        assert generate("Go.", Pair, resume=True, **server.settings).a == "new"
    assert server.calls[2].body["messages"][-1]["role"] == "user"


def test_a_server_that_cannot_continue_gets_a_whole_try():
    events = []
    with chat_server([BROKEN, failure(400, "No prefill."), {"a": "new", "b": 2}]) as server:
        pair = generate("Go.", Pair, resume=True, on_event=events.append, **server.settings)
    assert pair.a == "new"
    assert any(event["type"] == "warning" and "resume" in event["message"] for event in events)


def test_partial_objects_hold_only_finished_values():
    events = []
    with chat_server([Say({"a": "a longer text", "b": 12345}, chunk_size=1)]) as server:
        generate([("user", "Go.")], Pair, on_event=events.append, **server.settings)
    partials = [event["value"] for event in events if event["type"] == "partial"]
    assert {"a": "a longer text"} in partials
    assert all(p.items() <= {"a": "a longer text", "b": 12345}.items() for p in partials)
