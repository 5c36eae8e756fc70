"""A table as rows that can each be understood alone: every value after its column's name."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest

from groundwire.documents.parts import Cell, Table, stopping

MAX_PLACES = 20_000_000

UNITS = re.compile(
    r"\([^()]{0,60}\b(?:thousands|millions|billions|000s?)\b[^()]{0,100}\)"
    r"|^[^.(]{0,60}\bin (?:\S+ )?(?:thousands|millions|billions)\b[^.]{0,80}",
    re.IGNORECASE,
)

_EMPTY = Cell("")
_MOST_HEADER_ROWS = 4
_MOST_PREAMBLE_ROWS = 12
_LONGEST_NAME = 120
_FIGURE = re.compile(
    r"(?:[A-Z]{3} )?[-−–+($€£¥ ]*\d[\d.,:' ]*[)%$€£¥ ]*(?:[A-Za-z]{1,3})?(?:\^.*)?"
)
_YEAR = re.compile(r"(?:19|20)\d\d(?:\^.*)?")


def is_figure(text: str) -> bool:
    """An amount, which a header would not hold. A year may well name a column."""
    return bool(_FIGURE.fullmatch(text)) and not _YEAR.fullmatch(text)


def labelled_rows(table: Table) -> Iterator[str]:
    grid = [row for row in _grid(table.rows) if any(cell.text for cell in row)]
    if table.header_rows is None:
        titles = preamble(grid)
        yield from (_unnamed(_filled(row)) for row in grid[:titles])
        grid = grid[titles:]
    count = _header_rows(grid) if table.header_rows is None else table.header_rows
    if count >= len(grid):
        count = 0
    above = list(zip_longest(*grid[:count], fillvalue=_EMPTY))
    names = [" ".join(cell.text for cell in _filled(cells)) for cells in above]
    if names and UNITS.fullmatch(names[0]):
        names[0] = ""  # They are in the section's headings.
    # Columns under the same cells are one, as where "$" and its amount have a cell each.
    owners = [tuple(map(id, _filled(cells))) for cells in above]
    plain = len(set(owners)) == len(owners) and all(
        cell.across == 1 for row in stopping(grid) for cell in row
    )
    if any(
        name and not any(row[n].text for row in grid[count:] if n < len(row))
        for n, name in enumerate(stopping(names))
    ):
        yield "; ".join(filter(None, names))  # No row will name a column that is empty.
    for row in grid[count:]:
        if not count or (row[0].text == "" and UNITS.fullmatch("".join(cell.text for cell in row))):
            yield _unnamed(_filled(row))
            continue
        pairs = zip_longest(names, (cell.text for cell in row), fillvalue="")
        named = pairs if plain else _merged_pairs(row, names, owners)
        yield "; ".join(f"{name}: {text}" if name else text for name, text in named if text)


def _grid(rows: list[list[Cell]]) -> Iterator[list[Cell]]:
    """A merged cell stands, as the same object, in each place that it covers."""
    hanging: dict[int, tuple[Cell, int]] = {}
    places = 0
    for number, cells in enumerate(stopping(rows)):
        hanging = {column: held for column, held in hanging.items() if held[1] > number}
        row: list[Cell] = []
        for cell in cells:
            while len(row) in hanging:
                row.append(hanging[len(row)][0])
            if cell.down > 1:
                covered = range(len(row), len(row) + cell.across)
                hanging |= dict.fromkeys(covered, (cell, number + cell.down))
            row += [cell] * cell.across
            _check(places + len(row))
        rest = range(len(row), max(hanging, default=-1) + 1)
        row += [hanging[column][0] if column in hanging else _EMPTY for column in rest]
        _check(places := places + len(row))
        yield row


def _check(places: int) -> None:
    if places > MAX_PLACES:
        raise OverflowError(f"a table covers over {MAX_PLACES:,} cells")


def preamble(grid: list[list[Cell]]) -> int:
    """How many rows stand above the header: titles, and notes such as "Exported: 3 May"."""

    def is_title(row: list[Cell]) -> bool:
        spans_values = not row[0].text and sum(bool(cell.text) for cell in row) > 1
        return len(_filled(row)) < 2 and not spans_values

    def is_note(row: list[Cell]) -> bool:
        return bool(row[0].text) and sum(bool(cell.text) for cell in row) == 2

    top = grid[:_MOST_PREAMBLE_ROWS]
    wide = next((n for n, row in enumerate(top) if not is_title(row) and not is_note(row)), 0)
    if wide and _could_name(top[wide]):
        return wide
    return next((n for n, row in enumerate(stopping(grid)) if not is_title(row)), 0)


def _could_name(row: list[Cell]) -> bool:
    return not any(
        is_figure(cell.text) or cell.text.endswith(":") or len(cell.text) > _LONGEST_NAME
        for cell in row
    )


def _filled(cells: Sequence[Cell]) -> list[Cell]:
    return list({id(cell): cell for cell in cells if cell.text}.values())


def _header_rows(grid: list[list[Cell]]) -> int:
    """Two plain columns are more often labels and their values than a header and its rows."""

    def marked(row: list[Cell]) -> bool:
        return len(row) > 1 and all(cell.heads for cell in _filled(row[1:]) or [_EMPTY])

    if not grid or not (marked(grid[0]) or (len(grid[0]) > 2 and _could_name(grid[0]))):
        return 0
    count = 1
    while count < min(len(grid) - 1, _MOST_HEADER_ROWS) and _could_name(grid[count]):
        divides = any(
            upper.text and upper is beside and left is not right
            for upper, beside, left, right in zip(
                grid[count - 1], grid[count - 1][1:], grid[count], grid[count][1:], strict=False
            )
        )
        corner = grid[count - 1][0]  # Merged down or across, it shows that the header goes on.
        merged = any(corner is cell for cell in (grid[count][0], *grid[count - 1][1:2]))
        unlabelled = merged or not grid[count][0].text
        if not (divides and unlabelled) and not (marked(grid[count]) and not marked(grid[-1])):
            break
        count += 1
    return count


def _unnamed(cells: list[Cell]) -> str:
    texts = [cell.text for cell in cells]
    if len(texts) == 2 and texts[0][-1] not in ":.)" and re.search(r"[^\W\d]{2}", texts[0]):
        return ": ".join(texts)
    ends = (" " if text[-1] in ":.$€£•" else "; " for text in texts[:-1])
    return "".join(text + end for text, end in zip_longest(texts, ends, fillvalue=""))


def _merged_pairs(
    row: list[Cell], names: list[str], owners: list[tuple[int, ...]]
) -> Iterator[tuple[str, str]]:
    spans: dict[int, list[int]] = {}
    for column, cell in enumerate(row):
        if cell.text:
            spans.setdefault(id(cell), []).append(column)
    if len(spans) == 1 and row[0].text and row[0].across >= len(names):
        yield "", row[0].text  # A line across the table.
        return

    def owner(span: list[int]) -> object:
        return (owners[span[0]] if span[0] < len(owners) else ()) or span[0]

    for _, group in groupby(spans.values(), owner):
        alike = list(group)
        over = dict.fromkeys(names[n] for span in alike for n in span if n < len(names))
        text = ", ".join(row[span[0]].text for span in alike)
        yield " / ".join(filter(None, over)), re.sub(r"(?<=[$€£(]), |, (?=[)%])", "", text)
