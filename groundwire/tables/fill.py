"""Filling a table, and taking up where an earlier run stopped."""

import os
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from groundwire.documents.reading import Place
from groundwire.errors import InputError, SchemaError, SettingsError
from groundwire.runtime.events import warn
from groundwire.runtime.loop import run_sync
from groundwire.schemas.settings import load_settings
from groundwire.spreadsheets.table_writer import check_table_name
from groundwire.tables.asking import Asker, InProcess
from groundwire.tables.choosing import Again, checked_limits, chosen_keys
from groundwire.tables.cluster import on_cluster
from groundwire.tables.estimating import estimate_rows
from groundwire.tables.fields import Fields, output_keys
from groundwire.tables.filled import Filling, answer_to
from groundwire.tables.finished import FilledTable
from groundwire.tables.formats import files_of
from groundwire.tables.migration import add_evidence, drop_misread_answers, keep_shared_answers
from groundwire.tables.output import Output, digest_of_file
from groundwire.tables.portable import follow_documents, read_portable
from groundwire.tables.progress import (
    Job,
    Progress,
    describe_job,
    open_progress,
    progress_of,
    read_header,
)
from groundwire.tables.requests import Request, file_work, is_per_row, shared_documents, table_work
from groundwire.tables.review import check_report_name, write_report
from groundwire.tables.runner import OnProgress, answer_all


class _Default(int):
    """A number that can be told from the same one given by the caller."""


_CONCURRENCY = _Default(4)


