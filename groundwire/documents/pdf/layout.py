"""A page's lines as headings, paragraphs and tables."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median_low

from groundwire.documents.headers import is_figure
from groundwire.documents.labelled import is_bare_value
from groundwire.documents.parts import Grid, GridCell, Heading, Labelled, Paragraph, Part, stopping
from groundwire.documents.pdf.cells import MARKER, cells_of, joined
from groundwire.documents.pdf.columns import blocks
from groundwire.documents.pdf.extent import extent
from groundwire.documents.pdf.folding import folded
from groundwire.documents.pdf.grid import Tables
from groundwire.documents.pdf.panels import is_caption, panels
from groundwire.documents.pdf.ruled import Framed, Region, Ruled, with_frames
from groundwire.documents.pdf.rules import Lattice
from groundwire.documents.pdf.spans import Line, Span
from groundwire.documents.wrapping import unwrap
from groundwire.language.lexicon import pattern_of
from groundwire.runtime.threads import checkpoint

_ITEM = re.compile(rf"(?:{MARKER}|-)\s")
_LABELLED = re.compile(r"(?:\S+ ){0,4}\S*[^\W\d]\.? ?(?:: |：)")
_ENDS = re.compile(r"[.:;!?。][\"”)]?$")
_LONGEST_HEADING = 100  # For each of its lines, of which it has up to four.
_COLUMN_GAP = 2  # In heights of the text.
_FOOT = 0.88  # Of the page's height.
_PAGE_NUMBER = re.compile(r"\b\d+ ?(?:/|of|von|sur|de) ?\d+$")
_LONGEST_VALUE, _MOST_VALUE_LINES = 60, 6


class Layout:
    """It is given a document's pages in order, and learns the body's type from them."""

    def __init__(self) -> None:
        self._tables = Tables()
        self._types: Counter[tuple[int, bool]] = Counter()
        self._ended_in_table = False
        self._page_size = 0.0  # Of its type. A wide statement's page is often scaled down.

    def note(self, lines: list[Line]) -> None:
        for span in (span for line in lines for span in line):
            self._types[round(span.size), span.bold] += len(span.text)

    def parts(self, lines: list[Line], lattices: list[Lattice]) -> list[Part]:
        parts: list[Part] = []
        self._page_size = median_low([span.size for line in lines for span in line] or [0])
        for region, right in stopping(_regions(with_frames(lines, lattices))):
            goes_on = self._ended_in_table and len(parts) < 3 and all(map(_says_it_goes_on, parts))
            found = (
                [self._tables.ruled(region, goes_on)]
                if isinstance(region, Ruled)
                else self._block(region, right, goes_on)
            )
            for place, part in enumerate(found):
                if not place and parts and (whole := run_on(parts[-1], part)):
                    parts[-1] = whole
                else:
                    parts.append(part)
        above_foot = [part for part in parts if not _is_in_the_foot(part)]
        self._ended_in_table = any(isinstance(part, Grid) for part in above_foot[-2:])
        return parts

    def _block(self, lines: list[Line], right: float, goes_on: bool) -> Iterator[Part]:
        """With `goes_on`, a table at its top may be the rest of the last page's."""
        lines = [cells_of(line, lines[max(n - 3, 0) : n + 4]) for n, line in enumerate(lines)]
        done = place = 0
        while place < len(lines):
            checkpoint()
            if len(lines[place]) == 1:
                place += 1
                continue
            start, place = extent(lines, place, done)
            above = list(self._prose(lines[done:start], right)) if start < 3 else []
            continues = goes_on and not done and start < 3 and all(map(_says_it_goes_on, above))
            if table := self._tables.of(lines[start:place], continues):
                yield from above or self._prose(lines[done:start], right)
                yield table
                done = place
        yield from self._prose(lines[done:], right)

    def _prose(self, lines: list[Line], right: float) -> Iterator[Part]:
        for is_a_pair, run in groupby(lines, _is_a_pair):
            if is_a_pair:
                yield from (
                    Labelled([GridCell(e.text, words=e.words) for e in line]) for line in run
                )
            else:
                yield from self._paragraphs([*map(_as_one, run)], right)

    def _paragraphs(self, lines: list[Span], right: float) -> Iterator[Paragraph | Heading]:
        (size, bold), _ = self._types.most_common(1)[0]
        level = 0
        for paragraph, is_labelled in _captioned(list(_paragraphs(lines, right))):
            found, first = paragraph_of(paragraph), paragraph[0]
            large = first.size > 1.2 * size
            stands_out = large or (
                first.size > min(0.9 * size, 1.1 * self._page_size)
                and not bold
                and all(span.bold for span in paragraph)
            )
            if stands_out and not is_labelled and _could_head(found.text):
                level = min(level + 1, 3) if level else 1 if large or found.text.isupper() else 2
                yield Heading(level, found.text, found.words)
            else:
                level = 0
                yield found._replace(opens_with_label=is_labelled)


