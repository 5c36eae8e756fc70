"""The sources as sentences and rows, from which each claim picks a few to be read."""

from bisect import bisect, bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from math import log
from operator import attrgetter
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from groundwire.language.dates import Date, dates_in, years_in
from groundwire.language.numbers import Number, numbers_in, scales_stated
from groundwire.language.sentences import sentence_spans
from groundwire.language.words import Word, keys_of, tidy, words_in
from groundwire.retrieval.snippets import MAX_TITLE_CHARACTERS
from groundwire.runtime.threads import checkpoint, stoppably
from groundwire.schemas.claims import Citation
from groundwire.schemas.drafts import Located
from groundwire.verification.cutting import Assertion

Sources = Sequence[Mapping[str, Any]]
"""Each has `url`, `title` and `text`, and perhaps `page`."""

Place = tuple[int, int]
Indices = NDArray[np.intp]
Scores = NDArray[np.float64]

_LONGEST_LINE = 700
_PIECE = regex.compile(
    rf"\S(?:.{{0,{_LONGEST_LINE}}}\Z|.{{200,{_LONGEST_LINE}}}[;,.](?=\s)"
    rf"|.{{0,{_LONGEST_LINE}}}(?=\s)|.{{{_LONGEST_LINE}}})",
    regex.DOTALL,
)
# A contract's full lines run on even where the next starts with a capital: "New", "Jersey".
_RUN_ON = regex.compile(r"(?<=[^\n:;|]{70}\p{L})\n(?=\p{Lu}(?:[^\n:|]{70}|[^\n:|]{0,70}\.\s))")
_RULE = regex.compile(r"[\s|:=-]+")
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
    scales: tuple[float, ...] = ()
    years: tuple[int, ...] = ()
    """Those that its source names. A day that is given without one may lie in any of them."""

    @cached_property
    def words(self) -> list[Word]:
        return words_in(self.text)

    @cached_property
    def keys(self) -> frozenset[str]:
        return keys_of(self.text)

    @cached_property
    def numbers(self) -> list[Number]:
        return numbers_in(self.text, self.scales)

    @cached_property
    def dates(self) -> list[Date]:
        return dates_in(self.text, self.years)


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
        self.lines: list[Line] = []
        for number, source in enumerate(sources):
            title = tidy(source["title"])[:MAX_TITLE_CHARACTERS]
            whole = f"{title}\n{source['text']}"
            stated = scales_stated(whole), years_in(whole)
            for start, end, text in _lines_of(source["text"]):
                checkpoint()
                self.lines.append(Line(len(self.lines), number, start, end, text, title, *stated))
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
        return [replace(line, text=title) for title, line in titles.items()]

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
            return self._under(assertion.located) if assertion.quote else []
        quote = tidy(assertion.quote)
        lines = (self.lines[index] for index in self._contenders(keys_of(quote)).tolist())
        return [each for each in lines if quote in each.text or each.text in quote]

    def _under(self, quotes: Iterable[Located]) -> list[Line]:
        def lines(quote: Located) -> list[Line]:
            source = quote["source"]
            first = bisect(self.lines, (source, quote["start"]), key=attrgetter("source", "end"))
            end = bisect_left(self.lines, (source, quote["end"]), key=attrgetter("source", "start"))
            return self.lines[first:end]

        return [line for quote in quotes for line in lines(quote)]

    def cite(self, line: Line, assertion: Assertion) -> Citation:
        """Of sources that share a clause, the writer's quote shows which was meant."""
        quoted = self._under(assertion.located)
        if line not in quoted:
            line = next((each for each in quoted if each.text == line.text), line)
        source = self._sources[line.source]
        return Citation(
            path=assertion.path,
            url=source["url"],
            source=line.source,
            start=line.start,
            end=line.end,
            quote=source["text"][line.start : line.end],
            page=source.get("page"),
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


def _lines_of(text: str) -> Iterator[tuple[int, int, str]]:
    """A Markdown table's row gets its columns' names, as the rows of other formats have them."""
    header: list[str] = []
    done = 0
    for start, end in sentence_spans(_RUN_ON.sub(" ", text)):
        if start < done:
            continue
        if text[start] == "|" and (
            row := regex.match(r"[^\n]{1,2000}\|(?= *\r?(?:\n|\Z))", text, pos=start)
        ):
            done, cells = row.end(), [tidy(cell) for cell in row[0][1:-1].split("|")]
            if _RULE.fullmatch(row[0]):
                continue
            named = zip(
                header if len(header) == len(cells) else [""] * len(cells), cells, strict=True
            )
            facts = [f"{name}: {cell}" if name else cell for name, cell in named if cell]
            header = header or cells
            yield start, done, "; ".join(facts)
            continue
        header = []
        for piece in _PIECE.finditer(text, start, end):
            if regex.search(r"\w", words := tidy(piece[0])):
                yield *piece.span(), words