def fill_table(
    table: Any,
    question: str,
    schema: Any = None,
    *,
    output: str | Path | None = None,
    report: str | Path | None = None,
    restart: bool = False,
    overwrite: bool = False,
    concurrency: int = _CONCURRENCY,
    cluster: str | None = None,
    estimate: bool = False,
    limit: int | None = None,
    again: Again = (),
    token_cap: int | None = None,
    search_cap: int | None = None,
    resources: Mapping[str, Any] | None = None,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> FilledTable:
    """Ask `question` of each row, with the row's cells in place of the `{column}` names.

    `table` is a file, a list of dicts or a DataFrame. `docs` may name columns too, to give each
    row documents of its own. Progress is kept beside `output`, so the same call again does only
    what is left. `limit` asks only of the first rows, and `again` asks anew of some: their
    numbers, a cell that names them, "no_evidence" or "withheld". A cap ends the run early.
    `report` names an HTML file that shows each cell's quote in its source.
    `cluster` is the address of a Dask scheduler, whose workers then do the rows. With
    `estimate`, nothing is asked or written, and the result's `estimate` says what a run would take.
    `on_progress` is called with the number of distinct questions done and their total.
    """
    path = _output_path(output)
    if report is not None:
        check_report_name(Path(report))
    docs = str(settings.pop("docs")) if is_per_row(settings.get("docs")) else None
    loaded = load_settings(**settings)
    if (shared := shared_documents(loaded.docs, path)) is not loaded.docs:
        settings["docs"] = shared
        loaded = load_settings(**settings)
    if isinstance(table, Files):
        work = file_work(table.places, question or None, path)
    else:
        work = table_work(table, question, docs, path, loaded)
    _check_is_not_input(path, table)
    job = {"question": question} | describe_job(schema, loaded) | ({"docs": docs} if docs else {})
    limits = checked_limits(limit=limit, token_cap=token_cap, search_cap=search_cap)

    if cluster and (keys := [name for name in settings if name.endswith("api_key")]):
        raise SettingsError(f"{keys[0]} is not sent to workers. Set it in their environment.")

    with _opened(path) as progress, ExitStack() as stack:
        is_foreign = path and not overwrite and digest_of_file(path) not in progress.outputs
        if path and is_foreign and (portable := read_portable(path)):
            portable.put_into(progress)
        afresh = progress.job.get("question", question) != question
        fields = _take_up(progress, job, schema, restart)
        progress.least = loaded.min_confidence
        keep_shared_answers(progress, work, loaded)
        follow_documents(progress, work)
        drop_misread_answers(progress, work, loaded)
        files = path and Output(path, work, fields, progress, overwrite, afresh)
        order = files.order() if files else range(len(work.requests))
        chosen = chosen_keys(again, work, lambda row: answer_to(row, progress, fields), order)
        in_process = InProcess({"resources": resources, **settings})
        asker = Asker(schema, fields, progress, chosen, in_process)
        requests = [each for each in work.requests[:limit] if isinstance(each, Request)]
        asks = {request.key: partial(asker.ask, request) for request in requests}
        due = [each for each in requests if each.key in chosen or not progress.is_done(each.key)]
        resumed = len(requests) - len(due)
        if estimate:
            distinct = list({request.key: request for request in due}.values())
            cost = run_sync(estimate_rows(distinct, asker, settings, resources or {}, on_progress))
            standing = FilledTable.of(Filling(work, fields, progress, True), resumed, False)
            return replace(standing, estimate=cost)
        if cluster and due:
            asker.answering = workers = stack.enter_context(on_cluster(cluster, loaded, resources))
            concurrency = workers.threads if concurrency is _CONCURRENCY else concurrency

        def save(capped: bool) -> FilledTable:
            filling = files.write() if files else Filling(work, fields, progress, True)
            for wish, name in filling.added.renamed:
                warn(f"There is a column {wish!r} already, so the new one is {name!r}.")
            if report is not None:
                write_report(Path(report), question or Path(report).stem, filling, loaded.docs)
            return FilledTable.of(filling, resumed, capped)

        def is_capped() -> bool:
            return limits.are_reached(progress.spent)

        try:
            left = run_sync(answer_all(asks, progress, concurrency, on_progress, chosen, is_capped))
        except BaseException:
            if progress.has_news:
                save(capped=False)
            raise
        if left:
            warn(f"The cap is reached. The same run again goes on with the {left:,} left to ask.")
        return save(capped=bool(left))


@dataclass(frozen=True)
class Files:
    """In place of a table: a row for each document."""

    places: list[Place]


def extract_table(
    paths: Place | Iterable[Place], schema: Any = None, question: str | None = None, **options: Any
) -> FilledTable:
    """`extract` for each document in the files, folders or globs, as a row of a table.

    With no schema, it goes on with the fields of `output`. The keywords are those of `fill_table`.
    """
    if schema is None and (output := _output_path(options.get("output"))):
        schema, asked = _begun_with(output)
        question = question or asked
    if schema is None:
        raise SchemaError("extract needs a schema or fields, which become the columns.")
    if options.get("docs") or options.get("retrieve") == "never":
        raise SettingsError(
            "extract reads the files that it is given. Leave out docs and retrieve."
        )
    options["retrieve"] = "always"
    places = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    return fill_table(Files(places), question or "", schema, **options)


def _begun_with(output: Path) -> tuple[Any, str]:
    """The table's schema and question."""
    if portable := read_portable(output):
        return portable.head.shape, portable.head.question
    job = read_header(progress_of(output))["job"] if progress_of(output).exists() else {}
    return job.get("schema"), job.get("question", "")


def _output_path(output: str | Path | None) -> Path | None:
    if output is None:
        return None
    check_table_name(Path(output))
    return Path(output)


def _check_is_not_input(output: Path | None, table: Any) -> None:
    if output is None:
        return
    inputs = [table] if isinstance(table, str | os.PathLike) else []
    # Once the table is begun, a shell's * may name it among the documents.
    if isinstance(table, Files) and not progress_of(output).exists():
        inputs = list(filter(os.path.exists, table.places))
    for file in files_of(output):
        if file.exists() and any(map(file.samefile, inputs)):
            raise InputError(f"The output would replace the input, {file}. Give it another name.")


def _opened(output: Path | None) -> AbstractContextManager[Progress]:
    if output is None:
        return nullcontext(Progress())
    return open_progress(progress_of(output), *files_of(output))


def _take_up(progress: Progress, job: Job, schema: Any, restart: bool) -> Fields:
    """Other settings are allowed, since they are the usual cure for the rows that failed."""
    keys = output_keys(schema)
    fields, earlier = Fields(job["schema"], keys), Fields(progress.job.get("schema"), keys)
    changed = progress.take_up(job, restart)
    if "schema" in changed and fields.grew_from(earlier):
        changed.remove("schema")
    if basic := [name for name in changed if name in ("question", "schema")]:
        raise InputError(
            f"{progress.path} holds answers for another {' and '.join(basic)}. "
            "Name another output, or restart to set them aside."
        )
    # Documents are part of a row's key, and a new bound filters the rows that are done.
    if changed := [name for name in changed if name not in ("docs", "min_confidence")]:
        warn(
            f"This table was begun with another {' and '.join(changed)}. The rows that are done "
            "stay as they are, unless you restart."
        )
    add_evidence(progress, earlier)
    progress.job["schema"], progress.fields = job["schema"], fields.digests
    return fields
