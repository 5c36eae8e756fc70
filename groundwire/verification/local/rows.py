"""A value of a list's item is judged by its row: the field's column must have it there."""

from collections import defaultdict
from functools import cached_property
from itertools import islice

from groundwire.language.words import pieces_of
from groundwire.runtime.threads import stoppably
from groundwire.verification.cutting import Assertion
from groundwire.verification.local.findings import Finding
from groundwire.verification.local.owners import Owners
from groundwire.verification.lookup import Lookup
from groundwire.verification.lookup.asks import Ask, Kind, ask_for_a_column
from groundwire.verification.lookup.tables import FITS, Grid, Held, Row
from groundwire.verification.mentions import Sought

_IN_ITS_COLUMN, _NAMING_ITS_ROW = 0.95, 0.9
_MOST_ROWS = 200


class Rows:
    """The rows of all tables, by what their cells hold. No model reads a row."""

    def __init__(self, lookup: Lookup, owners: Owners) -> None:
        self._lookup, self._owners = lookup, owners

    def examine(self, assertion: Assertion, sought: Sought, kind: Kind) -> Finding | None:
        """None unless its item is a table's row."""
        is_listed = assertion.fields and (assertion.member or assertion.siblings)
        if (
            not is_listed
            or isinstance(assertion.value, bool)
            or not (found := self._row_of(assertion))
        ):
            return None
        grid, row = found
        fits = grid.fits(ask_for_a_column(assertion, kind))
        best = [n for n, fit in enumerate(fits) if fit == max(fits) >= FITS]
        holding = [n for n, held in row.items() if _states(held, assertion, sought)]
        # Where a sibling has the better column, this field has the next.
        taken = {
            n
            for n in best
            for name, value in assertion.siblings
            if n in row
            and _key(value) in _keys(row[n])
            and grid.fits(Ask(name, kind))[n] >= fits[n]
        }
        if own := [n for n in holding if n in best or (taken and fits[n] >= FITS)]:
            return _found(row[own[0]], _IN_ITS_COLUMN)
        if holding and not set(best) - taken and assertion.member:
            return _found(row[holding[0]], _NAMING_ITS_ROW)
        if len(best) == 1 and not taken and fits[best[0]] > FITS and (held := row.get(best[0])):
            reason = f'Its row has "{held.cell.text[:80]}" under "{grid.headers[best[0]]}".'
            return Finding(lines=[held.line], lacking=reason, cell=held.cell)
        return None

    def _row_of(self, assertion: Assertion) -> tuple[Grid, Row] | None:
        """Of those that have its item's name, the one with most of the item's values."""
        name = _key(assertion.value if assertion.member else assertion.subject)
        others = _siblings(assertion)
        if name not in self._holding or not (others or assertion.member):
            return None
        values = others | {name, _key(assertion.value)}
        rarest = sorted((self._holding[e] for e in values if e in self._holding), key=len)
        rows = (
            each for rows in (rarest[0], self._holding[name]) for each in islice(rows, _MOST_ROWS)
        )
        named = (each for each in rows if name in each[2])
        own = (e for e in named if self._owners.allows(assertion, next(iter(e[1].values())).line))
        best = None
        for each in own:
            if best is None or len(each[2] & values) > len(best[2] & values):
                best = each
            if values <= each[2]:
                break
        return (
            best[:2]
            if best and (not others or len(best[2] & values) > 1 or not assertion.member)
            else None
        )

    @cached_property
    def _holding(self) -> dict[str, list[tuple[Grid, Row, set[str]]]]:
        found = defaultdict(list)
        for grid in self._lookup.grids:
            for row in stoppably(grid.rows):
                keys = set[str]().union(*map(_keys, row.values()))
                for key in keys:
                    found[key].append((grid, row, keys))
        return dict(found)


def _found(held: Held, chance: float) -> Finding:
    return Finding(lines=[held.line], chance=chance, cell=held.cell)


def _states(held: Held, assertion: Assertion, sought: Sought) -> bool:
    if isinstance(assertion.value, str) and _key(assertion.value) == _key(held.cell.text):
        return assertion.value.strip()[0] == held.cell.text.strip()[0] or not sought.figures
    start, end = held.place
    return any(start <= each.start < end for each in sought.mentions([held.line]))


def _siblings(assertion: Assertion) -> set[str]:
    return {_key(value) for _, value in assertion.siblings}


def _keys(held: Held) -> set[str]:
    figures = (n.value for n in held.line.numbers if held.place.start <= n.start < held.place.end)
    days = (d.value for d in held.line.dates if held.place.start <= d.start < held.place.end)
    return {_key(each) for each in (held.cell.text, *figures, *filter(None, days))}


def _key(value: object) -> str:
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    return " ".join(pieces_of(text))
