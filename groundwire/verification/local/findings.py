"""What examining an assertion finds: named signals, which `weights.json` turns into a chance."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import exp, log
from pathlib import Path

from groundwire.documents.model import Cell
from groundwire.verification.evidence import Line
from groundwire.verification.mentions import Mention

Signals = dict[str, float]

WEIGHTS = Path(__file__).with_name("weights.json")
LACKING = 0.02

_SUREST = 8


@dataclass(frozen=True)
class Trial:
    """One way in which an assertion can fail. Each `kind` has weights of its own."""

    kind: str
    signals: Signals
    reason: str
    """What is to be said if it does fail."""


@dataclass(frozen=True)
class Finding:
    trials: Sequence[Trial] = ()
    lines: Sequence[Line] = ()
    lacking: str | None = None
    """Why it fails with no trial."""
    excuse: str | None = None
    """Why a failure would show only that the models cannot tell."""
    chance: float | None = None
    """Where it is known with no trial."""
    cell: Cell | None = None
    rival: Mention | None = None
    """What the sources seem to give in its place."""


def share_missing(keys: frozenset[str], found: frozenset[str]) -> float:
    return len(keys - found) / len(keys) if keys else 0


def odds(chance: float, against: float | None = None) -> float:
    """Log-odds from -2 to 2: flat where a model is surer than it has any right to be."""
    against = 1 - chance if against is None else against
    logit = log((max(chance, 0) + 1e-9) / (max(against, 0) + 1e-9))
    return 2 * max(-1, min(1, logit / _SUREST))


def chance(weights: Mapping[str, float], signals: Signals) -> float:
    score = weights["bias"] + sum(weights[name] * value for name, value in signals.items())
    return 1 / (1 + exp(-score))


def weighed(finding: Finding) -> tuple[float, str | None]:
    """An assertion is as sound as it is in its worst trial."""
    chances = [(chance(_weights()[it.kind], it.signals), it.reason) for it in finding.trials]
    if finding.chance is not None or not chances:
        known = LACKING if finding.chance is None else finding.chance
        chances.append((known, finding.lacking or "It does not answer the question."))
    return min(chances)


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(WEIGHTS.read_bytes())
    return weights
