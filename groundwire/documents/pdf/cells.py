"""Which of a line's spans are cells of their own, and which belong to a neighbour."""

import re
from dataclasses import replace
from itertools import pairwise

from groundwire.documents.headers import is_figure
from groundwire.documents.pdf.spans import NARROW_GAP, Line, Span

MARKER = r"[•●○◦▪■❍❖➢◆·*–\ue000-\uf8ff]|\(?(?:\d{1,2}(?:\.\d+)*|[a-zA-Z]|[ivxIVX]{2,5})[.)]"
_BULLET = re.compile(rf"{MARKER}|o")
_WIDEST_SPACE = 0.7
_SIGN = re.compile(r"[$€£¥(☐☒]|RM|Rs\.?|[A-Z]{1,2}\$")
_CLAUSE = re.compile(r"(?:section |§ ?)?\d+(?:\.\d+)+\.?|\d{1,2}", re.IGNORECASE)
_TRAILS = re.compile(r"[)%]+")
_LEADER = re.compile(r"(?: ?\.){5,} ?")


def cells_of(line: Line, around: list[Line]) -> Line:
    """A bullet, a clause's number or a currency sign is no cell of its own."""
    if len(line) > 1 and _is_running_text(line):
        return [joined(line, " ")]
    cells: Line = []
    for span in line:
        if cells and span.text == cells[-1].text and abs(span.left - cells[-1].left) < 1:
            continue  # Drawn twice, to look bold.
        span = replace(span, text=_LEADER.sub(" ", span.text).strip() or "…")
        if cells and _belongs(cells[-1], span, line, around):
            cells[-1] = joined([cells[-1], span], " ")
        else:
            cells.append(span)
    return cells


def _is_running_text(line: Line) -> bool:
    """A link or another font cuts a sentence into spans, with no more than a space between them."""
    are_close = all(-1 < b.left - a.right < _WIDEST_SPACE * b.size for a, b in pairwise(line))
    is_wordy = sum(len(span.text.split()) for span in line) > 2 * len(line) + 3
    return (
        are_close
        and is_wordy
        and not line[0].rise
        and 2 * sum(is_figure(e.text) for e in line) < len(line) + 1
    )


def _belongs(last: Span, span: Span, line: Line, around: list[Line]) -> bool:
    gap = (span.left - last.right) / min(last.size, span.size)
    if span.text == "$":
        return span.order == line[-1].order
    if span.rise:  # Its row was drawn cell by cell.
        gap = max(gap, 1)
    if (
        (gap < NARROW_GAP and not span.parted)
        or _SIGN.fullmatch(last.text)
        or _TRAILS.fullmatch(span.text)
    ):
        return True
    is_a_row = is_figure(last.text) and sum(is_figure(each.text) for each in line) > 2
    if gap < 1 and not (
        is_figure(span.text) or is_a_row
    ):  # Justified text has wide spaces, but not in a row.
        gaps = (pair for other in around if other is not line for pair in pairwise(other))
        if not any(max(a.right, last.right) < min(b.left, span.left) for a, b in gaps):
            return True
    numbers_it = len(line) == 2 and _CLAUSE.fullmatch(last.text) and gap < 5
    return (
        bool(numbers_it or _BULLET.fullmatch(last.text))
        and not is_figure(span.text)
        and span.text not in "—–-"
    )


def joined(line: Line, between_numbers: str = "; ") -> Span:
    text = line[0].text
    for last, span in pairwise(line):
        numbers = last.text[-1].isdigit() and span.text[0].isdigit()
        text += (between_numbers if numbers else " ") + span.text
    main = max(line, key=lambda span: len(span.text))
    words = tuple(word for span in line for word in span.words)
    left, right = line[0].left, line[-1].right
    return replace(main, text=text, left=left, right=right, order=line[0].order, words=words)
