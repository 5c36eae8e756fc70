"""How often the cache takes one question of a labelled pair for the other.

python -m benchmarks.cache_hits PAIRS.jsonl... [--half report|tune] [--most N]

A line has `a`, `b` and `same`. The rule was tuned on the first, third, ... line of each file.
"""

import argparse
import json
from pathlib import Path

from groundwire.cache.rewording import same_question
from groundwire.cache.words import wording
from groundwire.models.embedder import open_embedder
from groundwire.schemas.settings import DEFAULT_EMBEDDER

RULES = ("with entailment", "without", "a cosine of 0.9")


def verdicts(stored, asked):
    embedder, repeated = open_embedder(DEFAULT_EMBEDDER), wording(stored) == wording(asked)
    cosine = float(embedder.embed([stored])[0] @ embedder.embed([asked])[0])
    seen = cosine if embedder.reads(stored) and embedder.reads(asked) else 0
    hits = (same_question(asked, stored, seen, by_entailment=used) for used in (True, False))
    return *(repeated or hit for hit in hits), cosine >= 0.9


def share(hits):
    """With Wilson's 95% interval."""
    count, rate, z = len(hits), sum(hits) / len(hits), 1.96
    middle = rate + z**2 / (2 * count)
    margin = z * (rate * (1 - rate) / count + z**2 / (4 * count**2)) ** 0.5
    low, high = (abs(middle + side * margin) / (1 + z**2 / count) for side in (-1, 1))
    return f"{rate:.1%} ({low:.1%} to {high:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--half", choices=["report", "tune"], default="report")
    parser.add_argument("--most", type=int, help="pairs to take from each file")
    options = parser.parse_args()
    for file in options.files:
        lines = file.read_text("utf-8").splitlines()[options.half == "report" :: 2]
        pairs = [json.loads(line) for line in lines[: options.most]]
        print(file)
        for same, label in ((True, "same"), (False, "different")):
            rows = [verdicts(pair["a"], pair["b"]) for pair in pairs if pair["same"] == same]
            shares = map(share, zip(*rows, strict=True))
            print(f"  {len(rows)} {label}:", "; ".join(map("{} {}".format, RULES, shares)))


if __name__ == "__main__":
    main()
