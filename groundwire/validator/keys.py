"""The declared keys of an object. A set of them is an int, so that each key costs the same."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from groundwire.validator.matchers import Matcher, Words
from groundwire.validator.shapes import Shape, Shapes
from groundwire.validator.violation import Fault


class Declared:
    """The keys that any of the shapes declares, each with its bit."""

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        self.bits = {key: bit for shape in shapes for key, bit in shape.declared.items()}
        self.trie = Words.of(self.bits)
        self._below: dict[Words, int] = {}

    @cached_property
    def allowed(self) -> dict[Shape, int]:
        keys = self.bits.items()
        return {s: sum(bit for key, bit in keys if s.member(key)) for s in self._shapes}

    def among(self, words: Words, keys: int) -> Matcher | None:
        """What matches those of the words that are among the keys."""
        if words not in self._below:
            self._below[words] = sum(self.bits[word] for word in words.remaining)
        left = self._below[words] & keys
        if left == self._below[words]:
            return words if left else None
        return OpenKeys(self, words, left) if left else None


@dataclass(frozen=True, slots=True)
class OpenKeys(Matcher):
    """A place in the trie of all declared keys, from which only some may still be written."""

    declared: Declared
    words: Words
    keys: int

    @property
    def word(self) -> str | None:
        word = self.words.word
        return word if word is not None and self.declared.bits[word] & self.keys else None

    @property
    def complete(self) -> bool:
        return self.word is not None

    def after(self, character: str) -> Matcher | None:
        words = self.words.after(character)
        return words and self.declared.among(words, self.keys)

    def choices(self, low: int, high: int) -> Iterator[str]:
        return filter(self.after, self.words.choices(low, high))

    def fault(self, closing: bool) -> Fault:
        return self.words.fault(closing)

    def __hash__(self) -> int:
        return hash((self.words, self.keys, self.keys.bit_count()))  # An int's own repeats by 61.
