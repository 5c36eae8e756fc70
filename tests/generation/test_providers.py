"""Each provider's ways, as its documentation and public reports give them."""

import json
from decimal import Decimal
from uuid import uuid4

import pytest
from pydantic import BaseModel, Field

from groundwire import AccessError, Cited, ModelError, RefusalError, TruncationError, ask, generate
from groundwire.models.chat import remote
from groundwire.models.chat.portable import as_response_format, as_tool
from tests.standins.chat import Say, chat_server, failure
from tests.standins.openai import MODELS, as_openai
from tests.standins.server import Response
from tests.standins.world import QUESTION, QUOTE


class Note(BaseModel):
    text: str


class Tower(BaseModel):
    height_m: Cited[float] = Field(description="To the tip")
    floors: int | None = Field(None, le=200)


class Tree(BaseModel):
    branches: list["Tree"]


class Stocked(BaseModel):
    count: int = 0


NOTE, EXPECTED = {"text": "hi"}, Note(text="hi")
TOWER = {"answer": {"height_m": {"quote": QUOTE, "value": 634}, "floors": None}}


def strategies(server):
    return [call.strategy for call in server.calls]


def events(*payloads, headers=None):
    body = "".join(f"data: {json.dumps(payload)}\n\n" for payload in payloads)
    return Response(body.encode(), headers={"Content-Type": "text/event-stream", **(headers or {})})


def whole(reply, **fields):
    delta = {"tool_calls": [{"index": 0, "function": {"arguments": json.dumps(reply)}}]}
    return {"choices": [{"delta": delta, "finish_reason": "stop"}], **fields}


@pytest.mark.parametrize("strategy", ["auto", "native", "tool", "prompt"])
def test_a_key_alone_gets_a_cited_answer_from_openai_with_no_wasted_call(
    world, monkeypatch, strategy
):
    monkeypatch.setenv("OPENAI_API_BASE", world.chat.url)
    world.chat.script = as_openai(world.reply)
    world.say(TOWER)
    settings = world.settings(model=None, base_url=None, retrieve="auto", subquestions=2)
    key = f"sk-{uuid4()}"  # A client is kept for each key, and this one needs the new address.
    result = ask(QUESTION, Tower, api_key=key, strategy=strategy, **settings)
    assert (result.output.height_m.value, result.citations[0].quote) == (634, QUOTE)
    assert strategies(world.chat) == [strategy.replace("auto", "native")] * 3


@pytest.mark.parametrize(
    ("schema", "written", "strict"),
    [
        (Note, NOTE, True),
        (Tree, {"branches": []}, True),
        (list[Tree], {"answer": []}, True),
        (Decimal, {"answer": "1.50"}, True),
        (Stocked, {}, False),
        (dict[str, int], {"a": 1}, False),
        (tuple[int, str], {"answer": [1, "a"]}, False),
    ],
)
def test_a_schema_is_strict_where_openai_allows(schema, written, strict):
    with chat_server(as_openai(lambda _: written)) as server:
        generate("Go.", schema, model="gpt-6-luna", base_url=server.url)
    (call,) = server.calls
    assert call.body["response_format"]["json_schema"]["strict"] is strict


def test_a_model_that_is_gone_lists_what_the_key_can_use(clock):
    with chat_server(as_openai(lambda _: NOTE)) as server, pytest.raises(AccessError) as caught:
        server.models = [*MODELS, {"id": "gpt-4o", "shutdown_date": "2027-01-14"}]
        generate("Go.", Note, model="gpt-5-mini", base_url=server.url)
    assert str(caught.value).startswith("The model gpt-5-mini is gone")
    assert str(caught.value).endswith("can be used: gpt-6.1-terra, gpt-6-luna.")
    assert len(server.calls) == 1


def gemini(message):
    return Response([{"error": {"code": 400, "message": message, "status": "INVALID"}}], 400)


def gemini_quota(name):
    details = [{"violations": [{"quotaId": f"{name}-FreeTier"}]}, {"retryDelay": "31s"}]
    error = {"code": 429, "message": "Over quota.", "status": "RESOURCE_EXHAUSTED"}
    return Response([{"error": error | {"details": details}}], 429)


