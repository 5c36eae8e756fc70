import pytest

from groundwire.runtime.events import listening
from groundwire.search import pages


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(pages, "FIRST_PAUSE_SECONDS", 0.001)


@pytest.fixture
def warnings():
    heard = []
    with listening(lambda event: event["type"] == "warning" and heard.append(event["message"])):
        yield heard
