"""The few stretches of the sources that are read for one question."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, islice
from math import inf

from groundwire.documents.model import Cell
from groundwire.extraction.candidates import OWN
from groundwire.extraction.reader.blanks import Blank
from groundwire.language.definitions import defined_by
from groundwire.language.words import keys_of
from groundwire.models.protocols import Reranker
from groundwire.models.reader import Reader, SpanScores
from groundwire.retrieval.scoring import Scorer
from groundwire.schemas.drafts import Located
from groundwire.schemas.evidence import Snippet
from groundwire.schemas.places import Span
from groundwire.schemas.state import Ranked
from groundwire.verification.evidence import Line, Passage
from groundwire.verification.local.inquiry import Inquiry
from groundwire.verification.lookup import Options
from groundwire.verification.lookup.entries import Entry
from groundwire.verification.mentions import Mention

Run = list[Line]

_CHARACTERS = 800
_MOST, _RERANKED = 3, 8
_RELEVANT = 0.15
_WORD = re.compile(r"\w+_\w+|[0-9]+[-–][0-9]+|[0-9]+|[A-Za-zÀ-ž]+")
_CITED = re.compile(r"(\w+) \(as defined")


@dataclass(frozen=True)
class Window:
    passage: Passage
    reading: SpanScores

    def chance_of(self, mention: Mention) -> float:
        return self.reading.chance_of([self.passage.place(*mention)])

    def answers(self, most: int) -> Iterator[tuple[list[Mention], float]]:
        """The reader's best, each cut at the ends of lines. One in a title is in no line."""
        words = [*_WORD.finditer(self.passage.text)]
        for first, last, chance in self.reading.best(most):
            # Its tokens may be parts of a word, or of a range such as 1881–82.
            start = next((e.start() for e in words if e.start() < first < e.end()), first)
            end = next((e.end() for e in words if e.start() < last < e.end()), last)
            offsets = ((line, self.passage.place(line, 0, 0)[0]) for line in self.passage.lines)
            parts = [
                Mention(line, max(start - at, 0), min(end - at, len(line.text)))
                for line, at in offsets
                if at < end and start < at + len(line.text)
            ]
            if parts:
                yield parts, chance

    def best(self) -> Iterator[tuple[Mention, float]]:
        return ((longest(parts), chance) for parts, chance in self.answers(1))


