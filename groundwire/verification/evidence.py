"""The sources as sentences and rows, from which each claim picks a few to be read."""

from bisect import bisect, bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from math import log
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from groundwire.documents.excerpts import document_in
from groundwire.documents.labelled import LONGEST_VALUE
from groundwire.documents.measures import measure_of
from groundwire.documents.model import PROSE, Block, Cell, Document
from groundwire.generation.citing import citation
from groundwire.language.conventions import UNKNOWN, Conventions, conventions_of
from groundwire.language.dates import Date, dates_in
from groundwire.language.figures import Figure
from groundwire.language.numbers import numbers_in
from groundwire.language.sentences import sentence_spans
from groundwire.language.words import Word, keys_of, tidy, words_in
from groundwire.retrieval.snippets import MAX_TITLE_CHARACTERS
from groundwire.runtime.threads import checkpoint, stoppably
from groundwire.schemas.claims import Citation
from groundwire.schemas.drafts import Located
from groundwire.schemas.places import Span
from groundwire.verification.cutting import Assertion

Sources = Sequence[Mapping[str, Any]]
"""Each has `url`, `title` and `text`, and perhaps `page`, `layout` and `published`."""

Place = tuple[int, int]
Indices = NDArray[np.intp]
Scores = NDArray[np.float64]

_LONGEST_LINE = 700
_WORDED = regex.compile(r"\w")
_PIECE = regex.compile(
    rf"\S(?:.{{0,{_LONGEST_LINE}}}\Z|.{{200,{_LONGEST_LINE}}}[;,.](?=\s)"
    rf"|.{{0,{_LONGEST_LINE}}}(?=\s)|.{{{_LONGEST_LINE}}})",
    regex.DOTALL,
)
# A contract's full lines run on even where the next starts with a capital: "New", "Jersey".
_RUN_ON = regex.compile(r"(?<=[^\n:;|]{70}\p{L})\n(?=\p{Lu}(?:[^\n:|]{70}|[^\n:|]{0,70}\.\s))")
# A word counts for this much where it stands only in the title or the line before.
_NEARBY = 0.6
_TWINS_SHARE = 0.7
# A word in more lines is common. No claim goes through all its lines, so that each costs the same.
_COMMON = 500


@dataclass(frozen=True, eq=False)
class Line:
    """A sentence or a row at `start:end` of a source. `text` is as a model is to read it."""

    index: int
    source: int
    start: int
    end: int
    text: str
    title: str
    conventions: Conventions = UNKNOWN
    cells: tuple[Cell, ...] = ()
    """Its table cells or labelled values. Their spans are in the source's text."""
    places: tuple[Span, ...] = ()
    """Where each of those stands in `text`."""

    def cell_at(self, offset: int) -> Cell | None:
        held = zip(self.cells, self.places, strict=True)
        return next((cell for cell, (start, end) in held if start <= offset < end), None)

    @cached_property
    def words(self) -> list[Word]:
        return words_in(self.text)

    @cached_property
    def keys(self) -> frozenset[str]:
        return keys_of(self.text)

    @cached_property
    def numbers(self) -> list[Figure]:
        """Those of a cell are read alone, in the measure that its headers and notes give."""
        held = [(e, at) for e, at in zip(self.cells, self.places, strict=True) if e.table]
        found = [
            figure.moved(at.start)
            for cell, at in held
            for given in [measure_of(cell, self.conventions.language)]
            for figure in numbers_in(at.of(self.text), self.conventions, given)
        ]
        rest = self.text
        for _, (start, end) in held:
            rest = f"{rest[:start]}{';' * (end - start)}{rest[end:]}"
        return sorted([*found, *numbers_in(rest, self.conventions)], key=attrgetter("start"))

    @cached_property
    def dates(self) -> list[Date]:
        return dates_in(self.text, self.conventions)


class _Stretch(NamedTuple):
    span: Span
    text: str
    cells: tuple[Cell, ...]
    places: tuple[Span, ...]


