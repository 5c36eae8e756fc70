"""Which writing systems a model can read, judged by its vocabulary."""

from __future__ import annotations

import unicodedata
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tokenizers import Tokenizer

# English BERT has a few hundred stray Chinese and Cyrillic tokens; a model that was trained on a
# script has thousands.
_FEWEST_TOKENS = 1000
_MOST_UNREAD = 0.1


def _script(letter: str) -> str:
    name = unicodedata.name(letter, "UNNAMED").split()[0]
    return "CJK" if name.startswith(("HIRAGANA", "KATAKANA")) else name


class WritingSystems:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer

    @cached_property
    def _known(self) -> set[str]:
        ids = [[token] for token in range(self._tokenizer.get_vocab_size())]
        endings = (token[-1:] for token in self._tokenizer.decode_batch(ids))
        sizes = Counter(_script(letter) for letter in endings if letter.isalpha())
        return {script for script, size in sizes.items() if size >= _FEWEST_TOKENS}

    def cover(self, text: str) -> bool:
        """Whether nearly all the text's letters are of scripts that the model knows."""
        letters = [letter for letter in text if letter.isalpha()]
        unread = sum(not (c.isascii() or _script(c) in self._known) for c in letters)
        return unread <= _MOST_UNREAD * len(letters)
