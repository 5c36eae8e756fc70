"""What `batch` and `extract` have in common."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from groundwire.cli import FAILED, NO_EVIDENCE
from groundwire.cli.runs import note_each, report_option, restart_option, usage_line, watched
from groundwire.cli.schema import field_option, load_schema, schema_option
from groundwire.cli.terminal import note, show, show_json

if TYPE_CHECKING:
    from groundwire.tables import FilledTable

CAPPED = 4
OUTPUT_HELP = "A .csv, .tsv, .xlsx or .jsonl file."

_OPTIONS = (
    schema_option,
    field_option,
    report_option,
    click.option("--limit", type=int, metavar="N", help="Ask only of the first N rows."),
    click.option(
        "--again",
        multiple=True,
        metavar="ROWS",
        help="Ask anew: 2,5-7, a cell that names a row, no_evidence or withheld.",
    ),
    click.option("--token-cap", type=int, metavar="N", help="Stop once N tokens are spent."),
    click.option("--search-cap", type=int, metavar="N", help="Stop once N searches are made."),
    click.option(
        "--concurrency",
        type=int,
        help="Most questions at a time.  [default: 4, or as many as the cluster has threads]",
    ),
    click.option(
        "--cluster", metavar="ADDRESS", help="A Dask scheduler, whose workers do the rows."
    ),
    click.option(
        "--estimate", is_flag=True, help="Only tell the calls and tokens that it would take."
    ),
    restart_option,
    click.option("--overwrite", is_flag=True, help="Replace the output, whatever it holds."),
)


def table_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def run_table(
    fill: Callable[..., FilledTable],
    schema: str | None,
    fields: Sequence[str],
    output: Path | None,
    **options: Any,
) -> None:
    if options["concurrency"] is None:
        del options["concurrency"]
    with watched() as update:
        on_progress = partial(update, "Questions")
        filled = fill(
            schema=load_schema(schema, fields), output=output, on_progress=on_progress, **options
        )
    if cost := filled.estimate:
        show(
            f"Estimate: {cost.calls:,} calls, {cost.input_tokens:,} tokens in and "
            f"{cost.output_tokens:,} out. Rows that are done already: {filled.resumed:,}."
        )
        return
    for row in () if output else filled.rows:
        show_json(json.dumps(row, ensure_ascii=False))
    _sum_up(filled, output)
    if options["report"]:
        (show if output else note)(f"Report: {options['report']}")
    raise click.exceptions.Exit(_exit_status(filled))


def _sum_up(filled: FilledTable, output: Path | None) -> None:
    from groundwire.tables.finished import counted

    say = show if output else note
    note_each(filled.errors, "Not answered", "red")
    say(f"{output or 'Rows'}: {counted(filled.statuses) or 'no rows'}")
    say(usage_line(filled.usage))
    if marks := Counter[str](mark for row in filled.marks for mark in row.values()):
        say(f"Cells: {counted(marks)}")
    if filled.unplaced:
        note(f"Corrections kept for rows or columns that have gone: {len(filled.unplaced):,}")
    if filled.spent != filled.usage:
        note(f"Of that, in this run: {usage_line(filled.spent)}")
    if filled.resumed:
        note(f"Rows kept from an earlier run: {filled.resumed:,}. --restart asks them again.")
    if output and "failed" in filled.statuses:
        note("The same command tries the failed rows again.")


def _exit_status(filled: FilledTable) -> int:
    if filled.capped:
        return CAPPED
    if "failed" in filled.statuses:
        return FAILED
    return NO_EVIDENCE if filled.rows and "answered" not in filled.statuses else 0
