import asyncio
import subprocess
import sys

from groundwire import generate
from groundwire.runtime.pacing import take_turn
from tests.standins.chat import chat_server
from tests.standins.socks import socks_proxy


def test_the_remote_client_is_imported_only_for_a_remote_model():
    code = (
        "import sys, groundwire.run, groundwire.graph;"
        "groundwire.run.prepare_run(groundwire.schemas.settings.load_settings(), int, {});"
        "print({'openai', 'langchain_openai', 'langchain'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_calls_in_turn_share_one_connection(monkeypatch):
    with socks_proxy() as proxy, chat_server(lambda _: {"answer": 1}) as server:
        for name, value in {"no_proxy": "", "http_proxy": "", "all_proxy": proxy.url}.items():
            monkeypatch.setenv(name, value)
        assert [generate("Go.", int, **server.settings) for _ in range(3)] == [1] * 3
    assert proxy.connections == 1


async def test_other_work_gets_turns_while_a_crowd_passes_in_order():
    passed, seen = [], []

    async def step(number):
        await take_turn()
        passed.append(number)

    crowd = [asyncio.create_task(step(number)) for number in range(100)]
    await asyncio.sleep(0)
    crowd[50].cancel()
    while len(passed) < 99:
        seen.append(len(passed))
        await asyncio.sleep(0)
    assert passed == [number for number in range(100) if number != 50]
    assert len(set(seen)) >= 20
