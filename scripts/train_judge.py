"""Fit the embedded judge to the model-labelled questions in judge_examples/, one file a label.

Run as `python -m scripts.train_judge`. Prints a cross-validation and rewrites the weights.
"""

import json
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from groundwire.models.judge.classifier import (
    LABELS,
    VERSION,
    WEIGHTS,
    features,
    probabilities,
    verdict,
)

EXAMPLES = Path(__file__).with_name("judge_examples")
FOLDS = 5
STEPS = 3000
RATE = 2.0
DECAY = 3e-4


def read_examples() -> tuple[list[str], NDArray[np.int64]]:
    files = [(EXAMPLES / f"{label}.txt").read_text("utf-8").splitlines() for label in LABELS]
    labels = [label for label, lines in enumerate(files) for _ in lines]
    return [line for lines in files for line in lines], np.array(labels)


def fit(rows: NDArray[np.float64], labels: NDArray[np.int64]) -> NDArray[np.float64]:
    """Logistic regression by gradient descent, which has no randomness to seed."""
    wanted = np.eye(len(LABELS))[labels]
    weights = np.zeros((rows.shape[1], len(LABELS)))
    for _ in range(STEPS):
        slope = rows.T @ (probabilities(rows, weights) - wanted) / len(rows)
        weights -= RATE * (slope + DECAY * weights)
    return weights


def cross_validate(rows: NDArray[np.float64], labels: NDArray[np.int64]) -> None:
    outcomes: Counter[tuple[str, str]] = Counter()
    for fold in range(FOLDS):
        held = np.arange(len(rows)) % FOLDS == fold
        weights = fit(rows[~held], labels[~held])
        for label, chances in zip(labels[held], probabilities(rows[held], weights), strict=True):
            judged = verdict(chances)
            outcomes[LABELS[label], judged.freshness if judged.retrieve else "direct"] += 1
    for label in LABELS:
        print(f"{label:8}", *(f"{judged} {outcomes[label, judged]:<4}" for judged in LABELS))


def main() -> None:
    questions, labels = read_examples()
    rows = features(questions)
    cross_validate(rows, labels)
    weights = dict(zip(LABELS, fit(rows, labels).T.round(3).tolist(), strict=True))
    WEIGHTS.write_text(json.dumps({"version": VERSION, "weights": weights}) + "\n")


if __name__ == "__main__":
    main()
