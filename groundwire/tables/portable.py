"""All that it takes to go on with a table elsewhere. A workbook has it on a sheet of its own.

The sheet is in plain sight, and holds only what the other sheets show: no setting, no earlier
value, and of the sources just the quotes.
"""

import io
import json
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from hashlib import sha256
from pathlib import Path, PurePath
from typing import Any
from zipfile import ZipFile

from pydantic import BaseModel, Field

from groundwire.documents.text import read_bytes
from groundwire.errors import InputError
from groundwire.runtime.events import warn
from groundwire.runtime.threads import stoppably
from groundwire.schemas.claims import Citation
from groundwire.schemas.results import Result, Source
from groundwire.spreadsheets import MAX_UNPACKED_BYTES, Table
from groundwire.spreadsheets.table_writer import keep_earlier
from groundwire.spreadsheets.workbook_writer import MAX_TEXT, Sheet
from groundwire.tables.answers import relocated, with_citations
from groundwire.tables.columns import Answer
from groundwire.tables.filled import Filling
from groundwire.tables.leads import is_lead
from groundwire.tables.ledger import Entry, Ledger
from groundwire.tables.pairing import input_key
from groundwire.tables.progress import Outcome, Progress
from groundwire.tables.requests import Request, Work

VERSION = 1

_SHEET = "Groundwire"
_HEADING = "Groundwire goes on with the table from this sheet. It repeats what the others show."
_MOST_COPIES = 200


class Head(BaseModel):
    """`copies` are the ledger's, and the last of them is this one."""

    version: int
    question: str
    shape: dict[str, Any] | None
    columns: list[str]
    naming: list[str]
    finding: list[str]
    run: int
    headings: dict[str, str]
    copies: dict[str, int] = Field(min_length=1)


class Line(BaseModel):
    """A row with no `key` has left the table, and is here for its corrections."""

    row: str
    entry: Entry
    key: str | None = None
    outcome: Outcome | None = None


class Portable(BaseModel):
    head: Head
    lines: list[Line]

    def work(self) -> Work:
        """The rows, with no way to ask anything of them."""
        lines = [line for line in self.lines if line.key is not None]
        columns = {name: input_key(name) for name in self.head.columns}
        rows = [{n: line.entry.inputs.get(k, "") for n, k in columns.items()} for line in lines]
        requests = [Request(line.key or "", None, content=line.entry.documents) for line in lines]
        table = Table("The table", self.head.columns, rows)
        return Work(table, self.head.naming, [*requests], self.head.finding)

    def put_into(self, progress: Progress) -> None:
        """Unless it came from there. What was decided there since the two parted is kept too."""
        head, own = self.head, progress.ledger or Ledger()
        if next(reversed(head.copies)) in own.copies:
            return
        rows = {line.row: line.entry for line in self.lines}
        ledger = Ledger(run=head.run, rows=rows, columns={0: head.headings}, copies=head.copies)
        parted = max((run for copy, run in own.copies.items() if copy in head.copies), default=0)
        if own.run > parted:
            keep_earlier(f"{progress.files[0]} was worked on in two places.", *progress.files)
            _add_later_corrections(own, parted, ledger)
        progress.ledger = ledger
        progress.job = {"question": head.question, "schema": head.shape} | progress.job
        for line in self.lines:
            if line.key is not None and (theirs := line.outcome):
                ours = progress.outcomes.get(line.key)
                if not (ours and theirs.fields.items() <= ours.fields.items()):
                    theirs.spent = ours.spent if ours else theirs.spent
                    progress.outcomes[line.key] = theirs


def _add_later_corrections(own: Ledger, since: int, ledger: Ledger) -> None:
    def content(entry: Entry) -> tuple[str, str]:
        return PurePath(entry.name).name, entry.documents

    by_content = {content(entry): entry for entry in ledger.rows.values()}
    for row, entry in own.rows.items():
        later = {
            key: each.model_copy(update={"run": ledger.run + 1})
            for key, each in entry.corrections.items()
            if each.run > since
        }
        if later:
            theirs = ledger.rows.get(row) or by_content.get(content(entry))
            gone = Entry(name=entry.name, inputs=entry.inputs, documents=entry.documents)
            theirs = theirs or ledger.rows.setdefault(row, gone)
            theirs.corrections = later | theirs.corrections


def portable_sheet(filling: Filling, ledger: Ledger, rows: Sequence[str]) -> Sheet:
    """`rows` are the table's, by their names in the ledger, which gains this copy."""
    lines = [_text(line) for line in stoppably(_lines(filling, ledger, rows))]
    job, work = filling.progress.job, filling.work
    copy = sha256(ascii((job["schema"], lines)).encode()).hexdigest()[:12]
    earlier = [each for each in ledger.copies.items() if each[0] != copy]
    ledger.copies = dict([*earlier[-_MOST_COPIES:], (copy, ledger.run)])
    head = Head(
        version=VERSION,
        question=job.get("question", ""),
        shape=job["schema"],
        columns=work.table.columns,
        naming=work.naming,
        finding=list(work.finding),
        run=ledger.run,
        headings=ledger.headings(ledger.run),
        copies=ledger.copies,
    )
    # The marks keep a part from losing a space at its end, or from being taken for a number.
    size = MAX_TEXT - 2
    parts = (
        f"{'|' if start else '>'}{text[start : start + size]}|"
        for text in [_text(head), *lines]
        for start in range(0, len(text), size)
    )
    return Sheet(_SHEET, [_HEADING], [{_HEADING: part} for part in parts])


