"""Putting the ledger's corrections into a table. One that has no place is kept and reported."""

from collections.abc import Sequence

from groundwire.runtime.events import warn
from groundwire.spreadsheets import as_text
from groundwire.tables.filled import Filling, Unplaced
from groundwire.tables.ledger import Correction, Ledger, Texts, role_of
from groundwire.tables.saved import Compare
from groundwire.tables.spellings import Change

_MOST_NAMED = 10


def put_in(
    filling: Filling, ledger: Ledger, rows: Sequence[str], answers: list[Texts], compare: Compare
) -> None:
    """`rows` are the table's, by their names in the ledger, and `answers` their cells as text."""
    for place, row in enumerate(rows):
        corrections = ledger.rows[row].corrections
        for key in [key for key in corrections if key in filling.names]:
            correction, answer = corrections[key], answers[place].get(key, "")
            change = compare(key, answer, correction.value)
            if correction.answer is None and not answer:
                continue
            if correction.answer is None and change not in (Change.TYPED, Change.ALIKE):
                del corrections[key]
                continue
            is_new = answer and answer != correction.answer and role_of(key) == "field"
            if is_new and change not in (Change.NONE, Change.SPELLING):
                _say_overtaken(filling.numbers[place], correction, answer)
            correction.answer = answer
        placed = {key: each for key, each in corrections.items() if key in filling.names}
        filling.correct(place, {filling.names[key]: each for key, each in placed.items()})
    _report_unplaced(filling, ledger, set(rows))


def _say_overtaken(number: int, correction: Correction, answer: str) -> None:
    """A correction wins over a new answer, though that may come from a newer document."""
    if correction.answer is None:
        warn(
            f"Row {number} keeps {as_text(correction.value)[:100]!r} in {correction.column!r}, "
            f"which may be your value. The answer is {answer[:100]!r}."
        )
    else:
        warn(
            f"Row {number} keeps your value in {correction.column!r}, though the answer has "
            f"changed to {answer[:100]!r}."
        )


def _report_unplaced(filling: Filling, ledger: Ledger, rows: set[str]) -> None:
    news = []
    for row, entry in ledger.rows.items():
        for key, correction in entry.corrections.items():
            was_unplaced = correction.unplaced
            correction.unplaced = row not in rows or key not in filling.names
            if correction.unplaced:
                filling.unplaced.append(Unplaced(entry.name, correction.column, correction.value))
                news += filling.unplaced[-1:] * (not was_unplaced)
            elif was_unplaced:
                correction.run = ledger.run + 1
    if news:
        named = "; ".join(
            f"{as_text(each.value)[:100]!r} in {each.column!r} of {each.row}"
            for each in news[:_MOST_NAMED]
        )
        more = f"; and {len(news) - _MOST_NAMED:,} more" if len(news) > _MOST_NAMED else ""
        warn(f"Corrections whose row or column has gone are kept until it is back: {named}{more}.")
