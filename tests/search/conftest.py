import pytest

from groundwire.backends.search import pages
from groundwire.schemas.events import listening


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(pages, "FIRST_PAUSE_SECONDS", 0.001)


@pytest.fixture
def warnings():
    heard = []
    with listening(lambda event: event["type"] == "warning" and heard.append(event["message"])):
        yield heard
