"""Of all that was found, what the writer is shown: for a question, or for each field."""

from dataclasses import dataclass
from itertools import islice

from groundwire.planning.finder import Finder
from groundwire.retrieval.amendments import amendments_to
from groundwire.retrieval.conclusions import conclusions_to
from groundwire.retrieval.gathering import Gatherer
from groundwire.retrieval.needs import Need
from groundwire.retrieval.portions import Portion, Queue, deal, warn_of_cuts
from groundwire.retrieval.protocol import QUERY, Brief, ranked_for
from groundwire.retrieval.scoring import Scorer, best_first, unscored
from groundwire.retrieval.selection import select
from groundwire.retrieval.shortlist import current, interleaved, shortlisted
from groundwire.runtime.events import step, warn
from groundwire.schemas.state import Ranked, State

_QUESTIONS_SHARE = 2
_MOST_OPENINGS = 3


@dataclass(frozen=True)
class Chooser:
    state: State
    brief: Brief
    finder: Finder
    scorer: Scorer

    def for_question(self) -> list[Ranked]:
        ranked, room = self._ranked_for_question(), self.finder.budget.room_for_a_question
        for count, snippet in enumerate(ranked):
            room -= len(snippet["text"].encode()) + len(snippet["title"].encode())
            if room < 0 and count:
                warn(f"Only {count} of {len(ranked)} snippets fit. Raise context_tokens for more.")
                return ranked[:count]
        return ranked

    def for_fields(self) -> list[Portion]:
        """A list is swept for, in the documents from end to end, if they are short enough."""
        needs, budget = self.brief.needs, self.finder.budget
        # Only a list at the top can be merged from several readings.
        lists = [need for need in needs if need.many and len(need.path) < 2]
        everything = self.finder.whole(self.brief, budget.room_for_a_sweep) if lists else None
        swept = lists if everything else []
        searched = [need for need in needs if need not in swept]

        queues = self._queues(searched)
        portions = deal(queues, budget) if searched else []
        warn_of_cuts(queues, portions)
        if not everything:
            return portions
        names = [need.path[0] for need in swept if need.path]
        others = list(dict.fromkeys(need.path[0] for need in searched))
        return [
            *(Portion(fields or others, snippets) for fields, snippets in portions),
            Portion(names or None, everything),
        ]

    def _ranked_for_question(self) -> list[Ranked]:
        question, count = self.state["asked"], self.finder.budget.snippets
        results = shortlisted(self.state)
        snippets = interleaved(results)
        if snippets and self.finder.settings.reranker != "off":
            step(f"Reranking {len(snippets)} snippets")
        if (scored := self.scorer.scored(question, snippets)) is None:
            return self._completed(unscored(snippets[:count]))
        # Each sub-question's best snippet is sure of a place.
        parts = (each for each in results if each["query"] not in (question, *self.state["leads"]))
        of_parts = (self.scorer.scored(each["query"], each["snippets"]) for each in parts)
        kept = {best_first(each)[0]["text"] for each in of_parts if each}
        return self._completed(select(question, scored, kept, count))

    def _completed(self, chosen: list[Ranked]) -> list[Ranked]:
        """With what amends them, or with the best paper's conclusion."""
        if not chosen or self.finder.budget.most:
            return chosen
        if documents := self.finder.documents:
            holdings = documents.library.holdings
            found = unscored(amendments_to(chosen, holdings, self.brief.question))
        else:
            ends = conclusions_to(chosen)
            found = self.scorer.scored(self.state["asked"], ends) or unscored(ends)
        # Early, since what has no room is cut from the end.
        return [*chosen[:2], *found, *chosen[2:]]

    def _queues(self, needs: list[Need]) -> list[Queue]:
        """For the question, each need, each query of a later round, and the documents' openings."""
        state, brief, documents = self.state, self.brief, self.finder.documents
        holdings = documents.library.holdings if documents else None
        gatherer, results = (
            Gatherer(brief, self.scorer, holdings, self.finder.budget),
            current(state),
        )
        own = self._ranked_for_question() if brief.question else []
        queues = [Queue(None, own, _QUESTIONS_SHARE)]
        queues += [gatherer.for_need(need, results) for need in needs]
        for found in results:
            if found["hop"] > 1 and found["query"] not in state["leads"]:
                unread = [
                    each
                    for each in ranked_for(QUERY, found["snippets"])
                    if not any(each["text"] in text for text in state["exhausted"])
                ]
                queues.append(gatherer.for_query(found, unread))
        subjects = list(islice(documents.subjects(brief), _MOST_OPENINGS + 1)) if documents else []
        return [
            *queues,
            *map(gatherer.opening, subjects if len(subjects) <= _MOST_OPENINGS else ()),
        ]
