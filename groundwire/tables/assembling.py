"""A filled table from results that were got elsewhere: by `ask`, or by the page."""

from collections.abc import Sequence
from typing import Any

from groundwire.errors import InputError
from groundwire.schemas.results import Result
from groundwire.schemas.settings import Settings
from groundwire.spreadsheets import Table
from groundwire.tables.answers import for_a_row
from groundwire.tables.fields import Fields, output_keys
from groundwire.tables.filled import Filling
from groundwire.tables.progress import Outcome, Progress, describe_job
from groundwire.tables.requests import Request, Work


def assemble(
    table: Table, ends: Sequence[Result[Any] | str | None], schema: Any, settings: Settings
) -> Filling:
    """`ends` has, for each row, its result, why it failed, or None if it was not asked."""
    progress = Progress()
    progress.job = describe_job(schema, settings)
    fields = Fields(progress.job["schema"], output_keys(schema))
    progress.fields = fields.digests
    for place, end in enumerate(ends):
        if isinstance(end, Result):
            progress.record(Outcome(key=str(place), result=for_a_row(end, fields), seconds=0))
        elif end:
            progress.record(Outcome(key=str(place), error=end, seconds=0))
    requests: list[Request | InputError] = [Request(str(n), None) for n in range(len(ends))]
    return Filling(Work(table, table.columns, requests), fields, progress, False)


def alone(result: Result[Any], schema: Any, settings: Settings) -> Filling:
    return assemble(Table("", [], [{}]), [result], schema, settings)
