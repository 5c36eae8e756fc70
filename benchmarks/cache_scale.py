"""Look-up time and memory at 10,000 and 100,000 snippets, beside the reranker's time.

python -m benchmarks.cache_scale SET_FOLDER [--weaviate ADDRESS]

The folder has corpus.jsonl and questions.jsonl. Embedding 100,000 texts would take an hour, so each
stored vector is a blend of three real ones. Both sizes and the reranker are timed in turns.
"""

import argparse
import json
import tempfile
import time
import tracemalloc
from collections import defaultdict
from pathlib import Path
from statistics import median
from uuid import uuid4

import numpy as np

from groundwire.cache import open_cache
from groundwire.cache.store import Record, record_id
from groundwire.models.embedder import open_embedder
from groundwire.models.reranker import open_reranker
from groundwire.schemas.settings import Settings, load_settings

PER_ENTRY = 20
NEIGHBOURS = 5
ROUNDS = 20
REAL_VECTORS = 300
SNIPPET_CHARACTERS = 400
SCOPE = "web"


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def blends(real, count, random):
    mixed = sum(w * real[random.integers(len(real), size=count)] for w in (1, 0.6, 0.4))
    return mixed / np.linalg.norm(mixed, axis=1, keepdims=True)


def snippets(texts, numbers, prefix=""):
    return [
        {
            "url": f"{prefix}{n}",
            "title": "",
            "text": texts[n % len(texts)],
            "retrieved_at": time.time(),
        }
        for n in numbers
    ]


def fill(cache, texts, questions, vectors, question_vectors):
    """All in one scope, which is the slowest case."""
    scope, batch = cache._narrow(SCOPE), []
    for number, question_vector in enumerate(question_vectors):
        numbers = range(number * PER_ENTRY, (number + 1) * PER_ENTRY)
        found, now = snippets(texts, numbers), time.time()
        question = f"{questions[number % len(questions)]} {number}"
        entry = {"question": question, "freshness": "days", "stored_at": now, "snippets": found}
        parts = [("entry", PER_ENTRY, entry, question_vector)]
        parts += [("snippet", 1, one, vectors[n]) for n, one in zip(numbers, found, strict=True)]
        for place, (kind, weight, body, vector) in enumerate(parts):
            key = record_id(kind, str(number), str(place))
            batch.append(
                Record(key, kind, scope, now, now + 86400, weight, json.dumps(body), vector)
            )
        if len(batch) > 300:
            cache._store.put(batch)
            batch = []
    if batch:
        cache._store.put(batch)


def timed(function, *arguments):
    start = time.perf_counter()
    outcome = function(*arguments)
    return (time.perf_counter() - start) * 1000, outcome


def look_up(cache, question):
    """The longest path: no exact repeat, then the search among questions and among snippets."""
    cache.lookup(question, SCOPE)
    return cache.nearest(question, SCOPE, "days", NEIGHBOURS)


def measure(locations, texts, questions):
    settings, random = load_settings(), np.random.default_rng(0)
    embedder, reranker = open_embedder(settings.embedder), open_reranker(settings.reranker)
    real, asked = embedder.embed(texts[:REAL_VECTORS]), embedder.embed(questions)
    caches, vectors, figures = {}, {}, defaultdict(list)
    for size, location in locations.items():
        own = Settings(**dict(settings) | {"cache": location, "cache_size": size})
        caches[size], vectors[size] = open_cache(own), blends(real, size, random)
        fill(
            caches[size], texts, questions, vectors[size], blends(asked, size // PER_ENTRY, random)
        )
        embedder.embed([questions[-1]])
        figures[size, "first look-up, ms"].append(timed(look_up, caches[size], questions[-1])[0])
        tracemalloc.start()
        another = open_cache(own)
        look_up(another, questions[-1])
        held, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        another.close()
        figures[size, "memory held, MB"], figures[size, "memory peak, MB"] = (
            [held / 1e6],
            [peak / 1e6],
        )

    for turn, question in enumerate(questions[:ROUNDS]):
        milliseconds, (vector,) = timed(embedder.embed, [question])
        figures["any", "embedding the question, ms"].append(milliseconds)
        shown = texts[turn * PER_ENTRY :][: PER_ENTRY + NEIGHBOURS]
        figures["any", "reranking a hit, ms"].append(timed(reranker.scores, question, shown)[0])
        for size, cache in caches.items():
            milliseconds, found = timed(look_up, cache, question)
            cache.settle()
            exact = set(np.argsort(-(vectors[size] @ vector))[:NEIGHBOURS])
            figures[size, "look-up, ms"].append(milliseconds)
            figures[size, "recall"] += [int(snippet["url"]) in exact for snippet in found]

    for turn, question in enumerate(questions[:5]):
        for size, cache in caches.items():
            found = snippets(texts, range(PER_ENTRY), prefix=f"new {turn} ")
            figures[size, "store, ms"].append(timed(cache.store, question, SCOPE, "days", found)[0])
            figures[size, "its upkeep, ms"].append(timed(cache.settle)[0])
    for (size, name), values in sorted(figures.items(), key=str):
        print(f"{size:>7} {name:<28} {(np.mean if name == 'recall' else median)(values):.2f}")
    return caches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--weaviate", help="weaviate://HOST:PORT?grpc=PORT")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    options = parser.parse_args()
    texts = [row["text"][:SNIPPET_CHARACTERS] for row in rows(options.folder / "corpus.jsonl")]
    questions = [row["question"] for row in rows(options.folder / "questions.jsonl")]
    with tempfile.TemporaryDirectory() as folder:
        names = {size: f"Benchmark{uuid4().hex}" for size in options.sizes}
        prefix = f"{options.weaviate}&collection=" if options.weaviate else f"{folder}/"
        caches = measure({size: prefix + name for size, name in names.items()}, texts, questions)
        for size, cache in caches.items():
            if options.weaviate:
                with cache._store._connection.use() as client:
                    client.collections.delete(names[size])
            else:
                print(f"{size:>7} file, MB {Path(folder, names[size]).stat().st_size / 1e6:.0f}")
            cache.close()


if __name__ == "__main__":
    main()
