"""What ten times the fields, citations, or quotes and sources cost, in CPU time.

python -m benchmarks.validator_scaling reply|ask

`reply` reads 4-byte chunks through `Reply`, cites the quotes and builds the object. `ask` is a
whole question, unverified, with a scripted model. Each figure is the best of a few new replies.
"""

import argparse
import gc
import json
import random
import time
from functools import partial

from langchain_core.documents import Document
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.retrievers import BaseRetriever

from groundwire import Cited, ask
from groundwire.generation.building import build
from groundwire.generation.citing import located
from groundwire.generation.forms import form_for
from groundwire.generation.target import Target
from groundwire.validator import Reply

QUOTES_PER_SOURCE = 20


def sentence(rng):
    words = ("".join(rng.choices("etaoinshrdlcumw", k=rng.randint(2, 9))) for _ in range(12))
    return " ".join(words).capitalize() + "."


def fields(count, rng, closed=False):
    keys = [f"field_{number}_{rng.randrange(1000)}" for number in range(count)]
    properties = {key: {"type": "integer"} for key in keys}
    schema = {"type": "object", "properties": properties, "required": keys}
    text = sentence(rng)
    reply = {"answer": dict.fromkeys(keys, 7), "evidence": [text]}
    return schema | ({"additionalProperties": False} if closed else {}), reply, [text]


def citations(count, rng, sources=8):
    passages = [[sentence(rng) for _ in range(10)] for _ in range(sources)]
    cited = [{"quote": rng.choice(rng.choice(passages)), "value": n} for n in range(count)]
    return list[Cited[int]], {"answer": cited}, [" ".join(passage) for passage in passages]


def quotes_and_sources(count, rng):
    return citations(count, rng, count // QUOTES_PER_SOURCE)


CASES = {
    "Required fields": (fields, (30, 300, 3000)),
    "Required fields, no others allowed": (partial(fields, closed=True), (30, 300, 3000)),
    "Citations of 8 sources": (citations, (20, 200, 2000)),
    "Quotes, with a source for every 20": (quotes_and_sources, (20, 200, 2000)),
}


def through_reply(schema, document, texts):
    sources = [{"url": f"https://example.com/{n}", "text": text} for n, text in enumerate(texts)]
    target = Target(schema)
    form = form_for(target, {}, sourced=True)
    began = time.process_time()
    reply, data = Reply(form.compiled, texts), document.encode()
    for at in range(0, len(data), 4):
        reply.feed(data[at : at + 4])
    reply.finish()
    build(form.answer_in(document), located(reply.quotes, data, sources), target, sources, {})
    return time.process_time() - began


class Fixed(BaseRetriever):
    texts: list[str]

    def _get_relevant_documents(self, query):
        numbered = enumerate(self.texts)
        return [Document(t, metadata={"source": f"https://example.com/{n}"}) for n, t in numbered]


def through_ask(schema, document, texts):
    settings = {"retrieve": "always", "subquestions": 0, "cache": "off", "reranker": "off"}
    settings |= {"strategy": "prompt", "search": Fixed(texts=texts), "top_n": 100}
    settings |= {"verifier": "off", "context_tokens": 10**6}
    model = GenericFakeChatModel(messages=iter([document]))
    began = time.process_time()
    result = ask("What are the numbers?", schema, model=model, **settings)
    if result.status != "answered":
        raise RuntimeError(result.text)
    return time.process_time() - began


def best(path, make, counts, rounds):
    """The sizes take turns, so that a busy spell does not fall on one of them."""
    rng = random.Random(0)

    def milliseconds(count):
        schema, reply, texts = make(count, rng)
        return path(schema, json.dumps(reply), texts) * 1e3

    turns = [[milliseconds(count) for count in counts] for _ in range(rounds)]
    return map(min, zip(*turns, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", choices=["reply", "ask"])
    path, rounds = (through_ask, 2) if parser.parse_args().path == "ask" else (through_reply, 5)
    best(path, citations, [1], 1)
    gc.freeze()  # Or a pass over all that was imported falls on whichever run is longest.
    for name, (make, counts) in CASES.items():
        small, middle, large = best(path, make, counts, rounds)
        times = f"{small:.1f}, {middle:.1f}, {large:.1f} ms"
        ratios = f"{middle / small:.1f}, {large / middle:.1f}"
        print(f"| {name} | {counts} | {times} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
