"""Heavy work stops with its caller, and holds up no light work. Nothing here is timed."""

import asyncio
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from groundwire import verify
from groundwire.retrieval import cut_documents
from groundwire.runtime.sharing import sharing, stir
from groundwire.runtime.threads import Abandoned, checkpoint, in_thread
from groundwire.server.limits import Limits
from groundwire.verification import evidence, mentions
from tests.standins.long_inputs import long_verification
from tests.standins.service import until
from tests.standins.world import QUESTION, QUOTE, answer

FORM = {"question": QUESTION, "schema": json.dumps({"type": "integer"})}


@pytest.mark.parametrize(("running", "long_files"), [(None, 40), (2, 2)])
def test_long_files_take_neither_all_threads_nor_all_turns(
    world, serve, monkeypatch, running, long_files
):
    reading, released, read = [], threading.Event(), cut_documents.read_document

    def slowly(path, *rest):
        if path.name == "long.txt":
            reading.append(path)
            released.wait(30)
            path.write_text(QUOTE)
        return read(path, *rest)

    def upload(name, text):
        return client.post("/extract", data=FORM, files={"files": (name, text)})

    monkeypatch.setattr(cut_documents, "read_document", slowly)
    world.say(answer=lambda call: answer(634))
    client = serve(Limits(running=running))
    with ThreadPoolExecutor(long_files) as clients:
        try:
            long = [clients.submit(upload, "long.txt", QUOTE * 9000) for _ in range(long_files)]
            until(lambda: len(reading) == long_files)
            assert upload("short.txt", QUOTE).json()["output"] == 634
            assert not any(each.done() for each in long)
        finally:
            released.set()


@pytest.mark.parametrize("ending", ["timeout", "hang up"])
def test_a_verification_stops_with_its_caller(client, monkeypatch, ending):
    stopped, lines_of = threading.Event(), evidence._lines_of

    def endless(text):
        try:
            for _ in range(2000):
                time.sleep(0.01)
                yield next(lines_of(text))
        except (GeneratorExit, Abandoned):
            stopped.set()
            raise

    monkeypatch.setattr(evidence, "_lines_of", endless)
    body = {"value": [634], "sources": [QUOTE]}
    if ending == "timeout":
        assert client.post("/verify", json=body | {"timeout": 0.3}).status_code == 504
    else:
        with pytest.raises(httpx.ReadTimeout):
            client.post("/verify", json=body, timeout=0.5)
    assert stopped.wait(10)


def test_a_claim_reads_only_the_lines_that_may_have_its_value(world, monkeypatch):
    compared, stating = [], mentions.stating
    monkeypatch.setattr(mentions, "stating", lambda *pair: compared.append(1) or stating(*pair))
    body = long_verification(100, 3000)
    claims = verify(body["value"], body["sources"], **world.chat.settings)
    assert {claim.verdict for claim in claims} == {"supported"}
    assert len(compared) < 10 * len(claims)


async def test_heavy_work_pauses_for_light_work_but_is_not_starved():
    steps, ended = [], threading.Event()

    def compute():
        while not ended.is_set():
            sum(range(10_000))
            checkpoint()
            steps.append(time.thread_time())

    async def heavy():
        with sharing():
            await in_thread(compute)

    working = asyncio.create_task(heavy())
    await asyncio.to_thread(until, lambda: steps and steps[-1] - steps[0] > 0.3)
    went_on = []
    with sharing():
        for _ in range(150):
            before = len(steps)
            stir()
            await asyncio.sleep(0.005)
            went_on.append(len(steps) > before)
    ended.set()
    await working
    assert any(went_on[20:]) and went_on.count(False) > len(went_on) / 3
