"""Work in threads stops when its caller has left, and before the process does."""

import asyncio
import subprocess
import sys
import threading

import pytest
from filelock import FileLock

from groundwire.retrieval import cut_documents, open_search
from groundwire.runtime.threads import checkpoint, holding, in_thread
from groundwire.schemas.settings import Settings


async def cancel_once(started, work):
    task = asyncio.ensure_future(work)
    await asyncio.to_thread(started.wait, 10)
    task.cancel()
    await asyncio.wait([task])


async def test_indexing_ends_with_its_question(tmp_path, monkeypatch):
    for number in range(20):
        (tmp_path / f"{number}.txt").write_text(f"Note {number}.")
    started, cancelled, read, opened = (
        threading.Event(),
        threading.Event(),
        cut_documents.read_document,
        [],
    )

    def slowly(path, *rest):
        opened.append(path)
        started.set()
        cancelled.wait(10)
        return read(path, *rest)

    monkeypatch.setattr(cut_documents, "read_document", slowly)
    search = open_search(Settings(docs=tmp_path))
    await cancel_once(started, search.scope())
    cancelled.set()
    await asyncio.get_running_loop().shutdown_default_executor()
    assert len(opened) == 1


@pytest.mark.parametrize("make", [threading.Lock, lambda: FileLock("lock")])
async def test_the_wait_for_a_lock_ends_too(make):
    lock, started, entered = make(), threading.Event(), []

    def work():
        started.set()
        with holding(lock):
            entered.append(True)

    with lock:
        await cancel_once(started, in_thread(work))
        await asyncio.get_running_loop().shutdown_default_executor()
    assert entered == []
    checkpoint()  # The caller's own work goes on.


PROGRAM = """
import threading, time
from groundwire.cache import open_cache
from groundwire.schemas.settings import Settings

class Slow:
    def embed_documents(self, texts):
        if len(texts) > 1:
            started.set()
            threading.main_thread().join()
            time.sleep(0.2)
            print("step", flush=True)
        return [[1, len(text)] for text in texts]

started, cache = threading.Event(), open_cache(Settings(cache="cache.db", embedder=Slow()))
found = [{"url": "u", "title": "", "text": str(n), "retrieved_at": time.time()} for n in range(99)]
threading.Thread(target=cache.store, args=("Q?", "web", "days", found), daemon=True).start()
started.wait()
"""


def test_the_cache_finishes_one_step_as_the_process_ends():
    ended = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "step\n", "")
