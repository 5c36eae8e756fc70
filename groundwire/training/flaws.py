"""Why a model-written question is no good to train on."""

import re
from typing import Literal

from groundwire.language.terms import terms

Flaw = Literal["asks nothing", "leans on the passage", "copies it", "strays from it"]

_WRITING = "passage|text|paragraph|excerpt|extract|snippet|article|paper|document|sentence|section"
_WORK = "stud(y|ies)|research|work|experiments?|analysis|authors?|researchers"
_SOURCE = f"({_WRITING}|study|author|researchers)"
_LEANING = re.compile(
    rf"\b(this|these|our|the (above|given|present|current|following)) ({_WRITING}|{_WORK})\b"
    rf"|\bthe (passage|excerpt|paragraph|authors)\b(?! (of|through)\b)"
    rf"|\bthe {_SOURCE}(\W*$|'s|,| (say|state|mention|describe|suggest|find|show|conclude)s?\b)"
    rf"|\b(according to|based on|(mentioned|described|discussed) in) the {_SOURCE}\b(?! (of|on)\b)"
    r"|\b(mentioned|described|discussed|shown|stated) (above|below|here|earlier)\b"
    # A larger number is a name, as in "Section 230".
    r"|\b(fig(ure|s?\.)?|table|section|eq(uation|\.)?|theorem|lemma) \(?\d\d?(?!\d)"
    r"|本文|上文|文中|这段|本段|这篇|本研究",
    re.IGNORECASE,
)
_COPIED_RUN = 4
_MOST_COPIED = 0.8
_FEWEST_SHARED = 2
_FILLERS = set(
    terms(
        "a an the of in on at to for from by with and or as is are was were be do does did can "
        "it its that this what which who when where why how"
    )
)


def flaw_of(question: str, passage: str) -> Flaw | None:
    if question.endswith("."):
        return "asks nothing"
    if _LEANING.search(question):
        return "leans on the passage"
    asked, told = terms(question), terms(passage)
    if _copied(asked, told) > _MOST_COPIED * len(asked):
        return "copies it"
    if len(set(asked) & set(told) - _FILLERS) < _FEWEST_SHARED:
        return "strays from it"
    return None


def _copied(asked: list[str], told: list[str]) -> int:
    """How many of the question's terms lie in a run that the passage has too."""
    runs = {tuple(told[start : start + _COPIED_RUN]) for start in range(len(told))}
    starts = (
        start
        for start in range(len(asked) - _COPIED_RUN + 1)
        if tuple(asked[start : start + _COPIED_RUN]) in runs
    )
    return len({start + step for start in starts for step in range(_COPIED_RUN)})


class Asked:
    """The questions so far. One that only adds or drops a word is a repeat."""

    def __init__(self) -> None:
        self._whole: set[frozenset[str]] = set()
        self._shortened: set[frozenset[str]] = set()

    def admit(self, question: str) -> bool:
        whole = frozenset(terms(question)) - _FILLERS
        shortened = {whole - {term} for term in whole}
        if whole in self._whole or whole in self._shortened or shortened & self._whole:
            return False
        self._whole.add(whole)
        self._shortened |= shortened
        return True
