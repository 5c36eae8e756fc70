"""Builds the typed object from the last try, or records why that try is dropped."""

from groundwire.nodes.generate import answer_job, failed_tries, is_skipped
from groundwire.nodes.run import Run
from groundwire.schemas.state import State, Update


async def validate(state: State, run: Run) -> Update:
    if state["follow"]:
        return {"outcome": "short"}
    if is_skipped(state, run):
        return _unanswered(state, run)
    *earlier, draft = state["drafts"]
    job = answer_job(state, run)
    draft, output = await job.accept(draft, failed_tries(earlier))
    if draft["fault"]:
        return {"outcome": "faulty", "drafts": [*earlier, draft]}
    if state["sources"] and job.form.answer_in(draft["text"]) == "null":
        return _unanswered(state, run)
    return {"outcome": "answered", "output": output}


def _unanswered(state: State, run: Run) -> Update:
    settings = run.settings
    may_hop = state["hop"] < settings.hops and settings.subquestions and state["queries"]
    return {
        "outcome": "short" if state["route"] == "cache" or may_hop else "unanswered",
        "exhausted": [*state["exhausted"], *(source["text"] for source in state["sources"])],
    }
