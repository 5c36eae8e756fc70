"""The words right around a value: whose it is, and whether it is denied."""

from collections.abc import Sequence
from dataclasses import replace

import regex

from groundwire.claims.evidence import Evidence, Line
from groundwire.claims.mentions import Mention

_DENIAL = r"(?:\b(?:not|never|no longer)\b|n[’']t\b)(?! (?:only|to exceed|exceed|\w+ than))"
_UNREAL = (
    r"\b(?:plan(?:s|ned)?\b|propos|intend|expect|hop(?:e|ing)|aim(?:s|ed)?\b|would\b|might\b"
    r"|originally|initially|former|previous|rumou?r|forecast|target|scheduled|due to be"
    r"|(?:was|were) to\b|considered\b|reject|refus|cancel|abandon|denie[sd]|withdr[ae]w)"
)
_DOUBT_BEFORE = regex.compile(
    rf"{_DENIAL}|{_UNREAL}|\bnon-$"
    r"|\b(?:no|neither|nor|instead of|rather than|unlike|except|without)\b(?![.:])",
    regex.IGNORECASE,
)
_DOUBT_AFTER = regex.compile(
    rf"\b(?:is|are|was|were|has|have|had|did)\b ?(?:{_DENIAL}|(?:been )?{_UNREAL})"
)
_CLAUSE_END = regex.compile(r"[;:,] |\b(?:but|and|although|though|while|whereas|which|however)\b")
_ROW = regex.compile(r"; [^;]{1,60}: ")


def is_doubted(mention: Mention, asked: str) -> bool:
    """Whether its clause denies the value or only plans it, where that is not what is asked."""
    before = _CLAUSE_END.split(mention.line.text[: mention.start])[-1].split()[-9:]
    after = _CLAUSE_END.split(mention.line.text[mention.end :])[0].split()[:5]
    doubt = _DOUBT_BEFORE.search(" ".join(before)) or _DOUBT_AFTER.search(" ".join(after))
    return bool(doubt) and not _DOUBT_BEFORE.search(asked)


def narrowed(mention: Mention) -> Line:
    """Of a row, only the first cell and the value's own. A sentence stays whole."""
    line, text = mention.line, mention.line.text
    if not _ROW.search(text):
        return line
    first, last = text.rfind(";", 0, mention.start) + 1, f"{text};".find(";", mention.end)
    cells = f"{text.partition(';')[0]};{text[first:last]}" if first else text[:last]
    return replace(line, text=cells)


def cells_of(lines: Sequence[Line]) -> list[Mention]:
    cells = ((line, regex.finditer("[^;]+", line.text)) for line in lines)
    return [Mention(line, *cell.span()) for line, found in cells for cell in found]


def fit(mention: Mention, keys: frozenset[str], evidence: Evidence) -> float:
    return evidence.match(narrowed(mention), keys)
