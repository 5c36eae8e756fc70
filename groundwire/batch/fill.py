"""Filling a table, and taking up where an earlier run stopped."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

from groundwire.accounting import Usage
from groundwire.batch.columns import AddedColumns
from groundwire.batch.progress import Progress, describe_job, open_progress
from groundwire.batch.runner import OnProgress, answer_all, count_warnings
from groundwire.batch.template import Template
from groundwire.errors import InputError
from groundwire.files.table_writer import (
    check_table_name,
    encode_table,
    keep_earlier,
    replace_file,
    writing,
)
from groundwire.files.tables import Row, Table, as_text, read_table
from groundwire.graph.asking import aask
from groundwire.runtime.events import warn
from groundwire.runtime.loop import run_sync
from groundwire.schemas.results import Result
from groundwire.schemas.settings import load_settings


@dataclass(frozen=True)
class FilledTable:
    """`rows` are the output's. `statuses`, `errors` and `warnings` count how often each arose."""

    rows: list[Row]
    statuses: dict[str, int]
    errors: dict[str, int]
    warnings: dict[str, int]
    usage: Usage
    resumed: int


def fill_table(
    table: str | Path,
    question: str,
    schema: Any = None,
    *,
    output: str | Path,
    restart: bool = False,
    overwrite: bool = False,
    concurrency: int = 4,
    resources: Mapping[str, Any] | None = None,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> FilledTable:
    """Ask `question` of each row, with the row's cells in place of the `{column}` names.

    Progress is kept beside `output`, so the same call again does only what is left.
    `on_progress` is called with the number of distinct questions done and their total.
    """
    output, template = Path(output), Template(question)
    check_table_name(output)
    source = read_table(table, template.columns)
    if output.exists() and output.samefile(source.path):
        raise InputError(f"The output would replace the input, {output}. Give it another name.")
    questions = template.questions(source)
    job = {"question": question} | describe_job(schema, load_settings(**settings))

    async def ask(question: str) -> Result[Any]:
        result = await aask(question, schema, resources=resources, **settings)
        return result.model_copy(update={"sources": []})  # Bulky, and the citations say enough.

    with open_progress(output.with_name(f"{output.name}.progress"), output) as progress:
        _check_changes(progress.take_up(job, restart), progress.path)
        if not overwrite:
            _check_is_ours(output, progress)
        asking = {text: partial(ask, text) for text in questions if isinstance(text, str)}
        resumed = sum(text in asking and progress.result(text) is not None for text in questions)

        def save() -> FilledTable:
            columns, filled = _filled(source, questions, progress, output, resumed)
            content = encode_table(output, columns, filled.rows)
            if not overwrite:
                _check_is_ours(output, progress)  # It may have been edited in the meantime.
            if not progress.restarted and _loses_rows(output, source, progress):
                keep_earlier(f"{output} holds what this run does not.", *progress.files)
            progress.record_output(sha256(content).hexdigest())
            replace_file(output, content)
            return filled

        before = dict(progress.outcomes)
        try:
            run_sync(answer_all(asking, progress, concurrency, on_progress))
        except BaseException:
            if progress.outcomes != before:
                save()
            raise
        return save()


def _check_changes(changed: Sequence[str], path: Path) -> None:
    """Other settings are allowed, since they are the usual cure for the rows that failed."""
    if basic := [name for name in changed if name in ("question", "schema")]:
        raise InputError(
            f"{path} holds answers for another {' and '.join(basic)}. "
            "Name another output, or restart to set them aside."
        )
    if changed:
        warn(
            f"This table was begun with another {' and '.join(changed)}. The rows that are done "
            "stay as they are, unless you restart."
        )


def _check_is_ours(output: Path, progress: Progress) -> None:
    with writing(output):
        content = output.read_bytes() if output.exists() else b""
    if content and sha256(content).hexdigest() not in progress.outputs:
        why = "has been changed since it was filled" if progress.outputs else "already exists"
        raise InputError(f"{output} {why}. Move it, or allow it to be overwritten.")


def _loses_rows(output: Path, source: Table, progress: Progress) -> bool:
    if not output.exists() or not output.stat().st_size:
        return False
    if sha256(output.read_bytes()).hexdigest() not in progress.outputs:
        return True
    try:
        earlier = read_table(output, source.columns)
    except InputError:
        return True

    def counted(table: Table) -> Counter[tuple[str, ...]]:
        columns = [table.column(name) for name in source.columns]
        return Counter(
            tuple(as_text(row[name]).removeprefix("'") for name in columns) for row in table.rows
        )

    return bool(counted(earlier) - counted(source))


def _filled(
    source: Table,
    questions: Sequence[str | InputError],
    progress: Progress,
    output: Path,
    resumed: int,
) -> tuple[list[str], FilledTable]:
    asked = dict.fromkeys(text for text in questions if isinstance(text, str))
    results = list(filter(None, map(progress.result, asked)))
    added = AddedColumns(source.columns, progress.job["schema"], results)
    for wish, name in added.renamed:
        warn(f"There is a column {wish!r} already, so the new one is {name!r}.")
    states = [_state(question, progress) for question in questions]
    lists = output.suffix.lower() == ".jsonl"
    return [*source.columns, *added.names], FilledTable(
        rows=[
            row | added.row(*state, lists) for row, state in zip(source.rows, states, strict=True)
        ],
        statuses=dict(Counter(status for status, _, _ in states)),
        errors=dict(Counter(error for _, _, error in states if error).most_common()),
        warnings=count_warnings(results),
        usage=sum((result.usage for result in results), Usage()),
        resumed=resumed,
    )


def _state(
    question: str | InputError, progress: Progress
) -> tuple[str, Result[Any] | None, str | None]:
    """A row's status, result and error."""
    if isinstance(question, InputError):
        return "skipped", None, str(question)
    outcome = progress.outcomes.get(question)
    if outcome is None:
        return "pending", None, None
    return outcome.result.status if outcome.result else "failed", outcome.result, outcome.error
