"""The ways to ask the reader for a blank. It minds the wording more than a person would."""

from dataclasses import replace

import regex

from groundwire.extraction.reader.blanks import Blank
from groundwire.verification.wording import as_question, label_of

_WHAT = regex.compile(r"^What (is|are) (?:the names? of )?")


def questions_for(blank: Blank) -> list[str]:
    """The later ones are for when it is not sure of its answer to the first."""
    first = as_question(blank.about)
    if blank.is_own_name:
        plainer = "What is its name?"
    elif blank.asks_for_names or "name of" in first:
        plainer = _WHAT.sub(r"Who \1 ", first)
    else:  # A description may only say how to write the value: "Length in months".
        plainer = _by_name(blank) if blank.about.description and label_of(blank.about) else first
    return list(dict.fromkeys([first, plainer]))


def _by_name(blank: Blank) -> str:
    return as_question(replace(blank.about, description=""))
