"""Whether two values say the same, however they are spelt, rounded or shortened."""

from typing import Any

from groundwire.language.dates import Date
from groundwire.language.figures import MOST_DIGITS, Figure, figure_of
from groundwire.language.units import UNSAID
from groundwire.language.words import keys_of, pieces_of, tidy
from groundwire.verification.identifiers import identifiers_in
from groundwire.verification.mentions import Quantity, Sought
from groundwire.verification.names import are_one_name

# 1,200,000 is taken for a rounding, and 1,200 for an exact figure.
_FEWEST_NOUGHTS = 4


def agree(one: Any, other: Any) -> bool:
    return is_implied_by(one, other) or is_implied_by(other, one)


def is_implied_by(value: Any, precise: Any) -> bool:
    """Whether it is the other, or a vaguer form of it: "1.2 million" of 1234567, "May 2012" of
    2012-05-22, or "J. Miller" of "John Miller"."""
    if not all(type(each) in (str, int, float) for each in (value, precise)):
        return bool(value == precise) and isinstance(value, bool) == isinstance(precise, bool)
    texts = tidy(str(value)), tidy(str(precise))
    if value == precise or texts[0].casefold() == texts[1].casefold():
        return True
    if any(identifiers_in(each) for each in (value, precise) if isinstance(each, str)):
        return "".join(pieces_of(texts[0])) == "".join(pieces_of(texts[1]))
    if texts[0].casefold() in texts[1].casefold().split(", "):  # Either half of "Lindau, Ohio".
        return True
    (figures, words), (theirs, their_words) = _parts(value), _parts(precise)
    if figures or theirs:
        found = all(any(_rounds(other, figure) for other in theirs) for figure in figures)
        return bool(figures) and found and words <= their_words
    return bool(keys_of(texts[0]) or texts[0].isupper()) and are_one_name(*texts)


def _parts(value: str | float) -> tuple[list[Quantity], frozenset[str]]:
    if not isinstance(value, str) and abs(value) < 10**MOST_DIGITS:
        return [figure_of(value, UNSAID)], frozenset()
    sought = Sought.in_text(tidy(str(value)))
    return [*sought.figures], sought.keys


def _rounds(precise: Quantity, figure: Quantity) -> bool:
    if isinstance(figure, Date):
        return isinstance(precise, Date) and figure.is_stated_by(precise)
    if isinstance(precise, Date):
        return figure.value == precise.part("year")
    if figure.is_stated_by(precise):
        return True
    return (
        figure.unit == precise.unit and abs(figure.value - precise.value) <= _last_place(figure) / 2
    )


def _last_place(figure: Figure) -> float:
    """One digit alone is no rounding to go by: 2 is not 2.4, nor 100,000 149,000."""
    digits = f"{abs(figure.value) / figure.precision:.0f}"
    noughts = len(digits) - len(digits.rstrip("0"))
    if len(digits.rstrip("0")) < 2:
        return 0
    if figure.step < 1:
        return figure.precision
    return figure.precision * 10.0**noughts if noughts >= _FEWEST_NOUGHTS else 0
