"""What was looked at for a field that stays empty, and what to try next."""

from collections.abc import Sequence

from groundwire.extraction.candidates import Candidate
from groundwire.extraction.reader.blanks import Blank
from groundwire.extraction.reader.windows import Windows
from groundwire.fields import Field
from groundwire.language.identify import OTHER
from groundwire.language.lexicon import languages
from groundwire.runtime.events import warn

_MOST_NAMED = 8
_WORTH_NAMING = 0.15


def tell_of_misses(
    blanks: Sequence[Blank], items: Sequence[Field], found: Sequence[Candidate], windows: Windows
) -> None:
    """Only where something came near. An empty field is else no news."""
    filled, lookup = {each.field for each in found}, windows.inquiry.lookup
    if windows.language == OTHER and not filled.issuperset(blank.field for blank in blanks):
        known = ", ".join(each.name for each in languages().values())
        warn(f"With no key, fields are found in {known}. For this language, use a chat model.")
    near = [
        f'{_name(blank.field)} ("{entry.statement[:100]}")'
        for blank in blanks
        if blank.field not in filled and blank.kind != "boolean" and not blank.many
        for entry, chance in windows.looked_at.get(blank, ())[:1]
        if chance >= _WORTH_NAMING
    ]
    if listed := "; ".join(near[:_MOST_NAMED]):
        warn(
            f"Left empty, as the nearest entry was not clearly it: {listed}. "
            "Name or describe the field as the document does. `groundwire read` shows its labels."
        )
    for item in (each for each in items if each not in filled):
        headers = dict.fromkeys(" | ".join(filter(None, grid.headers)) for grid in lookup.grids)
        seen = (
            f"The tables have: {'; '.join([*headers][:3])[:300]}." if headers else "None was found."
        )
        warn(
            f"With no key, {_name(item)} is filled only from a table with its fields as columns. "
            f"{seen} Name the fields as the columns are named, or use a chat model."
        )


def _name(field: Field) -> str:
    return ".".join(field.path) or "the answer"