def _text(model: BaseModel) -> str:
    """In ASCII, and without the `_x0041_` that a spreadsheet would take for an escape."""
    data = model.model_dump(mode="json", exclude_defaults=True)
    return json.dumps(data, separators=(",", ":")).replace("_x", "_\\u0078")


def _lines(filling: Filling, ledger: Ledger, rows: Sequence[str]) -> Iterator[Line]:
    def now(entry: Entry, shown: Any) -> Entry:
        changes = {} if shown is None else {ledger.run: {k: v for k, v in shown.items() if v}}
        return entry.model_copy(update={"changes": changes, "taken": {}})

    for row, request, answer in zip(rows, filling.work.requests, filling.answers, strict=True):
        key, entry = getattr(request, "key", ""), ledger.rows[row]
        outcome = outcome_of(key, answer, filling.progress)
        if outcome and outcome.result:
            outcome.result = _quotes_alone(outcome.result)
        yield Line(row=row, entry=now(entry, entry.shown(ledger.run)), key=key, outcome=outcome)
    for row in sorted(ledger.rows.keys() - set(rows)):
        if ledger.rows[row].corrections:
            yield Line(row=row, entry=now(ledger.rows[row], None))


def outcome_of(key: str, answer: Answer, progress: Progress) -> Outcome | None:
    """As the table shows it."""
    if not (answer.result or answer.error):
        return None
    stored = progress.outcomes.get(key)
    least = progress.least if progress.least is not None else stored and stored.least
    result, fields = answer.result, dict(sorted(answer.asked.items()))
    return Outcome(
        key=key, result=result, error=answer.error, seconds=0, fields=fields, least=least
    )


def _quotes_alone(result: Result[Any]) -> Result[Any]:
    places: dict[tuple[int, str], int] = {}

    def alone(citations: list[Citation]) -> list[Citation]:
        return [
            each.model_copy(
                update={"source": places.setdefault((each.source, each.quote), len(places))}
                | {"start": 0, "end": len(each.quote)}
            )
            for each in citations
        ]

    claims = [with_citations(claim, alone) for claim in result.claims]
    changes = {"claims": claims, "citations": alone(result.citations), "attempts": [], "text": ""}
    told = {"url", "title", "score", "retrieved_at", "page", "published", "work"}
    sources = [
        Source(text=quote, **{name: getattr(result.sources[source], name) for name in told})
        for source, quote in places
    ]
    sources += filter(is_lead, result.sources)
    return result.model_copy(update=changes | {"sources": sources})


def read_portable(path: Path) -> Portable | None:
    """None if the file is no workbook of Groundwire's."""
    if path.suffix.lower() != ".xlsx" or not path.is_file():
        return None
    try:
        texts = _texts_in(read_bytes(path))
    except Exception:  # Whoever reads its table next names the fault.
        return None
    if not texts:
        return None
    try:
        head, *lines = map(json.loads, texts)
        if head["version"] > VERSION:
            raise InputError(f"{path} is from a later Groundwire. Upgrade, or use another name.")
        return Portable(head=head, lines=lines)
    except (ValueError, TypeError, KeyError, RecursionError):
        warn(f"The sheet {_SHEET!r} of {path} has been changed, and is passed over.")
        return None


def _texts_in(content: bytes) -> list[str]:
    from openpyxl import load_workbook

    if sum(part.file_size for part in ZipFile(io.BytesIO(content)).infolist()) > MAX_UNPACKED_BYTES:
        return []
    texts: list[list[str]] = []
    with (
        warnings.catch_warnings(action="ignore"),
        closing(load_workbook(io.BytesIO(content), read_only=True)) as book,
    ):
        for page in book.worksheets:
            cells = (line[0] for line in page.iter_rows(max_col=1, values_only=True) if line)
            if next(cells, None) == _HEADING:
                for part in map(str, filter(None, cells)):
                    texts += [[]] * (part[0] == ">" or not texts)
                    texts[-1].append(part[1:-1])
                break
    return list(map("".join, texts))


def follow_documents(progress: Progress, work: Work) -> None:
    """An answer goes with its document to another folder or machine, if the name is the same."""

    def placeless(key: str) -> tuple[str, str]:
        asked, _, document = key.rpartition("\n")
        return asked, document.rpartition("/")[2]

    wanted = {each.key: each for each in work.requests if isinstance(each, Request)}
    left = {placeless(key): key for key in progress.outcomes if key not in wanted}
    for key, request in wanted.items():
        if len(request.docs) != 1:
            continue
        if not progress.is_done(key) and (old := left.pop(placeless(key), None)):
            progress.outcomes[key] = progress.outcomes.pop(old).model_copy(update={"key": key})
        outcome, url = progress.outcomes.get(key), request.docs[0].as_uri()
        if outcome and outcome.result and any(each.url != url for each in outcome.result.sources):
            outcome.result = relocated(outcome.result, lambda _, url=url: url)  # type: ignore[misc]
