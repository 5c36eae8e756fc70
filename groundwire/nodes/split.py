"""Chooses the queries for a round of search: sub-questions first, then what is still missing.

What must be found, a query for each of the schema's fields, goes along with every search.
"""

from groundwire.extraction.tally import can_fill
from groundwire.planning.planners import by_fields
from groundwire.planning.protocols import Plan
from groundwire.planning.surveys import survey_by_wording
from groundwire.run import Run
from groundwire.runtime.threads import in_thread
from groundwire.schemas.state import State, Update, wants_recent_pages


async def split(state: State, run: Run) -> Update:
    hop, brief = state["hop"] + 1, run.brief(state)
    is_first, documents = hop == 1, run.finder.documents
    if not is_first and wants_recent_pages(state):
        return {"hop": hop, "queries": [state["asked"]]}
    files = await in_thread(documents.folder, brief) if documents and is_first else []
    reads_all = await in_thread(run.finder.places_to_read, brief)
    if is_first:  # The question is searched in most plans, so it need not wait for one.
        run.finder.begin(state["asked"], {**state, "hop": hop}, brief)
    has_nothing_to_split = is_first and not brief.question
    plan = Plan()
    if run.settings.subquestions and not has_nothing_to_split and (files or not reads_all):
        plan = await run.planner.plan(state, brief, run.usage, files)
        # On the web a field has no search of its own, so many fields share the spare queries.
        if is_first and not plan.questions and not documents:
            plan = Plan(by_fields(brief, run.settings.subquestions))
    if documents and files:
        survey = plan.survey or await in_thread(survey_by_wording, brief.question, documents.are)
        if survey and can_fill(survey, run.target, brief.question):
            run.finder.abandon()
            return {"hop": hop, "survey": survey}
    plan = Plan() if reads_all else plan
    queries = [*([state["asked"]] if is_first else []), *plan.questions, *plan.leads]
    return {"hop": hop, "queries": queries, "leads": [*state["leads"], *plan.leads]}
