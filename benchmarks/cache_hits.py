"""How often the cache takes one question of a labelled pair for the other.

python -m benchmarks.cache_hits PAIRS.jsonl... [--half report|tune] [--most N]

A line has `a`, `b` and `same`. The rule was tuned on the first, third, ... line of each file.
"""

import argparse
import json
from pathlib import Path

from groundwire.accounting import Usage
from groundwire.backends import Backends
from groundwire.cache.rewording import same_question, worth_asking
from groundwire.cache.words import wording
from groundwire.generation.side_calls import SideCalls
from groundwire.models.embedder import open_embedder
from groundwire.planning.judges import ModelJudge
from groundwire.runtime.loop import run_sync
from groundwire.schemas.settings import DEFAULT_EMBEDDER, load_settings

RULES = ("with entailment", "without", "a model that always confirms", "a cosine of 0.9")


def verdicts(stored, asked, judge):
    embedder, repeated = open_embedder(DEFAULT_EMBEDDER), wording(stored) == wording(asked)
    cosine = float(embedder.embed([stored])[0] @ embedder.embed([asked])[0])
    seen = cosine if embedder.reads(stored) and embedder.reads(asked) else 0
    hits = (same_question(asked, stored, seen, by_entailment=used) for used in (True, False))
    entailed, by_words = (repeated or hit for hit in hits)
    offered = worth_asking(asked, stored, seen)
    shared = entailed, by_words, by_words or offered, cosine >= 0.9
    if judge is None:
        return shared
    verdict = offered and not by_words and run_sync(judge.verdict(asked, Usage(), [stored]))
    return *shared, by_words or bool(verdict and verdict.same_as)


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
    parser.add_argument("--judge", nargs=2, metavar=("URL", "MODEL"), help="a real one to confirm")
    options, judge = parser.parse_args(), None
    if options.judge:
        settings = load_settings(base_url=options.judge[0], model=options.judge[1])
        judge = ModelJudge(SideCalls(Backends(settings).chat, settings))
    for file in options.files:
        lines = file.read_text("utf-8").splitlines()[options.half == "report" :: 2]
        pairs = [json.loads(line) for line in lines[: options.most]]
        print(file)
        for same, label in ((True, "same"), (False, "different")):
            rows = [verdicts(pair["a"], pair["b"], judge) for pair in pairs if pair["same"] == same]
            shares = map(share, zip(*rows, strict=True))
            print(
                f"  {len(rows)} {label}:",
                "; ".join(map("{} {}".format, (*RULES, "the judge"), shares)),
            )


if __name__ == "__main__":
    main()
