"""What a person did to a table since a run wrote it, entered in the ledger."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import date, time, timedelta
from typing import Any, NamedTuple

from groundwire.runtime.events import warn
from groundwire.spreadsheets import as_text
from groundwire.spreadsheets.workbook_cells import Formula
from groundwire.tables.columns import EDITED, PROBE, STATUS, UNCOMPARED
from groundwire.tables.ledger import UNRECORDED, Correction, Entry, Ledger, check_of, role_of
from groundwire.tables.saved import Compare, Line, SavedTable, plain_heading
from groundwire.tables.spellings import Change, day_comes_first

_MOST_NAMED = 20
_SPREADSHEETS = (Change.SPELLING, Change.MANGLED, Change.SWAPPABLE)


class _Difference(NamedTuple):
    entry: Entry
    line: Line
    key: str
    was: str
    change: Change

    @property
    def now(self) -> str:
        return as_text(_value(self.line.cells[self.key]))


class Edits:
    """`losses` say what the saved file holds and the next one will not."""

    def __init__(
        self, saved: SavedTable, ledger: Ledger, naming: Collection[str], compare: Compare
    ) -> None:
        self._saved, self._ledger, self._naming, self._compare = saved, ledger, naming, compare
        self._remarks: list[str] = []
        self.losses: list[str] = []

    def take(self) -> None:
        differences = list(self._differences())
        for difference in self._typed(differences):
            self._enter(difference)
        for row, line in self._saved.lines.items():
            if line.written is None:
                self._recover(self._ledger.rows[row], line)
        self._undo_deleted()
        self._say_unmatched()
        for remark in self._remarks[:_MOST_NAMED]:
            warn(remark)
        if more := self._remarks[_MOST_NAMED:]:
            warn(f"There are {len(more):,} more such cells.")
            self.losses.append("has more cells with two readings than can be named")

    def _differences(self) -> Iterator[_Difference]:
        for row, line in self._saved.lines.items():
            if line.written is None:
                continue
            entry, status = self._ledger.rows[row], line.cells.get(STATUS)
            # With no stamp to say so, it was saved from before the row was answered.
            early = not line.stamp and status in ("pending", "failed")
            early = early and status != line.written.get(STATUS)
            for key, cell in line.cells.items():
                was, is_ours = line.written.get(key, ""), role_of(key) == "about"
                is_lagging = early and (is_ours or not as_text(cell))
                if key in UNCOMPARED or was == UNRECORDED or is_lagging:
                    continue
                is_new_formula = isinstance(cell, Formula) and key not in entry.corrections
                change = Change.TYPED if is_new_formula else self._compare(key, was, cell)
                if change is Change.NONE:
                    self._say_if_restored(entry, line, key)
                elif key == PROBE:
                    if change is not Change.TYPED:
                        yield _Difference(entry, line, key, was, Change.SPELLING)
                elif change is not Change.TYPED and (is_ours or key in self._naming):
                    yield _Difference(entry, line, key, was, Change.SPELLING)
                else:
                    yield _Difference(entry, line, key, was, change)

    def _typed(self, differences: list[_Difference]) -> Iterator[_Difference]:
        """Where one cell leaves doubt, the rest of the file shows what a spreadsheet did to it."""
        ours = [each for each in differences if each.change in _SPREADSHEETS]
        orders = Counter(day_comes_first(each.was, each.now) for each in ours)
        for each in differences:
            if each.change is Change.SWAPPABLE:
                order = day_comes_first(each.was, each.now)
                is_typed = orders[order] < orders[not order]
                if orders[order] > orders[not order] + 1:
                    continue
            elif each.change is Change.EITHER:
                is_typed = not ours
            else:
                is_typed = each.change not in _SPREADSHEETS
            if is_typed and each.entry.taken.get(each.line.run, {}).get(each.key) == each.now:
                continue
            if each.change not in (Change.SPELLING, Change.TYPED):
                self._say_both(each, is_typed)
            if is_typed:
                yield each

    def _say_both(self, each: _Difference, is_typed: bool) -> None:
        how = "your correction" if is_typed else "a spreadsheet's spelling"
        self._remarks.append(
            f"{self._cell(each.entry, each.key)} was {_short(each.was)} and is saved as "
            f"{_short(each.now)}. That is taken for {how}, so "
            f"{_short(each.now if is_typed else each.was)} stands. An xlsx output leaves no doubt."
        )
        if not is_typed and each.change is not Change.MANGLED:
            self.losses.append("has cells that a person or a spreadsheet may have changed")

    def _enter(self, each: _Difference) -> None:
        entry, line, key, was, _ = each
        cell, earlier = line.cells[key], entry.corrections.get(key)
        if isinstance(cell, Formula) and cell.value is None and (earlier or role_of(key) == "own"):
            return  # No spreadsheet has worked it out since the file was written.
        taken = entry.taken.setdefault(line.run, {})
        if earlier and earlier.run > line.run and key not in taken:
            self._remarks.append(
                f"{self._cell(entry, key)} was corrected in two copies of the table. "
                f"{_short(each.now)} takes the place of {_short(earlier.value)}."
            )
            self.losses.append("was corrected in two copies")
        taken[key] = each.now
        answer = earlier.answer if earlier else was
        is_undone = earlier and answer is not None and not isinstance(cell, Formula)
        if is_undone and self._compare(key, answer or "", cell) in (Change.NONE, Change.SPELLING):
            del entry.corrections[key]
        else:
            self._correct(entry, key, cell, answer)

    def _correct(self, entry: Entry, key: str, cell: Any, answer: str | None) -> None:
        entry.corrections[key] = Correction(
            value=_value(cell),
            column=self._saved.headings[key],
            run=self._ledger.run + 1,
            answer=answer,
        )

    def _recover(self, entry: Entry, line: Line) -> None:
        """The ledger does not have the run that wrote this line, so the line must speak for it."""
        assert line.stamp
        self.losses.append("was written by a run whose progress is lost")
        marked = line.cells.get(EDITED)
        names = marked if isinstance(marked, list) else as_text(marked).splitlines()
        edited = {plain_heading(as_text(name)) for name in names}
        texts = {key: as_text(_value(cell)) for key, cell in line.cells.items()}
        is_intact = check_of(texts) == line.stamp.check
        for key, cell in line.cells.items():
            is_own = role_of(key) == "own" and (texts[key] and not isinstance(cell, Formula))
            if is_own or plain_heading(self._saved.headings[key]) in edited:
                self._correct(entry, key, cell, "")
            elif role_of(key) == "field" and texts[key] and not is_intact:
                self._correct(entry, key, cell, None)

    def _undo_deleted(self) -> None:
        """Deleting a row, or a column of one's own, takes back the corrections that it showed."""
        saved = self._saved
        columns = {key for key in saved.unmatched if role_of(key) == "own"}
        for row in self._ledger.shown(saved.run):
            entry = self._ledger.rows[row]
            is_deleted = row not in saved.lines and not saved.has_unknown_rows()
            for key, correction in list(entry.corrections.items()):
                if correction.run > saved.run or correction.unplaced:
                    continue
                if is_deleted:
                    self._remarks.append(
                        f"The row {entry.name} was deleted, which takes back your "
                        f"{_short(correction.value)} in {correction.column!r}."
                    )
                    self.losses.append("lacks a corrected row")
                if is_deleted or key in columns:
                    del entry.corrections[key]

    def _say_if_restored(self, entry: Entry, line: Line, key: str) -> None:
        if entry.taken.get(line.run, {}).pop(key, None) is not None and key in entry.corrections:
            self._remarks.append(
                f"{self._cell(entry, key)} keeps your {_short(entry.corrections[key].value)}, "
                f"though an older copy of the table was saved with {_short(line.cells[key])}."
            )

    def _say_unmatched(self) -> None:
        saved, known = self._saved, self._ledger.headings(self._saved.run)
        gone = [name for key, name in saved.unmatched.items() if role_of(key) == "field"]
        new = [n for key, n in saved.headings.items() if role_of(key) == "own" and key not in known]
        if gone and new:
            warn(
                f"The table lacks {', '.join(map(repr, gone))}, and no new column can be matched "
                f"to that. It is added again, and {', '.join(map(repr, new))} is kept as your own."
            )

    def _cell(self, entry: Entry, key: str) -> str:
        return f"{self._saved.headings[key]!r} of {entry.name}"


def _value(cell: Any) -> Any:
    """As JSON data."""
    if isinstance(cell, Formula):
        cell = cell.text if cell.value is None else cell.value
    if isinstance(cell, date | time | timedelta):
        return str(cell) if isinstance(cell, timedelta) else cell.isoformat()
    return None if cell == "" else cell


def _short(value: Any) -> str:
    return repr(as_text(value)[:100])
