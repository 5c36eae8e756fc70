import json
import traceback

import pytest
from pydantic import BaseModel

from groundwire import (
    AccessError,
    DeadlineError,
    ModelError,
    RefusalError,
    RetriesExhaustedError,
    SettingsError,
    StreamCutError,
    StreamStalledError,
    TruncationError,
    generate,
)
from groundwire.generation import streaming
from groundwire.models.chat import remote
from tests.standins.chat import Say, chat_server, failure
from tests.standins.server import Response
from tests.standins.socks import socks_proxy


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


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr(streaming, "_FIRST_PAUSE", 0)
    monkeypatch.setattr(remote, "_FIRST_WAIT", 0)


@pytest.mark.parametrize(
    ("reply", "error", "calls"),
    [
        (Say(NOTE[:-2], ending="length"), TruncationError, 2),
        (Say(NOTE[:-2], ending="cut"), StreamCutError, 4),
        (Say(NOTE[:-2], ending="drop"), StreamCutError, 4),
        (Say(NOTE[:-2], ending="stall"), StreamStalledError, 4),
        (Say(NOTE[:-2], ending="content_filter"), RefusalError, 1),
        (Say(deltas=[{"role": "assistant", "refusal": "I cannot."}]), RefusalError, 1),
    ],
)
def test_each_bad_ending_has_its_own_error(reply, error, calls, no_pauses):
    silence, events = 0.1 if error is StreamStalledError else 60, []
    with chat_server(lambda _: reply) as server, pytest.raises(error):
        generate("Go.", Note, stall_timeout=silence, on_event=events.append, **server.settings)
    assert sum(event["type"] == "dropped" for event in events) == calls - 1


@pytest.mark.parametrize("written", [NOTE[:-2], "I wi"])
@pytest.mark.parametrize("ending", ["cut", "drop", "stall", "length"])
def test_a_broken_stream_is_asked_for_again_apart_from_validation(ending, written):
    events, broken = [], Say(written, ending=ending, as_text=written[0] != "{")
    note, _ = run(broken, NOTE, retries=0, stall_timeout=1, on_event=events.append)
    assert note == EXPECTED
    assert [event["value"]["kind"] for event in events if event["type"] == "dropped"] == ["stream"]


def test_a_silent_stream_is_retried_only_within_the_deadline():
    with chat_server(lambda _: Say("{", ending="stall")) as server, pytest.raises(DeadlineError):
        generate("Go.", Note, stall_timeout=0.3, timeout=0.5, **server.settings)


def test_a_reply_that_fills_max_tokens_is_not_asked_for_again():
    with pytest.raises(TruncationError, match="Raise max_tokens"):
        run(Say(NOTE[:-2], ending="length", chunk_size=1), NOTE, max_tokens=24)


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


def test_a_server_that_is_down_is_named(no_pauses):
    with pytest.raises(ModelError, match=r"Cannot reach http://127\.0\.0\.1:9/v1"):
        generate("Go.", Note, model="any", base_url="http://me:secret@127.0.0.1:9/v1")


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


@pytest.mark.parametrize(
    ("schema", "written", "expected"),
    [
        (list[Note], {"answer": f"[{NOTE}]"}, [EXPECTED]),
        (list[Note], {"answer": [NOTE, f"\n {NOTE}"]}, [EXPECTED] * 2),
        (list[Note], {"answer": json.dumps([NOTE])}, [EXPECTED]),
        (Note | None, {"answer": "null"}, None),
        (Note, json.dumps(NOTE), EXPECTED),
        (list[str], {"answer": [NOTE]}, [NOTE]),
    ],
)
@pytest.mark.parametrize("chunk_size", [1, 500])
def test_an_object_sent_as_a_string_of_json_is_read_as_meant(schema, written, expected, chunk_size):
    with chat_server([Say(written, chunk_size=chunk_size)]) as server:
        assert generate("Go.", schema, **server.settings) == expected


@pytest.mark.parametrize("inner", ['[{"text": 5}]', '[], "more": 1', "[{", "none at all"])
def test_a_string_of_json_is_checked_like_the_rest(inner):
    with chat_server([{"answer": inner}]) as server, pytest.raises(RetriesExhaustedError):
        generate("Go.", list[Note], retries=0, **server.settings)


@pytest.mark.parametrize(
    "places", [({"index": 0}, {"index": 1}), ({"index": 0}, {"index": 0}), ({}, {})]
)
def test_two_tool_calls_are_asked_for_again_as_one(places):
    second = [call(piece, **places[1]) for piece in '"answer": [1987]}']
    both = [call('{"answer": [412]}', id="1", **places[0]), call("{", id="2", **places[1]), *second]
    with chat_server([Say(deltas=both), {"answer": [412, 1987]}]) as server:
        assert generate("Go.", list[int], **server.settings) == [412, 1987]
    assert "one call of the tool" in server.calls[1].last_message


@pytest.mark.parametrize(("second", "warnings"), [(NOTE, 0), ('{"text": 5}', 1)])
def test_a_second_call_that_is_no_other_answer_costs_no_retry(second, warnings):
    events, both = [], [call(NOTE, id="1", index=0), call(second, id="2", index=1)]
    assert run(Say(deltas=both), on_event=events.append)[0] == EXPECTED
    assert sum(event["type"] == "warning" for event in events) == warnings


def test_a_server_that_does_not_stream_is_read_too():
    assert (
        run(Response({"choices": [{"message": text(NOTE), "finish_reason": "stop"}]}))[0]
        == EXPECTED
    )


def test_a_socks_proxy_is_used(monkeypatch):
    with socks_proxy() as proxy:
        for name in ("no_proxy", "http_proxy"):
            monkeypatch.setenv(name, "")
        monkeypatch.setenv("all_proxy", proxy.url)
        assert run(NOTE)[0] == EXPECTED
    assert proxy.connections == 1


def test_a_proxy_of_an_unknown_kind_is_named(monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("all_proxy", "socks4://127.0.0.1:9")
    with pytest.raises(SettingsError, match="ALL_PROXY"):
        run(NOTE)
