"""A model that tells whether one text follows from another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from groundwire.language.identify import may_be_english
from groundwire.models import multilingual
from groundwire.models.chat import model_name
from groundwire.models.encoder import open_encoder
from groundwire.schemas.settings import Settings

ENTAILMENT = "cross-encoder/nli-deberta-v3-small"


def verifies_locally(settings: Settings) -> bool:
    embedded = model_name(settings).startswith("local:")
    return settings.verifier == "local" or (settings.verifier == "auto" and embedded)


class Inference(NamedTuple):
    """Three chances that add up to 1."""

    entailment: float
    contradiction: float
    neutral: float


class Entailment:
    """Making one loads the model, or takes it from memory; all of it blocks."""

    def __init__(self, name: str = ENTAILMENT) -> None:
        self._encoder = open_encoder(name, "classify")
        places = {label.lower(): int(n) for n, label in self._encoder.config["id2label"].items()}
        self._order = [places[label] for label in Inference._fields]

    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """For each premise and hypothesis."""
        found = []
        for logits in self._encoder.run([self._encoder.encode(*pair) for pair in pairs]):
            chances = np.exp(logits[self._order].astype(np.float64) - logits.max())
            found.append(Inference(*(chances / chances.sum()).tolist()))
        return found


def entailment_for(*texts: str) -> Entailment:
    return Entailment(ENTAILMENT if all(map(may_be_english, texts)) else multilingual.ENTAILMENT)
