"""How results are spread over the columns that are added to a table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from groundwire.schemas.results import Result
from groundwire.spreadsheets import Row, names_beside
from groundwire.tables.answers import UNKNOWN_TIME
from groundwire.tables.ledger import column_key

# The first four are all that version 1 of the progress file knew.
ABOUT = ("status", "sources", "quotes", "error", "reason", "searched", "retrieved", "warnings")

STATUS, EDITED, CLAIMS, STAMP, PROBE = (
    column_key("about", name) for name in ("status", "edited", "claims", "stamp", "probe")
)
UNCOMPARED = (EDITED, CLAIMS, STAMP)
"""The columns in which nothing counts as an edit."""

PROBE_TEXT = "007"
"""Each row of a CSV file has this. If it comes back as 7, a spreadsheet has respelled numbers."""


@dataclass(frozen=True)
class Answer:
    """All that is known of one row. `cells` has the fields' values, as JSON data.

    `asked` has the digest of each field that the result answers, with a value or without.
    """

    status: str
    error: str | None = None
    result: Result[Any] | None = None
    cells: dict[str, Any] = field(default_factory=dict)
    asked: dict[str, str] = field(default_factory=dict)


class AddedColumns:
    """One for each top-level field, then those about the answer. None replaces another.

    With `lists`, what a row has several of is a list, and else one to a line.
    """

    def __init__(
        self, inputs: Sequence[str], keys: Iterable[str], theirs: Sequence[str], lists: bool
    ) -> None:
        self._lists = lists
        self.fields = names_beside(keys, inputs)  # A new field takes over their column of its name.
        about = (*ABOUT, "edited", *["claims"] * lists)
        self.about = names_beside(about, [*inputs, *self.fields.values(), *theirs])
        self.names = [*self.fields.values(), *self.about.values()]
        wishes = zip([*self.fields, *self.about], self.names, strict=True)
        self.renamed = [(wish, name) for wish, name in wishes if wish != name]

    def several(self, texts: Iterable[str]) -> list[str] | str:
        distinct = list(dict.fromkeys(texts))
        return distinct if self._lists else "\n".join(distinct)

    def row(self, answer: Answer) -> Row:
        result = answer.result
        claims = result.claims if result else []
        # Without an output there are no citations, but those of the claims that fill the cells.
        citations = (result.citations if result else []) or [
            citation for claim in claims if not claim.withheld for citation in claim.citations
        ]
        withheld = "withheld" if any(claim.withheld for claim in claims) else None
        about = {
            "status": answer.status,
            "sources": self.several(citation.url for citation in citations),
            "quotes": self.several(citation.quote for citation in citations),
            "error": answer.error,
            "reason": (result.reason if result else None) or withheld,
            "searched": self.several(result.queries if result else ()),
            "retrieved": _oldest(result) if result else None,
            "warnings": self.several(result.warnings if result else ()),
            "edited": self.several(()),
            "claims": [claim.model_dump(mode="json") for claim in claims if self._lists],
        }
        cells = {column: answer.cells.get(key) for key, column in self.fields.items()}
        return cells | {column: about[name] for name, column in self.about.items()}


def _oldest(result: Result[Any]) -> str | None:
    """In UTC, without saying so, since a spreadsheet has no time with a zone."""
    times: list[datetime] = [source.retrieved_at for source in result.sources]
    oldest = min(times, default=UNKNOWN_TIME)
    return None if oldest == UNKNOWN_TIME else f"{oldest:%Y-%m-%d %H:%M:%S}"
