"""What examining an assertion finds: named signals, which `weights.json` turns into a chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

from groundwire.verification.evidence import Line

Signals = dict[str, float]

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


def share_missing(keys: frozenset[str], found: frozenset[str]) -> float:
    return len(keys - found) / len(keys) if keys else 0


def odds(chance: float, against: float | None = None) -> float:
    """Log-odds from -2 to 2: flat where a model is surer than it has any right to be."""
    against = 1 - chance if against is None else against
    logit = log((max(chance, 0) + 1e-9) / (max(against, 0) + 1e-9))
    return 2 * max(-1, min(1, logit / _SUREST))
