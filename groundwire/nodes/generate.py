"""One try at the answer, checked as it streams."""

from collections import defaultdict
from collections.abc import Sequence

from groundwire.errors import ModelError
from groundwire.extraction.model_writer import write_unaided
from groundwire.language.words import tidy
from groundwire.run import Run, raise_or_settle
from groundwire.runtime.events import step, warn
from groundwire.schemas.drafts import Located, failed_tries
from groundwire.schemas.results import Coverage, Unread
from groundwire.schemas.state import State, Update
from groundwire.verification.formulas import with_totals

_PASSED_OVER = "Of the lines that look like a list's rows, the model passed over {:,}, first “{}”."
_MOST_SHOWN = 80


async def generate(state: State, run: Run) -> Update:
    step("Writing the answer")
    write = write_unaided if state["route"] == "direct" else run.writer.write
    try:
        read = run.as_read(state)
        draft = await write(run.job(read), read, failed_tries(state["drafts"]))
    except ModelError as error:
        return raise_or_settle(state, error)
    update: Update = {"outcome": "written", "drafts": [*state["drafts"], with_totals(draft)]}
    if (lines := draft.get("passed_over")) and state["coverage"]:
        update["coverage"] = _without(lines, Coverage(**state["coverage"]), state).model_dump()
    return update


def _without(passed_over: Sequence[Located], coverage: Coverage, state: State) -> Coverage:
    """Their documents count as not read whole, so no total over them is supported."""
    texts = defaultdict(list)
    for line in passed_over:
        source = state["sources"][line["source"]]
        texts[source["url"]].append(tidy(source["text"][line["start"] : line["end"]]))
    own = [
        Unread(url=url, reason=_PASSED_OVER.format(len(lines), lines[0][:_MOST_SHOWN]))
        for url, lines in texts.items()
    ]
    warn(f"A list may lack rows. {own[0].reason}")
    others = [each for each in coverage.unread if each.url not in texts]
    read = coverage.read - (len(own) + len(others) - len(coverage.unread))
    return Coverage(
        documents=coverage.documents, read=max(read, 0), unread=[*own, *others], complete=False
    )
