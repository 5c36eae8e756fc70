"""What steering needs of a network, whichever engine runs it."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float32]


class Network(Protocol):
    """What it has read once, it does not read again, and it can go back to any earlier token."""

    @property
    def context(self) -> int:
        """The most tokens that it holds."""

    def open_with(self, opening: Sequence[int]) -> None:
        """Says that the next text starts with tokens that many prompts share, and may be stored."""

    def logits(self, tokens: Sequence[int], count: int) -> Scores:
        """The scores that follow each of the last `count` tokens. Each pass is a checkpoint."""


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    pairs = zip(first, second, strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
