"""Models and callbacks of the caller's own."""

import json
import sys
import traceback
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from langchain_core.callbacks import (
    BaseCallbackHandler,
    UsageMetadataCallbackHandler,
    get_usage_metadata_callback,
)
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from groundwire import AccessError, SettingsError, agenerate, ask, generate
from groundwire.graph.requests import permitted
from groundwire.models.chat import integrations
from groundwire.runtime.events import listening
from tests.standins.chat import Say, chat_server, failure
from tests.standins.world import QUESTION, answer


class Note(BaseModel):
    text: str


NOTE, EXPECTED = '{"text": "hi"}', Note(text="hi")


def own(server):
    return ChatOpenAI(model="own", base_url=server.url, api_key="none", max_retries=0)


def test_a_model_without_tools_gets_the_schema_in_its_prompt():
    model = GenericFakeChatModel(messages=iter(['{"text": 5}', NOTE]))
    assert generate("Go.", Note, model=model) == EXPECTED


@pytest.mark.parametrize("strategy", ["native", "tool", "prompt"])
def test_each_strategy_and_a_cut_stream(strategy):
    with chat_server([Say(NOTE[:-2], ending="drop"), NOTE]) as server:
        assert generate("Go.", Note, model=own(server), strategy=strategy) == EXPECTED
    assert [call.strategy for call in server.calls] == [strategy] * 2


@pytest.mark.parametrize("wrap", [lambda model: model, lambda model: model.with_retry()])
def test_a_wrapped_model_keeps_its_options_and_takes_tools(wrap):
    with chat_server([NOTE]) as server:
        assert generate("Go.", Note, model=wrap(own(server).bind(seed=7))) == EXPECTED
    assert (server.calls[0].body["seed"], server.calls[0].strategy) == (7, "tool")


def test_a_refused_key_is_the_models_own():
    with chat_server([failure(401)]) as server, pytest.raises(AccessError) as caught:
        generate("Go.", Note, model=own(server).bind(seed=7))
    assert "ChatOpenAI was given" in str(caught.value)


def test_the_code_of_an_error_counts_as_well_as_its_message():
    too_long = failure(400, "Too long.", "context_length_exceeded")
    with chat_server([too_long]) as server, pytest.raises(RuntimeError, match="Lower context_"):
        generate("Go.", Note, model=own(server))


def test_chat_ollama_gets_the_schema_as_its_format():
    sent = []

    class Ollama(GenericFakeChatModel):
        @property
        def _llm_type(self):
            return "chat-ollama"

        def _stream(self, messages, stop=None, run_manager=None, **options):
            sent.append((messages[0].text, options["response_format"]["json_schema"]["schema"]))
            return super()._stream(messages)

    assert generate("Go.", Note, model=Ollama(messages=iter([NOTE]))) == EXPECTED
    assert '"text"' in sent[0][0] and "text" in sent[0][1]["properties"]


async def test_anthropics_connection_is_closed_at_a_fault():
    kept_alive = []

    class Anthropic(GenericFakeChatModel):
        """As its client does, this leaves the response open when its stream is closed."""

        @property
        def _llm_type(self):
            return "anthropic-chat"

        async def _astream(self, messages, stop=None, run_manager=None, **options):
            request = http.build_request("POST", server.url, json={})
            kept_alive.append(response := await http.send(request, stream=True))
            kept_alive.append(lines := response.aiter_lines())
            async for line in lines:
                for choice in json.loads(line[5:])["choices"] if "data: {" in line else ():
                    text = choice["delta"].get("content", "")
                    yield ChatGenerationChunk(message=AIMessageChunk(text))

    with chat_server([Say('{"text": 5, "more": 1', ending="stall"), NOTE]) as server:
        async with httpx.AsyncClient() as http:
            assert await agenerate("Go.", Note, model=Anthropic(messages=iter([]))) == EXPECTED
            assert kept_alive[0].is_closed or server.calls[0].over.wait(5)


def test_callbacks_hear_of_a_named_models_calls():
    with chat_server([NOTE]) as server, get_usage_metadata_callback() as heard:
        generate("Go.", Note, **server.settings)
    usage = heard.usage_metadata["stand-in"]
    assert (usage["input_tokens"], usage["output_tokens"]) == (100, server.calls[0].chunks_sent)


