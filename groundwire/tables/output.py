"""The files of a filled table. Writing them again keeps a person's edits, and loses nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from groundwire.errors import InputError
from groundwire.runtime.events import warn, withholding
from groundwire.spreadsheets import names_beside
from groundwire.spreadsheets.table_writer import keep_earlier, replace_file, writing
from groundwire.spreadsheets.workbook_editor import Layout, OpenWorkbook
from groundwire.spreadsheets.workbook_writer import Sheet
from groundwire.tables.columns import PROBE, STAMP, UNCOMPARED
from groundwire.tables.corrections import put_in
from groundwire.tables.edits import Edits
from groundwire.tables.fields import Fields
from groundwire.tables.filled import Filling
from groundwire.tables.formats import Version, format_of, updated
from groundwire.tables.ledger import (
    Correction,
    Decision,
    Ledger,
    Stamp,
    Texts,
    check_of,
    column_key,
    role_of,
)
from groundwire.tables.migration import ledger_of_release
from groundwire.tables.pairing import identify, input_key
from groundwire.tables.progress import Progress
from groundwire.tables.requests import Work
from groundwire.tables.saved import SavedTable, plain_heading
from groundwire.tables.spellings import Change

_BOOKKEEPING = {STAMP: "groundwire_row", PROBE: "groundwire_probe"}


@dataclass(frozen=True)
class _Found:
    """The output as it was found. `book` is a workbook that is to be updated in place."""

    digest: str | None
    saved: SavedTable | None = None
    book: OpenWorkbook | None = None


class Output:
    """`afresh` leaves out a person's edits, and `overwrite` also takes the place of any file.

    What could not be written in the end is refused here, before anything is paid for.
    """

    def __init__(
        self,
        path: Path,
        work: Work,
        fields: Fields,
        progress: Progress,
        overwrite: bool,
        afresh: bool,
    ) -> None:
        self._path, self._work, self._fields, self._progress = path, work, fields, progress
        self._overwrite, self._afresh = overwrite, afresh
        self._format = format_of(path, fields)
        self._naming = list(map(input_key, work.naming))
        filling = self._filling({})
        self._usual = self._headings(filling, {})
        if progress.version < 3 and progress.outputs:
            progress.ledger = ledger_of_release(path, progress, filling, digest_of_file(path))
        self._earlier = progress.ledger or Ledger()
        self._ledger = Ledger() if overwrite or afresh else self._earlier
        self._rows = identify(work, self._ledger)
        self._adopt_own_columns()
        self._found = self._find()

    def order(self) -> list[int]:
        """The rows' places, as the table shows them. A workbook keeps a person's order."""
        saved, places = self._found.saved, {row: place for place, row in enumerate(self._rows)}
        kept = [row for row in saved.lines if row in places] if saved and self._found.book else []
        return [places[row] for row in dict.fromkeys([*kept, *self._rows])]

    def write(self, decisions: Sequence[Mapping[str, Decision]] | None = None) -> Filling:
        """`decisions` are those of a review elsewhere: all of each row's, by field."""
        if digest_of_file(self._path) != self._found.digest:  # It was saved in mid-run.
            self._found = self._find()
        saved, ledger = self._found.saved, self._ledger
        losses = self._take_edits(saved) if saved else []
        if decisions is not None:
            self._take_decisions(decisions)
        filling, headings = self._corrected(saved)
        sheet = self._format.sheet(filling)
        shown = dict(zip(self._rows, self._texts(filling, sheet), strict=True))
        losses += self._lost_answers(shown)
        ledger.record(headings, shown)

        table = self._stamped(filling, sheet, headings, shown)
        contents = self._contents(filling, table, headings)
        losses += self._lost_files(contents)
        if losses and self._progress.files and not self._progress.restarted:
            keep_earlier(f"{self._path} {losses[0]}.", *self._progress.files)
        digests = {path: sha256(content).hexdigest() for path, content in contents.items()}
        ledger.digest = None if self._found.book else digests[self._path]
        # The ledger goes first: should the file not follow, it is merely an earlier run's.
        self._progress.record_table(ledger, digests.values())
        for path, content in reversed(contents.items()):
            if digest_of_file(path) != digests[path]:
                replace_file(path, content)
        return filling

    def _find(self) -> _Found:
        digest, is_ours = digest_of_file(self._path), bool(self._progress.outputs)
        if not digest or self._overwrite or digest == self._earlier.digest:
            return _Found(digest)
        if self._afresh and is_ours:
            return _Found(digest)
        headings = self._ledger.headings(self._ledger.run) or self._usual
        try:
            with withholding():  # Its warnings speak of input.
                table, book = self._format.read(list(headings.values()))
            saved = SavedTable(table, self._ledger, self._usual, self._naming, self._format.compare)
        except InputError as error:
            raise self._refusal(f" {error}" if is_ours else "") from error
        if not self._ledger.run and not (saved.is_stamped and saved.lines):
            raise self._refusal()
        return _Found(digest, saved, book)

    def _refusal(self, cause: str = "") -> InputError:
        why = "has been changed since it was filled" if self._progress.outputs else "already exists"
        return InputError(f"{self._path} {why}.{cause} Move it, or allow it to be overwritten.")

    def _adopt_own_columns(self) -> None:
        """A new field or input column takes over a person's column of its name."""
        written = self._ledger.headings(self._ledger.run)
        for key, name in self._usual.items():
            own = column_key("own", plain_heading(name))
            if own in written and key not in written and role_of(key) != "about":
                self._ledger.rekey(own, key)

    def _take_edits(self, saved: SavedTable) -> list[str]:
        edits = Edits(saved, self._ledger, self._naming, self._format.compare)
        edits.take()
        if self._found.book and saved.has_unknown_rows():
            warn(f"{self._path} has rows that match none of this run's. They stay as they are.")
        if saved.strange and not self._found.book:
            return ["has rows that this run has no place for", *edits.losses]
        return edits.losses

    def _take_decisions(self, decisions: Sequence[Mapping[str, Decision]]) -> None:
        filling, run = self._filling({}), self._ledger.run + 1
        answers = self._texts(filling, self._format.sheet(filling))
        for row, texts, decided in zip(self._rows, answers, decisions, strict=True):
            corrections = self._ledger.rows[row].corrections
            for field, column in filling.added.fields.items():
                key = column_key("field", field)
                corrections.pop(key, None)
                if made := decided.get(field):
                    where = {"column": column, "run": run, "answer": texts[key]}
                    corrections[key] = Correction(**dict(made) | where)

    def _filling(self, own: Mapping[str, str]) -> Filling:
        lists = self._format.has_lists
        return Filling(self._work, self._fields, self._progress, lists, own.values())

    def _corrected(self, saved: SavedTable | None) -> tuple[Filling, dict[str, str]]:
        """The table with a person's columns and cells, and each column's heading in the file."""
        latest = self._ledger.headings(self._ledger.run)
        if saved:
            # A file from an earlier run does not take away the columns that came later.
            known = saved.headings | saved.unmatched
            latest = saved.headings | {k: name for k, name in latest.items() if k not in known}
        own = {key: name for key, name in latest.items() if role_of(key) == "own"}
        filling = self._filling(own)
        for key, left in zip(latest, [None, *latest], strict=False):
            if key in own:
                filling.add_column(key, own[key], left)
        for number, place in enumerate(self.order(), 1):
            filling.numbers[place] = number
        if any(entry.corrections for entry in self._ledger.rows.values()):
            answers = self._texts(filling, self._format.sheet(filling))
            put_in(filling, self._ledger, self._rows, answers, self._format.compare)
        return filling, self._headings(filling, latest)

    def _headings(self, filling: Filling, theirs: Mapping[str, str]) -> dict[str, str]:
        """A heading that a person chose stays, unless another column has come to need it."""
        extra = {key: _BOOKKEEPING[key] for key in (STAMP, *self._format.constants)}
        spare = names_beside(extra.values(), filling.columns)
        usual = {key: name for name, key in filling.keys().items()}
        usual |= {key: spare[name] for key, name in extra.items()}
        taken = set(map(plain_heading, usual.values()))
        chosen = {key: name for key, name in theirs.items() if plain_heading(name) not in taken}
        return {key: chosen.get(key, name) for key, name in usual.items()}

    def _texts(self, filling: Filling, sheet: Sheet) -> list[Texts]:
        names = {key: name for key, name in filling.names.items() if key not in UNCOMPARED}
        text, constants = self._format.text, self._format.constants
        return [{k: text(row[name]) for k, name in names.items()} | constants for row in sheet.rows]

    def _stamped(
        self, filling: Filling, sheet: Sheet, headings: dict[str, str], shown: dict[str, Texts]
    ) -> Sheet:
        """As it goes into the file: under its headings there, and with a stamp on each row."""
        heading_of = {name: headings[key] for key, name in filling.names.items()}
        constants = {headings[key]: text for key, text in self._format.constants.items()}
        rows = [
            {heading_of[name]: cell for name, cell in cells.items()}
            | {headings[STAMP]: str(Stamp(row, self._ledger.run, check_of(shown[row])))}
            | constants
            for row, cells in zip(self._rows, sheet.rows, strict=True)
        ]
        colours = {
            place: {heading_of[name]: colour for name, colour in own.items()}
            for place, own in sheet.colours.items()
        }
        return replace(sheet, columns=list(headings.values()), rows=rows, colours=colours)

    def _contents(
        self, filling: Filling, table: Sheet, headings: dict[str, str]
    ) -> dict[Path, bytes]:
        saved, book = self._found.saved, self._found.book
        new = Version(table, filling, self._ledger, self._rows)
        if not (saved and book):
            return self._format.contents(new)
        places = {row: place for place, row in enumerate(self._rows)}
        layout = Layout(
            rows={line.place: places.get(row) for row, line in saved.lines.items()},
            columns={name: headings.get(key) for key, name in saved.headings.items()},
            own=[name for key, name in headings.items() if role_of(key) == "own"],
        )
        content = updated(book, layout, new)
        if book.has_changed and book.unkept:
            warn(f"Updating {self._path} cannot keep {', '.join(book.unkept)}.")
        return {self._path: content}

    def _lost_answers(self, shown: dict[str, Texts]) -> list[str]:
        before = self._ledger.shown(self._ledger.run)
        if gone := before.keys() - shown.keys():
            return [f"loses {len(gone):,} of its {len(before):,} rows"]
        saved = self._found.saved
        replaced = sum(
            role_of(key) == "field"
            and text not in ("", now := shown[row].get(key, ""))
            and not (saved and self._is_saved_as(saved, row, key, now))
            for row, cells in before.items()
            for key, text in cells.items()
        )
        return [f"loses or changes {replaced:,} of its values"] if replaced else []

    def _is_saved_as(self, saved: SavedTable, row: str, key: str, text: str) -> bool:
        cells = saved.lines[row].cells if row in saved.lines else {}
        return key in cells and self._format.compare(key, text, cells[key]) is Change.NONE

    def _lost_files(self, contents: dict[Path, bytes]) -> list[str]:
        """What no comparison of cells shows."""
        digest, ours = self._found.digest, (None, *self._progress.outputs)
        if self._overwrite or self._afresh:
            earlier = self._earlier
            is_corrected = any(entry.corrections for entry in earlier.rows.values())
            return ["is replaced"] if is_corrected or digest not in (None, earlier.digest) else []
        if digest_of_file(self._path) != digest:
            return ["was saved while it was being written"]
        book = self._found.book
        if book and book.has_changed and (book.unkept or digest not in ours):
            return ["was edited, and is updated in place"]
        edited = [
            path for path in contents if path != self._path and digest_of_file(path) not in ours
        ]
        return [f"has its evidence in {path}, which was edited" for path in edited]


def digest_of_file(path: Path) -> str | None:
    with writing(path):
        content = path.read_bytes() if path.exists() else b""
    return sha256(content).hexdigest() if content else None
