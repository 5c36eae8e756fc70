"""One try at the answer, checked as it streams."""

from groundwire.errors import ModelError
from groundwire.extraction.model_writer import write_unaided
from groundwire.run import Run, raise_or_settle
from groundwire.runtime.events import step
from groundwire.schemas.drafts import failed_tries
from groundwire.schemas.state import State, Update
from groundwire.verification.formulas import with_totals


async def generate(state: State, run: Run) -> Update:
    step("Writing the answer")
    write = write_unaided if state["route"] == "direct" else run.writer.write
    try:
        read = run.as_read(state)
        draft = await write(run.job(read), read, failed_tries(state["drafts"]))
    except ModelError as error:
        return raise_or_settle(state, error)
    return {"outcome": "written", "drafts": [*state["drafts"], with_totals(draft)]}