class Windows:
    def __init__(
        self, sources: Sequence[Ranked], reranker: Callable[[], Reranker | None] = lambda: None
    ) -> None:
        self._scorer = Scorer(reranker, {})
        urls = {url: n for n, url in enumerate(dict.fromkeys(each["url"] for each in sources))}
        # Each document in its own order, whichever field's evidence its parts came as.
        places = [(urls[each["url"]], each.get("place", 0)) for each in sources]
        self._numbers = sorted(range(len(sources)), key=places.__getitem__)
        self._sources = [sources[number] for number in self._numbers]
        self.inquiry = Inquiry([], self._sources)
        self.looked_at: dict[Blank, list[tuple[Entry, float]]] = {}
        self._evidence = self.inquiry.evidence
        # Among the parts of one document, the reader takes a heading for an answer.
        self._titled = len(urls) > 1

    def options(self, blank: Blank, among: Collection[int]) -> Options:
        own = [at for at, number in enumerate(self._numbers) if number in among]
        everywhere = len(own) == len(self._numbers)
        found = self.inquiry.lookup.options(
            blank.about, blank.looked_up_as, None if everywhere else frozenset(own)
        )
        self.looked_at[blank] = found.ranked
        return found

    @cached_property
    def language(self) -> str | None:
        """That of most of the text."""
        sizes = Counter[str | None]()
        for line in self._evidence.lines:
            sizes[line.conventions.language] += len(line.text)
        return max(sizes, key=sizes.__getitem__, default=None)

    def choose(
        self,
        question: str,
        among: Collection[int],
        may_hold: Callable[[Line], bool] = bool,
        is_read: Callable[[Line], bool] = bool,
    ) -> list[Run]:
        """The first, since a text begins by saying what it is, then those nearest the question."""
        keys = keys_of(question)
        own = [line for line in self._evidence.lines if self._numbers[line.source] in among]
        lines = {line.text: line for line in reversed(own) if is_read(line)}
        in_order = sorted(lines.values(), key=lambda line: line.index)
        documents = groupby(in_order, lambda line: self._sources[line.source]["url"])
        runs = [run for _, part in documents for run in self._runs(list(part))]
        opening = runs[: 1 + (sum(len(e.text) for run in runs[:1] for e in run) < _CHARACTERS / 2)]

        matches = self._evidence.matches(keys)

        def promise(run: Run) -> float:
            held = list(filter(may_hold, run))
            score = max((self._sources[line.source]["score"] or 0 for line in held), default=0)
            match = max((matches[line.index] for line in held), default=-inf)
            return float(match + score + 2 * any(run is each for each in opening))

        # Telling what a line may hold is slow, so it is asked only where the words promise much.
        nearest = sorted(runs, key=lambda run: -max(matches[line.index] for line in run))
        kept = (run for run in (*opening, *nearest) if any(map(may_hold, run)))
        best = sorted(
            {id(e): e for e in islice(kept, 3 * _RERANKED)}.values(), key=promise, reverse=True
        )[:_RERANKED]
        if len(best) > _MOST and all(each["score"] is None for each in self._sources):
            snippets = [
                Snippet(url="", title="", text=Passage(run).text, retrieved_at=0) for run in best
            ]
            scored = self._scorer.scored(question, snippets) or ()
            gains = {id(run): each["score"] or 0 for run, each in zip(best, scored, strict=False)}
            best.sort(key=lambda run: -promise(run) - gains.get(id(run), 0))
        return best[:_MOST]

    def relevance(self, line: Line) -> float:
        """1 unless the reranker doubts that its source is on the subject."""
        score = self._sources[line.source]["score"]
        return 1 if score is None else min(score / _RELEVANT, 1)

    def weighed(self, chance: float, line: Line) -> float:
        """The reader finds an answer of the right kind even in a text on something else."""
        pro = min(chance, 0.999) * self.relevance(line)
        return pro / (pro + 1 - min(chance, 0.999))

    def is_on_the_subject(self) -> bool:
        return any(self.relevance(line) == 1 for line in self._evidence.lines)

    @cached_property
    def is_long(self) -> bool:
        return sum(len(line.text) for line in self._evidence.lines) > _MOST * _CHARACTERS

    def is_a_header(self, line: Line) -> bool:
        blocks = self._evidence.documents[line.source].blocks_in(Span(line.start, line.end))
        return any(block.kind == "header" for block in blocks)

    def is_no_name(self, text: str) -> bool:
        """Whether the sources define it, or write all its words in lower case too."""
        if (
            " " not in text
            and any(len(self._evidence.holding(key)) < 3 for key in keys_of(text))
            and self.is_long
        ):
            return True  # One word that hardly recurs is a greeting or a label.
        return (
            len(text) < 2
            or keys_of(text) <= self._common_words
            or keys_of(text) in self._defined_terms
        )

    @cached_property
    def definitions(self) -> dict[str, list[Entry]]:
        """What each defined term may stand for."""
        found = defaultdict(list)
        for line in self._evidence.lines:
            if terms := [each.term for each in defined_by(line.text)]:
                for entry in self.inquiry.lookup.entries(line):
                    if entry.origin == "definition" and entry.label in terms:
                        found[entry.label].append(entry)
        return dict(found)

    @cached_property
    def _defined_terms(self) -> set[frozenset[str]]:
        lines = (line.text for line in self._evidence.lines)
        cited = (term for line in self._evidence.lines for term in _CITED.findall(line.text))
        return {*map(keys_of, [*cited, *(e.term for text in lines for e in defined_by(text))])}

    @cached_property
    def _common_words(self) -> frozenset[str]:
        words = (word for line in self._evidence.lines for word in line.text.split())
        return keys_of(" ".join(word for word in words if word.islower() and "." not in word[:-1]))

    def quote(self, line: Line, path: str = OWN, cell: Cell | None = None) -> Located:
        start, end = cell.span if cell else (line.start, line.end)
        return Located(path=path, source=self._numbers[line.source], start=start, end=end)

    def words_of(self, quote: Located) -> str:
        return self._sources[self._numbers.index(quote["source"])]["text"][
            quote["start"] : quote["end"]
        ]

    def _runs(self, lines: Run) -> Iterator[Run]:
        """A short line that ends one run also opens the next, whose first line may lean on it."""
        run: Run = []
        for line in lines:
            if run and sum(len(each.text) for each in (*run, line)) > _CHARACTERS:
                yield run
                run = run[-1:] * (len(run) > 1 and len(run[-1].text) < _CHARACTERS / 4)
            run = [*run, line if self._titled else replace(line, title="")]
        yield run


def read(question: str, runs: Sequence[Run]) -> list[Window]:
    passages = [Passage(run) for run in runs]
    readings = Reader().read(question, [passage.text for passage in passages]) if runs else []
    return list(map(Window, passages, readings))


def longest(parts: Sequence[Mention]) -> Mention:
    return max(parts, key=lambda part: part.end - part.start)


def blanked(run: Run, mentions: Collection[Mention]) -> Run:
    """With what has been found struck out, so that the reader turns to what else there is."""

    def text(line: Line) -> str:
        characters = list(line.text)
        for _, start, end in (each for each in mentions if each.line.index == line.index):
            characters[start:end] = " " * (end - start)
        return "".join(characters)

    return [replace(line, text=text(line)) for line in run]