@pytest.mark.parametrize(
    ("complaint", "kind", "words"),
    [
        (failure(400, "Too long.", "context_length_exceeded"), ModelError, "Lower context_tokens"),
        (failure(400, "The prompt was filtered.", "content_filter"), RefusalError, "reword"),
        (failure(403, "It requires moderation. Your input was flagged", 403), RefusalError, "flag"),
        (failure(403, "Not in your country."), AccessError, "country"),
        (failure(400, "Your credit balance is too low."), AccessError, "add credit"),
        (failure(400, "a/b is not a valid model ID", 400), AccessError, "gone or unknown"),
        (gemini("API key not valid. Please pass a valid API key."), AccessError, "refused the key"),
        (gemini("The input token count exceeds the maximum"), ModelError, "400: The input token"),
        (failure(400, "Unsuitable input.", "data_inspection_failed"), RefusalError, "reword"),
        (failure(400, "Access denied.", "Arrearage"), AccessError, "add credit"),
        (failure(400, "Range of input length should be [1, 30720]"), ModelError, "context_tokens"),
        (gemini_quota("GenerateRequestsPerDayPerProjectPerModel"), AccessError, "quota is spent"),
        (Response({"error": "model 'x' not found"}, 404), AccessError, "gone or unknown"),
        (Response(b"<h1>Not Found</h1>", 404), AccessError, "base_url"),
    ],
)
def test_a_complaint_that_asking_again_cannot_help_costs_one_call(complaint, kind, words):
    with chat_server(lambda _: complaint) as server, pytest.raises(kind, match=words) as caught:
        generate("Go.", Note, **server.settings)
    assert (type(caught.value), len(server.calls)) == (kind, 1)


def test_advice_is_given_only_where_it_can_help():
    with chat_server(lambda _: failure(400, "Bad day.")) as server, pytest.raises(ModelError) as e:
        generate("Go.", Note, **server.settings)
    assert str(e.value) == "The model stand-in failed with status 400: Bad day."


@pytest.mark.parametrize(
    "wording",
    [
        "This model's maximum context length is 4096 tokens. However, you requested 8300 tokens "
        "(108 in the messages, 8192 in the completion).",
        "This model's maximum context length is 4096 tokens. However, you requested 8192 output "
        "tokens and your prompt contains at least 108 input tokens.",
        "max_tokens=8192 cannot be greater than max_model_len=4096.",
    ],
)
def test_vllm_with_a_small_context_is_asked_without_a_limit(wording):
    def vllm(call):
        limited = {"max_tokens", "max_completion_tokens"} & set(call.body)
        return Response({"object": "error", "message": wording}, 400) if limited else NOTE

    with chat_server(vllm) as server:
        assert [generate("Go.", Note, **server.settings) for _ in range(2)] == [EXPECTED] * 2
        assert strategies(server) == ["tool"] * 3
        server.script = lambda _: {"text": "on and on " * 50}
        with pytest.raises(TruncationError):
            generate("Go.", Note, max_tokens=20, **server.settings)


@pytest.mark.parametrize("began", [[], [{"choices": [{"delta": {"content": '{"text"'}}]}]])
@pytest.mark.parametrize(
    "error", [{"code": 502, "message": "Provider returned error"}, {"type": "overloaded_error"}]
)
def test_a_passing_error_within_a_stream_is_retried(began, error, monkeypatch):
    monkeypatch.setattr("groundwire.models.chat.remote._FIRST_WAIT", 0)
    with chat_server([events(*began, {"error": error}), NOTE]) as server:
        assert generate("Go.", Note, retries=0, **server.settings) == EXPECTED


@pytest.mark.parametrize(
    "rejection",
    [failure(400, "No tools."), failure(404, "No endpoints found that support tool use.")],
)
@pytest.mark.parametrize(
    ("taken", "first"), [("native", ["tool", "native"]), ("prompt", ["tool", "native", "prompt"])]
)
def test_auto_falls_back_and_remembers(rejection, taken, first):
    with chat_server(lambda call: NOTE if call.strategy == taken else rejection) as server:
        assert [generate("Go.", Note, **server.settings) for _ in range(2)] == [EXPECTED] * 2
        assert strategies(server) == [*first, taken]
        with pytest.raises(ModelError, match="Set strategy to auto"):
            generate("Go.", Note, strategy="tool", **server.settings)


def test_one_schema_that_is_rejected_does_not_change_the_strategy_for_others():
    with chat_server([NOTE, failure(400, "Invalid schema."), NOTE, NOTE]) as server:
        for _ in range(3):
            generate("Go.", Note, **server.settings)
    assert strategies(server) == ["tool", "tool", "native", "tool"]


def test_one_reply_in_plain_text_does_not_turn_tools_off():
    with chat_server([Say("Plain words.", as_text=True), NOTE, NOTE]) as server:
        for _ in range(2):
            generate("Go.", Note, **server.settings)
    assert strategies(server) == ["tool", "native", "tool"]


