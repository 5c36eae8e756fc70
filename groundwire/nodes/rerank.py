"""Chooses what the model is shown: the documents whole, or the evidence for each thing to find.

`sources` are the passages, and `readings` say which of them each call of the model gets.
"""

from groundwire.planning.chooser import Chooser
from groundwire.retrieval.portions import Portion, laid_out
from groundwire.retrieval.scoring import Scorer
from groundwire.run import Run
from groundwire.runtime.events import step
from groundwire.runtime.threads import in_thread
from groundwire.schemas.state import State, Update


async def rerank(state: State, run: Run) -> Update:
    return await in_thread(_rerank, state, run)


def _rerank(state: State, run: Run) -> Update:
    brief = run.brief(state)
    if whole := run.finder.whole(brief):
        step("Reading the documents whole")
        sources, _ = laid_out([Portion(None, whole)])
        return {"sources": sources, "readings": []}
    scorer = Scorer(lambda: run.backends.reranker, state["scores"])
    chooser = Chooser(state, brief, run.finder, scorer)
    if brief.needs:
        step("Choosing evidence for each field")
        sources, readings = laid_out(chooser.for_fields())
    else:
        sources, readings = chooser.for_question(), []
    return {"sources": sources, "readings": readings, "scores": scorer.known}
