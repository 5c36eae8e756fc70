"""One row of the page's table, asked for no more than it lacks. The browser keeps the rest."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, Json

from groundwire.graph.requests import permitted_schema
from groundwire.runtime.events import Listener
from groundwire.runtime.threads import in_thread
from groundwire.schemas.results import Result
from groundwire.schemas.settings import Settings
from groundwire.server.bodies import Body, Extraction, Question, Turn
from groundwire.server.failures import Refused
from groundwire.server.page.values import shape_of
from groundwire.server.page.wording import plainly
from groundwire.server.service import Service
from groundwire.spreadsheets import Table
from groundwire.tables.answers import for_a_row
from groundwire.tables.asking import Asker, about_one_document
from groundwire.tables.fields import Fields, fields_of
from groundwire.tables.filled import Filling
from groundwire.tables.portable import outcome_of
from groundwire.tables.progress import Outcome, Progress, describe_job
from groundwire.tables.requests import Request, Work, digest_of
from groundwire.tables.review import row_of

# Results and schemas are JSON text, since JavaScript would round their long numbers.
Shape = Json[dict[str, Any]] | None


class Task(Body):
    question: str = ""
    shape: Shape = Field(None, alias="schema")

    def begun(self, settings: Settings) -> tuple[Progress, Fields]:
        progress = Progress()
        job = describe_job(permitted_schema(self.shape), settings)
        fields = Fields(job["schema"], {})
        progress.job, progress.fields = job | {"question": self.question}, fields.digests
        return progress, fields


class Stored(Body):
    """A row as the browser has it. One of the store's first version has the schema it answers."""

    name: str = ""
    outcome: Json[Outcome] | None = None
    answers: Shape = None

    def restored(self, settings: Settings) -> Outcome | None:
        if self.outcome and self.outcome.result and not self.outcome.fields:
            shown = describe_job(permitted_schema(self.answers), settings)["schema"]
            self.outcome.fields = Fields(shown, {}).digests
        return self.outcome


class Asked(Task, Stored):
    """`has_own` says that it is about files, though the browser may no longer have them."""

    history: list[Turn] = Field([])
    has_own: bool = False


async def answer_row(
    asked: Asked, files: Mapping[str, Path], service: Service, listener: Listener
) -> dict[str, Any]:
    progress, fields = await in_thread(asked.begun, service.settings)
    earlier = await in_thread(asked.restored, service.settings)
    content = " ".join(sorted([await in_thread(digest_of, file) for file in files.values()]))
    key = f"{asked.name} {content}" if files or not earlier else earlier.key
    if earlier and earlier.key in ("", key):
        progress.outcomes[key] = earlier
    # So that a command can filter the downloaded table by another bound.
    least = earlier.least if earlier else None
    progress.least = service.settings.min_confidence if least is None else least
    request = Request(key, asked.question or None)

    async def answering(_: Request, schema: Any, refresh: bool) -> Result[Any]:
        if asked.question and not files:
            turn = Question(question=asked.question, schema=schema, history=asked.history)
            result = await service.ask(turn, listener)
        else:
            wanted = Extraction(question=request.question, schema=schema)
            result = await service.extract(wanted, files.values(), listener, asked.history)
        return await in_thread(lambda: for_a_row(result, fields_of(schema)))

    if not progress.is_done(key):
        if asked.has_own and not files:
            raise Refused(422, "file_needed", f"{asked.name} is needed to go on. Add it again.")
        result = await Asker(asked.shape, fields, progress, (), answering).ask(request)
        result.warnings = [about_one_document(warning, ()) for warning in result.warnings]
        progress.record(Outcome(key=key, result=result, seconds=0))
    work = Work(Table("", [], [{}]), [], [request])
    return await in_thread(lambda: page_row(Filling(work, fields, progress, False), 0))


def page_row(filling: Filling, place: int) -> dict[str, Any]:
    """A row of the review, with its fields' shapes and what the browser is to send back."""
    row, fields = row_of(filling, place), filling.fields
    for cell in row["cells"]:
        if "claims" in cell:
            field = fields.at((cell.get("field", cell["column"]),))
            cell["shape"] = {"kind": "prose"} if fields.is_prose else shape_of(field)
    for unread in row["coverage"]["unread"] if row["coverage"] else ():
        unread["reason"] = plainly(unread["reason"]).partition("\n")[0]
    key = getattr(filling.work.requests[place], "key", "")
    outcome = outcome_of(key, filling.answers[place], filling.progress)
    return row | {
        "warnings": list(map(plainly, row["warnings"])),
        "content": "".join(re.findall(r" ([0-9a-f]{24})\b", key)) or None,
        "outcome": outcome and outcome.model_dump_json(exclude_defaults=True),
    }
