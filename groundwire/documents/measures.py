"""What a cell's figure counts in, as its headers and its table's notes say."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from groundwire.documents.model import Cell
from groundwire.language.numbers import scales_stated
from groundwire.language.terms import terms
from groundwire.schemas.places import Label

# A table's scale is for its amounts. Whichever of these a header names first is what it holds.
_KIND = re.compile(
    r"(?P<shares>\bshares\b|\bshare count|\baktien\b|\bactions\b|\bacciones\b|股数)"
    r"|(?P<percent>^%|\(%\)|% (?:of|change)|(?<![\d ]) ?%$|\bpercent|\bprozent|\bpourcent"
    r"|\bporcent|百分比)"
    r"|(?P<rate>\bper[ -](?:[\w-]+ ){0,3}(?:share|unit)\b|\bEPS\b|\b(?:je|pro) aktie\b"
    r"|\bpar action\b|\bpor acción|每股|\((?:in )?(?:years|months|days)\))",
    re.IGNORECASE,
)
_EXCEPT = re.compile(
    r"\b(?:except|excluding|other than|außer|ausgenommen|sauf|excepto)\b|除", re.IGNORECASE
)
_CLAUSES = re.compile(r"[;,，；](?! which)|\b(?:and|und|et|y)\b", re.IGNORECASE)
_SAYS_NOTHING = frozenset(terms("for of the in per amount data information figure number as"))
_OWN_UNIT = re.compile(r"%|\d ?[^\W\d_]{1,12}\.?\)?$")
_CURRENCY_AFTER = re.compile(r" ?[A-Z]{3}$")


class Measure(NamedTuple):
    """The cell's figure is to be multiplied by `scale`. `stated_by` is None if nothing says so."""

    scale: float = 1
    stated_by: Label | None = None
    percent: bool = False


def measure_of(cell: Cell) -> Measure:
    """A cell's own unit holds first, then the nearest header's, and then the nearest note's."""
    if _OWN_UNIT.search(_CURRENCY_AFTER.sub("", cell.text)):
        return Measure(percent="%" in cell.text)
    kind = None
    for header in (*reversed(cell.column_headers), *reversed(cell.row_headers)):
        named = _KIND.search(header.text)
        if named and named.lastgroup != "shares" and not _EXCEPT.search(header.text):
            if not kind:
                return Measure(1, header, named.lastgroup == "percent")
        elif named:
            kind = named.lastgroup
    for label in (*reversed(cell.row_headers), *reversed(cell.column_headers), *cell.notes):
        if scales_stated(label.text):
            return Measure(_scale_for(cell, label.text, kind == "shares"), label)
    return Measure()


def _scale_for(cell: Cell, note: str, counts_shares: bool) -> float:
    """A note may give other scales to some things, or except them: "except number of stores"."""
    said = {term for header in cell.headers for term in terms(header.text)}
    general, *excepted = _EXCEPT.split(note, maxsplit=1)
    for clause in _clauses(excepted):
        scales, subject = scales_stated(clause), set(terms(clause)) - _SAYS_NOTHING
        of_shares = "share" in subject
        if counts_shares and of_shares and "per" not in terms(clause):
            return max(scales, default=1)
        if not of_shares and subject and subject <= said:
            return max(scales, default=1)
    stated = [each for each in _clauses([general]) if scales_stated(each)] or [note]
    fitting = (each for each in stated if ("share" in terms(each)) == counts_shares)
    return max(scales_stated(next(fitting, stated[0])))


def _clauses(texts: list[str]) -> Iterator[str]:
    return (clause for text in texts for clause in _CLAUSES.split(text))
