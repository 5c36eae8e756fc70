import json
import pickle

import pytest

from groundwire import RetriesExhaustedError, SettingsError, TruncationError, ask, generate
from groundwire.accounting import Usage
from tests.standins.chat import Say, chat_server, failure
from tests.standins.server import Response
from tests.standins.world import QUESTION, answer

PROMPT_TOKENS = 100


def test_the_total_is_what_the_server_counted(world):
    unfinished = json.dumps(answer(634))[:-9]
    world.say(
        failure(500),
        Say(answer("a long way up, " * 20), at_once=True),
        Say(unfinished, ending="cut"),
        Say(unfinished, ending="stall"),
        Say(unfinished, ending="length"),
        answer(634),
        judge=[Say('{"retrieve"', ending="drop"), {"retrieve": True, "freshness": "months"}],
    )
    settings = world.settings(retrieve="auto", subquestions=2, stall_timeout=1)
    usage = ask(QUESTION, int, **settings).usage
    billed = [call.chunks_sent for call in world.chat.calls if call.chunks_sent]
    assert (usage.calls, usage.model) == (len(billed), "stand-in")
    assert (usage.input_tokens, usage.output_tokens) == (len(billed) * PROMPT_TOKENS, sum(billed))
    used = [world.calls(role)[-1].chunks_sent for role in ("judge", "split", "answer")]
    assert usage.aborted_tokens == sum(billed) - sum(used)


def test_what_no_server_counted_is_marked_as_estimated(world):
    world.say(Say(answer("tall"), ending="stall"), answer(634))
    usage = ask(QUESTION, int, **world.settings()).usage
    counted = sum(PROMPT_TOKENS + call.chunks_sent for call in world.chat.calls[1:])
    assert 0 < usage.estimated_tokens == usage.input_tokens + usage.output_tokens - counted


def test_cached_and_reasoning_tokens_are_counted(world):
    counts = {"prompt_tokens": 90, "prompt_tokens_details": {"cached_tokens": 64}}
    counts |= {"completion_tokens": 50, "completion_tokens_details": {"reasoning_tokens": 30}}
    choice = {"message": {"content": '{"answer": 634}'}, "finish_reason": "stop"}
    world.say(Response({"choices": [choice], "usage": counts}))
    usage = ask(QUESTION, int, **world.settings(retrieve="never")).usage
    assert (usage.input_tokens, usage.cached_tokens) == (90, 64)
    assert (usage.output_tokens, usage.reasoning_tokens, usage.estimated_tokens) == (50, 30, 0)


@pytest.mark.parametrize(
    ("ending", "kind"), [("stop", RetriesExhaustedError), ("length", TruncationError)]
)
def test_an_error_carries_the_usage_and_the_last_reply(ending, kind):
    script = [Say(f'{{"answer": [{n}', ending=ending, at_once=True) for n in (1, 2)]
    with chat_server(script) as server, pytest.raises(kind) as caught:
        generate("Go.", list[int], retries=1, **server.settings)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.reply, error.usage.calls, error.usage.input_tokens) == ('{"answer": [2', 2, 200)


def test_an_error_before_any_call_has_spent_nothing():
    with pytest.raises(SettingsError) as caught:
        generate("Go.", int, no_such_setting=1)
    assert (caught.value.usage, caught.value.reply) == (Usage(), None)


def test_a_sum_names_each_model_once_and_leaves_its_parts_alone():
    stored = Usage.model_validate_json('{"input_tokens": 1, "seconds": {"judge": 1.0}}')
    total = stored + Usage(model="a", seconds={"judge": 2}) + Usage(model="b, a", input_tokens=2)
    assert (total.model, total.input_tokens, total.seconds) == ("a, b", 3, {"judge": 3})
    assert stored == Usage(input_tokens=1, seconds={"judge": 1})
