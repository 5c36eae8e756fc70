"""Builds the typed object from the last try, or records why that try is dropped."""

from groundwire.errors import RetriesExhaustedError
from groundwire.generation.sparing import accept_what_stands
from groundwire.run import Run, raise_or_settle
from groundwire.schemas.drafts import failed_tries
from groundwire.schemas.state import State, Update, read_in_vain


async def validate(state: State, run: Run) -> Update:
    if not state["drafts"]:  # A thread of version 1 can be paused here with nothing written.
        return {"outcome": "unanswered"}
    *earlier, draft = state["drafts"]
    job = run.job(state)
    try:  # A try that is refused comes back with its fault, until none are left.
        draft, output = await accept_what_stands(job, draft, failed_tries(earlier))
    except RetriesExhaustedError as error:
        return raise_or_settle(state, error)
    if draft["fault"]:
        return {"outcome": "faulty", "drafts": [*earlier, draft]}
    if state["sources"] and job.form.answer_in(draft["text"]) == "null":  # The writer declined.
        return read_in_vain(state)
    return {"outcome": "answered", "output": output, "drafts": [*earlier, draft]}
