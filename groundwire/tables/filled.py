"""The filled table: the input, the answers, and a person's edits over both."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from groundwire.errors import InputError
from groundwire.schemas.claims import Claim
from groundwire.schemas.results import Result
from groundwire.spreadsheets import as_text, names_beside
from groundwire.tables.answers import cells_of, is_empty, still_valid
from groundwire.tables.columns import AddedColumns, Answer
from groundwire.tables.fields import Fields
from groundwire.tables.leads import lead_for
from groundwire.tables.ledger import Decision, column_key
from groundwire.tables.pairing import input_key
from groundwire.tables.progress import Outcome, Progress
from groundwire.tables.requests import Request, Work
from groundwire.tables.thresholds import refiltered

SURE = 0.8
"""A value that is kept with less confidence than this is marked as doubtful."""

Mark = Literal["doubtful", "withheld", "missing", "edited", "confirmed"]

_NOT_FOUND = "No value was found in what was read. The sources may still hold one."
_NOTHING_READ = "The search found nothing that bears on this."
_PARTLY_READ = "No value was found, but not everything was read."


class Unplaced(NamedTuple):
    """A correction whose row or column has gone."""

    row: str
    column: str
    value: Any


class Lack(NamedTuple):
    """Why a field has no value, and where a person would best look for one."""

    reason: str
    url: str | None = None
    page: int | None = None
    quote: str | None = None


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
        self.work, self.fields, self.progress = work, fields, progress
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
        self.decisions: list[dict[str, Decision]] = [{} for _ in self.rows]
        self.marks = [self.own_marks(place) for place in range(len(self.rows))]

    def mark(self, claim: Claim) -> Mark | None:
        if claim.withheld:
            return "withheld"
        if claim.confidence is None:
            return "doubtful" if self._checks and claim.reason else None
        return "doubtful" if claim.verdict != "supported" or claim.confidence < SURE else None

    def part(self, claim: Claim) -> str:
        """Which part of its cell a claim is about, as in " #2, price"."""
        way = [step for step in self.fields.steps(claim.path)[1:] if step != "-"]
        return "".join(f" #{step + 1}" if isinstance(step, int) else f", {step}" for step in way)

    def _by_column(self, answer: Answer) -> dict[str, list[Claim]]:
        """A claim about a field that has no column, such as an excluded one, is left out."""
        claims: dict[str, list[Claim]] = {}
        for claim in answer.result.claims if answer.result else ():
            if column := self.added.fields.get(str(self.fields.steps(claim.path)[0])):
                claims.setdefault(column, []).append(claim)
        return claims

    def own_marks(self, place: int) -> dict[str, Mark]:
        """Those of the answer, whatever a person has decided."""
        answer, marks = self.answers[place], dict[str, Mark]()
        for key, column in self.added.fields.items():
            claims = self.claims[place].get(column, ())
            if any(own := set(map(self.mark, claims))):
                marks[column] = "withheld" if "withheld" in own else "doubtful"
            elif key in answer.asked and not claims and is_empty(answer.cells.get(key)):
                marks[column] = "missing"
        return marks

    def lack(self, place: int, key: str) -> Lack | None:
        """Of a field that was asked for and has no value, whatever a person has made of that."""
        answer = self.answers[place]
        has_claims = self.added.fields[key] in self.claims[place]
        result, is_filled = answer.result, not is_empty(answer.cells.get(key))
        if not result or key not in answer.asked or has_claims or is_filled:
            return None
        reason = _NOTHING_READ if result.reason == "nothing_found" else _NOT_FOUND
        reason = _PARTLY_READ if result.coverage and not result.coverage.complete else reason
        lead = lead_for(key, result.sources)
        return Lack(reason, lead.url, lead.page, lead.text) if lead else Lack(reason)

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

    def correct(self, place: int, decisions: Mapping[str, Decision]) -> None:
        """Put a person's decisions into a row, by column."""
        row = self.rows[place]
        self.decisions[place] = made = {
            name: decision
            for name in row
            if (decision := decisions.get(name))
            and (decision.kind != "edited" or as_text(decision.value) != as_text(row[name]))
        }
        edited = [name for name, decision in made.items() if decision.is_own]
        row |= {name: None if each.value == "" else each.value for name, each in made.items()}
        row[self.added.about["edited"]] = self.added.several(edited)
        for name in made:
            self.marks[place][name] = "edited" if name in edited else "confirmed"
        reason = self.added.about["reason"]
        lacking = "withheld" if row[reason] == "withheld" else "missing"
        if made and reason not in made and lacking not in self.marks[place].values():
            row[reason] = None


def answer_to(request: Request | InputError, progress: Progress, fields: Fields) -> Answer:
    """What a row shows."""
    if isinstance(request, InputError):
        return Answer("skipped", str(request))
    outcome = progress.outcomes.get(request.key)
    if outcome is None or outcome.result is None:
        return Answer("failed", outcome.error) if outcome else Answer("pending")
    result = as_it_stands(outcome, progress.least, fields)
    cells = cells_of(result, fields)
    if result.status == "answered" and not result.claims and all(map(is_empty, cells.values())):
        result = result.model_copy(update={"status": "no_evidence", "reason": "declined"})
    unfinished = "failed" if outcome.error else "pending"
    status = result.status if progress.is_done(request.key) else unfinished
    asked = dict(outcome.fields.items() & fields.digests.items())
    return Answer(status, outcome.error, result, cells, asked)


def as_it_stands(outcome: Outcome, least: float | None, fields: Fields) -> Result[Any]:
    """Less any field that has since changed or gone, and under this `min_confidence`."""
    assert outcome.result
    result = still_valid(outcome.result, outcome.fields, fields)
    if least is None or outcome.least is None:
        return result
    return refiltered(result, outcome.least, least, fields)