class Passage:
    """Some lines in their sources' order, each source under its title."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self.lines = sorted(set(lines), key=lambda line: line.index)
        self.text = ""
        self._starts: dict[Line, int] = {}
        for title, group in groupby(self.lines, lambda line: line.title):
            self.text += f"{title}: " if title else ""
            for line in group:
                self._starts[line] = len(self.text)
                self.text += line.text + (" " if line.text[-1] in '.!?:;,"”' else ". ")
        self.text = self.text.rstrip()

    def place(self, line: Line, start: int, end: int) -> Place:
        return self._starts[line] + start, self._starts[line] + end


class Evidence:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self.documents = [document_in(source) for source in stoppably(sources)]
        self.lines: list[Line] = []
        self.urls = {source["url"] for source in sources}
        conventions = _conventions(sources)
        for number, source in enumerate(sources):
            title = tidy(source["title"])[:MAX_TITLE_CHARACTERS]
            stated = conventions[source["url"] or number]
            for span, text, cells, places in stoppably(_lines_of(self.documents[number])):
                line = Line(len(self.lines), number, *span, text, title, stated, cells, places)
                self.lines.append(line)
        self._holding: dict[str, list[Line]] = defaultdict(list)
        for line in stoppably(self.lines):
            for key in line.keys:
                self._holding[key].append(line)
        self._titles = [keys_of(tidy(source["title"])) for source in sources]
        self._titled: dict[str, list[int]] = defaultdict(list)
        for number, keys in enumerate(self._titles):
            for key in keys:
                self._titled[key].append(number)
        self._source_of = np.array([line.source for line in self.lines], int)
        self._follows = np.diff(self._source_of, prepend=-1, append=-1) == 0
        self._reaches: dict[str, tuple[Indices, Scores]] = {}
        self._leaders: dict[frozenset[str], Indices] = {}
        self.characters = sum(len(line.text) for line in self.lines)

    @cached_property
    def titles(self) -> list[Line]:
        """As lines in which a value can be sought, though they cannot be cited."""
        titles = {line.title: line for line in self.lines if line.title}
        return [replace(line, text=title, cells=(), places=()) for title, line in titles.items()]

    def holding(self, key: str) -> Sequence[Line]:
        return self._holding.get(key, ())

    def rarity(self, key: str) -> float:
        return log(1 + (len(self.lines) + 1) / (len(self.holding(key)) + 1))

    def before(self, line: Line) -> list[Line]:
        """The line that this one may lean on for its subject, if its source has one."""
        earlier = self.lines[max(line.index - 1, 0) : line.index]
        return [each for each in earlier if each.source == line.source]

    def around(self, line: Line) -> frozenset[str]:
        """The keys of the line's title, and of the line before it."""
        return self._titles[line.source].union(*(each.keys for each in self.before(line)))

    def match(self, line: Line, keys: frozenset[str]) -> float:
        """From 0 to 1: how much of the keys the line has, the rare ones counting more."""
        own = sum(map(self.rarity, sorted(keys & line.keys)))
        nearby = sum(map(self.rarity, sorted(keys & self.around(line) - line.keys)))
        return (own + _NEARBY * nearby) / sum(map(self.rarity, sorted(keys))) if keys else 0

    def matches(self, keys: frozenset[str], among: Indices | None = None) -> Scores:
        """`match` for many lines at once, or for all."""
        among = np.arange(len(self.lines)) if among is None else among
        found, total = np.zeros(len(among)), sum(map(self.rarity, sorted(keys)))
        for key in sorted(keys):
            checkpoint()
            reached, weights = self._reach(key)
            if len(reached):
                at = np.searchsorted(reached, among).clip(max=len(reached) - 1)
                found += self.rarity(key) / total * weights[at] * (reached[at] == among)
        return found

    def ranked(self, keys: frozenset[str], lines: Iterable[Line] | None = None) -> list[Line]:
        among = indices_of(self.lines if lines is None else lines)
        return [self.lines[index] for index in self._in_order(keys, among).tolist()]

    def best(self, keys: frozenset[str], most: int, among: Indices | None = None) -> list[Line]:
        """The start of `ranked`, at a cost that does not grow with the sources.
        `among` is in ascending order."""
        if among is None:
            among = self._contenders(keys)
        elif len(among) > _COMMON:
            among = np.union1d(among[:_COMMON], those_in(self._contenders(keys), among))
        return [self.lines[index] for index in self._in_order(keys, among, most).tolist()]

    def covering(self, keys: frozenset[str], most: int, about: Iterable[str] = ()) -> list[Line]:
        """The best line, and then each time the one that adds most of what is still missing.
        `about` only helps to choose."""
        wanted = keys.union(about)
        chosen = self.best(wanted, 1)
        while chosen and len(chosen) < most:
            left = keys.difference(*(each.keys | self._titles[each.source] for each in chosen))
            adding = dict.fromkeys(e for key in sorted(left) for e in self.holding(key)[:_COMMON])
            adding |= dict.fromkeys(e for e in self.best(left, most) if left & e.keys)
            if not adding:
                break
            chosen.append(self.ranked(left, self.ranked(wanted, adding))[0])
        return chosen

    def quoted(self, assertion: Assertion) -> list[Line]:
        """The lines of the value's own quote. Only one from outside has to be searched for."""
        if assertion.located or not assertion.quote:
            return self.under(assertion.located) if assertion.quote else []
        quote = tidy(assertion.quote)
        lines = (self.lines[index] for index in self._contenders(keys_of(quote)).tolist())

        def spellings(line: Line) -> tuple[str, str]:
            return line.text, tidy(self._sources[line.source]["text"][line.start : line.end])

        return [e for e in lines if any(quote in own or own in quote for own in spellings(e))]

    def under(self, quotes: Iterable[Located]) -> list[Line]:
        def lines(quote: Located) -> list[Line]:
            source = quote["source"]
            first = bisect(self.lines, (source, quote["start"]), key=attrgetter("source", "end"))
            end = bisect_left(self.lines, (source, quote["end"]), key=attrgetter("source", "start"))
            return self.lines[first:end]

        return [line for quote in quotes for line in lines(quote)]

    def cite(self, line: Line, assertion: Assertion, cell: Cell | None = None) -> Citation:
        """Of a row, only the value's cell is quoted, if it is given or it is plain which it is."""
        quoted = self.under(assertion.located)
        if line not in quoted and not cell:  # Of sources that share a clause, the writer's own.
            line = next((each for each in quoted if each.text == line.text), line)
        alike = [each for each in line.cells if _squeezed(each.text) == _squeezed(assertion.value)]
        if not cell and len(alike) == 1 and alike[0].column_headers:
            cell = alike[0]
        span = cell.span if cell else Span(line.start, line.end)
        return citation(
            assertion.path, self._sources, line.source, span, self.documents[line.source]
        )

    def _reach(self, key: str) -> tuple[Indices, Scores]:
        """The lines for which a key counts, in order, and how much it does for each."""
        if key not in self._reaches:
            own = np.array([line.index for line in self.holding(key)], np.intp)
            titled = np.array(self._titled.get(key, ()), np.intp)
            starts, ends = np.searchsorted(self._source_of, [titled, titled + 1])
            nearby = [own[self._follows[own + 1]] + 1, *map(np.arange, starts, ends)]
            reached = np.unique(np.concatenate([own, *nearby]))
            self._reaches[key] = reached, np.where(np.isin(reached, own), 1, _NEARBY)
        return self._reaches[key]

    def _contenders(self, keys: frozenset[str]) -> Indices:
        """All that a rare key counts for, and the best by the common keys, which claims share."""
        common = frozenset(key for key in keys if len(self._reach(key)[0]) > _COMMON)
        if common not in self._leaders:
            self._leaders[common] = self._in_order(common, np.arange(len(self.lines)), _COMMON)
        rare = (self._reach(key)[0] for key in keys - common)
        return np.unique(np.concatenate([self._leaders[common], *rare]))

    def _in_order(self, keys: frozenset[str], among: Indices, most: int | None = None) -> Indices:
        return among[np.argsort(-self.matches(keys, among).round(9), kind="stable")[:most]]


