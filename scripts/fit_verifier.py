"""Fit the local verifier's weights: one logistic regression for each of its tests.

Run as `python -m scripts.fit_verifier DATA --fields FOLDER`, with the folders that
benchmarks/claim_sets.py describes. It sees only the part of each set that is meant for fitting.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.claim_sets import Example, all_examples
from groundwire.claims.evidence import Evidence
from groundwire.claims.local import WEIGHTS
from groundwire.claims.signals import Examiner, Finding, Signals

DECAY = 1.0
# A sentence that answers is lost at a higher cost than one beside the question is kept.
WORTH_OF_RIGHT = {"relevance": 3.0}

Row = tuple[str, bool, Signals]


def findings(example: Example) -> list[Finding]:
    assertions = example.assertions()
    examiner = Examiner(assertions, Evidence(example.sources))
    return [examiner.examine(each) for each in assertions if example.labels(each.path)]


def fit_all(found: Iterable[tuple[Example, Finding]]) -> dict[str, dict[str, float]]:
    rows: dict[str, list[Row]] = defaultdict(list)
    for example, finding in found:
        for test, signals in finding.tests.items():
            # A sentence beside the question is true, and a false one may be to the point.
            beside = example.kind == "beside"
            if test == "statement" and example.group in ("clapnq", "xquad"):
                continue  # These are copied from their source.
            if example.right or beside == (test == "relevance"):
                rows[test].append((example.group, example.right, signals))
    return {test: fit(rows[test], WORTH_OF_RIGHT.get(test, 1)) for test in sorted(rows)}


def fit(rows: list[Row], worth_of_right: float) -> dict[str, float]:
    """Newton's method. Right and wrong count alike in a set, and sets by their sizes' roots."""
    names = ["bias", *rows[0][2]]
    x = np.array([[1, *signals.values()] for *_, signals in rows], float)
    y = np.array([right for _, right, _ in rows], float)
    counts, sizes = Counter(row[:2] for row in rows), Counter(row[0] for row in rows)
    share = np.array([sizes[group] ** 0.5 / counts[group, right] for group, right, _ in rows])
    share[y == 1] *= worth_of_right * share[y == 0].sum() / share[y == 1].sum()
    share *= len(rows) / share.sum()
    decay = np.diag([1e-6] + [DECAY] * (len(names) - 1))
    weights = np.zeros(len(names))
    for _ in range(25):
        p = 1 / (1 + np.exp(-x @ weights))
        slope = x.T @ (share * (p - y)) + decay @ weights
        weights -= np.linalg.solve((x.T * share * p * (1 - p)) @ x + decay, slope)
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fields", type=Path, required=True)
    options = parser.parse_args()
    examples = [each for each in all_examples(options.data, options.fields) if each.fitted]
    weights = fit_all((each, finding) for each in examples for finding in findings(each))
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
