"""Which of a page's lines are one table."""

import re
from itertools import pairwise

from groundwire.documents.headers import is_figure, units_in
from groundwire.documents.labelled import has_box
from groundwire.documents.pdf.spans import Line, Span

_RANK = re.compile(r"\d{1,3}(?:[./]\d*)*")
_NIL = re.compile(r"[$€£ ]*[—–-]+ ?%?")


def extent(lines: list[Line], start: int, floor: int) -> tuple[int, int]:
    """The lines of the table that has a row at `start`. It reaches no higher than `floor`."""
    stop, row = start + 1, lines[start]
    for place in range(start + 1, len(lines)):
        line, gap = lines[place], gap_between(lines[place - 1], lines[place])
        is_awaited = _are_in_line(row, line) or (
            len(line) > len(row)
            and _has_years(line)
            and not any(map(holds_data, lines[start:place]))
        )
        if gap > (6 if is_awaited else 3.6) or place - stop > 12:
            break
        follows_options = place == start + 1 and _has_boxes(row) and not _has_boxes(line)
        if follows_options and _names_columns(line, lines[place + 1 : place + 2]):
            break  # Options side by side are no header of the table under them.
        if len(line) > 1 and not (len(line[0].text) > 80 and overlaps(line[0], row[1])):
            if _heads_another(line, lines[max(start, place - 12) : place], lines[start], gap):
                break
            if gap > 1.75 and _follows_a_block(line, lines[start:place]):
                break
            if (
                gap > 1.5
                and has_figures(row)
                and _names_columns(line, lines[place + 1 : place + 2])
            ):
                break
            if place > stop > start + 1 and _is_introduced(row, lines[place - 1 : place + 2]):
                break
            stop, row = place + 1, line
        elif _is_prose_after(row, line[0]):
            break
        elif place == stop and gap < 1.35 and _hangs(line[0], row):
            stop = place + 1
    second = min(line[1].left for line in lines[start:stop] if len(line) > 1)
    while (
        start > floor
        and gap_between(lines[start - 1], lines[start]) < 1.9
        and _over(lines[start - 1], second, lines[start:stop])
    ):
        start -= 1
    return start, stop


def _is_prose_after(row: Line, span: Span) -> bool:
    """It runs across the columns, as a table's own lone lines do not, but for its units."""
    if overlaps(span, row[0]) and span.right > row[1].left and has_figures(row):
        return True
    crosses = sum(overlaps(span, cell) for cell in row) > 1 and span.left < row[0].right
    return crosses and units_in(span.text) != span.text


def _has_boxes(line: Line) -> bool:
    return any(has_box(span.text) for span in line)


def _has_years(line: Line) -> bool:
    """As the lowest line of a header has, which may stand well below the others."""
    return sum(len(span.text) == 4 and span.text.isdigit() for span in line) > 1


def _are_in_line(row: Line, line: Line) -> bool:
    return len(row) == len(line) > 2 and all(map(overlaps, row, line))


def _over(line: Line, second: float, table: list[Line]) -> bool:
    """A lone header over the columns of values, such as "Three months ended"."""
    middle = (min(row[0].left for row in table) + max(row[-1].right for row in table)) / 2
    centred = abs((line[0].left + line[0].right) / 2 - middle) < line[0].size
    return (
        len(line) == 1
        and second - 2 * line[0].size < line[0].left < table[0][-1].right
        and not centred
    )


def _heads_another(line: Line, above: list[Line], first: Line, gap: float) -> bool:
    """After figures comes a line of words that is set apart like a header, or has other columns."""
    if holds_data(line) or not any(map(has_figures, above)):
        return False
    if gap > 1.9 and not holds_data(first):
        return line[-1].bold or bool({span.text for span in line} & {span.text for span in first})
    return len(line) > 3 and all(_is_askew(line, row) for row in above)


def _follows_a_block(line: Line, above: list[Line]) -> bool:
    """Whether words in more columns come after something that is no header, such as addresses."""
    at_the_edge = [each for each in above if each[0].left < line[0].left + line[0].size]
    is_wider = len(line) > max(map(len, above)) and line[0].text[0].isalpha()
    return is_wider and len(at_the_edge) > 1 and not any(map(holds_data, (line, *above)))


def _names_columns(line: Line, below: list[Line]) -> bool:
    """Whether it has a different word over each of several amounts."""
    amounts = [span for each in below for span in each[1:] if is_figure(span.text)]
    names = {span.text for span in line[1:] if any(overlaps(span, each) for each in amounts)}
    return not holds_data(line) and len(names) >= max(len(amounts), 2)


def _is_introduced(row: Line, lines: list[Line]) -> bool:
    """Whether a lone line and the words under it open another table, and not a group of rows."""
    title, header, below = lines[0][0], lines[1], lines[-1]
    repeats = len({span.text for span in header}) < len(header)  # As in a row of "n/a".
    if is_figure(title.text) or holds_data(header) or repeats:
        return False
    if title.size > 1.1 * header[0].size or (header[-1].bold and not row[-1].bold):
        return True
    if has_figures(row) and has_figures(below):
        return len(header) >= len(below)
    return len(below) == len(header) and (has_figures(row) or has_figures(below))


def _is_askew(line: Line, row: Line) -> bool:
    """Whether a line has other columns than the row above it."""
    strays = sum(sum(overlaps(span, other) for other in row) != 1 for span in line)
    return strays >= len(line) / 3


def _hangs(span: Span, row: Line) -> bool:
    return span.left > row[0].right or span.order < row[-1].order or span.text[0].islower()


def gap_between(upper: Line, lower: Line) -> float:
    return (lower[0].base - lower[0].rise - upper[0].base) / max(upper[0].size, lower[0].size)


def row_pitch(lines: list[Line]) -> float | None:
    """How far apart rows of amounts stand at the least, in heights of their text."""
    gaps = [gap_between(*pair) for pair in pairwise(lines) if all(map(has_figures, pair))]
    return sorted(gaps)[len(gaps) // 4] if gaps else None


def overlaps(one: Span, other: Span) -> bool:
    return one.left < other.right and other.left < one.right


def is_amount(span: Span) -> bool:
    """Or the dash that stands for none."""
    return is_figure(span.text) or bool(_NIL.fullmatch(span.text))


def has_figures(line: Line) -> bool:
    return any(map(is_amount, line[1:]))


def holds_data(line: Line) -> bool:
    return has_figures(line) or bool(_RANK.fullmatch(line[0].text))
