"""Words that stand side by side on a page, and the lines that they make."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from groundwire.documents.parts import Printed, joined_runs
from groundwire.documents.pdf.direction import RIGHT_TO_LEFT, as_written, written_order
from groundwire.schemas.places import Box

# Distances are in heights of the text at hand, so that they hold for any size of type.
_WIDE_GAP = 0.8
NARROW_GAP = 0.5
_SPACE = 0.12
_SMALLER = 0.87


class Word(NamedTuple):
    """Or a part of one. Its letters are from left to right, and `base` grows down the page."""

    text: str
    left: float
    right: float
    base: float
    size: float
    bold: bool = False
    spaced: bool | None = None  # Whether a space comes before it. None leaves that to the gap.
    parted: bool = False  # By a gap with no space in it, on a page whose words have spaces.
    box: Box = Box(0, 0, 0, 0)  # On the page as it is shown.


@dataclass(slots=True)
class Span:
    text: str
    left: float
    right: float
    base: float
    size: float
    bold: bool
    order: int  # Its place among the spans as they were drawn.
    parted: bool = False
    words: tuple[Printed, ...] = ()
    rise: float = 0  # How far above its base its row begins, if that has several lines.


Line = list[Span]


def spans_of(words: Iterable[Word], backward: bool = False) -> list[Span]:
    """`backward` says that their page runs from right to left."""
    groups: list[list[Word]] = []
    for word in words:
        if groups and not word.parted and _follows(groups[-1][-1], word):
            groups[-1].append(word)
        else:
            groups.append([word])
    _adopt_marks(groups)
    return [_span(group, order, backward) for order, group in enumerate(groups) if group]


def _follows(last: Word, word: Word) -> bool:
    size = max(last.size, word.size)
    widest = NARROW_GAP if last.bold and word.bold else _WIDE_GAP  # Headers stand close.
    if last.text[-1] in "0123456789)%—":  # Columns of figures stand close.
        widest = 0 if word.text == "$" else NARROW_GAP if word.text[0] in "0123456789($" else widest
    return (
        -size < word.left - last.right < widest * size and abs(word.base - last.base) < 0.62 * size
    )


def _adopt_marks(groups: list[list[Word]]) -> None:
    """Some programs draw a page's raised marks apart from the lines that they belong to."""
    usual = median(group[0].size for group in groups) if groups else 0
    marks = [
        g for g in groups if len(g) == 1 and len(g[0].text) < 4 and g[0].size < _SMALLER * usual
    ]
    for group in marks[:100]:
        mark = group[0]
        for host in groups:
            if host and mark.size < _SMALLER * host[0].size > abs(host[0].base - mark.base):
                touched = (
                    abs(mark.left - w.right) < w.size / 4 and _follows(w, mark) for w in host
                )
                if place := next((n for n, touches in enumerate(touched, 1) if touches), 0):
                    host.insert(place, group.pop())
                    break


def _span(words: list[Word], order: int, backward: bool) -> Span:
    bases: Counter[int] = Counter()
    for word in words:
        bases[round(word.base)] += len(word.text)
    main = words[0]
    if len(bases) > 1:
        largest = max(word.size for word in words)
        full = (word for word in words if word.size > _SMALLER * largest)
        main = max(full, key=lambda word: (bases[round(word.base)], word.base))
    runs: list[tuple[str, int]] = []
    for last, word in zip([None, *words], words, strict=False):
        shift = _shift(word, main) if len(bases) > 1 else 0
        if last:
            level = shift == runs[-1][1]
            apart = word.left - last.right > _SPACE * main.size
            if word.spaced if level and word.spaced is not None else apart:
                runs.append((" ", shift if level else 0))
        runs.append((word.text, shift))
    text = joined_runs(runs) if len(bases) > 1 else "".join(text for text, _ in runs)
    size = median(word.size for word in words) if len(bases) == 1 else main.size
    bold = all(word.bold for word in words)
    printed = tuple(each for word in words for each in _printed(word))
    if RIGHT_TO_LEFT.search(text):
        text, printed = as_written(text, backward), _as_written(printed, backward)
    first = words[0]
    return Span(
        text, first.left, words[-1].right, main.base, size, bold, order, first.parted, printed
    )


def _as_written(words: tuple[Printed, ...], backward: bool) -> tuple[Printed, ...]:
    owners = [number for number, word in enumerate(words) for _ in f"{word.text} "]
    shown = " ".join(word.text for word in words)
    order = dict.fromkeys(
        owners[place] for place in written_order(shown, backward) if shown[place] != " "
    )
    return tuple(Printed(as_written(words[n].text), words[n].box) for n in order)


def mirrored(span: Span) -> Span:
    """On a page that runs backward, a stop to the left of a number comes after it."""
    text = (
        span.text
        if RIGHT_TO_LEFT.search(span.text)
        else re.sub(r"^([.,:;])(.+)", r"\2\1", span.text)
    )
    return replace(span, text=text, left=-span.right, right=-span.left)


def _printed(word: Word) -> list[Printed]:
    """Of a scan's line or a field's value only the ends are known, so letters count alike."""
    if " " not in word.text:
        return [Printed(word.text, word.box)]
    left, top, right, bottom = word.box
    letter = (right - left) / len(word.text)
    edges = [round(left + letter * place, 4) for place in range(len(word.text) + 1)]
    found = re.finditer(r"\S+", word.text)
    return [Printed(e[0], Box(edges[e.start()], top, edges[e.end()], bottom)) for e in found]


def _shift(word: Word, main: Word) -> int:
    lift = (main.base - word.base) / main.size
    if word.size < _SMALLER * main.size:
        return (lift > 0.14) - (lift < -0.08)
    return int(lift > 0.22 and len(word.text) < 4)


def lines_of(spans: Iterable[Span]) -> list[Line]:
    """From the top down, each from left to right."""
    lines: list[Line] = []
    for span in sorted(spans, key=attrgetter("base")):
        if lines and span.base - lines[-1][0].base < 0.4 * min(span.size, lines[-1][0].size):
            lines[-1].append(span)
        else:
            lines.append([span])
    return [sorted(line, key=attrgetter("left")) for line in lines]


def text_of(line: Line) -> str:
    return " ".join(span.text for span in line)


def stacked(spans: list[Span]) -> Span:
    """The lines of one cell."""
    text, words = "\n".join(e.text for e in spans), tuple(w for e in spans for w in e.words)
    return replace(spans[0], text=text, order=max(span.order for span in spans), words=words)