def test_the_callbacks_of_a_config_hear_of_each_call_even_one_that_is_hung_up_on(world):
    heard = UsageMetadataCallbackHandler()
    world.say(Say(answer("tall"), ending="stall"), answer(634))
    usage = ask(QUESTION, int, config={"callbacks": [heard]}, **world.settings()).usage
    total = heard.usage_metadata["stand-in"]
    assert (total["input_tokens"], total["output_tokens"]) == (
        usage.input_tokens,
        usage.output_tokens,
    )
    assert usage.calls == 2


def test_counts_that_come_chunk_by_chunk_are_added_up(world):
    class Gemini(GenericFakeChatModel):
        def _stream(self, messages, stop=None, run_manager=None, **options):
            for text, read in (('{"answer"', 70), (": 634}", 0)):
                usage = {"input_tokens": read, "output_tokens": 5, "total_tokens": read + 5}
                yield ChatGenerationChunk(message=AIMessageChunk(text, usage_metadata=usage))

    settings = world.settings(model=Gemini(messages=iter([])), base_url=None, retrieve="never")
    usage = ask(QUESTION, int, **settings).usage
    assert (usage.input_tokens, usage.output_tokens, usage.model) == (70, 10, "Gemini")


def test_a_named_model_is_called_through_langchain_openai():
    class Starts(BaseCallbackHandler):
        def on_chat_model_start(self, serialized, messages, **options):
            kinds.append(options["invocation_params"]["_type"])

    kinds = []
    with chat_server([NOTE]) as server:
        work = RunnableLambda(lambda _: generate("Go.", Note, **server.settings))
        assert work.invoke(None, {"callbacks": [Starts()]}) == EXPECTED
    assert kinds == ["openai-chat"]


def test_callbacks_never_hear_a_key_that_the_server_repeats():
    class Errors(BaseCallbackHandler):
        def on_llm_error(self, error, **options):
            heard.append("".join(traceback.format_exception(error)) + repr(options))

    heard, key = [], "sk-" + "secret-key"
    with chat_server([failure(401, f"Wrong: {key}")]) as server, pytest.raises(AccessError):
        work = RunnableLambda(lambda _: generate("Go.", Note, api_key=key, **server.settings))
        work.invoke(None, {"callbacks": [Errors()]})
    assert len(heard) == 1 and key not in heard[0]


@pytest.fixture
def anthropic(monkeypatch):
    """In place of langchain-anthropic. It holds the options of each model that is made."""
    made = []

    def model(**options):
        made.append(options)
        return GenericFakeChatModel(messages=iter([NOTE]))

    monkeypatch.setitem(sys.modules, "langchain_anthropic", SimpleNamespace(ChatAnthropic=model))
    return made


def test_a_providers_model_gets_its_own_key_and_never_openais(anthropic):
    Path(".env").write_text("OPENAI_API_KEY=sk-openai")
    assert generate("Go.", Note, model="anthropic:one") == EXPECTED
    Path(".env").write_text("OPENAI_API_KEY=sk-openai\nANTHROPIC_API_KEY=sk-own")
    generate("Go.", Note, model="anthropic:two")
    generate("Go.", Note, model="anthropic:three", api_key="sk-given")
    keys = [(each["model"], each.get("api_key")) for each in anthropic]
    assert keys == [("one", None), ("two", "sk-own"), ("three", "sk-given")]


@pytest.mark.parametrize(
    ("model", "cure"),
    [("mistralai:small", "pip install langchain-mistralai"), ("nobody:small", "set base_url")],
)
def test_a_provider_that_is_not_at_hand_is_named_with_the_cure(model, cure):
    with pytest.raises(SettingsError, match=cure):
        generate("Go.", Note, model=model)


def test_on_a_server_of_ones_own_a_colon_is_part_of_the_name():
    with chat_server([NOTE]) as server:
        generate("Go.", Note, model="mistral:latest", base_url=server.url)
    assert server.calls[0].body["model"] == "mistral:latest"


def test_a_request_cannot_choose_another_provider():
    with pytest.raises(SettingsError, match="provider"):
        permitted({"model": "huggingface:any/model"}, {"model": "gpt-6-luna", "api_key": "k"})


def test_a_key_that_goes_unused_is_mentioned_once(monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "secret")
    integrations._mention.cache_clear()
    events = []
    with listening(events.append):
        integrations.mention_unused_key()
        integrations.mention_unused_key()
    (event,) = events
    assert "google_genai:NAME" in event["message"] and "secret" not in event["message"]
