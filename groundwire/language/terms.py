"""The terms by which text is matched: word stems, or characters and their pairs."""

import unicodedata
from collections.abc import Mapping
from operator import itemgetter

import regex
from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from groundwire.language.lexicon import UNSPACED

_UNSPACED = regex.compile(f"([{UNSPACED}]+)")
_WORDS = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(80))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)


def terms(text: str) -> list[str]:
    pieces = _UNSPACED.split(unicodedata.normalize("NFKC", text))
    found = _WORDS.analyze(" ".join(pieces[::2]))
    for run in pieces[1::2]:
        found += [*run, *(run[start : start + 2] for start in range(len(run) - 1))]
    return found


def weighted_terms(texts: Mapping[str, float]) -> dict[str, float]:
    """Each term, with the greatest weight of the texts that hold it."""
    lightest_first = sorted(texts.items(), key=itemgetter(1))
    return {term: weight for text, weight in lightest_first for term in terms(text)}