def test_a_server_that_always_ignores_tools_is_found_out():
    with chat_server(lambda _: Say(NOTE, as_text=True)) as server:
        for _ in range(4):
            generate("Go.", Note, **server.settings)
    assert strategies(server) == ["tool"] * 3 + ["native"]


@pytest.mark.parametrize(
    "first",
    [
        events(whole(NOTE, system_fingerprint="fp_ollama")),
        events(whole(NOTE), headers={"Server": "llama.cpp"}),
    ],
)
def test_a_server_that_is_known_to_enforce_a_schema_gets_native(first):
    with chat_server([first, NOTE]) as server:
        for _ in range(2):
            generate("Go.", Note, **server.settings)
    assert strategies(server) == ["tool", "native"]
    assert '"text"' in server.calls[1].prompt


def test_ollamas_models_see_the_whole_schema_of_a_tool(world):
    world.say(events(whole(TOWER, system_fingerprint="fp_ollama")), TOWER)
    for _ in range(2):
        ask(QUESTION, Tower, **world.settings(strategy="tool"))
    first, second = world.calls()
    assert "$ref" not in json.dumps(first.body["tools"])
    assert '"maximum":200' in second.prompt


def test_references_that_would_grow_without_bound_are_kept():
    pair = lambda n: {"type": "array", "prefixItems": [{"$ref": f"#/$defs/{n + 1}"}] * 2}  # noqa: E731
    schema = pair(0) | {"$defs": {str(n): pair(n) for n in range(1, 60)} | {"60": {"const": 1}}}
    assert as_tool(schema)["function"]["parameters"] == schema
    assert as_response_format(schema)["json_schema"]["schema"] == schema


def test_a_model_that_copies_the_outline_gets_worked_examples(world):
    copied = {"answer": {"height_m": {"quote": "<quote from a source>", "value": 634}}}
    world.say(copied, copied, TOWER)
    assert ask(QUESTION, Tower, **world.settings()).output.height_m.quote == QUOTE
    shown = [any(m["role"] == "assistant" for m in call.body["messages"]) for call in world.calls()]
    assert shown == [False, False, True]


def test_tools_turn_reasoning_off_where_a_deployment_asks_for_that():
    refusal = failure(400, "To use function tools, set reasoning_effort to 'none'.")
    with chat_server(lambda call: NOTE if "reasoning_effort" in call.body else refusal) as server:
        for _ in range(2):
            assert generate("Go.", Note, strategy="tool", **server.settings) == EXPECTED
    assert len(server.calls) == 3


THROTTLED = {"code": "insufficient_quota", "message": "See https://docs.example/errors#token-limit"}


@pytest.mark.parametrize(
    ("complaints", "least_seconds"),
    [
        ([gemini_quota("GenerateRequestsPerMinutePerProjectPerModel")], 31),
        ([Response({"error": THROTTLED}, 429)] * 3, 60),
    ],
)
def test_a_minutes_limit_is_waited_out(complaints, least_seconds, monkeypatch):
    pauses, pause_after = [], remote._pause_after
    monkeypatch.setattr(remote, "_pause_after", lambda *a: pauses.append(pause_after(*a)) or 0)
    with chat_server([*complaints, NOTE]) as server:
        assert generate("Go.", Note, **server.settings) == EXPECTED
    assert sum(pauses) >= least_seconds


def test_groq_gets_a_reply_limit_that_fits_the_plan():
    def groq(call):
        asked = len(call.prompt) // 4 + call.body["max_tokens"]
        words = f"Request too large on tokens per minute (TPM): Limit 6000, Requested {asked}."
        return NOTE if asked <= 6000 else failure(413, words, "rate_limit_exceeded")

    with chat_server(groq) as server:
        assert [generate("Go.", Note, **server.settings) for _ in range(2)] == [EXPECTED] * 2
        assert len(server.calls) == 3
        with pytest.raises(ModelError, match="your plan's limit"):
            generate("Go on. " * 4000, Note, **server.settings)


def test_a_blocked_reply_is_a_refusal_that_names_its_reason():
    blocked = Say('{"text": "It was', ending="content_filter: RECITATION")
    with chat_server(lambda _: blocked) as server, pytest.raises(RefusalError, match="RECITATION"):
        generate("Go.", Note, **server.settings)
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("model", "sent"),
    [("gemini-2.5-flash", True), ("gemini-3-pro", False), ("google/gemini-3.5-flash", False)],
)
def test_gemini_3_keeps_its_own_temperature(model, sent):
    with chat_server([NOTE]) as server:
        generate("Go.", Note, model=model, base_url=server.url)
    assert ("temperature" in server.calls[0].body) is sent
