"""Fit the local verifier's weights: one logistic regression for each kind of trial.

Run as `python -m scripts.fit_verifier DATA --fields FOLDER`, with the folders that
benchmarks/claim_sets.py describes. It sees only the part of each set that is meant for fitting.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.claim_sets import Example, all_examples
from groundwire.verification.local import examine
from groundwire.verification.local.findings import WEIGHTS, Finding, Signals
from groundwire.verification.local.inquiry import Inquiry

DECAY = 0.3
# Most of a record's values are right, and so are most sentences that a writer gives as an answer.
WORTH_OF_RIGHT = {"field": 1.7, "member": 3.0, "relevance": 3.0}

# A signal counts only in its own direction, so that no chance pattern in the data turns it round.
AGAINST = re.compile(
    "contradicted|against|doubted|swapped|answerable|rival_.*|.*_(missing|absent|broken)"
)

Row = tuple[str, bool, Signals]


def findings(example: Example) -> list[Finding]:
    assertions = example.assertions()
    inquiry = Inquiry(assertions, example.sources)
    return [examine(each, inquiry) for each in assertions if example.labels(each.path)]


def fit_all(found: Iterable[tuple[Example, Finding]]) -> dict[str, dict[str, float]]:
    rows: dict[str, list[Row]] = defaultdict(list)
    for example, finding in found:
        for trial in finding.trials:
            # A sentence beside the question is true, and a false one may be to the point.
            beside = example.kind == "beside"
            if trial.kind == "statement" and example.group == "clapnq":
                continue  # These are copied from their source.
            if example.right or beside == (trial.kind == "relevance"):
                rows[trial.kind].append((example.group, example.right, trial.signals))
    return {kind: fit(rows[kind], WORTH_OF_RIGHT.get(kind, 1)) for kind in sorted(rows)}


def fit(rows: list[Row], worth_of_right: float) -> dict[str, float]:
    """Right and wrong count alike in a set, and sets by their sizes' roots."""
    names = ["bias", *rows[0][2]]
    x = np.array([[1, *signals.values()] for *_, signals in rows], float)
    y = np.array([right for _, right, _ in rows], float)
    counts, sizes = Counter(row[:2] for row in rows), Counter(row[0] for row in rows)
    share = np.array([sizes[group] ** 0.5 / counts[group, right] for group, right, _ in rows])
    share[y == 1] *= worth_of_right * share[y == 0].sum() / share[y == 1].sum()
    share *= len(rows) / share.sum()
    signs = np.array([0, *(-1 if AGAINST.fullmatch(name) else 1 for name in names[1:])])
    while ((weights := _newton(x, y, share)) * signs).min() < 0:
        x[:, (weights * signs).argmin()] = 0
    return dict(zip(names, (weights.round(2) + 0).tolist(), strict=True))


def _newton(x: np.ndarray, y: np.ndarray, share: np.ndarray) -> np.ndarray:
    decay = np.diag([1e-6] + [DECAY] * (x.shape[1] - 1))
    weights = np.zeros(x.shape[1])
    for _ in range(25):
        p = 1 / (1 + np.exp(-x @ weights))
        slope = x.T @ (share * (p - y)) + decay @ weights
        weights -= np.linalg.solve((x.T * share * p * (1 - p)) @ x + decay, slope)
    return weights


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
