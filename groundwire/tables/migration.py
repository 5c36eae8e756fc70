"""Progress files of versions 1 and 2, which had no ledger."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePath

from groundwire.documents.model import Document
from groundwire.documents.reading import files_in, read_document
from groundwire.errors import InputError
from groundwire.runtime.events import withholding
from groundwire.schemas.settings import Settings
from groundwire.spreadsheets import as_text, read_table
from groundwire.spreadsheets.workbook_writer import stored_text
from groundwire.tables.answers import citations_in, with_evidence
from groundwire.tables.columns import ABOUT, EDITED
from groundwire.tables.fields import Fields
from groundwire.tables.filled import Filling
from groundwire.tables.ledger import UNRECORDED, Entry, Ledger, Texts, column_key, name_of, role_of
from groundwire.tables.pairing import RowNames, input_key
from groundwire.tables.progress import Progress, Written
from groundwire.tables.requests import Request, Work

_NUMBERED = re.compile(r" \(\d+\)$")
_MISREAD = "Its answer quoted text that the document does not show."


def add_evidence(progress: Progress, fields: Fields) -> None:
    """Version 1 kept no claims, and did not say which fields an answer covers."""
    for outcome in progress.outcomes.values():
        if progress.version == 1 and outcome.result:
            outcome.result, outcome.fields = with_evidence(outcome.result, fields), fields.digests


def keep_shared_answers(progress: Progress, work: Work, settings: Settings) -> None:
    """Neither said what shared documents held. An answer stands if they still have its quotes."""

    @cache
    def text() -> str:
        given = settings.docs if isinstance(settings.docs, tuple) else ()
        texts = [each.page_content for each in given if not isinstance(each, Path)]
        for file in files_in(settings.docs):
            with suppress(InputError), withholding():
                texts += read_document(file, settings.encoding).statements()
        return " ".join(" ".join(texts).split())

    for request in work.requests if progress.version < 3 and progress.job.get("docs") else ():
        if not isinstance(request, Request) or request.docs or not request.question:
            continue
        result = progress.result(request.question)
        cited = [each for claim in result.claims for each in claim.citations] if result else []
        quotes = (
            [" ".join(each.quote.split()) for each in cited + result.citations] if result else []
        )
        if quotes and all(quote in text() for quote in quotes):
            outcome = progress.outcomes.pop(request.question)
            progress.outcomes[request.key] = outcome.model_copy(update={"key": request.key})


def drop_misread_answers(progress: Progress, work: Work, settings: Settings) -> None:
    """Those versions read text that nobody sees, and some signs as other letters."""
    for request in work.requests if progress.version < 3 else ():
        if not isinstance(request, Request) or not (result := progress.result(request.key)):
            continue
        with suppress(InputError), withholding():
            documents = [read_document(file, settings.encoding) for file in request.docs]
            quotes = {each.quote for each in citations_in(result)} if documents else ()
            if not all(any(_stands(quote, one) for one in documents) for quote in quotes):
                outcome = progress.outcomes[request.key]
                outcome.result, outcome.fields, outcome.error = None, {}, _MISREAD


def _stands(quote: str, document: Document) -> bool:
    """A table's rows were worded otherwise, so only where text was left out must the order hold."""
    words, text = re.findall(r"\w+", quote), " ".join(re.findall(r"\w+", document.text))
    return " ".join(words) in text if document.warnings else all(word in text for word in words)


def ledger_of_release(
    path: Path, progress: Progress, filling: Filling, digest: str | None
) -> Ledger | None:
    """The table that was last written, without its edits, becomes the first run's."""
    written = progress.written or _as_version_1_wrote_it(path, progress, filling, digest)
    if written is None:
        return None
    keys = _keys(written, filling)
    contents = _contents_by_name(progress)
    ledger, shown = Ledger(digest=written.digest), {}
    names = RowNames(ledger)
    for line in written.rows:
        cells: Texts = {
            key: UNRECORDED if text is None else text for key, text in zip(keys, line, strict=True)
        }
        naming = [cells.get(input_key(column), "") for column in filling.work.naming]
        row = names.new(label := ", ".join(naming))
        inputs = {key: cells.get(key, "") for key in keys if role_of(key) == "input"}
        documents = contents.get(naming[0], "") if filling.work.finding else ""
        ledger.rows[row] = Entry(name=label, inputs=inputs, documents=documents)
        shown[row] = _as_stored(cells, filling.fields) if path.suffix.lower() == ".xlsx" else cells
    ledger.record(dict(zip(keys, written.columns, strict=True)), shown)
    return ledger


def _keys(written: Written, filling: Filling) -> list[str]:
    """Inputs came first, then fields, and from the status on the columns about the answer."""
    status, usual = written.columns.index(written.status_column), filling.keys()
    keys = []
    for name in written.columns[:status]:
        is_input = input_key(name) in filling.names
        keys.append(usual.get(name) or (input_key(name) if is_input else column_key("field", name)))
    about = [*(column_key("about", name) for name in ABOUT), EDITED, column_key("about", "claims")]
    return keys + about[: len(written.columns) - status]


def _as_stored(cells: Texts, fields: Fields) -> Texts:
    """A workbook has 10.5 where the progress file has 10.50."""

    return cells | {
        key: stored_text(fields.typed((name_of(key),), text))
        for key, text in cells.items()
        if role_of(key) == "field"
    }


def _contents_by_name(progress: Progress) -> dict[str, str]:
    """The key of a row with one document ends with that file's name and digest."""
    contents: dict[str, str] = {}
    for key in progress.outcomes:
        if found := re.search(r"^(.+) ([0-9a-f]{24})\Z", key, re.MULTILINE):
            file = PurePath(found[1])
            contents |= dict.fromkeys((file.stem, file.name, found[1]), found[2])
    return contents


def _as_version_1_wrote_it(
    path: Path, progress: Progress, filling: Filling, digest: str | None
) -> Written | None:
    """It kept no record of the table, whose last four columns were about the answer."""
    if digest in progress.outputs:
        with withholding():
            table = read_table(path)
        statuses = [name for name in table.columns if _NUMBERED.sub("", name) == "status"]
        rows: list[list[str | None]] = [[*map(as_text, row.values())] for row in table.rows]
        return Written(columns=table.columns, status_column=statuses[-1], rows=rows, digest=digest)
    if progress.restarted or not digest:
        return None
    status = filling.added.about["status"]
    columns = filling.columns[: filling.columns.index(status) + 4]
    rows = [[*(as_text(row[name]) for name in columns[:-4]), *[None] * 4] for row in filling.rows]
    return Written(columns=columns, status_column=status, rows=rows)