def _regions(lines: list[Line]) -> Iterator[tuple[Region, float]]:
    """In reading order, each with its right margin. Nothing reaches from one into another."""
    for block in blocks(folded(lines)):
        right, run = max(line[-1].right for line in block), list[Line]()
        for line in block:
            frames = [span for span in line if isinstance(span, Framed)]
            run += filter(None, [[span for span in line if not isinstance(span, Framed)]])
            if frames:
                yield from ((panel, right) for panel in panels(run))
                run = []
            for inner in (region for frame in frames for region in frame.regions):
                yield from [(inner, right)] if isinstance(inner, Ruled) else _regions(inner)
        yield from ((panel, right) for panel in panels(run))


def _is_a_pair(line: Line) -> bool:
    """Words, a wide gap and an amount. A bare whole number may be a page's, or a clause's."""
    if len(line) != 2 or line[1].left - line[0].right < 1.5 * _COLUMN_GAP * line[0].size:
        return False
    label, value = line
    is_an_amount = is_figure(value.text) and not (value.text.isdigit() or value.text.endswith("."))
    return is_an_amount and label.text[0].isalpha() and len(label.text) < _LONGEST_VALUE


def _as_one(line: Line) -> Span:
    """It is `parted` if it has columns. Labelled values that stand apart are each given a line."""
    has_columns = any(b.left - a.right > _COLUMN_GAP * b.size for a, b in pairwise(line))
    whole = replace(joined(line), parted=has_columns)
    if len(line) > 1 and all(_LABELLED.match(span.text) for span in line[1:]):
        return replace(whole, text="\r\n".join(span.text for span in line))
    return whole


def _says_it_goes_on(part: Part) -> bool:
    """Any other line above a table may give it a date or a subject of its own."""
    text = part.text if isinstance(part, Paragraph | Heading) else ""
    return bool(pattern_of("continued").search(text) or _PAGE_NUMBER.search(text))


def _is_in_the_foot(part: Part) -> bool:
    return isinstance(part, Paragraph) and bool(part.words) and part.words[0].box.top > _FOOT


def _captioned(paragraphs: list[list[Span]]) -> Iterator[tuple[list[Span], bool]]:
    """A label is joined to the short lines under it. Each comes with whether it has one."""
    while paragraphs:
        first = paragraphs.pop(0)
        if len(first) == 1 and paragraphs and _is_the_label_of(first[0], paragraphs[0]):
            yield [replace(first[0], text=f"{first[0].text}\r"), *paragraphs.pop(0)], True
        else:
            yield first, False


def _is_the_label_of(label: Span, value: list[Span]) -> bool:
    """A firm's name in bold is no label of its address, and a heading none of its sentences."""
    are_short = all(len(span.text) <= _LONGEST_VALUE for span in value)
    if not (are_short and len(value) <= _MOST_VALUE_LINES and is_caption(label, value[0])):
        return False
    if len(value) == 1 and is_bare_value(value[0].text):
        return True
    if label.text.endswith((":", "：")) or label.size < 0.9 * value[0].size:
        return not _ITEM.match(value[0].text) and value[0].size < 2 * label.size
    is_an_address = len(value) > 1 and any(map(str.isdigit, value[0].text))
    is_prose = _ITEM.match(value[0].text) or len(value[0].text.split()) > 6
    return not (is_an_address or is_prose or re.search("[:：]", label.text + value[0].text))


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
    if _ENDS.search(start[-2:]) or not end[:1].islower() or after.opens_with_label:
        return None
    text = start[:-2] + unwrap(f"{start[-2:]}\n{end[0]}") + end[1:]
    return before._replace(text=text, words=(*before.words, *after.words))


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
        apart = line.base - line.rise - last.base > (pitch + 0.3) * max(line.size, last.size)
        short = _had_room(last, line, nearby if nearby > 0.8 * right else right)
        short |= _stand_alone(last, line)
        if apart or (not runs_on and short and (restyled or indented)):
            yield paragraph
            paragraph = []
        elif not runs_on and (short or (_ITEM.match(line.text) and _ENDS.search(last.text[-2:]))):
            paragraph[-1] = replace(last, text=f"{last.text}\r")
        paragraph.append(line)
    yield paragraph


def _stand_alone(last: Span, line: Span) -> bool:
    """However long they are, rows, labelled values and centred lines do not wrap."""
    inset = line.left - last.left
    are_centred = abs(inset) > line.size > 2 * abs(inset - (last.right - line.right))
    are_labelled = _LABELLED.match(last.text) and _LABELLED.match(line.text)
    return last.parted or line.parted or are_centred or bool(are_labelled)


def _had_room(last: Span, line: Span, right: float) -> bool:
    """A line ended on purpose if the next one's first word would have fitted, or it is no prose."""
    word = (line.right - line.left) * (len(line.text.split()[0][:15]) + 2) / len(line.text)
    return last.right + word < right or last.right - last.left < 14 * last.size


def paragraph_of(lines: list[Span], joint: str = "\n") -> Paragraph:
    """A carriage return marks a line that ended on purpose."""
    meant = joint.join(span.text for span in lines).split("\r\n")
    return Paragraph("\n".join(map(unwrap, meant)), [word for e in lines for word in e.words])
