"""Every test runs in an empty folder, with no keys, no stored data and no default service."""

import os
import re
import sys
from datetime import UTC, datetime, timedelta

import pytest
from huggingface_hub import constants as hub

from groundwire.runtime import clock as clock_module
from groundwire.runtime.folders import models_folder
from tests.standins.world import running_world

NOWHERE = "http://127.0.0.1:9"
EXPORTED_MODELS = models_folder()

# Containers often turn bytecode off, and then each process here would compile LangGraph anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

if "PYTEST_XDIST_WORKER" in os.environ:
    # Torch takes every core, and its threads spin while they wait for one.
    os.environ.setdefault("OMP_NUM_THREADS", "1")


async def no_such_host(host):
    raise OSError(host)


@pytest.fixture(autouse=True)
def isolated(tmp_path, tmp_path_factory, monkeypatch):
    for name in list(os.environ):
        if re.match("GROUNDWIRE_(?!TEST_)|OPENAI_|WEAVIATE_|LANGSMITH_|.*_API_KEY", name):
            monkeypatch.delenv(name)
    # Tavily needs no key, so a test that forgot its stand-in would reach the real service.
    monkeypatch.setenv("GROUNDWIRE_SEARCH_URL", NOWHERE)
    # Stand-ins' results name hosts such as example.org, whose pages must never be asked for.
    monkeypatch.setenv("GROUNDWIRE_READ_PAGES", "false")
    monkeypatch.setattr("groundwire.retrieval.fetching.resolve", no_such_host)
    monkeypatch.setenv("HF_HOME", hub.HF_HOME)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.chdir(tmp_path)
    # Models are the one thing that tests share: exporting them takes long.
    EXPORTED_MODELS.mkdir(parents=True, exist_ok=True)
    if not models_folder().exists():
        models_folder().parent.mkdir(parents=True, exist_ok=True)
        models_folder().symlink_to(EXPORTED_MODELS)


class Clock:
    def __init__(self):
        self.time = datetime(2031, 3, 14, 12, tzinfo=UTC)

    def advance(self, **amount):
        self.time += timedelta(**amount)


@pytest.fixture
def clock(monkeypatch):
    stopped = Clock()
    monkeypatch.setattr(clock_module, "now", lambda: stopped.time)
    return stopped


@pytest.fixture
def world():
    with running_world() as running:
        yield running
