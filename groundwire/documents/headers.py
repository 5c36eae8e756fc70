"""Where a table's header is: in a document, and in a table that is given as input."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from groundwire.documents.parts import GridCell, stopping
from groundwire.language.lexicon import pattern_of
from groundwire.language.units import scales_in

Row = list[GridCell]
"""A merged cell stands, as the same object, in each place that it covers."""

_MOST_HEADER_ROWS = 6
_MOST_PREAMBLE_ROWS = 12
_LONGEST_NAME = 120
_LONGEST_UNITS = 160
_BRACKETED = re.compile(r"[(（][^()（）]{1,160}[)）]")
_FIGURE = re.compile(
    r"(?:[A-Z]{1,3}(?=[$¥])|(?:[A-Z]{2,3}(?!.*%)|Rs\.?|kr\.?|Fr\.) ?)?"
    r"[-−–+($€£¥￥₹ ]*\.?\d[\d.,:'’ ]*[)%$€£¥元 ]*"
    r"(?:[A-Za-z]{1,3}|-)?(?:\^.*)?"
)
_YEAR = re.compile(r"(?:[A-Z]{1,2} ?)?((?:19|20)\d\d)(?:\^.*| ?\(\w\)|\*+| [$€£¥%][a-z]{0,2})?")
_NO_AMOUNT = re.compile(r"\d\d?\.\d\d?\.\d{2,4}|\d\d?,(?: (?:19|20)\d\d)?|FY ?\d\d|\D*\b000s?\D*")


def is_figure(text: str) -> bool:
    """An amount, which a header would not hold. A year may well name a column."""
    return bool(_FIGURE.fullmatch(text)) and not (
        _YEAR.fullmatch(text) or _NO_AMOUNT.fullmatch(text)
    )


def names_a_total(text: str) -> bool:
    """Chinese puts the word last."""
    found = pattern_of("totals").search(text)
    return bool(found and (not found.start() or not text[0].isascii()))


def are_pairs(row: Row) -> bool:
    """Whether labels and their values take turns along it, as their type or their words show."""
    cells = filled(row)
    labels, values = cells[::2], cells[1::2]
    if len(labels) != len(values) or any(cell.text.endswith((":", "：")) for cell in values):
        return False
    if all(cell.heads for cell in labels) and not any(cell.heads for cell in values):
        return True
    if all(cell.text.endswith((":", "：")) for cell in labels):
        return True
    are_words = all(re.fullmatch(r"\W*[^\W\d]\D*", cell.text) for cell in labels)
    are_numbered = all(re.search(r"\d", cell.text) for cell in values)
    return len(row) == len(cells) > 2 and are_words and are_numbered


def units_in(text: str) -> str:
    """Such as "(in thousands of euros)"."""
    if not scales_in(text):
        return ""
    if bracketed := next(filter(scales_in, _BRACKETED.findall(text)), ""):
        return str(bracketed)
    return text if len(text) <= _LONGEST_UNITS else ""


def is_units(cell: GridCell) -> bool:
    return bool(cell.text) and units_in(cell.text) == cell.text and not _YEAR.search(cell.text)


def filled(cells: Sequence[GridCell]) -> list[GridCell]:
    """Those with text, each once."""
    return [cell for cell in (next(run) for _, run in groupby(cells, id)) if cell.text]


def preamble(rows: Sequence[Row]) -> int:
    """How many rows stand above the header: titles, and notes such as "Exported: 3 May"."""

    def is_title(row: Row) -> bool:
        over_values = len(row) > 1 and not row[0].text and bool(filled(row))
        return len(filled(row)) < 2 and not over_values

    def is_note(row: Row) -> bool:
        return bool(row[0].text) and sum(bool(cell.text) for cell in row) == 2

    top = rows[:_MOST_PREAMBLE_ROWS]
    wide = next((n for n, row in enumerate(top) if not is_title(row) and not is_note(row)), 0)
    if wide and _could_name(top[wide]):
        return wide
    return next((n for n, row in enumerate(stopping(rows)) if not is_title(row)), 0)


def header_rows(rows: Sequence[Row]) -> int:
    """How many of the first rows name the columns."""
    if not rows or not _opens_header(rows):
        return 0
    count = 1
    while count < min(len(rows) - 1, _MOST_HEADER_ROWS) and _goes_on(rows, count):
        count += 1
    return count


def _opens_header(rows: Sequence[Row]) -> bool:
    """Two plain columns are more often labels and their values than a header and its rows."""
    first = rows[0]
    if _is_marked(first) or not _could_name(first) or _is_a_form(rows):
        return _is_marked(first)
    unlabelled = not any(re.search(r"[^\W\d]", row[0].text) for row in rows[1:3])
    return len(first) > 2 or not first[0].text or is_units(first[0]) or unlabelled


def _is_a_form(rows: Sequence[Row]) -> bool:
    return len(filled(rows[0])) > 2 and all(map(are_pairs, rows[:2]))


def _goes_on(rows: Sequence[Row], place: int) -> bool:
    above, row = rows[place - 1], rows[place]
    values = filled(row[1:])
    if all(map(is_units, filled(row))):
        return True
    if not values or values[0] is row[0] or not _could_name(row):
        return False
    if _is_marked(row) and not _is_marked(rows[-1]):
        return True
    corner = [
        cell for cell in filled([each[0] for each in rows[: place + 1]]) if not is_units(cell)
    ]
    figures_follow = any(
        is_figure(cell.text) for each in rows[place + 1 :][:3] for cell in each[1:]
    )
    if figures_follow and (_are_successive_years(values) or not row[0].text or is_units(row[0])):
        return True
    divides = any(
        right.text and left is not right and (upper is beside or not beside.text or not upper.text)
        for (upper, beside), (left, right) in zip(
            pairwise(above[1:]), pairwise(row[1:]), strict=False
        )
    )
    return divides and len(corner) < 2


def _are_successive_years(cells: Sequence[GridCell]) -> bool:
    years = sorted({int(year[1]) for cell in cells if (year := _YEAR.fullmatch(cell.text))})
    return len(years) > 1 and years[-1] - years[0] < len(years)


def _is_marked(row: Row) -> bool:
    values = filled(row[1:])
    return bool(values) and all(cell.heads for cell in values)


def _could_name(row: Row) -> bool:
    return not any(
        is_figure(cell.text)
        or len(cell.text) > _LONGEST_NAME
        or (cell.text.endswith(":") and not _are_successive_years(row))
        for cell in row
    )


def spread(header: list[Row]) -> list[Row]:
    """Where cells cannot be merged, an upper header stands in just one of the columns it names."""
    return [*(_spread(row, header[-1]) for row in header[:-1]), *header[-1:]]


def _spread(row: Row, lowest: Row) -> Row:
    columns = [n for n in range(1, len(row)) if lowest[n].text]
    own = [n for n in range(1, len(row)) if row[n].text]
    if not own or len(own) > len(filled(row[1:])) or len(columns) % len(own):
        return row
    share = len(columns) // len(own)
    groups = [columns[start : start + share] for start in range(0, len(columns), share or 1)]
    ends_alone = own == columns[-1:] and not all(_YEAR.search(lowest[n].text) for n in columns)
    if share < 2 or ends_alone or any(n not in group for n, group in zip(own, groups, strict=True)):
        return row
    owners = {column: n for n, group in zip(own, groups, strict=True) for column in group}
    return [row[owners.get(column, column)] for column in range(len(row))]
