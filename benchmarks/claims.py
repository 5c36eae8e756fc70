"""How well the local verifier tells right claims from wrong ones, and at what cost.

Run as `python -m benchmarks.claims DATA [--fields FOLDER]`, with the folders that claim_sets.py
describes. It reports on the part of each set that the weights were not fitted to.
"""

import argparse
import asyncio
import resource
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.claim_sets import Example, all_examples
from groundwire.accounting import Usage
from groundwire.models.entailment import Entailment
from groundwire.models.reader import Reader
from groundwire.schemas.claims import Claim
from groundwire.verification.local import LocalVerifier

BINS = 10


async def measure(examples: list[Example]) -> str:
    started, made = time.process_time(), 0
    labelled: list[tuple[bool, Claim]] = []
    for example in examples:
        assertions = example.assertions()
        claims = await LocalVerifier().check(assertions, example.sources, Usage())
        labelled += [(example.right, claim) for claim in claims if example.labels(claim.path)]
        made += len(claims)
    right = np.array([label for label, _ in labelled])
    # An unchecked claim is kept, as one at the threshold is.
    chances = np.array([0.5 if c.confidence is None else c.confidence for _, c in labelled])
    kept = (chances[right] >= 0.5).mean()
    row = f"{right.sum():8}{(~right).sum():8}{kept:8.3f}"
    if right.all():
        row += " " * 24
    else:
        refused = (chances[~right] < 0.5).mean()
        bins = np.minimum((chances * BINS).astype(int), BINS - 1)
        error = np.abs(np.bincount(bins, chances - right)).sum() / len(right)
        row += f"{refused:8.3f}{(kept + refused) / 2:8.3f}{error:8.3f}"
    unchecked = sum(claim.verdict == "unchecked" for _, claim in labelled)
    return f"{row}{unchecked:10}{(time.process_time() - started) / made:8.3f}"


async def report(data: Path, fields: Path | None, only: list[str] | None, most: int) -> None:
    groups = defaultdict(list)
    for example in all_examples(data, fields):
        if not example.fitted and (not only or example.group in only):
            groups[example.group].append(example)
    Reader(), Entailment()  # Loading is not timed.
    print(f"{'':10}   right   wrong    kept refusedbalanced     ECE unchecked   CPU s")
    for group, examples in groups.items():
        print(f"{group:10}{await measure(examples[:: max(len(examples) // most, 1)])}", flush=True)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fields", type=Path)
    parser.add_argument("--only", nargs="+", metavar="SET")
    parser.add_argument("--most", type=int, default=10_000, help="About this many answers a set.")
    options = parser.parse_args()
    asyncio.run(report(options.data, options.fields, options.only, options.most))


if __name__ == "__main__":
    main()
