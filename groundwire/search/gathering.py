"""The evidence for each field, best first, with enough around it to be understood."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from groundwire.runtime.threads import checkpoint
from groundwire.schemas.evidence import Snippet
from groundwire.schemas.state import Found, Ranked
from groundwire.search import documents, pages
from groundwire.search.library import Holdings
from groundwire.search.needs import Need
from groundwire.search.protocol import Brief, ranked_for
from groundwire.search.readings import Queue
from groundwire.search.scoring import Scorer, best_first, unscored
from groundwire.search.snippets import fused, identity

# The reranker reads this many snippets for a field, and fewer where there are many fields.
_RERANKED, _RERANKED_IN_ALL = 12, 144
_LIST_SHARE = 3
_OPENING_SNIPPETS = 24
# A snippet as short as a heading or a signature means nothing alone.
_BARE_BYTES, _CONTEXT_BYTES, _FURTHEST = 150, 200, 4


@dataclass(frozen=True)
class Gatherer:
    brief: Brief
    scorer: Scorer
    holdings: Holdings | None
    """None where a snippet's neighbours are not at hand."""
    per_value: int

    def for_need(self, need: Need, results: Sequence[Found]) -> Queue:
        checkpoint()
        found = fused(ranked_for(need.key, each["snippets"]) for each in results)
        hits = self._reranked(" ".join(filter(None, (self.brief.question, need.query))), found)
        if need.many:
            deepest = documents.PER_LIST if self.holdings else pages.PER_LIST
            return Queue(need, self._in_context(hits), _LIST_SHARE, is_all=len(hits) < deepest)
        return Queue(need, self._in_context(hits[: self.per_value]))

    def for_query(self, found: Found, unread: Sequence[Snippet]) -> Queue:
        """A later round's query serves the field that it names, or else all."""
        query = found["query"]
        named = (need for need in self.brief.needs if need.name and need.name in query.lower())
        need = max(named, key=lambda need: len(need.name), default=None)
        return Queue(need, self._in_context(self._reranked(query, unread)[: self.per_value]))

    def opening(self, url: str) -> Queue:
        """A document begins by saying what it is, whose, and of when."""
        places = [(url, place) for place in range(_OPENING_SNIPPETS)]
        return Queue(None, unscored(self.holdings.at(places)) if self.holdings else [])

    def _reranked(self, query: str, found: Sequence[Snippet]) -> list[Ranked]:
        """It was trained on questions and not on fields, so the search's order keeps a vote."""
        count = min(_RERANKED, _RERANKED_IN_ALL // len(self.brief.needs))
        first = self.scorer.scored(query, found[:count]) if query else None
        if first is None:
            return unscored(found)
        return [*fused([best_first(first), first]), *unscored(found[count:])]

    def _in_context(self, hits: list[Ranked]) -> list[Ranked]:
        """What stands around a hit comes after the next hit, which is likelier to be of use."""
        if self.holdings is None:
            return hits
        places = [
            (hit["url"], hit["place"] + step)
            for hit in hits
            for step in range(-_FURTHEST, _FURTHEST + 1)
        ]
        near = {identity(each): each for each in unscored(self.holdings.at(places))}

        def side(hit: Ranked, direction: int) -> Iterator[Ranked]:
            reached = 0
            for step in range(1, _FURTHEST + 1):
                other = near.get((hit["url"], hit["place"] + direction * step))
                if other is None or reached >= _CONTEXT_BYTES:
                    return
                reached += len(other["text"].encode())
                yield other

        ordered: list[Ranked] = []
        waiting: list[Ranked] = []
        for hit in hits:
            around = list(chain(side(hit, 1), side(hit, -1)))
            bare = len(hit["text"].encode()) < _BARE_BYTES
            ordered += [hit, *(around if bare else waiting)]
            waiting = waiting if bare else around
        scores = {identity(hit): hit["score"] for hit in hits}
        distinct = {identity(each): each for each in (*ordered, *waiting)}
        return [{**each, "score": scores.get(key)} for key, each in distinct.items()]
