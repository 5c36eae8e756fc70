"""Some lines of the sources as sources of their own, and the way back from those to the whole."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

from groundwire.language.definitions import definitions_in
from groundwire.language.words import keys_of
from groundwire.retrieval.snippets import part_of
from groundwire.schemas.drafts import Draft, Located, Note
from groundwire.schemas.places import Span
from groundwire.schemas.state import Ranked
from groundwire.verification.evidence import Evidence, Line, fitting

_OPENING_CHARACTERS = 400


class Reading:
    """All the sources of an answer."""

    def __init__(self, sources: Sequence[Any]) -> None:
        self.sources: Sequence[Ranked] = sources
        self.evidence = Evidence(sources)
        self.lines_of: dict[int, list[Line]] = defaultdict(list)
        for line in self.evidence.lines:
            self.lines_of[line.source].append(line)

    def lead_for(self, lines: Sequence[Line], characters: int) -> list[Line]:
        """How their document begins, and its definitions of the terms that they use."""
        urls = dict.fromkeys(self.sources[line.source]["url"] for line in lines)
        own, text = set(lines), " ".join(line.text for line in lines)
        opening = self._openings[next(iter(urls))] if urls else []
        terms = (each for url in urls for each in self._definitions[url].items())
        used = sorted(terms, key=lambda term: -text.count(term[0]))
        defining = (line for term, found in used if term in text for line in found)
        lead = [line for line in (*opening, *defining) if line not in own]
        return fitting(lead, characters)

    def around(self, lines: Iterable[Line]) -> list[Line]:
        """In order, and a sentence with its neighbours, on which it may lean."""
        numbers = {
            line.index + step for line in lines for step in ([0] if line.cells else [-1, 0, 1])
        }
        return [
            self.evidence.lines[n] for n in sorted(numbers) if 0 <= n < len(self.evidence.lines)
        ]

    def about(self, words: Iterable[str], most: int) -> list[Line]:
        return self.evidence.best(keys_of(" ".join(words)), most)

    @cached_property
    def _openings(self) -> dict[str, list[Line]]:
        firsts = {self.sources[n]["url"]: lines for n, lines in reversed(self.lines_of.items())}
        return {
            url: fitting(
                (e for e in lines[:6] if not e.cells or not e.cells[0].table), _OPENING_CHARACTERS
            )
            for url, lines in firsts.items()
        }

    @cached_property
    def _definitions(self) -> dict[str, dict[str, list[Line]]]:
        found: dict[str, dict[str, list[Line]]] = defaultdict(dict)
        for number, source in enumerate(self.sources):
            for term, (start, end) in definitions_in(source["text"]).items():
                place = Located(path="", source=number, start=start, end=end)
                found[source["url"]].setdefault(term, self.evidence.under([place]))
        return found


class Excerpts:
    """A source for each run of lines."""

    def __init__(self, reading: Reading, *groups: Sequence[Line]) -> None:
        self.sources: list[Ranked] = []
        self._origins: list[tuple[int, int]] = []
        for lines in groups:
            for _, run in groupby(enumerate(lines), lambda e: (e[1].source, e[1].index - e[0])):
                self._add([line for _, line in run], reading)

    def _add(self, run: Sequence[Line], reading: Reading) -> None:
        number = run[0].source
        source, every = reading.sources[number], reading.lines_of[number]
        start = 0 if run[0] is every[0] else run[0].start
        end = len(source["text"]) if run[-1] is every[-1] else run[-1].end
        is_whole = end - start == len(source["text"])
        self.sources.append(source if is_whole else part_of(source, Span(start, end)))
        self._origins.append((number, start))

    def traced(self, draft: Draft) -> Draft:
        """With each place as it is among all the sources."""

        def place(own: Located) -> Located:
            source, offset = self._origins[own["source"]]
            start, end = own["start"] + offset, own["end"] + offset
            return Located(path=own["path"], source=source, start=start, end=end)

        def note(own: Note) -> Note:
            return own | Note(spans=[*map(place, own["spans"])]) if "spans" in own else own

        notes = {at: note(own) for at, own in draft.get("notes", {}).items()}
        return {**draft, "quotes": [*map(place, draft["quotes"])], "notes": notes}
