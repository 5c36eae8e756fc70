"""The sources' tables, and which of a table's columns holds a field."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

from groundwire.documents.model import Cell, Table
from groundwire.language.labels import TOTAL, concept_of, terms_of
from groundwire.runtime.threads import stoppably
from groundwire.schemas.places import Span
from groundwire.verification.evidence import Evidence, Line, Sources
from groundwire.verification.lookup.asks import Ask
from groundwire.verification.lookup.entries import Entry, quantities_in, words_of
from groundwire.verification.lookup.likeness import likenesses
from groundwire.verification.lookup.signals import Said
from groundwire.verification.mentions import Mention

K = TypeVar("K", bound=Hashable)

FITS = 0.5

_SAMPLE = 30
_MOSTLY = 0.6
_NEAR, _CLEAR = 0.6, 0.75
# In a row of goods, "Total" is its amount.
_ALIKE = {TOTAL: "amount", "amount": TOTAL}


class Held(NamedTuple):
    """A cell, and where it stands in its line."""

    line: Line
    cell: Cell
    place: Span

    @property
    def entries(self) -> list[Entry]:
        """Its text, and then each of its figures and dates."""
        whole = Entry(Mention(self.line, *self.place), "", "cell", cell=self.cell)
        found = quantities_in(self.line, self.place)
        return [whole, *(Entry(words_of(self.line, e), "", "cell", e, self.cell) for e in found)]


Row = dict[int, Held]
"""By column."""


@dataclass(eq=False)
class Grid:
    table: Table
    rows: list[Row] = field(default_factory=list)
    _fits: dict[Ask, list[float]] = field(default_factory=dict)

    @cached_property
    def headers(self) -> list[str]:
        return [" ".join(label.text for label in column) for column in self.table.columns]

    @property
    def first_line(self) -> Line:
        return next(iter(self.rows[0].values())).line

    def fits(self, ask: Ask) -> list[float]:
        """From 0 to 1 for each column: how well its header names what is asked for."""
        if ask not in self._fits:
            language = self.first_line.conventions.language
            found = [_by_words(ask, header, language) for header in self.headers]
            if max(found, default=1) < _CLEAR:
                near = likenesses(ask.words, self.headers, {language})
                # The model finds any two headers of an invoice rather alike.
                is_other = [bool(ask.concept and concept_of(each)) for each in self.headers]
                near = [
                    0 if no or e < _NEAR else min(e, _CLEAR - 0.01)
                    for e, no in zip(near, is_other, strict=True)
                ]
                found = [*map(max, found, near)]
            self._fits[ask] = [each * self._may_hold(ask, n) for n, each in enumerate(found)]
        return self._fits[ask]

    def columns_for(self, asks: Mapping[K, Ask]) -> dict[K, int]:
        """One column for each, the surest first. Of two that fit alike, neither is taken."""
        scored = [
            (fit, key, n) for key, ask in asks.items() for n, fit in enumerate(self.fits(ask))
        ]
        chosen: dict[K, int] = {}
        torn: set[K] = set()
        for fit, key, column in sorted(scored, key=lambda each: -each[0]):
            if fit >= FITS and key not in {*chosen, *torn} and column not in chosen.values():
                free = (f for f, k, n in scored if k == key and n not in chosen.values())
                if sum(each == fit for each in free) > 1:
                    torn.add(key)
                else:
                    chosen[key] = column
        return chosen

    def naming_column(self, taken: Sequence[int]) -> int | None:
        """The first of those left that has words."""
        left = (n for n in range(len(self.headers)) if n not in taken)
        return next((n for n in left if self._share(n, _is_worded) >= _MOSTLY), None)

    def _may_hold(self, ask: Ask, column: int) -> bool:
        if ask.kind == "text":
            return bool(self.headers[column])
        return self._share(column, lambda held: any(map(ask.admits, held.entries))) >= _MOSTLY

    def _share(self, column: int, holds: Callable[[Held], bool]) -> float:
        cells = [row[column] for row in self.rows[:_SAMPLE] if column in row]
        return sum(map(holds, cells)) / len(cells) if cells else 0


def grids_in(evidence: Evidence, sources: Sources) -> list[Grid]:
    """A table's parts are joined, in however many sources they came, and each row is there once."""
    tables: dict[object, Table] = {}
    rows: dict[object, dict[int, Row]] = defaultdict(dict)
    for line in stoppably(evidence.lines):
        for cell, place in zip(line.cells, line.places, strict=True):
            if cell.table and any(cell.table.columns):
                source = sources[line.source]
                whose = source["url"] if source.get("layout") else line.source
                key = (
                    whose,
                    cell.table.number,
                    tuple(tuple(e.text for e in c) for c in cell.table.columns),
                )
                tables.setdefault(key, cell.table)
                rows[key].setdefault(cell.row, {}).setdefault(cell.column, Held(line, cell, place))
    return [Grid(table, [rows[key][n] for n in sorted(rows[key])]) for key, table in tables.items()]


def _by_words(ask: Ask, header: str, language: str | None) -> float:
    own = [term for term in terms_of(header, language) if term.concept or " " not in term.key]
    said, asked = Said(own), Said(ask.terms)
    if not own or not asked.terms:
        return 0
    if _ALIKE.get(ask.concept or "") in said.concepts and len(said.concepts) == 1:
        return _CLEAR
    covered, used = (
        sum(term.weight for term in one.terms if other.has(term)) / sum(t.weight for t in one.terms)
        for one, other in ((asked, said), (said, asked))
    )
    # "Unit cost" and "Unit price" share a word, and each has one that the other lacks.
    return (covered + used) / 2 if max(covered, used) > 0.8 else 0


def _is_worded(held: Held) -> bool:
    return sum(map(str.isalpha, held.cell.text)) > len(held.cell.text) / 3
