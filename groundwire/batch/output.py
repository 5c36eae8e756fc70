"""The files of a filled table. Writing them again keeps a person's edits, and loses nothing."""

import re
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from groundwire.batch.edits import Edits, find_edits, is_same, key_of, paired, rows_of
from groundwire.batch.fields import Fields
from groundwire.batch.filled import Filling
from groundwire.batch.progress import Progress, Written
from groundwire.batch.requests import Work
from groundwire.batch.sheets import evidence_sheet, sheets_of
from groundwire.errors import InputError
from groundwire.files.table_writer import encode_table, keep_earlier, replace_file, writing
from groundwire.files.tables import Table, as_text, read_table
from groundwire.files.workbook_writer import encode_workbook
from groundwire.runtime.events import warn, withholding

_STATUS = r"status( \(\d+\))?"


def files_of(table: Path) -> list[Path]:
    """A format without sheets or nesting has its evidence in a second file."""
    flat = table.suffix.lower() in (".csv", ".tsv")
    return [table, table.with_suffix(f".evidence{table.suffix}")] if flat else [table]


@dataclass
class Output:
    """`afresh` leaves out a person's edits, and `overwrite` also takes the place of any file."""

    path: Path
    work: Work
    fields: Fields
    progress: Progress
    overwrite: bool
    afresh: bool

    def check(self) -> None:
        """Refuses, before anything is paid for, what could not be written in the end."""
        if self.progress.written is None and self.progress.outputs and _digest(self.path):
            self.progress.written = self._as_version_1_wrote_it()
        self._edits()

    def write(self) -> Filling:
        edits, earlier = self._edits(), self.progress.written  # Edits may come in mid-run.
        filling = self._filling(edits)
        written = _snapshot(filling)
        places: list[int | None] = []
        loss = None
        if earlier and self.path.exists():
            places, loss = _compared(earlier, written, self.work)
        kept = {at: cells for old, cells in edits.cells.items() if (at := places[old]) is not None}
        if earlier and kept:
            _warn_of_overtaken(edits, earlier, filling, places)
        if not filling.put_in(edits.columns, kept) or edits.strange_rows:
            loss = "has edits that this run has no place for"
        _note_reasons(written, filling)
        contents = self._contents(filling)
        if (loss := loss or self._other_loss()) and not self.progress.restarted:
            keep_earlier(f"{self.path} {loss}.", *self.progress.files)
        for path, content in reversed(contents.items()):
            self.progress.record_output(digest := sha256(content).hexdigest())
            replace_file(path, content)
        written.digest = None if kept or edits.columns else digest
        self.progress.record_written(written)
        return filling

    def _filling(self, edits: Edits) -> Filling:
        lists = self.path.suffix.lower() == ".jsonl"
        return Filling(self.work, self.fields, self.progress, lists, edits.columns)

    def _contents(self, filling: Filling) -> dict[Path, bytes]:
        if self.path.suffix.lower() == ".xlsx":
            return {self.path: encode_workbook(sheets_of(filling))}
        contents = {self.path: encode_table(self.path, filling.columns, filling.rows)}
        for path in files_of(self.path)[1:]:
            evidence = evidence_sheet(filling)
            if evidence.rows or path.exists():
                contents[path] = encode_table(path, evidence.columns, evidence.rows)
        return contents

    def _edits(self) -> Edits:
        written, digest = self.progress.written, _digest(self.path)
        if not digest or self.overwrite or (written and digest == written.digest):
            return Edits()
        if self.afresh and digest in self.progress.outputs:
            return Edits()
        if written is None and digest not in self.progress.outputs:
            raise self._refusal()
        if written is None or self.afresh:
            return Edits()
        return find_edits(self._read(), written, self.work.table.columns, self.work.naming)

    def _other_loss(self) -> str | None:
        """What no comparison of cells shows: formats, formulas, other sheets or files."""
        written, digest = self.progress.written, _digest(self.path)
        changed = [
            path
            for path in files_of(self.path)
            if _digest(path) not in (None, *self.progress.outputs)
        ]
        if (
            (self.overwrite or self.afresh)
            and digest
            and not (written and written.digest == digest)
        ):
            return "is replaced"
        if changed and (changed != [self.path] or self.path.suffix.lower() == ".xlsx"):
            return "was edited, and only the values in its own table are carried over"
        return None

    def _read(self) -> Table:
        try:
            with withholding():  # Its warnings speak of input.
                return read_table(self.path, self.work.naming)
        except InputError as error:
            raise self._refusal(f" {error}") from error

    def _refusal(self, cause: str = "") -> InputError:
        why = "has been changed since it was filled" if self.progress.outputs else "already exists"
        return InputError(f"{self.path} {why}.{cause} Move it, or allow it to be overwritten.")

    def _as_version_1_wrote_it(self) -> Written | None:
        """It kept no record of the table, whose last four columns were about the answer."""
        if (digest := _digest(self.path)) in self.progress.outputs:
            with withholding():
                table = read_table(self.path)
            rows: list[list[str | None]] = [[*map(as_text, row.values())] for row in table.rows]
            status = [name for name in table.columns if re.fullmatch(_STATUS, name)][-1]
            return Written(columns=table.columns, status_column=status, rows=rows, digest=digest)
        if self.progress.restarted:
            return None
        written = _snapshot(self._filling(Edits()))
        values = written.columns.index(written.status_column)
        written.columns = written.columns[: values + 4]
        written.rows = [[*row[:values], *[None] * 4] for row in written.rows]
        return written


