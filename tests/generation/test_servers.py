import traceback

import pytest
from langchain_core.language_models import GenericFakeChatModel
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from groundwire import (
    AccessError,
    ModelError,
    RefusalError,
    RetriesExhaustedError,
    StreamCutError,
    StreamStalledError,
    TruncationError,
    generate,
)
from groundwire.models.chat import failures
from tests.standins.chat import Say, chat_server, failure


class Note(BaseModel):
    text: str


NOTE = '{"text": "a ```json {b}``` 🗼"}'
EXPECTED = Note(text="a ```json {b}``` 🗼")


def run(*script, **settings):
    with chat_server(script) as server:
        return generate("Go.", Note, **server.settings, **settings), server.calls


def call(arguments, **fields):
    named = {"name": "reply"} if "id" in fields else {}
    function = {"arguments": arguments, **named}
    return {"role": "assistant", "tool_calls": [{"function": function, **fields}]}


def text(content):
    return {"role": "assistant", "content": content}


@pytest.mark.parametrize("strategy", ["tool", "prompt"])
@pytest.mark.parametrize(
    "wrapped",
    [
        f"```json\n{NOTE}\n```",
        f"Sure, here it is:\n{NOTE}",
        f'<think>maybe {{"text": 1}}?</think>\n{NOTE}',
        NOTE + " I hope that helps!" * 500,
    ],
    ids=["fence", "greeting", "think", "epilogue"],
)
def test_what_models_wrap_json_in_costs_no_retry(wrapped, strategy):
    assert run(Say(wrapped, as_text=True, chunk_size=3), strategy=strategy)[0] == EXPECTED


@pytest.mark.parametrize(
    "deltas",
    [
        [call(NOTE[:9], id="1"), call(NOTE[9:])],
        [
            call(NOTE[:9], id="1", index=0),
            call('{"text": ', id="2", index=1),
            call(NOTE[9:], index=0),
            call("5}", index=1),
        ],
        [text("I will call {the tool}."), call(NOTE, id="1", index=0)],
        [text(NOTE[:-3] + "\ud83d"), text('\uddfc"}')],
    ],
    ids=["no index", "two calls", "remark first", "cut surrogate pair"],
)
def test_deltas_are_joined_rightly(deltas):
    assert run(Say(deltas=deltas))[0] == EXPECTED


def test_endless_whitespace_is_cut_off():
    with pytest.raises(RetriesExhaustedError):
        run(Say('{"text":' + " " * 100_000, chunk_size=500, ending="stall"), retries=0)


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Say(NOTE[:-2], ending="length"), TruncationError),
        (Say(NOTE[:-2], ending="cut"), StreamCutError),
        (Say(NOTE[:-2], ending="drop"), StreamCutError),
        (Say(NOTE[:-2], ending="stall"), StreamStalledError),
        (Say(NOTE[:-2], ending="content_filter"), RefusalError),
        (Say(deltas=[{"role": "assistant", "refusal": "I cannot."}]), RefusalError),
    ],
)
def test_each_bad_ending_has_its_own_error(reply, error):
    with pytest.raises(error):
        run(reply, NOTE, stall_timeout=1 if error is StreamStalledError else 60)


@pytest.mark.parametrize("ending", ["length", "cut", "drop", "stall"])
def test_a_whole_object_survives_a_bad_ending(ending):
    assert run(Say(NOTE, ending=ending))[0] == EXPECTED


def test_passing_faults_are_retried_apart_from_validation():
    note, calls = run(failure(429), failure(500), failure(503), NOTE, retries=0)
    assert (note, len(calls)) == (EXPECTED, 4)


@pytest.mark.parametrize(
    "refusal",
    [
        failure(401, "Incorrect key sk-secret"),
        failure(403, "The key sk-secret may not"),
        failure(429, "No credit for sk-secret", "insufficient_quota"),
    ],
)
def test_a_bad_key_or_spent_quota_is_not_retried_or_shown(refusal):
    key = "sk-" + "secret"
    with chat_server([refusal, NOTE]) as server, pytest.raises(AccessError) as caught:
        generate("Go.", Note, api_key=key, **server.settings)
    assert len(server.calls) == 1
    assert key not in "".join(traceback.format_exception(caught.value))


def test_a_server_that_is_down_is_named(monkeypatch):
    monkeypatch.setattr(failures, "_FIRST_WAIT", 0)
    with pytest.raises(ModelError, match=r"Cannot reach http://127\.0\.0\.1:9/v1"):
        generate("Go.", Note, model="any", base_url="http://me:secret@127.0.0.1:9/v1")


def test_auto_falls_back_to_the_prompt_and_remembers():
    with chat_server(lambda c: failure(400, "No tools.") if "tools" in c.body else NOTE) as server:
        assert [generate("Go.", Note, **server.settings) for _ in range(2)] == [EXPECTED] * 2
        assert ["tools" in each.body for each in server.calls] == [True, False, False]
        with pytest.raises(ModelError, match="No tools"):
            generate("Go.", Note, strategy="tool", **server.settings)


def test_auto_falls_back_when_a_server_ignores_tools():
    _, calls = run(Say("Plain words, as I saw no schema.", as_text=True), NOTE)
    assert ["tools" in each.body for each in calls] == [True, False]


def test_options_that_a_model_rejects_are_given_up():
    _, calls = run(
        failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        failure(400, "Unsupported value: 'temperature' does not support 0 with this model."),
        NOTE,
        max_tokens=99,
    )
    assert (calls[0].body["max_tokens"], calls[0].body["temperature"]) == (99, 0)
    assert calls[2].body["max_completion_tokens"] == 99
    assert "temperature" not in calls[2].body and "tools" in calls[2].body


def test_any_langchain_model_can_be_passed():
    without_tools = GenericFakeChatModel(messages=iter(['{"text": 5}', NOTE]))
    assert generate("Go.", Note, model=without_tools) == EXPECTED
    with chat_server([NOTE]) as server:
        own = ChatOpenAI(model="own", base_url=server.url, api_key="none")
        assert generate("Go.", Note, model=own) == EXPECTED
