"""Notes where each row and value of a try stands, so that tries can be merged by place."""

from collections.abc import Sequence
from typing import Any

from groundwire.fields import Field
from groundwire.generation.job import ANSWER
from groundwire.generation.spelling import parse, plain
from groundwire.schemas.drafts import Draft, Note, with_notes
from groundwire.verification.arithmetic import computed
from groundwire.verification.cutting import cut, in_rows
from groundwire.verification.evidence import Evidence
from groundwire.verification.formulas import sourced
from groundwire.verification.placing import Placer, span_of


def anchored(draft: Draft, root: Field, sources: Sequence[Any]) -> Draft:
    """What has a place already keeps it. A value that was worked out stands with its operands."""
    answer, notes = plain(parse(draft["text"])["answer"]), draft.get("notes", {})
    rows = {
        ANSWER + (row[0].path if row[0].row is None else row[0].row): row
        for row in in_rows(cut(answer, root, None))
    }
    rows = {at: row for at, row in rows.items() if "spans" not in notes.get(at, {})}
    if not rows:
        return draft
    placer, found = Placer(Evidence(sources)), {}
    for at, (lines, is_echo) in zip(rows, placer.places(list(rows.values())), strict=True):
        if work := computed(notes.get(at, {}).get("formula", ""), answer):
            lines = [line for each in sourced(work.operands) for line in placer.holding(each)[:1]]
        if lines and not is_echo:  # With a place, an echo would pass for a row of its own.
            found[at] = Note(spans=list(map(span_of, lines)))
    return with_notes(draft, found)
