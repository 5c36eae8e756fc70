"""A page's lines as headings, paragraphs and tables."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median_low

from groundwire.documents.headers import is_figure
from groundwire.documents.parts import Heading, Paragraph, Part, stopping
from groundwire.documents.pdf.columns import blocks
from groundwire.documents.pdf.grid import Tables, extent
from groundwire.documents.pdf.spans import NARROW_GAP, Line, Span
from groundwire.documents.wrapping import unwrap
from groundwire.runtime.threads import checkpoint

_MARKER = r"[•●○◦▪■❍❖➢◆·*–\ue000-\uf8ff]|\(?(?:\d{1,2}(?:\.\d+)*|[a-zA-Z]|[ivxIVX]{2,5})[.)]"
_ITEM = re.compile(rf"(?:{_MARKER}|-)\s")
_BULLET = re.compile(rf"{_MARKER}|o")
_SIGN = re.compile(r"[$€£¥(☐☒]")
_CLAUSE = re.compile(r"(?:section |§ ?)?\d+(?:\.\d+)+\.?|\d{1,2}", re.IGNORECASE)
_TRAILS = re.compile(r"[)%]+")
_LEADER = re.compile(r"(?: ?\.){5,} ?")
_ENDS = re.compile(r"[.:;!?。][\"”)]?$")
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdcf\ufe70-\ufefc]")
_LONGEST_HEADING = 100  # For each of its lines, of which it has up to four.


class Layout:
    """It is given a document's pages in order, and learns the body's type from them."""

    def __init__(self) -> None:
        self._tables = Tables()
        self._types: Counter[tuple[int, bool]] = Counter()
        self._ended_in_table = False

    def note(self, lines: list[Line]) -> None:
        for span in (span for line in lines for span in line):
            self._types[round(span.size), span.bold] += len(span.text)

    def parts(self, lines: list[Line]) -> list[Part]:
        parts: list[Part] = []
        for block in stopping(blocks(lines)):
            cells = [_cells(line, block[max(n - 2, 0) : n + 3]) for n, line in enumerate(block)]
            for place, part in enumerate(self._block(cells, not parts)):
                if not place and parts and (whole := run_on(parts[-1], part)):
                    parts[-1] = whole
                else:
                    parts.append(part)
        self._ended_in_table = any(not isinstance(part, Paragraph | Heading) for part in parts[-2:])
        return parts

    def _block(self, lines: list[Line], opens_page: bool) -> Iterator[Part]:
        done = place = 0
        while place < len(lines):
            checkpoint()
            if len(lines[place]) == 1:
                place += 1
                continue
            start, place = extent(lines, place, done)
            continues = opens_page and start < 2 and self._ended_in_table
            rows = sum(len(line) > 1 for line in lines[start:place])
            if rows > 1 and (table := self._tables.of(lines[start:place], continues)):
                yield from self._prose(lines[done:start], lines)
                yield table
                done = place
        yield from self._prose(lines[done:], lines)

    def _prose(self, lines: list[Line], block: list[Line]) -> Iterator[Part]:
        if not lines:
            return
        (size, bold), _ = self._types.most_common(1)[0]
        level = 0
        for paragraph in _paragraphs(
            [_joined(line) for line in lines], max(line[-1].right for line in block)
        ):
            (text, words), first = paragraph_of(paragraph), paragraph[0]
            large = first.size > 1.2 * size
            stands_out = large or (
                first.size > 0.9 * size and not bold and all(span.bold for span in paragraph)
            )
            if stands_out and _could_head(text):
                level = min(level + 1, 3) if level else 1 if large or text.isupper() else 2
                yield Heading(level, text, words)
            else:
                level = 0
                yield Paragraph(text, words)


def _could_head(text: str) -> bool:
    lines = text.split("\n")
    if len(lines) > 4 or max(map(len, lines)) > _LONGEST_HEADING or text.startswith("("):
        return False
    sentence = text.endswith((",", ";")) or (text.endswith(".") and len(text.split()) > 6)
    return not sentence and bool(re.search(r"[^\W\d]{2}", text))


def run_on(before: Part, after: Part) -> Paragraph | None:
    """The whole paragraph, if it was cut at the foot of a column."""
    if not isinstance(before, Paragraph) or not isinstance(after, Paragraph):
        return None
    start, end = before.text, after.text
    if _ENDS.search(start[-2:]) or not end[:1].islower():
        return None
    text = start[:-2] + unwrap(f"{start[-2:]}\n{end[0]}") + end[1:]
    return Paragraph(text, (*before.words, *after.words))


def _cells(line: Line, around: list[Line]) -> Line:
    """A bullet, a clause's number or a currency sign is no cell of its own."""
    cells: Line = []
    for span in line:
        if cells and span.text == cells[-1].text and abs(span.left - cells[-1].left) < 1:
            continue  # Drawn twice, to look bold.
        span = replace(span, text=_LEADER.sub(" ", span.text).strip() or "…")
        if cells and _belongs(cells[-1], span, line, around):
            cells[-1] = _joined([cells[-1], span], " ")
        else:
            cells.append(span)
    return [
        cell if cell.text.isascii() else replace(cell, text=_in_order(cell.text)) for cell in cells
    ]


