"""How often the cache takes one question of a labelled pair for the other.

python -m benchmarks.cache_hits PAIRS.jsonl... [--embedder NAME] [--half report|tune]

A line has `a`, `b` and `same`. The rules were tuned on the first, third, ... line of each file.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

from groundwire.cache import open_cache
from groundwire.models.embedder import open_embedder
from groundwire.schemas.settings import Settings

PLAIN_THRESHOLD = 0.90


def verdicts(pairs, embedder_name):
    """For each pair, whether the cache hits and whether a cosine threshold alone would."""
    embedder = open_embedder(embedder_name)
    with tempfile.TemporaryDirectory() as folder:
        cache = open_cache(Settings(cache=Path(folder, "cache.db"), embedder=embedder_name))
        evidence = [{"url": "", "title": "", "text": "x", "retrieved_at": time.time()}]
        for scope, pair in enumerate(pairs):
            cache.store(pair["a"], str(scope), "months", evidence)
            cosine = embedder.embed([pair["a"]])[0] @ embedder.embed([pair["b"]])[0]
            yield cache.lookup(pair["b"], str(scope)) is not None, cosine >= PLAIN_THRESHOLD
        cache.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--embedder", default=Settings().embedder)
    parser.add_argument("--half", choices=["report", "tune"], default="report")
    options = parser.parse_args()
    for file in options.files:
        lines = file.read_text("utf-8").splitlines()[options.half == "report" :: 2]
        pairs = [json.loads(line) for line in lines]
        judged = list(zip(pairs, verdicts(pairs, options.embedder), strict=True))
        print(file)
        for same, label in ((True, "same"), (False, "different")):
            hits = [hit for pair, hit in judged if pair["same"] == same]
            cache, plain = (sum(column) / len(hits) for column in zip(*hits, strict=True))
            print(f"  {len(hits)} {label} pairs: {cache:.1%} hit; by cosine alone {plain:.1%}")


if __name__ == "__main__":
    main()
