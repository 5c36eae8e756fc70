"""The terms that a text defines, as contracts do."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import regex

from groundwire.language.lexicon import any_of, listed
from groundwire.language.sentences import sentence_spans

_QUOTED = r"[“\"„«‘] ?(?P<term>[\p{Lu}\p{Lo}][^“”\"„«»\n]{0,60}?),? ?[”\"“»’](?!\w)"
_OPENS_A_QUOTE = regex.compile('[“"„«‘]')


class Definition(NamedTuple):
    term: str
    start: int
    end: int
    """Around what the term stands for: the rest of its sentence, or all of it that comes before."""
    follows: bool
    """True in `"Rent" means ...`, and false in `... (the "Rent")`."""


def definitions_in(text: str) -> dict[str, tuple[int, int]]:
    """Each term, with the sentence that first defines it."""
    found: dict[str, tuple[int, int]] = {}
    for start, end in sentence_spans(text) if regex.search(_QUOTED, text) else ():
        for each in defined_by(text[start:end]):
            found.setdefault(each.term, (start, end))
    return found


def defined_by(sentence: str) -> Iterator[Definition]:
    done = 0
    if not _OPENS_A_QUOTE.search(sentence):
        return
    for found in _patterns()[0].finditer(sentence):
        yield Definition(found["term"], found.end(), len(sentence), True)
    for found in _patterns()[1].finditer(sentence):
        for term in found.captures("term"):
            yield Definition(term, done, found.start(), False)
        done = found.end()


@cache
def _patterns() -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    defining, naming = any_of(listed("defining")), f"(?i:{any_of(listed('naming'))})"
    return (
        regex.compile(rf"{_QUOTED}(?:[^“\".]{{0,40}}?{defining}| ?:)[,:]? ?"),
        regex.compile(
            rf" ?[(（](?:[^()（）“\"„«]{{0,60}}{_QUOTED}){{1,3}}[^()（）]{{0,60}}[)）]"
            rf"|,? {naming}[^()“\"„«]{{0,30}}{_QUOTED}"
        ),
    )
