"""Builds the typed object from the last try, or records why that try is dropped."""

from groundwire.errors import RetriesExhaustedError
from groundwire.run import Run, give_up
from groundwire.schemas.drafts import failed_tries
from groundwire.schemas.state import State, Update


async def validate(state: State, run: Run) -> Update:
    if not state["drafts"]:  # A thread of version 1 can be paused here with nothing written.
        return {"outcome": "unanswered"}
    *earlier, draft = state["drafts"]
    job = run.job(state)
    try:
        draft, output = await job.accept(draft, failed_tries(earlier))
    except RetriesExhaustedError as error:
        return give_up(state, error)
    if draft["fault"]:
        return {"outcome": "faulty", "drafts": [*earlier, draft]}
    if state["sources"] and job.form.answer_in(draft["text"]) == "null":
        read = [source["text"] for source in state["sources"]]
        return {"outcome": "unanswered", "exhausted": [*state["exhausted"], *read]}
    return {"outcome": "answered", "output": output}
