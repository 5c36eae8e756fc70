"""Telling a header from the titles above it and the padding beside it."""

from collections import Counter
from collections.abc import Sequence

from groundwire.spreadsheets.table import Cells, as_text, folded

TOP_ROWS = 50  # The header is looked for among these.


def filled_width(row: Cells) -> int:
    """Spreadsheets pad rows with empty cells, which do not count."""
    return next((place for place in range(len(row), 0, -1) if as_text(row[place - 1])), 0)


def names_held(row: Cells, required: Sequence[str]) -> int:
    return len({folded(as_text(cell)) for cell in row} & set(map(folded, required)))


def header_place(top: Sequence[Cells], required: Sequence[str]) -> int:
    """The first row with the most required names. A title is narrower than the usual row."""
    filled = [sum(bool(as_text(cell)) for cell in row) for row in top]
    usual = max(Counter(filled).items(), key=lambda pair: pair[::-1], default=(0, 0))[0]

    def merit(place: int) -> tuple[int, bool]:
        names = names_held(top[place], required)
        return names, filled[place] >= (min(usual, 2) if names else usual)

    return max(range(len(top)), key=merit, default=0)
