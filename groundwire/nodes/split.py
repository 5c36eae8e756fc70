"""Chooses the queries for a round of search: sub-questions first, then what is still missing."""

from groundwire.roles.protocols import Plan
from groundwire.run import Run
from groundwire.schemas.state import State, Update


async def split(state: State, run: Run) -> Update:
    hop = state["hop"] + 1
    itself = [state["asked"]] if hop == 1 else []
    if itself:  # It is searched whatever the plan is, so it need not wait for that.
        run.finder.begin(state["asked"], {**state, "hop": hop})
    plan = await run.planner.plan(state, run.usage) if run.settings.subquestions else Plan()
    queries = [*itself, *plan.questions, *plan.leads]
    return {"hop": hop, "queries": queries, "leads": [*state["leads"], *plan.leads]}
