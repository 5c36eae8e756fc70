"""What code refuses whatever a model says: a value that it can see to be in no source.

Each function gives the reason, or None. `cited` are the lines that the value is said to rest on.
Where code cannot read those, or the value need not be a copy, the judgement is the model's.
"""

from collections.abc import Sequence

import regex

from groundwire.language.words import is_english, tidy
from groundwire.verification import wording
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Line
from groundwire.verification.identifiers import identifiers_in, is_identifier, is_written
from groundwire.verification.index import Index
from groundwire.verification.mentions import Sought
from groundwire.verification.names import is_name, is_named

_LONGEST_SHOWN = 80


def absent_figure(assertion: Assertion, cited: Sequence[Line], index: Index) -> str | None:
    """A number or a date, in the language whose spellings code knows."""
    value = assertion.value
    # Nought is mostly written as "no" or "free".
    if value is True or value == 0 or assertion.choices or wording.is_prose(assertion):
        return None
    sought = Sought.of(assertion)
    if not sought.figures or sought.keys or (isinstance(value, str) and is_identifier(tidy(value))):
        return None
    if not all(is_english(line.text) for line in cited):
        return None
    found = index.mentions(sought, most=20) or sought.mentions(index.evidence.titles)
    return None if found else _lacking(sought.text)


def absent_name(assertion: Assertion, cited: Sequence[Line], index: Index) -> str | None:
    """A name, a mail address or an identifier."""
    if not isinstance(assertion.value, str) or assertion.choices:
        return None
    text = tidy(assertion.value)
    for identifier in identifiers_in(text):
        if not is_written(identifier, index):
            return _lacking(identifier)
    cited = cited or index.evidence.best(wording.keys_asked(assertion), 3)
    passage = " ".join(f"{line.title} {line.text}" for line in cited)
    text = regex.sub(r" (?:\([^()]*\)|<[^<>]*>)$", "", text)  # A role or an address after a name.
    if is_name(assertion, text, passage) and not is_named(text, cited, index):
        return _lacking(text)
    return None


def _lacking(value: str) -> str:
    return f"No source has {value[:_LONGEST_SHOWN].rstrip('.')}."
