"""Asking for one row no more than it lacks."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from groundwire.documents.reading import find_documents, read_document
from groundwire.errors import GroundwireError, InputError, SearchError
from groundwire.generation.subsets import only_fields
from groundwire.graph.asking import answer
from groundwire.planning.judges import JudgeOnce
from groundwire.run import Run
from groundwire.schemas.results import Result
from groundwire.tables.answers import extended, for_a_row
from groundwire.tables.fields import Fields, fields_of
from groundwire.tables.filled import as_it_stands
from groundwire.tables.progress import Progress
from groundwire.tables.requests import Request
from groundwire.tables.runner import DocumentError

Answering = Callable[[Request, Any, bool], Awaitable[Result[Any]]]
"""Of a request, a schema, and whether to pass the cache by."""


@dataclass
class Asker:
    """`again` has the keys that are asked anew, whole and past the cache."""

    schema: Any
    fields: Fields
    progress: Progress
    again: Collection[str]
    answering: Answering

    def __post_init__(self) -> None:
        self._subsets: dict[tuple[str, ...], Any] = {}

    async def ask(self, request: Request) -> Result[Any]:
        schema = self.schema_for(request)
        result = await self.answering(request, schema, request.key in self.again)
        if schema is self.schema:
            return result
        kept = as_it_stands(self.progress.outcomes[request.key], self.progress.least, self.fields)
        return extended(kept, result, self.fields)

    def schema_for(self, request: Request) -> Any:
        """The whole of it, or the fields that the row's earlier answer lacks."""
        earlier, digests = self.progress.outcomes.get(request.key), self.fields.digests
        valid = [key for key in digests if earlier and earlier.fields.get(key) == digests[key]]
        lacking = tuple(name for key, name in self.fields.names.items() if key not in valid)
        if request.key in self.again or not (earlier and earlier.result and valid and lacking):
            return self.schema
        if lacking not in self._subsets:  # One type for all rows, so that it is compiled once.
            self._subsets[lacking] = only_fields(self.schema, lacking)
        return self._subsets[lacking] or self.schema


class InProcess:
    """Answers rows with these keywords of `ask`. The judge's first verdict holds for all."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options = options
        self._shared: dict[str, JudgeOnce] = {}

    async def __call__(self, request: Request, schema: Any, refresh: bool) -> Result[Any]:
        options = dict(self._options)
        if request.docs:
            options["docs"] = request.docs
        if refresh:
            options["refresh"] = True
        runs: list[Run] = []

        def judging_once(run: Run) -> Run:
            runs.append(run)
            # Runs are prepared in threads, and setdefault is one step.
            return replace(run, judge=self._shared.setdefault("judge", JudgeOnce(run.judge)))

        try:
            _check_formats(request.docs)
            result = await answer(request.question, schema, judging_once, **options)
        except (InputError, SearchError) as error:
            if request.docs:
                raise DocumentError(about_one_document(str(error), request.docs)) from error
            raise
        except Exception as error:
            if isinstance(error, GroundwireError) or not runs:
                raise
            with runs[0].billed():  # The caller's own validator raised, after the model was paid.
                raise GroundwireError(repr(error)) from error
        row = for_a_row(result, fields_of(schema))
        row.warnings = [about_one_document(each, request.docs) for each in row.warnings]
        return row


def about_one_document(message: str, files: Collection[Path]) -> str:
    """A table is passed on, so it has no folder of this machine, and a row speaks for itself."""
    for file in files:
        message = message.replace(str(file), file.name)
    return message.removeprefix("No document can be read. ")


def _check_formats(files: tuple[Path, ...]) -> None:
    """A search would pass over a file of an unknown format. Reading it names the cause."""
    if len(files) == 1 and not find_documents(files).paths:
        read_document(files[0])
