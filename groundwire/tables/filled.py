"""The filled table: the input, the answers, and a person's edits over both."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from groundwire.accounting import Usage
from groundwire.errors import InputError
from groundwire.schemas.claims import Claim
from groundwire.schemas.results import Result
from groundwire.spreadsheets import Row, as_text, names_beside
from groundwire.tables.answers import cells_of, still_valid
from groundwire.tables.columns import AddedColumns, Answer
from groundwire.tables.fields import Fields
from groundwire.tables.ledger import column_key
from groundwire.tables.pairing import input_key
from groundwire.tables.progress import Progress
from groundwire.tables.requests import Request, Work
from groundwire.tables.runner import count_warnings

SURE = 0.8
"""A value that is kept with less confidence than this is marked as doubtful."""

Mark = Literal["doubtful", "withheld", "edited"]


class Unplaced(NamedTuple):
    """A correction whose row or column has gone."""

    row: str
    column: str
    value: Any


@dataclass(frozen=True)
class FilledTable:
    """`rows` are the output's. `statuses`, `errors` and `warnings` count how often each arose.

    For each row, `results` has the result with its claims and the sources that they cite,
    `claims` has those by column, and `marks` has the columns to be looked at. `usage` covers all
    runs, and `spent` only this one. `capped` says that a cap ended the run early. `unplaced`
    are the corrections that are kept though the table has no place for them.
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


class Filling:
    """The table as the answers so far fill it. `theirs` are the columns that a person added.

    `names` has each column by its key in the ledger, and `numbers` each row's number as shown.
    """

    def __init__(
        self,
        work: Work,
        fields: Fields,
        progress: Progress,
        lists: bool,
        theirs: Iterable[str] = (),
    ) -> None:
        self.work, self.fields, self._progress = work, fields, progress
        self._checks = progress.job.get("verifier") != "off"
        self.answers = [answer_to(request, progress, fields) for request in work.requests]
        # The schema gives the order, and the outputs add computed fields and free keys.
        keys = dict.fromkeys([*fields.digests, *(key for a in self.answers for key in a.cells)])
        self.added = AddedColumns(work.table.columns, keys, list(theirs), lists)
        self.columns = [*work.table.columns, *self.added.names]
        self.names = {input_key(name): name for name in work.table.columns}
        self.names |= {column_key("field", key): name for key, name in self.added.fields.items()}
        self.names |= {column_key("about", key): name for key, name in self.added.about.items()}
        self.numbers = list(range(1, len(work.requests) + 1))
        self.unplaced: list[Unplaced] = []
        pairs = zip(work.table.rows, self.answers, strict=True)
        self.rows = [row | self.added.row(answer) for row, answer in pairs]
        self.claims = list(map(self._by_column, self.answers))
        self.marks = list(map(self._marks, self.claims))

    def mark(self, claim: Claim) -> Mark | None:
        if claim.withheld:
            return "withheld"
        if claim.confidence is None:
            return "doubtful" if self._checks and claim.reason else None
        return "doubtful" if claim.verdict != "supported" or claim.confidence < SURE else None

    def part(self, claim: Claim) -> str:
        """Which part of its cell a claim is about, as in " #2, price"."""
        way = self.fields.steps(claim.path)[1:]
        return "".join(f" #{step + 1}" if isinstance(step, int) else f", {step}" for step in way)

    def _by_column(self, answer: Answer) -> dict[str, list[Claim]]:
        """A claim about a field that has no column, such as an excluded one, is left out."""
        claims: dict[str, list[Claim]] = {}
        for claim in answer.result.claims if answer.result else ():
            if column := self.added.fields.get(str(self.fields.steps(claim.path)[0])):
                claims.setdefault(column, []).append(claim)
        return claims

    def _marks(self, claims: dict[str, list[Claim]]) -> dict[str, Mark]:
        return {
            column: "withheld" if "withheld" in marks else "doubtful"
            for column, own in claims.items()
            if any(marks := set(map(self.mark, own)))
        }

    def keys(self) -> dict[str, str]:
        """Each column's key, in the columns' order."""
        keys = {name: key for key, name in self.names.items()}
        return {name: keys[name] for name in self.columns}

    def add_column(self, key: str, wish: str, left: str | None) -> None:
        """A person's own, after the column with the key `left`."""
        name = self.names[key] = names_beside([wish], self.columns)[wish]
        neighbour = self.names.get(left, self.columns[-1]) if left else None
        self.columns.insert(self.columns.index(neighbour) + 1 if neighbour else 0, name)
        self.rows = [{name: row.get(name) for name in self.columns} for row in self.rows]

    def correct(self, place: int, cells: Mapping[str, Any]) -> None:
        """Put a person's values into a row, by column."""
        row = self.rows[place]
        edited = {
            name: None if cells[name] == "" else cells[name]
            for name in row
            if name in cells and as_text(cells[name]) != as_text(row[name])
        }
        row |= edited | {self.added.about["edited"]: self.added.several(edited)}
        self.marks[place] |= dict.fromkeys(edited, "edited")
        reason = self.added.about["reason"]
        if edited and reason not in edited and not self._lacks_a_value(place):
            row[reason] = None

    def _lacks_a_value(self, place: int) -> bool:
        """Whether any cell is left that the row's reason explains."""
        row, marks = self.rows[place], self.marks[place]
        if row[self.added.about["reason"]] == "withheld":
            return "withheld" in marks.values()
        return any(row[name] is None and name not in marks for name in self.added.fields.values())

    def finished(self, resumed: int, capped: bool) -> FilledTable:
        results = [answer.result for answer in self.answers]
        asked = zip(self.work.requests, results, strict=True)
        distinct = {request: result for request, result in asked if result}
        return FilledTable(
            rows=self.rows,
            statuses=dict(Counter(answer.status for answer in self.answers)),
            errors=dict(Counter(a.error for a in self.answers if a.error).most_common()),
            warnings=count_warnings(distinct.values()),
            usage=self._progress.total(),
            resumed=resumed,
            columns=self.columns,
            results=results,
            claims=self.claims,
            marks=self.marks,
            spent=self._progress.spent,
            capped=capped,
            unplaced=self.unplaced,
        )


def answer_to(request: Request | InputError, progress: Progress, fields: Fields) -> Answer:
    """What a row shows. An answer to a field that has since changed or gone is left out."""
    if isinstance(request, InputError):
        return Answer("skipped", str(request))
    outcome = progress.outcomes.get(request.key)
    if outcome is None or outcome.result is None:
        return Answer("failed", outcome.error) if outcome else Answer("pending")
    result = still_valid(outcome.result, outcome.fields, fields)
    unfinished = "failed" if outcome.error else "pending"
    status = result.status if progress.is_done(request.key) else unfinished
    return Answer(status, outcome.error, result, cells_of(result, fields))
