"""The ways to ask the reader for a slot. It minds the wording more than a person would."""

from dataclasses import replace

import regex

from groundwire.claims.wording import as_question, label_of
from groundwire.reading.slots import Slot

_WHAT = regex.compile(r"^What (is|are) (?:the names? of )?")


def questions_for(slot: Slot) -> list[str]:
    """The later ones are for when it is not sure of its answer to the first."""
    first = as_question(slot.about)
    if slot.is_own_name:
        plainer = "What is its name?"
    elif slot.asks_for_names or "name of" in first:
        plainer = _WHAT.sub(r"Who \1 ", first)
    else:  # A description may only say how to write the value: "Length in months".
        plainer = _by_name(slot) if slot.about.description and label_of(slot.about) else first
    return list(dict.fromkeys([first, plainer]))


def cross_question(slot: Slot) -> str | None:
    """Asked how long a thing lasts, the reader takes any period, so it is asked a second way."""
    if as_question(slot.about).startswith("How long") and label_of(slot.about):
        return _WHAT.sub("How long is ", _by_name(slot))
    return None


def _by_name(slot: Slot) -> str:
    return as_question(replace(slot.about, description=""))
