import json
import random
import re

import pytest

from tests.standins.chat import chat_server
from tests.standins.models import save_tiny_model

WORDS = re.findall(
    r"\w+",
    """acid basin cable delta ember fern glacier harbour island jungle kernel lantern meadow nickel
    orchard pebble quartz river saddle tunnel valley walnut yarn zinc anchor barley copper dune
    engine falcon granite hazel ivory jasper kettle lemon marble needle otter pepper rabbit silver
    timber velvet willow amber bishop candle dragon eagle forest garden hammer insect ladder""",
)


@pytest.fixture(scope="session")
def tiny_base(tmp_path_factory):
    from groundwire.models.export import export

    weights = save_tiny_model(tmp_path_factory.mktemp("weights"))
    folder = save_tiny_model(tmp_path_factory.mktemp("base"))
    export(weights, folder, "rerank")
    return folder


@pytest.fixture
def write_corpus(tmp_path):
    """Takes each discipline's number of documents. A document has six passages of random words."""

    def write(**documents):
        chance = random.Random(0)
        rows = [
            {
                "id": f"{discipline}-{document}-{place}",
                "title": f"{discipline} {document}",
                "discipline": discipline,
                "text": " ".join(chance.sample(WORDS, 20)) + ".",
            }
            for discipline, count in documents.items()
            for document in range(count)
            for place in range(6)
        ]
        path = tmp_path / "corpus.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write


@pytest.fixture
def chat():
    """Asks about four scattered words of each passage."""

    def ask(call):
        passage = call.prompt.rpartition("Passage: ")[2].splitlines()[0]
        return {"question": "How do {} and {} affect {} in {}?".format(*passage.split()[::5])}

    with chat_server(ask) as server:
        yield server