def _conventions(sources: Sources) -> dict[str | int, Conventions]:
    """The parts of a document settle one another's spellings."""
    texts: dict[str | int, list[str]] = defaultdict(list)
    for number, source in enumerate(sources):
        texts[source["url"] or number] += [source["title"], source["text"]]
    whole = ((url, "\n".join(dict.fromkeys(parts))) for url, parts in texts.items())
    return {url: conventions_of(text) for url, text in stoppably(whole)}


def indices_of(lines: Iterable[Line]) -> Indices:
    return np.array([line.index for line in lines], np.intp)


def those_in(few: Indices, many: Indices) -> Indices:
    """Both are in ascending order. This costs little, however many the many are."""
    return few[np.searchsorted(many, few) < np.searchsorted(many, few, "right")]


def fitting(lines: Iterable[Line], characters: int) -> list[Line]:
    """The first line, and each further one for which there is room."""
    kept: dict[Line, None] = {}
    for line in lines:
        if line not in kept and (not kept or len(line.text) <= characters):
            kept[line] = None
            characters -= len(line.text)
        if characters < 20:
            break
    return list(kept)


def without_twins(lines: Iterable[Line]) -> Iterator[Line]:
    """Of a clause that several documents share, only the first."""
    seen: list[Line] = []
    for line in lines:
        others = (each.keys for each in seen if each.source != line.source)
        if all(len(line.keys & keys) < _TWINS_SHARE * len(line.keys | keys) for keys in others):
            seen.append(line)
            yield line


