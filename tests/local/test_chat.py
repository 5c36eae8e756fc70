"""The embedded backend on a real, very small chat model."""

import asyncio
import json
import shutil
import subprocess
import sys
from contextlib import aclosing

import pytest
from langchain_core.messages import HumanMessage, SystemMessage

from groundwire.errors import InputError, ModelError, SettingsError
from groundwire.models.embedded import LocalChat
from groundwire.models.embedded import chat as chat_module
from groundwire.models.hub import weights_folder
from groundwire.models.protocols import ChatRequest, Meter
from groundwire.runtime.events import listening
from groundwire.validator import compile_schema

pytestmark = pytest.mark.slow

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
SOURCE = "The Île de Ré bridge opened in 1988."
YEAR = {"year": {"type": "integer", "minimum": 1000, "maximum": 2999}}
ENDLESS = {"story": {"type": "string", "minLength": 1500}}


def request(fields, text=f"{SOURCE} When did it open?"):
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    messages = [SystemMessage("Be brief."), HumanMessage(text)]
    return ChatRequest(messages, schema, compile_schema(schema), 2000, [SOURCE])


async def reply(chat, asked, meter=None):
    return json.loads(b"".join([chunk async for chunk in chat.stream(asked, meter or Meter())]))


@pytest.fixture(scope="module")
def chat():
    return LocalChat(NAME)


@pytest.fixture
def folder(tmp_path):
    """The model as a user's own folder, whose small files a test may change."""
    for file in weights_folder(NAME).iterdir():
        if file.suffix == ".safetensors":
            (tmp_path / file.name).symlink_to(file)
        elif file.is_file():
            shutil.copyfile(file, tmp_path / file.name)
    return tmp_path


async def test_it_reads_the_prompt_and_quotes_the_source(chat):
    meter, quote = Meter(), {"quote": {"type": "string", "x-quote": True}}
    written = await reply(chat, request(YEAR | quote), meter)
    assert written["year"] == 1988
    assert written["quote"].strip().casefold() in SOURCE.casefold()
    assert meter.input_tokens > meter.output_tokens > 5


async def test_closing_the_stream_stops_the_model(chat):
    meter = Meter()
    async with aclosing(chat.stream(request(ENDLESS), meter)) as chunks:
        await anext(chunks)
    await reply(chat, request(YEAR))  # Its turn comes only when the first reply has stopped.
    assert meter.output_tokens < 50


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
    with pytest.raises(InputError, match="holds 8192"):
        await reply(chat, request(YEAR, "word " * 9000))


async def test_a_folder_loads_once_and_quietly_even_with_no_system_role(folder, capfd):
    (folder / "chat_template.jinja").write_text(
        "{% for m in messages %}{% if m.role == 'system' %}{{ raise_exception('no') }}{% endif %}"
        "<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n"
    )
    chat, events = LocalChat(str(folder)), []
    with listening(events.append):
        for _ in range(2):
            assert 1000 <= (await reply(chat, request(YEAR)))["year"] <= 2999
    assert [event["type"] for event in events] == ["loading"]
    assert capfd.readouterr() == ("", "")


async def test_a_model_that_is_not_for_chat_is_refused(folder):
    settings = json.loads((folder / "tokenizer_config.json").read_text())
    (folder / "tokenizer_config.json").write_text(json.dumps(settings | {"chat_template": None}))
    with pytest.raises(ModelError, match=r"cannot be loaded: .*no chat template"):
        await reply(LocalChat(str(folder)), request(YEAR))


async def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(chat_module, "find_spec", lambda name: None)
    with pytest.raises(SettingsError, match=r"groundwire\[local\]"):
        await reply(LocalChat(NAME), request(YEAR))


def test_nothing_heavy_is_imported_before_first_use():
    code = "import sys, groundwire.models.embedded as m; m.LocalChat('x'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "groundwire.models.embedded" in modules
    assert {"torch", "transformers"}.isdisjoint(modules)
