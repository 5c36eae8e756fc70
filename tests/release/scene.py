"""The questions and replies that the stored data was written with, and is read with again."""

import json
import re
import zlib
from pathlib import Path

from langgraph.checkpoint.memory import InMemorySaver

from tests.standins.search import page
from tests.standins.world import answer, verdicts

DATA = Path(__file__).parent / "data"
TEMPLATE = "When was {company} founded?"
FOUNDING = {
    "type": "object",
    "properties": {"year": {"type": "integer"}},
    "required": ["year"],
}
PAUSES = "cache_lookup split search cache_store rerank generate validate resolve".split()  # noqa: SIM905
THREAD = {"configurable": {"thread_id": "1"}}
TRAINING = {"questions": 12, "negatives": 1, "concurrency": 1}


class Words:
    """A bag of words, in the shape of LangChain's embeddings."""

    model = "words"

    def embed_documents(self, texts):
        rows = [[0.0] * 32 for _ in texts]
        for row, text in zip(rows, texts, strict=True):
            for word in re.findall(r"\w+", text.lower()):
                row[zlib.crc32(word.encode()) % 32] += 1
        return rows


def know_firms(world):
    """Firm0 was founded in 1900 and so on, but nothing is known of Firm1."""

    def pages(query):
        number = re.search(r"Firm(\d)", query)[1]
        text = f"Firm{number} was founded in 190{number}."
        return [] if number == "1" else [page(text, f"https://firms.example/{number}")]

    def reply(call):
        found = re.search(r"Firm\d was founded in (\d+)\.", call.prompt)
        return answer({"year": int(found[1])}, found[0])

    world.search.results, world.replies["answer"] = pages, reply


def write_question(call):
    passage = call.prompt.rpartition("Passage: ")[2].splitlines()[0]
    return {"question": "How do {} and {} affect {} in {}?".format(*passage.split()[::5])}


def flags(settings):
    return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]


def restored(path):
    """A checkpointer that holds the last checkpoint of a stored thread."""
    saver = InMemorySaver()
    stored = saver.serde.loads_typed(("msgpack", path.read_bytes()))
    checkpoint, metadata = stored
    place = {"configurable": THREAD["configurable"] | {"checkpoint_ns": ""}}
    saver.put(place, checkpoint, metadata, checkpoint["channel_versions"])
    return saver


def json_lines(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


# What the second release's data was written with.
SECOND = DATA / "593fc69"
SECOND_PAUSES = [*PAUSES[:-1], "verify", "resolve"]
TOWER = {
    "type": "object",
    "properties": {
        "height_m": {"type": "integer", "description": "To the tip"},
        "opened": {"type": ["string", "null"], "format": "date"},
        "floors": {"type": ["integer", "null"]},
        "owner": {"type": ["object", "null"], "properties": {"name": {"type": "string"}}},
        "uses": {"type": "array", "items": {"type": "string"}},
        "cost": {"anyOf": [{"$ref": "#/$defs/Amount"}, {"type": "null"}]},
    },
    "required": ["height_m"],
    "$defs": {"Amount": {"type": "number", "description": "In yen"}},
}


def know_the_tower(world):
    """The writer invents the floors, and the verifier refutes them."""
    written = answer({"height_m": 634, "opened": "2012-05-22", "floors": 22})
    world.replies |= {"answer": lambda _: written, "verify": verdicts(22)}
    return {"verifier": "model", "retries": 0, "hops": 1}
