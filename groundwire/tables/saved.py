"""A table as a person saved it: which of our columns and rows each of its own are."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from groundwire.errors import InputError
from groundwire.spreadsheets import Row, Table, as_text, folded
from groundwire.spreadsheets.table_writer import unescaped
from groundwire.tables.columns import STAMP, STATUS, UNCOMPARED
from groundwire.tables.ledger import Ledger, Stamp, Texts, column_key, read_stamp, role_of
from groundwire.tables.pairing import by, paired
from groundwire.tables.spellings import Change, likeness

Compare = Callable[[str, str, Any], Change]
"""Of a column's key, the text that was written, and the cell that is there now."""

_EVIDENCE = [column_key("about", name) for name in ("sources", "quotes", "searched")]


@dataclass(frozen=True)
class Line:
    """`cells` are by column key. `written` is what `run` put there, or None if that is lost."""

    place: int
    cells: Row
    stamp: Stamp | None
    run: int
    written: Texts | None


class SavedTable:
    """`headings` has each column's key and `lines` each row's name, both in the file's order.

    `strange` are the rows that are none of ours. `run` is the one that wrote the file, and
    `unmatched` are the headings that it wrote and that are gone.
    """

    def __init__(
        self,
        table: Table,
        ledger: Ledger,
        usual: Mapping[str, str],
        naming: list[str],
        compare: Compare,
    ) -> None:
        """`usual` has the headings that a new table would get. `naming` are keys."""
        self._table, self._ledger, self._naming, self._compare = table, ledger, naming, compare
        stamps_at = self._stamp_column(usual)
        self._stamps = [read_stamp(row.get(stamps_at or "")) for row in table.rows]
        runs = [stamp.run for stamp in self._stamps if stamp and ledger.knows(stamp)]
        self.is_stamped, self.run = any(self._stamps), max(runs, default=ledger.run)

        self._keys = {stamps_at: STAMP} if stamps_at else {}
        for headings in (ledger.headings(self.run), ledger.headings(ledger.run), usual):
            self._match_headings(headings)
        if not self.is_stamped and not set(naming) <= set(self._keys.values()):
            lacking = [usual[key] for key in naming if key not in self._keys.values()]
            raise InputError(f"It has no column {lacking[0]!r}.")
        self._match_renamed(self._lines())
        for name in table.columns:
            self._keys.setdefault(name, column_key("own", plain_heading(name)))
        self.headings = {self._keys[name]: name for name in table.columns}

        self.lines = self._lines()
        places = {line.place for line in self.lines.values()}
        self.strange = [row for place, row in self._rows().items() if place not in places]
        if not runs:
            self.run = min((line.run for line in self.lines.values()), default=self.run)
        written = ledger.headings(self.run)
        self.unmatched = {key: name for key, name in written.items() if key not in self.headings}

    def has_unknown_rows(self) -> bool:
        """Whether a strange row may be one of ours, unlike a line of totals."""
        return any(as_text(row.get(STATUS)) for row in self.strange)

    def _stamp_column(self, usual: Mapping[str, str]) -> str | None:
        """By its cells, whatever its name. The input may bring the stamps of another table."""
        inputs = {plain_heading(name) for key, name in usual.items() if role_of(key) == "input"}
        counts = {
            name: sum(bool(read_stamp(row[name])) for row in self._table.rows)
            for name in self._table.columns
            if plain_heading(name) not in inputs
        }
        return max(counts, key=counts.__getitem__) if any(counts.values()) else None

    def _match_headings(self, headings: Mapping[str, str]) -> None:
        taken = set(self._keys.values())
        free = {plain_heading(name): key for key, name in headings.items() if key not in taken}
        for name in self._table.columns:
            if name not in self._keys and (key := free.pop(plain_heading(name), None)):
                self._keys[name] = key

    def _match_renamed(self, lines: Mapping[str, Line]) -> None:
        """A new heading is an old column's if most cells under it are, or one is and its place."""
        written = self._ledger.headings(self.run)
        old_neighbours = dict(zip(written, [None, *written], strict=False))
        names = self._table.columns
        for key in written:
            if key in self._keys.values() or role_of(key) == "own":
                continue
            held = {line.place: (line.written or {}).get(key, "") for line in lines.values()}
            filled = {place: text for place, text in held.items() if text}
            merits = {}
            for name, left in zip(names, [None, *names], strict=False):
                if name not in self._keys:
                    cells = {place: self._table.rows[place][name] for place in filled}
                    kept = sum(self._holds(key, filled[at], cell) for at, cell in cells.items())
                    in_place = self._keys.get(left or "") == old_neighbours[key]
                    if kept > len(filled) / 2 or (kept and in_place):
                        merits[name] = (kept, in_place)
            if merits:
                self._keys[max(merits, key=merits.__getitem__)] = key

    def _holds(self, key: str, text: str, cell: Any) -> bool:
        return self._compare(key, text, cell) is not Change.TYPED

    def _rows(self) -> dict[int, Row]:
        return {
            place: {key: row[name] for name, key in self._keys.items()}
            for place, row in enumerate(self._table.rows)
        }

    def _lines(self) -> dict[str, Line]:
        rows, ledger = self._rows(), self._ledger
        stamped = {
            place: Line(place, rows[place], stamp, stamp.run, self._written(stamp))
            for place, stamp in enumerate(self._stamps)
            if stamp and stamp.row in ledger.rows
        }
        lines: dict[str, Line] = {}

        def claim(line: Line) -> None:
            if line.stamp and lines.setdefault(line.stamp.row, line) is line:
                del rows[line.place]

        # Sorting only some columns parts a row from its stamp, so its name must not deny it.
        for line in stamped.values():
            if self._is_named_as_written(line):
                claim(line)
        free = {row: cells for row, cells in ledger.shown(self.run).items() if row not in lines}
        for place, row in self._by_cells(rows, free).items():
            lines[row] = self._as_likeliest_run_wrote(row, place, rows.pop(place))
        for line in stamped.values():
            if line.place in rows:
                claim(line)
        if unknown := {at: rows[at] for at in rows if self._stamps[at] and at not in stamped}:
            new = {row: entry.inputs for row, entry in ledger.rows.items() if row not in lines}
            for place, row in self._by_cells(unknown, new).items():
                lines[row] = Line(place, rows[place], self._stamps[place], 0, None)
        return dict(sorted(lines.items(), key=lambda pair: pair[1].place))

    def _written(self, stamp: Stamp) -> Texts | None:
        return self._ledger.rows[stamp.row].shown(stamp.run) if self._ledger.knows(stamp) else None

    def _is_named_as_written(self, line: Line) -> bool:
        assert line.stamp
        written = line.written or self._ledger.rows[line.stamp.row].inputs
        naming = [key for key in self._naming if key in line.cells]
        return all(self._holds(key, written.get(key, ""), line.cells[key]) for key in naming)

    def _by_cells(self, rows: dict[int, Row], known: dict[str, Texts]) -> dict[int, str]:
        """Without stamps. Quotes and sources tell rows apart whose names a spreadsheet merged."""
        keys = [key for key in self._keys.values() if key not in UNCOMPARED]
        inputs = [key for key in keys if role_of(key) == "input"]
        evidence = [key for key in _EVIDENCE if key in keys]
        choices = ([*inputs, *evidence], keys, inputs, self._naming, evidence)
        return paired(rows, known, (by(on, form) for on in choices for form in (as_text, likeness)))

    def _as_likeliest_run_wrote(self, row: str, place: int, cells: Row) -> Line:
        """Of runs that agree as well, the last."""
        versions = list(self._ledger.rows[row].versions())
        last_runs = [*(run - 1 for run, _ in versions[1:]), self._ledger.run]
        keys = [key for key in cells if key not in UNCOMPARED]
        _, run, written = max(
            (sum(self._holds(key, texts.get(key, ""), cells[key]) for key in keys), run, texts)
            for run, (_, texts) in zip(last_runs, versions, strict=True)
            if texts is not None
        )
        return Line(place, cells, None, run, written)


def plain_heading(name: str) -> str:
    return folded(unescaped(name))
