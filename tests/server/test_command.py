"""`groundwire serve`, as its operator runs it."""

import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import httpx
import pytest
from click.testing import CliRunner

from groundwire.cli import main
from tests.standins.chat import Say
from tests.standins.service import serving_command, until
from tests.standins.world import QUESTION, answer


@pytest.fixture
def refused(monkeypatch):
    for whole_process in ("serving.logging", "serve.gc", "serve.sys"):
        monkeypatch.setattr(f"groundwire.cli.{whole_process}", Mock())

    def run(*arguments):
        result = CliRunner().invoke(main, ["serve", *arguments])
        assert result.exit_code == 2
        return result.stderr

    return run


def test_another_address_needs_a_token(refused, monkeypatch):
    monkeypatch.setattr("groundwire.server.listening.listen", pytest.fail)
    assert "Set GROUNDWIRE_TOKEN" in refused("--host", "0.0.0.0")


def test_what_is_wrong_is_said_at_the_start(refused):
    assert "missing" in refused("--docs", "missing")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in refused("--port", str(taken.getsockname()[1]))


def test_a_missing_extra_is_named(refused, monkeypatch):
    monkeypatch.setattr("groundwire.cli.serving.find_spec", lambda name: None)
    assert "groundwire[serve]" in refused()


@pytest.mark.skipif(sys.platform == "win32", reason="It has no SIGTERM.")
def test_a_shutdown_lets_questions_finish_and_the_log_names_each(world, tmp_path):
    world.say(answer=lambda call: Say(answer("634 m"), delay=1))
    call = {"name": "ask", "arguments": {"question": QUESTION}}
    requests = {
        "/ask": {"question": QUESTION},
        "/mcp": {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
    }
    with (
        (tmp_path / "log").open("w") as log,
        serving_command(world.settings(), log) as (address, process),
        ThreadPoolExecutor() as pool,
    ):
        assert address.startswith("http://127.0.0.1:")
        asking = [
            pool.submit(httpx.post, address + path, json=body, timeout=60)
            for path, body in requests.items()
        ]
        until(lambda: len(world.calls()) == 2)
        process.send_signal(signal.SIGTERM)
        process.wait(30)
    plain, mcp = (each.result() for each in asking)
    assert (plain.json()["output"], '"output":"634 m"' in mcp.text) == ("634 m", True)
    lines = (tmp_path / "log").read_text()
    assert f"[{plain.headers['X-Request-Id']}] POST '/ask' 200" in lines
    assert f"[{mcp.headers['X-Request-Id']}] MCP ask done" in lines
