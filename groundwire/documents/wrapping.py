"""Undoing the line breaks that a page's width made, and the hyphens that came with them."""

import re
from collections.abc import Iterable
from functools import cache

import regex

BREAK = "\ufdd1"  # A hyphen that ended a line. Unicode sets this aside for a program's own use.

_WRAP_IN_CJK = regex.compile(
    r"(?<=[\p{scx=Han}\p{Hiragana}\p{Katakana}，；：])\n(?=[\p{scx=Han}\p{Hiragana}\p{Katakana}])"
)
_HYPHEN_AT_END = re.compile(r"[-‐\xad](?<=\w.)[ \t]*\n[ \t]*(?=\w)")
_SPACES = re.compile(r"\s+")
_BROKEN_WORD = re.compile(rf"\b(\w+){BREAK}(?=(\w+))")
_AFTER_A_HANGING_HYPHEN = {"and", "or", "und", "oder"}  # As in "pre- and post-war".


def unwrap(text: str) -> str:
    """One line. Whether a hyphen belongs to its word is left for `Hyphens` to say."""
    if "\n" in text:
        text = _HYPHEN_AT_END.sub(lambda end: BREAK * (end[0][0] != "\xad"), text)
        text = _WRAP_IN_CJK.sub("", text)
    return text if text.isprintable() and "  " not in text else _SPACES.sub(" ", text)


class Hyphens:
    """Tells "reim-bursement" from "heavy-duty" by a document's own words, then by a dictionary."""

    def __init__(self, paragraphs: Iterable[str]) -> None:
        self._words: set[str] = set()
        for paragraph in paragraphs:
            self._words.update(paragraph.lower().split())
        self._words = {word.strip(".,;:!?()[]\"'“”‘’") for word in self._words}

    def mend(self, text: str) -> str:
        if BREAK not in text:
            return text
        mended = _BROKEN_WORD.sub(lambda word: word[1] + self._joint(word[1], word[2]), text)
        return mended.replace(BREAK, "-")

    def _joint(self, start: str, end: str) -> str:
        if not (start + end).isalpha() or f"{start}-{end}".lower() in self._words:
            return "-"
        if (start + end).lower() in self._words:
            return ""
        if end[0].isupper() != (start.isupper() and end.isupper()):
            return "-"
        start, end = start.lower(), end.lower()
        if start + end in _english():
            return ""
        if end in _AFTER_A_HANGING_HYPHEN:
            return "- "
        both_words = all(half in self._words or half in _english() for half in (start, end))
        return "-" if both_words or len(start) == 1 else ""


@cache
def _english() -> frozenset[str]:
    from spellchecker import SpellChecker

    return frozenset(SpellChecker().word_frequency.dictionary)
