"""The evidence for each field, best first, with enough around it to be understood."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice, takewhile
from operator import itemgetter

from groundwire.retrieval import documents, pages
from groundwire.retrieval.library import Holdings
from groundwire.retrieval.needs import Need
from groundwire.retrieval.portions import Budget, Queue
from groundwire.retrieval.protocol import Brief, ranked_for
from groundwire.retrieval.scoring import Scorer, best_first, unscored
from groundwire.retrieval.shapes import is_line
from groundwire.retrieval.snippets import fused, identity
from groundwire.runtime.threads import checkpoint
from groundwire.schemas.evidence import Snippet
from groundwire.schemas.state import Found, Ranked

# The reranker reads this many snippets for a field, and fewer where there are many fields.
_RERANKED, _RERANKED_IN_ALL = 12, 144
_LIST_SHARE = 3
_OPENING_SNIPPETS, _OPENING_SHARE = 24, 3
_CONTEXT_BYTES, _FURTHEST = 200, 4
_LONGEST_RUN, _HEADINGS_IN_A_RUN = 60, 3


@dataclass(frozen=True)
class Gatherer:
    brief: Brief
    scorer: Scorer
    holdings: Holdings | None
    """None where a snippet's neighbours are not at hand."""
    budget: Budget

    def for_need(self, need: Need, results: Sequence[Found]) -> Queue:
        checkpoint()
        found = fused(ranked_for(need.key, each["snippets"]) for each in results)
        hits = self._reranked(" ".join(filter(None, (self.brief.question, need.query))), found)
        if need.many:
            hits = fused([hits, list(filter(is_line, hits))])
            deepest = documents.PER_LIST if self.holdings else pages.PER_LIST
            return Queue(need, self._in_runs(hits), _LIST_SHARE, is_all=len(hits) < deepest)
        return Queue(need, self._in_context(hits[: self.budget.snippets]))

    def for_query(self, found: Found, unread: Sequence[Snippet]) -> Queue:
        """A later round's query serves the field that it names, or else all."""
        query = found["query"]
        named = (need for need in self.brief.needs if need.name and need.name in query.lower())
        need = max(named, key=lambda need: len(need.name), default=None)
        return Queue(need, self._in_context(self._reranked(query, unread)[: self.budget.snippets]))

    def opening(self, url: str) -> Queue:
        """A document begins by saying what it is, whose, and of when."""
        places = [(url, place) for place in range(_OPENING_SNIPPETS)]
        snippets = unscored(self.holdings.at(places)) if self.holdings else []
        return Queue(None, snippets, 1 if self.budget.apart else _OPENING_SHARE)

    def _reranked(self, query: str, found: Sequence[Snippet]) -> list[Ranked]:
        """It was trained on questions and not on fields, so the search's order keeps a vote."""
        count = min(_RERANKED, _RERANKED_IN_ALL // len(self.brief.needs))
        first = self.scorer.scored(query, found[:count]) if query else None
        if first is None:
            return unscored(found)
        return [*fused([best_first(first), first]), *unscored(found[count:])]

    def _in_context(self, hits: list[Ranked]) -> list[Ranked]:
        """A line means nothing alone. Another hit's surroundings wait until after the next hit."""
        ordered: list[Ranked] = []
        waiting: list[Ranked] = []
        for hit, sides in zip(hits, self._sides(hits, _FURTHEST), strict=True):
            around = [each for side in sides for each in _enough(side)]
            ordered += [hit, *(around if is_line(hit) else waiting)]
            waiting = waiting if is_line(hit) else around
        return _once_each([*ordered, *waiting], hits)

    def _in_runs(self, hits: list[Ranked]) -> list[Ranked]:
        """Items stand in lines, one after another, and only some of them say what they are."""
        ordered: list[Ranked] = []
        for hit, (after, before) in zip(hits, self._sides(hits, _LONGEST_RUN), strict=True):
            ordered += [hit, *_run(after), *takewhile(is_line, before[:_FURTHEST])]
        return _once_each(ordered, hits)

    def _sides(self, hits: list[Ranked], reach: int) -> list[list[list[Ranked]]]:
        """For each hit, what follows it and what precedes it, the nearest first."""
        if self.holdings is None or not all("place" in hit for hit in hits):
            return [[[], []] for _ in hits]
        places = [
            [[(hit["url"], hit["place"] + way * n) for n in range(1, reach + 1)] for way in (1, -1)]
            for hit in hits
        ]
        found = self.holdings.at([place for sides in places for side in sides for place in side])
        near = {identity(each): each for each in unscored(found)}
        return [[[near[at] for at in side if at in near] for side in sides] for sides in places]


def _enough(side: list[Ranked]) -> Iterator[Ranked]:
    reached = 0
    for snippet in side:
        if reached < _CONTEXT_BYTES:
            yield snippet
        reached += len(snippet["text"].encode())


def _run(following: list[Ranked]) -> Iterator[Ranked]:
    """A list's own heading may be followed by a subheading and a table's, before its items."""
    sections = groupby(takewhile(is_line, following), itemgetter("title"))
    for _, lines in islice(sections, _HEADINGS_IN_A_RUN):
        yield from lines


def _once_each(snippets: list[Ranked], hits: list[Ranked]) -> list[Ranked]:
    scored = {identity(hit): hit for hit in hits}
    return list({identity(each): scored.get(identity(each), each) for each in snippets}.values())