def _in_order(text: str) -> str:
    """Words are gathered from left to right, but Arabic and Hebrew run the other way."""
    if len(_RIGHT_TO_LEFT.findall(text)) < len(text) / 3:
        return text
    runs = groupby(text.split(), lambda word: bool(_RIGHT_TO_LEFT.search(word)))
    return " ".join(reversed([" ".join([*run][:: -1 if back else 1]) for back, run in runs]))


def _belongs(last: Span, span: Span, line: Line, around: list[Line]) -> bool:
    gap = (span.left - last.right) / min(last.size, span.size)
    if span.text == "$":
        return span.order == line[-1].order
    if (
        (gap < NARROW_GAP and not span.parted)
        or _SIGN.fullmatch(last.text)
        or _TRAILS.fullmatch(span.text)
    ):
        return True
    if gap < 1 and not is_figure(span.text):  # Justified text has wide spaces, but not in a row.
        gaps = (pair for other in around if other is not line for pair in pairwise(other))
        if not any(max(a.right, last.right) < min(b.left, span.left) for a, b in gaps):
            return True
    numbers_it = len(line) == 2 and _CLAUSE.fullmatch(last.text) and gap < 5
    return (
        bool(numbers_it or _BULLET.fullmatch(last.text))
        and not is_figure(span.text)
        and span.text not in "—–-"
    )


def _joined(line: Line, between_numbers: str = "; ") -> Span:
    text = line[0].text
    for last, span in pairwise(line):
        numbers = last.text[-1].isdigit() and span.text[0].isdigit()
        text += (between_numbers if numbers else " ") + span.text
    main = max(line, key=lambda span: len(span.text))
    words = tuple(word for span in line for word in span.words)
    left, right = line[0].left, line[-1].right
    return replace(main, text=text, left=left, right=right, order=line[0].order, words=words)


def _paragraphs(lines: list[Span], right: float) -> Iterator[list[Span]]:
    pitches = [(b.base - a.base) / b.size for a, b in pairwise(lines) if b.text[0].islower()]
    pitch = min(median_low(pitches), 2.4) if pitches else 1.25
    paragraph = [lines[0]]
    for place, (last, line) in enumerate(pairwise(lines)):
        nearby = max(span.right for span in lines[max(place - 3, 0) : place + 4])
        runs_on = line.text[0].islower() and not _ENDS.search(last.text[-2:])
        restyled = line.bold != last.bold or not 0.85 < line.size / last.size < 1.18
        restyled |= line.bold and line.text.isupper() != last.text.isupper()
        indented = line.left > last.left + 0.7 * line.size and _ENDS.search(last.text[-2:])
        apart = line.base - last.base > (pitch + 0.3) * max(line.size, last.size)
        short = _had_room(last, line, nearby if nearby > 0.8 * right else right)
        if apart or (not runs_on and short and (restyled or indented)):
            yield paragraph
            paragraph = []
        elif not runs_on and (short or (_ITEM.match(line.text) and _ENDS.search(last.text[-2:]))):
            paragraph[-1] = replace(last, text=f"{last.text}\r")
        paragraph.append(line)
    yield paragraph


def _had_room(last: Span, line: Span, right: float) -> bool:
    """A line ended on purpose if the next one's first word would have fitted, or it is no prose."""
    word = (line.right - line.left) * (len(line.text.split()[0][:15]) + 2) / len(line.text)
    return last.right + word < right or last.right - last.left < 14 * last.size


def paragraph_of(lines: list[Span], joint: str = "\n") -> Paragraph:
    """A carriage return marks a line that ended on purpose."""
    meant = joint.join(span.text for span in lines).split("\r\n")
    return Paragraph("\n".join(map(unwrap, meant)), [word for e in lines for word in e.words])
