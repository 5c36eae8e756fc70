"""Chooses what the model is shown: the documents whole, or the evidence for each thing to find."""

from itertools import islice

from groundwire.run import Run
from groundwire.runtime.events import step, warn
from groundwire.runtime.threads import in_thread
from groundwire.schemas.state import Ranked, State, Update
from groundwire.search.gathering import Gatherer
from groundwire.search.protocol import QUERY, Brief, ranked_for
from groundwire.search.readings import (
    Portion,
    Queue,
    deal,
    in_turns,
    laid_out,
    warn_of_cuts,
)
from groundwire.search.scoring import Scorer, best_first, unscored
from groundwire.search.selection import select
from groundwire.search.shortlist import current, interleaved, shortlisted

_QUESTIONS_SHARE = 2
_MOST_OPENINGS = 3


async def rerank(state: State, run: Run) -> Update:
    return await in_thread(_rerank, state, run)


def _rerank(state: State, run: Run) -> Update:
    brief, scorer = run.brief(state), Scorer(lambda: run.backends.reranker, state["scores"])
    if whole := run.finder.whole(brief):
        step("Reading the documents whole")
        return {"sources": laid_out([Portion(None, whole)])[0], "readings": []}
    if brief.needs:
        step("Choosing evidence for each field")
        sources, readings = laid_out(_for_fields(state, run, brief, scorer))
    else:
        sources, readings = _fitting(_for_question(state, run, scorer), run), []
    return {"sources": sources, "readings": readings, "scores": scorer.known}


def _for_question(state: State, run: Run, scorer: Scorer) -> list[Ranked]:
    question, results, count = state["asked"], shortlisted(state), run.finder.budget.snippets
    snippets = interleaved(results)
    if snippets and run.settings.reranker != "off":
        step(f"Reranking {len(snippets)} snippets")
    if (scored := scorer.scored(question, snippets)) is None:
        return unscored(snippets[:count])
    parts = (found for found in results if found["query"] not in (question, *state["leads"]))
    of_parts = (scorer.scored(found["query"], found["snippets"]) for found in parts)
    kept = {best_first(each)[0]["text"] for each in of_parts if each}
    return select(question, scored, kept, count)


def _fitting(ranked: list[Ranked], run: Run) -> list[Ranked]:
    room = run.finder.budget.room_for_a_question
    for count, snippet in enumerate(ranked):
        room -= len(snippet["text"].encode()) + len(snippet["title"].encode())
        if room < 0 and count:
            warn(f"Only {count} of {len(ranked)} snippets fit. Raise context_tokens for more.")
            return ranked[:count]
    return ranked


def _for_fields(state: State, run: Run, brief: Brief, scorer: Scorer) -> list[Portion]:
    finder, budget, results = run.finder, run.finder.budget, current(state)
    documents = finder.documents
    holdings = documents.library.holdings if documents else None
    gatherer = Gatherer(brief, scorer, holdings, budget)
    # Only a list at the top can be merged from several readings.
    lists = [need for need in brief.needs if need.many and len(need.path) < 2]
    everything = finder.whole(brief, budget.room_for_a_sweep) if lists else None
    swept = lists if everything else []

    own = _for_question(state, run, scorer) if brief.question else []
    queues = [Queue(None, own, _QUESTIONS_SHARE)]
    queues += [gatherer.for_need(need, results) for need in brief.needs if need not in swept]
    for found in results:
        if found["hop"] > 1 and found["query"] not in state["leads"]:
            unread = [
                each
                for each in ranked_for(QUERY, found["snippets"])
                if not any(each["text"] in text for text in state["exhausted"])
            ]
            queues.append(gatherer.for_query(found, unread))
    subjects = list(islice(documents.subjects(brief), _MOST_OPENINGS + 1)) if documents else []
    queues += map(gatherer.opening, subjects if len(subjects) <= _MOST_OPENINGS else ())

    portions = deal(queues, budget) if len(swept) < len(brief.needs) else []
    warn_of_cuts(queues, portions)
    if not everything:
        return portions
    names = [need.path[0] for need in swept if need.path]
    others = list(dict.fromkeys(need.path[0] for need in brief.needs if need not in swept))
    return [
        *(Portion(fields or others, snippets) for fields, snippets in portions),
        *(Portion(names or None, part) for part in in_turns(everything, budget.room)),
    ]
