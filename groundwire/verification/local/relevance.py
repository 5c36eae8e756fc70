"""Which sentence answers a question, in a language that the reader does not know."""

from collections.abc import Sequence
from math import exp, log

from groundwire.language.words import keys_of
from groundwire.models import multilingual
from groundwire.models.remembering import Memory
from groundwire.verification.evidence import Evidence, Line

_BY_WORDS, _MOST = 8, 16
# The reranker's log-odds at which a sentence is as likely as none at all.
_NONE = -0.5
# The best sentence often only echoes the question, so any real rival counts heavily against it.
_WARINESS = 3
_memory = Memory(512)


def answering(question: str, evidence: Evidence) -> dict[Line, float]:
    """Each with its chance."""
    keys = keys_of(question)
    lines = [line for line in evidence.best(keys, _BY_WORDS) if line.keys & keys]
    if len(lines) < _BY_WORDS:  # It may be asked in another language.
        lines = list(dict.fromkeys([*lines, *evidence.lines[:_MOST]]))[:_MOST]
    lines = list({line.text: line for line in reversed(lines)}.values())
    scores = _memory.of([*map(_told, lines)], lambda texts: _scores(question, texts), question)
    odds = [exp(log(each + 1e-6) - log(1 - each + 1e-6)) for each in scores]
    whole = sum(odds)
    is_any = whole / (whole + exp(_NONE))
    return {
        line: is_any * (own / whole) ** _WARINESS for line, own in zip(lines, odds, strict=True)
    }


def _told(line: Line) -> str:
    return f"{line.title}: {line.text}" if line.title else line.text


def _scores(question: str, texts: Sequence[str]) -> list[float]:
    from groundwire.models.reranker import open_reranker

    return open_reranker(multilingual.RERANKER).scores(question, texts)
