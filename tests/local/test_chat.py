"""The embedded backend on a made-up chat model, and on a real and very small one."""

import asyncio
import json
import subprocess
import sys
from contextlib import aclosing

import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage

from groundwire.errors import InputError, ModelError
from groundwire.models.embedded import LocalChat, loading
from groundwire.models.protocols import ChatRequest, Meter, example_reply
from groundwire.runtime.events import listening
from groundwire.validator import compile_schema
from tests.standins.decoder import save_tiny_decoder, save_tokenizer

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
SOURCE = "The Île de Ré bridge opened in 1988."
YEAR = {"year": {"type": "integer", "minimum": 1000, "maximum": 2999}}
ENDLESS = {"story": {"type": "string", "minLength": 1500}}


def request(fields, text=f"{SOURCE} When did it open?", earlier=()):
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    messages = [SystemMessage("Be brief."), *earlier, HumanMessage(text)]
    return ChatRequest(messages, schema, compile_schema(schema), 2000, [SOURCE])


async def reply(chat, asked, meter=None):
    return json.loads(b"".join([chunk async for chunk in chat.stream(asked, meter or Meter())]))


@pytest.fixture
def chat(tiny_model):
    return LocalChat(str(tiny_model))


@pytest.mark.slow
async def test_it_reads_the_prompt_and_quotes_the_source():
    meter, quote = Meter(), {"quote": {"type": "string", "x-quote": True}}
    written = await reply(LocalChat(NAME), request(YEAR | quote), meter)
    assert written["year"] == 1988
    assert written["quote"].strip().casefold() in SOURCE.casefold()
    assert meter.input_tokens > meter.output_tokens > 5


async def test_closing_the_stream_stops_the_model(chat):
    meter = Meter()
    async with aclosing(chat.stream(request(ENDLESS), meter)) as chunks:
        await anext(chunks)
    await reply(chat, request(YEAR))  # Its turn comes only when the first reply has stopped.
    assert meter.output_tokens < 1000


async def test_replies_take_turns_and_a_cancelled_one_never_starts(chat):
    meters, ended = [Meter() for _ in range(3)], []
    tasks = [asyncio.create_task(reply(chat, request(YEAR), meter)) for meter in meters]
    for task in tasks:
        task.add_done_callback(ended.append)
    await asyncio.sleep(0)
    tasks[1].cancel()
    assert await tasks[2] == await tasks[0]
    assert ended == [tasks[1], tasks[0], tasks[2]]
    assert meters[1] == Meter()


async def test_a_prompt_past_the_context_is_refused(chat):
    with pytest.raises(InputError, match="holds 4096"):
        await reply(chat, request(YEAR, "word " * 900))


async def test_a_folder_loads_once_and_quietly(chat, capfd):
    assert 1000 <= (await reply(chat, request(YEAR)))["year"] <= 2999
    events = []
    with listening(events.append):
        await reply(chat, request(YEAR))
    assert events == []
    assert capfd.readouterr() == ("", "")


async def test_warming_up_loads_only_what_is_on_disk(tiny_model, monkeypatch):
    loaded = []
    monkeypatch.setattr(loading, "load", loaded.append)
    for expected in ([], [str(tiny_model)]):
        chat = LocalChat(str(tiny_model))
        chat.warm_up()
        chat._worker.shutdown()
        assert loaded == expected
        loading.graph_folder(str(tiny_model))


async def test_worked_examples_are_stored_and_what_users_say_is_not(chat, own_models):
    asked = HumanMessage("When?")
    await reply(chat, request(YEAR, earlier=[asked, AIMessage("In 1901.")]))
    assert not list(own_models.glob("openings*/*"))
    for question in ("And the tower?", "Really?"):
        await reply(chat, request(YEAR, question, [asked, example_reply("In 1492.")]))
    assert len(list(own_models.glob("openings*/*"))) == 1


async def test_a_model_that_is_not_for_chat_is_refused(chat, tiny_model):
    save_tokenizer(tiny_model, template=None)
    with pytest.raises(ModelError, match=r"cannot be loaded: .*no chat template"):
        await reply(chat, request(YEAR))


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "gpu"), [("granite", False), ("llama", True)])
async def test_torch_runs_other_architectures_and_any_on_a_gpu(
    tiny_model, own_models, monkeypatch, kind, gpu
):
    monkeypatch.setattr(loading, "_has_gpu", lambda: gpu)
    save_tiny_decoder(tiny_model, model_type=kind)
    assert 1000 <= (await reply(LocalChat(str(tiny_model)), request(YEAR)))["year"] <= 2999
    assert not list(own_models.rglob("*.onnx"))


LEFT_RUNNING = """
import asyncio, atexit, sys
from groundwire.models.embedded import LocalChat
from groundwire.models.protocols import Meter

chat, meter = LocalChat(sys.argv[1]), Meter()
assert "onnxruntime" not in sys.modules
from tests.local.test_chat import ENDLESS, request
atexit.register(lambda: print(meter.output_tokens, *sys.modules))
chunks, loop = chat.stream(request(ENDLESS), meter), asyncio.new_event_loop()
loop.run_until_complete(anext(chunks))
"""


def test_a_reply_imports_no_torch_and_does_not_hold_up_the_exit(tiny_model, pytestconfig):
    command = [sys.executable, "-c", LEFT_RUNNING, str(tiny_model)]
    written, *modules = subprocess.check_output(command, cwd=pytestconfig.rootpath).split()
    assert 0 < int(written) < 1000
    assert {b"torch", b"transformers"}.isdisjoint(modules)
