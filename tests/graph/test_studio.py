"""The graph under the real `langgraph dev`, with its check for blocking calls left on."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from langgraph_sdk import get_sync_client

from tests.standins.world import QUESTION, answer, running_world

pytestmark = pytest.mark.slow

PROJECT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    (folder / "langgraph.json").write_bytes((PROJECT / "langgraph.json").read_bytes())
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with running_world() as world, (folder / "log").open("w") as log:
        settings = world.settings(cache=folder / "cache.db", retries=1, retrieve="auto")
        settings |= {"reranker": "cross-encoder/ms-marco-MiniLM-L6-v2", "subquestions": 1}
        ours = "GROUNDWIRE_", "OPENAI_", "TAVILY_", "LANGSMITH_", "LANGCHAIN_"
        environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(ours)},
            **{f"GROUNDWIRE_{name.upper()}": str(value) for name, value in settings.items()},
            "LANGGRAPH_CLI_NO_ANALYTICS": "1",
            "LANGGRAPH_NO_VERSION_CHECK": "true",
            "LANGSMITH_TRACING": "false",
        }
        command = [Path(sys.executable).with_name("langgraph"), "dev", f"--port={port}"]
        command += ["--no-browser", "--no-reload"]
        with subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log) as dev:
            try:
                yield world, _client_when_up(f"http://127.0.0.1:{port}", dev, folder / "log")
            finally:
                dev.terminate()


def _client_when_up(url, process, log):
    for _ in range(600):
        assert process.poll() is None, log.read_text()
        try:
            httpx.get(f"{url}/ok").raise_for_status()
            return get_sync_client(url=url, api_key=None)
        except httpx.HTTPError:
            time.sleep(0.2)
    pytest.fail(log.read_text())


def test_studio_gets_a_settings_form_and_chat_input(served):
    _, client = served
    schemas = client.assistants.get_schemas(client.assistants.search()[0]["assistant_id"])
    form = set(schemas["context_schema"]["properties"])
    assert {"model", "top_n", "retrieve", "output_schema"} <= form
    assert not form & {"base_url", "docs", "cache", "reranker", "api_key", "resources"}
    assert {"messages", "question"} == set(schemas["input_schema"]["properties"])


def test_a_conversation_with_a_typed_follow_up(served):
    world, client = served
    alone = "When did the Tokyo Skytree open?"
    world.say(answer("634 m"), answer(2012, "opened on 22 May 2012"), rewrite=[{"question": alone}])
    thread = client.threads.create()["thread_id"]
    first = client.runs.wait(thread, "groundwire", input={"messages": [("user", QUESTION)]})
    assert (first["result"]["text"], first["result"]["warnings"]) == ("634 m [1]", [])
    second = client.runs.wait(
        thread,
        "groundwire",
        input={"question": "and when did it open?"},
        context={"output_schema": {"type": "integer"}},
    )
    assert (second["result"]["question"], second["result"]["output"]) == (alone, 2012)
    assert len(second["messages"]) == 4


def test_a_request_names_no_file_or_address_and_raises_no_limit(served, tmp_path):
    world, client = served
    (tmp_path / "private.md").write_text("The Tokyo Skytree's vault code is 1234.")
    world.chat.calls.clear()
    world.say(answer(1), answer(2))
    context = {"docs": str(tmp_path), "base_url": "http://127.0.0.1:9/v1", "retries": 9}
    with pytest.raises(Exception, match="No try gave a valid reply"):
        client.runs.wait(None, "groundwire", input={"question": QUESTION}, context=context)
    assert len(world.calls()) == 2
    assert "vault" not in json.dumps([call.body for call in world.chat.calls])
    with pytest.raises(Exception, match="operator"):
        context = {"model": f"local:{tmp_path}"}
        client.runs.wait(None, "groundwire", input={"question": QUESTION}, context=context)
