"""A model that points at a question's answer in a passage, or says that there is none."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding

from groundwire.models.encoder import open_encoder
from groundwire.models.remembering import Memory

READER = "deepset/roberta-base-squad2"

_LONGEST_ANSWER_TOKENS = 50
_memory = Memory(64)


class Span(NamedTuple):
    """`passage[start:end]`, with the chance that the answer is this or overlaps it."""

    start: int
    end: int
    probability: float


@dataclass(frozen=True)
class SpanScores:
    """Every span of one passage with its chance. These and `no_answer` add up to 1."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    chances: NDArray[np.float64]
    no_answer: float

    def best(self, most: int = 1) -> list[Span]:
        """The likeliest spans that do not overlap one another, best first."""
        left = self.chances.copy()
        found: list[Span] = []
        while len(found) < most and left.any():
            place = int(self.starts[left.argmax()]), int(self.ends[left.argmax()])
            touched = self._touching([place])
            found.append(Span(*place, float(left[touched].sum())))
            left[touched] = 0
        return found

    def chance_of(self, places: Iterable[tuple[int, int]]) -> float:
        """The chance that the answer overlaps one of these stretches of the passage."""
        return float(self.chances[self._touching(places)].sum())

    def _touching(self, places: Iterable[tuple[int, int]]) -> NDArray[np.bool_]:
        touched = np.zeros(len(self.chances), bool)
        for start, end in places:
            touched |= (self.starts < end) & (self.ends > start)
        return touched


class Reader:
    """English only. Making one loads the model, or takes it from memory; all of it blocks."""

    def __init__(self, name: str = READER) -> None:
        self._encoder = open_encoder(name, "read")

    def read(self, question: str, passages: Sequence[str]) -> list[SpanScores]:
        """Each passage is read alone, as far as 512 tokens hold it beside the question."""
        return _memory.of(passages, lambda new: self._read(question, new), question, self._encoder)

    def _read(self, question: str, passages: Sequence[str]) -> list[SpanScores]:
        encodings = [self._encoder.encode(question, passage) for passage in passages]
        return list(map(_reading, encodings, self._encoder.run(encodings)))


def _reading(encoding: Encoding, logits: NDArray[np.float32]) -> SpanScores:
    offsets = np.array(encoding.offsets)
    tokens = np.flatnonzero([part == 1 for part in encoding.sequence_ids])
    lengths = tokens[None, :] - tokens[:, None]
    firsts, lasts = (
        tokens[each] for each in np.nonzero((lengths >= 0) & (lengths < _LONGEST_ANSWER_TOKENS))
    )
    # The model says "no answer" by pointing at the very first token.
    scores = np.append(logits[0, firsts] + logits[1, lasts], logits[:, 0].sum()).astype(np.float64)
    chances = np.exp(scores - scores.max())
    chances /= chances.sum()
    return SpanScores(offsets[firsts, 0], offsets[lasts, 1], chances[:-1], float(chances[-1]))
