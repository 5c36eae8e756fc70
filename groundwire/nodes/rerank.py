"""Chooses what the model is shown: the documents whole, or the evidence for each thing to find.

`sources` are the passages, and `readings` say which of them each call of the model gets.
"""

from collections.abc import Sequence
from typing import Any

from groundwire.extraction.in_time import timely_first
from groundwire.planning.chooser import Chooser
from groundwire.retrieval.coverage import coverage_of, only_searched
from groundwire.retrieval.papers import without_retracted
from groundwire.retrieval.portions import Portion, laid_out
from groundwire.retrieval.protocol import Brief
from groundwire.retrieval.scoring import Scorer
from groundwire.run import Run
from groundwire.runtime.events import step
from groundwire.runtime.threads import in_thread
from groundwire.schemas.evidence import Snippet
from groundwire.schemas.state import Ranked, State, Update


async def rerank(state: State, run: Run) -> Update:
    return await in_thread(_rerank, state, run)


def _rerank(state: State, run: Run) -> Update:
    state = {**state, "found": without_retracted(state["found"])}
    brief = run.brief(state)
    if whole := run.finder.whole(brief):
        step("Reading the documents whole")
        sources, _ = laid_out([Portion(None, whole)])
        return {"sources": sources, "readings": [], "coverage": _coverage(whole, brief, run)}
    scorer = Scorer(lambda: run.backends.reranker, state["scores"])
    chooser = Chooser(state, brief, run.finder, scorer)
    if brief.needs:
        step("Choosing evidence for each field")
        portions = chooser.for_fields()
        sources, readings = laid_out(portions)
        shown = [snippet for portion in portions for snippet in portion.snippets]
    else:
        shown = sources = chooser.for_question()
        readings = []
    if not readings[1:]:
        sources, readings = _with_the_cited(sources, state), []
        sources = timely_first(sources, run.timing(state)) if run.sorts_by_time else sources
    update = {"sources": sources, "readings": readings, "scores": scorer.known}
    return update | {"coverage": _coverage(shown, brief, run)}


def _with_the_cited(sources: list[Ranked], state: State) -> list[Ranked]:
    """What an earlier round has verified or disputed must not be crowded out by a later one."""
    if not (checked := state["checked"]):
        return sources
    sound = (e for e in checked["claims"] if e["verdict"] in ("supported", "disputed"))
    sides = (side for claim in sound for side in (claim, *claim.get("rivals", ())))
    cited = {each["source"]: each["quote"] for side in sides for each in side["citations"]}
    lost = (n for n, quote in cited.items() if not any(quote in each["text"] for each in sources))
    return [*sources, *(checked["sources"][number] for number in lost)]


def _coverage(shown: Sequence[Snippet], brief: Brief, run: Run) -> dict[str, Any] | None:
    if (documents := run.finder.documents) is None:
        return None
    scope, holdings = documents.in_scope(brief), documents.library.holdings
    return coverage_of(scope, holdings, only_searched(scope, holdings, shown)).model_dump()
