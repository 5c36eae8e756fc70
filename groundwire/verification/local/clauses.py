"""The words right around a value: whose it is, and whether it is denied."""

from dataclasses import replace
from functools import cache

import regex

from groundwire.language.lexicon import ENGLISH, any_of, languages
from groundwire.language.words import keys_of
from groundwire.verification.evidence import Evidence, Line
from groundwire.verification.mentions import Mention

_DENIAL = r"(?:\b(?:not|never|no longer)\b|n[’']t\b)(?! (?:only|to exceed|exceed|\w+ than))"
_UNREAL = (
    r"\b(?:plan(?:ned|s? to)\b|propos|intend|expect|hop(?:e|ing)|aim(?:s|ed)?\b|would\b|might\b"
    r"|originally|initially|former|previous|rumou?r|forecast|target|scheduled|due to be"
    r"|(?:was|were) to\b|considered\b|reject|refus|cancel|abandon|denie[sd]|withdr[ae]w|waiv)"
)
_DOUBT_BEFORE = regex.compile(
    rf"{_DENIAL}|{_UNREAL}|\bnon-$"
    r"|\b(?:no|neither|nor|instead of|rather than|unlike|except|without)\b(?![.:]| ?[\d#])",
    regex.IGNORECASE,
)
_DOUBT_AFTER = regex.compile(
    rf"\b(?:is|are|was|were|has|have|had|did)\b ?(?:{_DENIAL}|(?:been )?{_UNREAL})"
)
_ASKS_FOR_DOUBT = regex.compile(
    r"\b(?:exclu|except|prohibit|restrict|forbid|bann|limitation|missing|lack|unsupported|non\b"
    r"|cons\b|drawback|weakness|complaint|problem|issues|risk|plans?\b|goal|future|next|past\b)",
    regex.IGNORECASE,
)
_CLAUSE_END = regex.compile(
    r"[;:,] |\b(?:but|and|(?:al)?though|while|whereas|which|however|named|called|near|located)\b"
)
_ANY_DENIAL = regex.compile(rf"{_DENIAL}|\b(?:no|non|without)\b", regex.IGNORECASE)
_A_UNIT = regex.compile(r" ?(?:\p{Sc}|\p{L}+)")
_NONE = regex.compile(r"\b(?:no|not|none|nil|never|without|free|waived)\b", regex.IGNORECASE)
_TICK = regex.compile(r"[:?] (?:(?P<yes>yes|true|y)|no|false|none|n)(?! ?[\w/])", regex.IGNORECASE)
_LONGEST_LABEL = 30


def is_doubted(mention: Mention, asked: str) -> bool:
    """Whether its clause denies the value or only plans it, where that is not what is asked."""
    before = _CLAUSE_END.split(mention.line.text[: mention.start])[-1].split()[-7:]
    after = _CLAUSE_END.split(mention.line.text[mention.end :])[0].split()[:5]
    lead = " ".join(before) + " 0" * mention.text[:1].isdigit()  # "Invoice no 41" denies nothing.
    doubt = _DOUBT_BEFORE.search(lead) or _DOUBT_AFTER.search(" ".join(after))
    return bool(doubt) and not (_DOUBT_BEFORE.search(asked) or _ASKS_FOR_DOUBT.search(asked))


def has_a_denial(text: str) -> bool:
    return bool(_ANY_DENIAL.search(text))


def is_unticked(mention: Mention) -> bool:
    cell = mention.line.cell_at(mention.start)
    return bool(cell and cell.ticked is False)


def is_at_another_rate(mention: Mention, asked: str) -> bool:
    """As "£200 per week" is for `monthly_rent`."""
    wanted = {each.lastgroup for each in _rates().finditer(asked)}
    unit = _A_UNIT.match(mention.line.text, mention.end)
    places = (mention.end, mention.end + 1, *([unit.end(), unit.end() + 1] if unit else []))
    stated = {each.lastgroup for at in places if (each := _rates().match(mention.line.text, at))}
    return len(wanted) == 1 and mention.text[-1:].isdigit() and bool(stated) and stated != wanted


@cache
def _rates() -> regex.Pattern[str]:
    rates = languages()[ENGLISH].table("rates")
    return regex.compile("|".join(f"(?P<{k}>{any_of(own)})" for k, own in rates.items()), regex.I)


def says_none(line: Line) -> bool:
    return bool(_NONE.search(line.text))


def is_labelled(mention: Mention, label: frozenset[str]) -> bool:
    """Whether it fills a cell that bears the label, as in "Total due: EUR 696"."""
    cell = mention.line.cell_at(mention.start)
    name = (
        " ".join(header.text for header in cell.column_headers or cell.row_headers) if cell else ""
    )
    return bool(label) and label <= keys_of(name) and len(name) < _LONGEST_LABEL


def tick_after(label: Mention) -> bool | None:
    """What a form answers to the label, as in "Discontinued: no"."""
    tick = _TICK.match(label.line.text, label.end)
    return bool(tick["yes"]) if tick else None


def _narrowed(mention: Mention) -> Line:
    """Of a row, only the first cell and the value's own. A sentence stays whole."""
    line, cell = mention.line, mention.line.cell_at(mention.start)
    if not cell or len(line.cells) < 2:
        return line
    words = (line.cells[0].text, *(header.text for header in cell.headers), cell.text)
    return replace(line, text=" ".join(words), cells=(), places=())


def fit(mention: Mention, keys: frozenset[str], evidence: Evidence) -> float:
    return evidence.match(_narrowed(mention), keys)
