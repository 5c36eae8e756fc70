"""A filled table, as a program or a notebook gets it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from groundwire.accounting import Usage
from groundwire.errors import SettingsError
from groundwire.graph.estimating import Estimate
from groundwire.review.notebook import render_table
from groundwire.schemas.claims import Claim
from groundwire.schemas.results import Result
from groundwire.spreadsheets import Row
from groundwire.tables.evidence import evidence_of
from groundwire.tables.fields import kind_of
from groundwire.tables.filled import Filling, Mark, Unplaced
from groundwire.tables.runner import count_warnings
from groundwire.tables.sheets import readable

if TYPE_CHECKING:
    from pandas import DataFrame

_MOST_SHOWN = 20
_DTYPES = {
    "number": "Float64",
    "integer": "Int64",
    "boolean": "boolean",
    "date": "datetime64[s]",
    "choice": "category",
}


@dataclass(frozen=True, repr=False)
class FilledTable:
    """`rows` are the output's. `statuses`, `errors` and `warnings` count how often each arose.

    For each row, `results` has the result with its claims and the sources that they cite,
    `claims` has those by column, and `marks` has the columns to be looked at. `evidence` has the
    lines of the output's evidence. `usage` covers all runs, and `spent` only this one. `capped`
    says that a cap ended the run early. `unplaced` are the corrections that are kept though the
    table has no place for them.
    """

    rows: list[Row]
    statuses: dict[str, int]
    errors: dict[str, int]
    warnings: dict[str, int]
    usage: Usage
    resumed: int
    columns: list[str]
    results: list[Result[Any] | None]
    claims: list[dict[str, list[Claim]]]
    marks: list[dict[str, Mark]]
    spent: Usage
    capped: bool
    unplaced: list[Unplaced]
    evidence: list[Row] = field(default_factory=list)
    estimate: Estimate | None = None
    _kinds: dict[str, str] = field(default_factory=dict)
    _about: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, filling: Filling, resumed: int, capped: bool) -> "FilledTable":
        answers, fields = filling.answers, filling.added.fields
        results = [answer.result for answer in answers]
        asked = zip(filling.work.requests, results, strict=True)
        distinct = {request: result for request, result in asked if result}
        return cls(
            rows=filling.rows,
            statuses=dict(Counter(answer.status for answer in answers)),
            errors=dict(Counter(answer.error for answer in answers if answer.error).most_common()),
            warnings=count_warnings(distinct.values()),
            usage=filling.progress.total(),
            resumed=resumed,
            columns=filling.columns,
            results=results,
            claims=filling.claims,
            marks=filling.marks,
            spent=filling.progress.spent,
            capped=capped,
            unplaced=filling.unplaced,
            evidence=[line.cells for line in evidence_of(filling)[1]],
            _kinds={name: kind_of(filling.fields.at((key,))) for key, name in fields.items()},
            _about=filling.added.about,
        )

    def values_frame(self) -> "DataFrame":
        """The input's columns, the fields with their types, and the status."""
        frame = _frame(self.rows, self._shown())
        for name, kind in self._kinds.items():
            if kind in _DTYPES:
                frame[name] = _as_type(frame[name], _DTYPES[kind])
        return frame

    def evidence_frame(self) -> "DataFrame":
        """A line for each claim, rival, miss and decision. `row` counts from 1."""
        frame = _frame(self.evidence, list(self.evidence[0]) if self.evidence else [])
        for name, dtype in (("row", "Int64"), ("confidence", "Float64"), ("page", "Int64")):
            if name in frame:
                frame[name] = _as_type(frame[name].replace("", None), dtype)
        return frame

    def tally(self) -> str:
        """How many rows have each status, and how many cells each mark."""
        marks = Counter[str](mark for row in self.marks for mark in row.values())
        cells = f". Cells: {counted(marks)}" if marks else ""
        return (counted(self.statuses) or "no rows") + cells

    def __repr__(self) -> str:
        return f"<FilledTable: {self.tally()}>"

    def _repr_html_(self) -> str:
        notes: dict[tuple[int, str], list[str]] = {}
        for line in self.evidence:
            quote = line["quote"] and f"“{line['quote']}”"
            told = (line["verdict"], line["why"], quote, line["page"] and f"page {line['page']}")
            column = (line["field"] or "").partition(" #")[0].partition(", ")[0]
            notes.setdefault((line["row"], column), []).append(" · ".join(filter(None, told)))
        # A workbook numbers its rows in a person's order, and the evidence is in the table's.
        numbers = iter(dict.fromkeys(line["row"] for line in self.evidence))
        rows, columns = [], self._shown()
        for row, marks, result in list(zip(self.rows, self.marks, self.results, strict=True))[
            :_MOST_SHOWN
        ]:
            number = next(numbers, 0) if result or marks.keys() & self._kinds else 0
            cells = ((name, notes.get((number, name), [])[:5]) for name in columns)
            rows.append([(readable(row[n]), marks.get(n), "\n".join(told)) for n, told in cells])
        return render_table(columns, rows, self.tally(), len(self.rows) - len(rows), self.errors)

    def _shown(self) -> list[str]:
        left_out = {name for key, name in self._about.items() if key != "status"}
        return [name for name in self.columns if name not in left_out]


def counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items()))


def _frame(rows: list[Row], columns: list[str]) -> "DataFrame":
    try:
        from pandas import DataFrame
    except ImportError:
        raise SettingsError("A DataFrame needs pandas. Install it.") from None
    return DataFrame(rows, columns=columns, dtype=object).convert_dtypes()


def _as_type(cells: Any, dtype: str) -> Any:
    """Unless a cell holds something else, such as words that a person typed."""
    try:
        return cells.astype(dtype)
    except (ValueError, TypeError, OverflowError):
        return cells