def _lines_of(document: Document) -> Iterator[_Stretch]:
    for is_prose, run in groupby(document.blocks, lambda block: block.kind in PROSE):
        blocks = list(run)
        if is_prose:
            yield from _sentences(document, Span(blocks[0].span.start, blocks[-1].span.end))
        else:
            yield from (stretch for block in blocks for stretch in _row(document, block))


def _row(document: Document, block: Block) -> Iterator[_Stretch]:
    """Too long a row is read cell by cell, and too long a cell sentence by sentence."""
    parts = [block]
    if len(block.span.of(document.text)) > _LONGEST_LINE:
        wholes = [cell.span for cell in block.cells] or [block.span]
        pieces = (piece for whole in wholes for piece in _pieces(document, whole))
        parts = [block.clipped(piece, document.text) for piece in pieces]
    for part in parts:
        yield from _stretch(
            part.span.stripped(document.text), *part.stated(document.text), part.cells
        )


def _sentences(document: Document, whole: Span) -> Iterator[_Stretch]:
    for span in _pieces(document, whole):
        cells = [cell for cell in document.cells_in(span) if cell.span.within(span) == cell.span]
        places = [cell.span.moved(-span.start) for cell in cells]
        yield from _stretch(span, span.of(document.text), places, cells)


def _pieces(document: Document, whole: Span) -> Iterator[Span]:
    """Sentences, of which none ends within a short value, such as "Acme Inc. Europe"."""
    start = None
    for sentence in sentence_spans(_RUN_ON.sub(" ", f"{whole.of(document.text)}\n")):
        span = Span(*sentence).moved(whole.start)
        start = span.start if start is None else start
        cut = (cell for cell in document.cells_in(Span(span.end - 1, span.end)))
        if not any(cell.span.end > span.end and len(cell.text) <= LONGEST_VALUE for cell in cut):
            yield from (Span(*e.span()) for e in _PIECE.finditer(document.text, start, span.end))
            start = None


def _stretch(
    span: Span, text: str, places: list[Span], cells: Sequence[Cell]
) -> Iterator[_Stretch]:
    if _WORDED.search(tidied := tidy(text)):
        if tidied != text:
            ends = [len(tidy(text[: place.end])) for place in places]
            places = [
                Span(end - len(tidy(e.of(text))), end) for e, end in zip(places, ends, strict=True)
            ]
        yield _Stretch(span, tidied, tuple(cells), tuple(places))


def _squeezed(value: object) -> str:
    return regex.sub(r"\W|\.0+$", "", str(value)).casefold()
