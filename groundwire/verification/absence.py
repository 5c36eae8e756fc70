"""What code refuses whatever a model says: a value that it can see to be in no source.

`cited` are the lines that the value is said to rest on. Where code cannot read those, or the value
need not be a copy, the judgement is the model's.
"""

from collections.abc import Sequence

import regex

from groundwire.language.dates import Date
from groundwire.language.figures import Figure
from groundwire.language.identify import OTHER, language_of
from groundwire.language.lexicon import pattern_of
from groundwire.language.units import TIME, vocabulary
from groundwire.language.words import tidy
from groundwire.verification import wording
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Line
from groundwire.verification.identifiers import identifiers_in, is_identifier, is_written
from groundwire.verification.index import Index
from groundwire.verification.mentions import Sought
from groundwire.verification.names import is_name, is_named

_LONGEST_SHOWN = 80
_MOST_SPELT_DIGITS = 2
# Which days a fiscal period has is each firm's own affair.
_FISCAL = regex.compile(r"\b(?:FY ?\d|[QH][1-4]\b|YTD\b)")


def is_given(assertion: Assertion, cited: Sequence[Line], index: Index) -> bool | None:
    """True if the cited lines have the value, under their headers and notes. False if code can see
    that no source has it. Else None."""
    if absent_name(assertion, cited, index) or absent_figure(assertion, cited, index):
        return False
    return True if Sought.of(assertion).mentions(cited) else None


def absent_figure(assertion: Assertion, cited: Sequence[Line], index: Index) -> str | None:
    """The reason to refuse a number or a date, or None."""
    value = assertion.value
    # Nought is mostly written as "no" or "free".
    if value is True or value == 0 or assertion.choices or wording.is_prose(assertion):
        return None
    sought = Sought.of(assertion)
    if not sought.figures or sought.keys or (isinstance(value, str) and is_identifier(tidy(value))):
        return None
    if wording.is_measure(assertion) or _FISCAL.search(str(value)) or sought.mentions(cited):
        return None
    if any(_may_hide(each, line) for each in sought.figures for line in cited):
        return None
    found = index.mentions(sought, most=20) or sought.mentions(index.evidence.titles)
    return None if found else _lacking(sought.text)


def absent_name(assertion: Assertion, cited: Sequence[Line], index: Index) -> str | None:
    """The reason to refuse a name, an address on the net or an identifier, or None."""
    value = assertion.value
    if not isinstance(value, str) or assertion.choices or _FISCAL.match(value):
        return None
    text = tidy(value)
    for identifier in identifiers_in(text):
        if not is_written(identifier, index):
            return _lacking(identifier)
    cited = cited or index.evidence.best(wording.keys_asked(assertion), 3)
    passage = " ".join(f"{line.title} {line.text}" for line in cited)
    text = regex.sub(r" (?:\([^()]*\)|<[^<>]*>)$", "", text)  # A role or an address after a name.
    if is_name(assertion, text, passage):
        return (
            None
            if is_named(text.title() if text.islower() else text, cited, index)
            else _lacking(text)
        )
    return None


def _may_hide(wanted: Figure | Date, line: Line) -> bool:
    """Whether the line has wording that code cannot read, and that could give the value."""
    language = language_of(line.text) or line.conventions.language
    if language == OTHER:
        return True
    if isinstance(wanted, Date):  # Its day and its year, around a month that is not known.
        loose = {
            n.value for n in line.numbers if not any(d.start <= n.start < d.end for d in line.dates)
        }
        return any(
            parts.get("year") in loose and parts.get("day", parts["year"]) in loose and not language
            for parts in map(dict, wanted.readings)
        )
    if wanted.value < 0 and any(wanted.is_stated_by(n, signed=False) for n in line.numbers):
        return True  # Whether an outflow is negative is the caller's convention.
    digits = _significant(wanted.value)
    if language is None:
        worded = (n for n in line.numbers if regex.match(r" ?\p{L}", line.text[n.end : n.end + 2]))
        if any(_significant(n.value) == digits and n.own == (None, None) for n in worded):
            return True  # The word after it may be a scale.
    if len(digits) > _MOST_SPELT_DIGITS:
        return False
    if (language is None and not line.numbers) or pattern_of("vague_amounts").search(line.text):
        return True
    return bool(wanted.unit and wanted.unit.kind == TIME) and _has_a_vague_period(line)


def _has_a_vague_period(line: Line) -> bool:
    """As "monthly" and "within a week" are."""
    units = vocabulary(line.conventions.language).units
    loose = (
        w for w in line.words if not any(n.start <= w.start < n.whole[1] for n in line.numbers)
    )
    named = (units.get(line.text[word.start : word.end].lower()) for word in loose)
    return any(unit and unit.kind == TIME for unit in named) or bool(
        pattern_of("vague_periods").search(line.text)
    )


def _significant(value: float) -> str:
    return f"{abs(value):.14e}".partition("e")[0].replace(".", "").rstrip("0")


def _lacking(value: str) -> str:
    return f"No source has {value[:_LONGEST_SHOWN].rstrip('.')}."