def _digest(path: Path) -> str | None:
    with writing(path):
        content = path.read_bytes() if path.exists() else b""
    return sha256(content).hexdigest() if content else None


def _snapshot(filling: Filling) -> Written:
    about = filling.added.about
    ours = (about["edited"], about.get("claims"))
    rows = [
        [None if name in ours else as_text(row[name]) for name in filling.columns]
        for row in filling.rows
    ]
    return Written(columns=list(filling.columns), status_column=about["status"], rows=rows)


def _note_reasons(written: Written, filling: Filling) -> None:
    """A reason that a correction has cleared must not look like one more edit next time."""
    reason = filling.added.about["reason"]
    column = written.columns.index(reason)
    for line, row, marks in zip(written.rows, filling.rows, filling.marks, strict=True):
        if reason not in marks:
            line[column] = as_text(row[reason])


def _warn_of_overtaken(
    edits: Edits, earlier: Written, filling: Filling, places: list[int | None]
) -> None:
    """A correction wins over a new answer, though that may come from a newer document."""
    before, fields = (
        rows_of(earlier),
        {key_of(name): name for name in filling.added.fields.values()},
    )
    for old, cells in edits.cells.items():
        if (place := places[old]) is None:
            continue
        for key in cells.keys() & fields.keys() & before[old].keys():
            now = as_text(filling.rows[place][fields[key]])
            if now and not (is_same(now, before[old][key]) or is_same(now, cells[key])):
                warn(
                    f"Row {place + 1} keeps your value in {fields[key]!r}, though the answer has "
                    f"changed to {now[:100]!r}."
                )


def _compared(old: Written, new: Written, work: Work) -> tuple[list[int | None], str | None]:
    """Each earlier row's place in the new table, and what that table would lose."""
    before, after = rows_of(old), rows_of(new)
    places = paired(before, after, work.table.columns, work.naming)
    if None in places:
        return places, f"loses {places.count(None):,} of its {len(places):,} rows"
    inputs = set(map(key_of, work.table.columns))
    values = set(map(key_of, old.columns[: old.columns.index(old.status_column)])) - inputs
    replaced = sum(
        bool(row[name]) and not is_same(after[place].get(name) or "", row[name])
        for row, place in zip(before, places, strict=True)
        if place is not None
        for name in values
    )
    return places, f"loses or changes {replaced:,} of its values" if replaced else None
