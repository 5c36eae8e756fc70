"""Chooses the queries for a round of search: sub-questions first, then what is still missing.

What must be found, a query for each of the schema's fields, goes along with every search.
"""

from groundwire.planning.planners import by_fields
from groundwire.planning.protocols import Plan
from groundwire.run import Run
from groundwire.runtime.threads import in_thread
from groundwire.schemas.state import State, Update


async def split(state: State, run: Run) -> Update:
    hop, brief = state["hop"] + 1, run.brief(state)
    is_first = hop == 1
    if is_first:  # The question is searched whatever the plan is, so it need not wait for that.
        run.finder.begin(state["asked"], {**state, "hop": hop}, brief)
    reads_all = await in_thread(run.finder.whole, brief)
    has_nothing_to_split = is_first and not brief.question
    if reads_all or has_nothing_to_split or not run.settings.subquestions:
        plan = Plan()
    else:
        plan = await run.planner.plan(state, brief, run.usage)
        # On the web a field has no search of its own, so many fields share the spare queries.
        if is_first and not plan.questions and not run.finder.documents:
            plan = Plan(by_fields(brief, run.settings.subquestions))
    queries = [*([state["asked"]] if is_first else []), *plan.questions, *plan.leads]
    return {"hop": hop, "queries": queries, "leads": [*state["leads"], *plan.leads]}
