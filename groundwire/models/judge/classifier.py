"""A linear classifier on the embedder's vectors. `scripts/train_judge.py` makes its weights."""

import json
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from groundwire.errors import ModelError
from groundwire.language.identify import language_of
from groundwire.language.lexicon import ENGLISH
from groundwire.models.embedder import open_embedder
from groundwire.schemas.evidence import Freshness, Verdict

VERSION = 2
WEIGHTS = Path(__file__).with_name("weights.json")
EMBEDDER = "Xenova/all-MiniLM-L6-v2"
LABELS = ("direct", "minutes", "days", "months")

# A needless search costs a second; a skipped one costs the evidence.
_SURE_OF_DIRECT = 0.6
# Likewise, too short a life costs a search, while a stale hit passes every later check.
_SURE_OF_MONTHS = 0.75

# A sentence vector says what a text is about, and little of its form or its tense.
_CUES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(now|today|tonight|live|at (the|this) moment|this (morning|afternoon|evening|hour))\b",
        r"\b(latest|newest|recent(ly)?|last|next|lately|so far|to date|yet|yesterday)\b",
        r"\b(current(ly)?|at present|this (week(end)?|month|season|year))\b",
        r"\b(1\d|20)\d\d\b",
        r"\b(was|were|did)\b",
        r"\b(has|have|holds?)\b",
        r"\b(most|best|top|record|rank(s|ed|ing)?|\w{3,}est)\b",
        r"\b(how (tall|high|deep|wide)|(height|depth|width|length) of)\b",
        r"\b(first|debut|born|original(ly)?)\b",
        r"^\W*(who|what|when|where|which|why|how|is|are|was|were|do|does|did|has|have|can)\b",
        r"\w\w[.:!]\s+\S",
        r"\d\D+\s\W?\d",
        r"\b(each|every|per|twice|half|times|total|than|left)\b",
        r"\b(this|these|following|given|below)\b[^?]*[:.]\s",
    )
]
_CUE_WEIGHT = 0.5
_LIVE_IN_OTHER_LANGUAGES = re.compile(
    "天[气氣]|[气氣][温溫]|下雨|[汇匯]率|股[价價]|比分|路[况況]|[实實][时時]|[现現]在.{,9}(多少[钱錢]|[价價])"
    r"|\b(wetter|(wechsel|aktien)kurs|m[ée]t[ée]o|quel temps|taux de change|le cours d[eu]"
    r"|qué tiempo|tipo de cambio|cotización|che tempo|tasso di cambio|cotação)\b",
    re.IGNORECASE,
)


class EmbeddedJudge:
    """Always uses the embedder that it was trained on, whatever the cache's is."""

    def judge(self, question: str) -> Verdict:
        live = bool(_LIVE_IN_OTHER_LANGUAGES.search(question))
        if open_embedder(EMBEDDER).reads(question):
            judged = verdict(probabilities(features([question]), _weights())[0])
            is_a_sum = not re.search(r"[^\W\d]{2}", question)
            if is_a_sum or language_of(question) == ENGLISH:
                return judged
            live |= judged == Verdict(True, "minutes")  # Bare keywords may be English after all.
        return Verdict(True, "minutes" if live else "days")


def features(questions: Sequence[str]) -> NDArray[np.float64]:
    cues = [[bool(cue.search(text[:2000])) for cue in _CUES] for text in questions]
    vectors = open_embedder(EMBEDDER).embed(questions)
    return np.hstack([vectors, _CUE_WEIGHT * np.array(cues), np.ones((len(questions), 1))])


def probabilities(rows: NDArray[np.float64], weights: NDArray[np.float64]) -> NDArray[np.float64]:
    odds = np.exp(rows @ weights)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def verdict(chances: NDArray[np.float64]) -> Verdict:
    """In doubt, the freshness is the one in the middle."""
    direct, minutes, days, months = chances
    freshness: Freshness = "days"
    if minutes > days + months:
        freshness = "minutes"
    elif months > _SURE_OF_MONTHS * (minutes + days + months):
        freshness = "months"
    return Verdict(bool(direct < _SURE_OF_DIRECT), freshness)


@cache
def _weights() -> NDArray[np.float64]:
    stored = json.loads(WEIGHTS.read_bytes())
    if stored["version"] != VERSION:
        raise ModelError(
            f"{WEIGHTS} has version {stored['version']}, not {VERSION}. Install Groundwire again."
        )
    return np.array([stored["weights"][label] for label in LABELS]).T
