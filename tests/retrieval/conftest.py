import pytest

from groundwire.retrieval import pages
from groundwire.runtime.events import listening


class Topics:
    """Embeddings for which words of one group mean the same, and all others nothing."""

    GROUPS = (("holiday", "vacation"), ("physician", "doctor"))

    def __init__(self):
        self.seen = []

    def embed_documents(self, texts):
        self.seen += texts
        return [[sum(w in text.lower() for w in group) for group in self.GROUPS] for text in texts]


@pytest.fixture
def topics():
    return Topics()


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(pages, "FIRST_PAUSE_SECONDS", 0.001)


@pytest.fixture
def warnings():
    heard = []
    with listening(lambda event: event["type"] == "warning" and heard.append(event["message"])):
        yield heard
