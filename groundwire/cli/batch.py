"""groundwire batch"""

from functools import partial
from pathlib import Path
from typing import Any

import click

from groundwire.cli import FAILED, NO_EVIDENCE
from groundwire.cli.options import SettingsCommand
from groundwire.cli.runs import note_each, restart_option, schema_option, usage_line, watched
from groundwire.cli.schema import load_schema
from groundwire.cli.terminal import note, show


@click.command("batch", cls=SettingsCommand)
@click.argument("table", metavar="FILE", type=Path)
@click.option("--question", required=True, help='With columns in braces: "Who owns {company}?"')
@schema_option
@click.option(
    "--output", "-o", required=True, type=Path, help="A .csv, .tsv, .xlsx or .jsonl file."
)
@click.option("--concurrency", default=4, show_default=True, help="Most questions at a time.")
@restart_option
@click.option("--overwrite", is_flag=True, help="Replace an output that holds something else.")
def command(schema: str | None, settings: dict[str, Any], **options: Any) -> None:
    """Answer a question for each row of a table.

    FILE is CSV, TSV, xlsx or JSONL. After an interruption or failed rows, the same command does
    only what is left.
    """
    from groundwire.batch import fill_table

    with watched() as update:
        filled = fill_table(
            schema=load_schema(schema),
            on_progress=partial(update, "Questions"),
            **options,
            **settings,
        )
    note_each(filled.errors, "Not answered", "red")
    counts = ", ".join(f"{n:,} {status}" for status, n in sorted(filled.statuses.items()))
    show(f"{options['output']}: {counts or 'no rows'}")
    show(usage_line(filled.usage))
    if filled.resumed:
        note(f"Rows kept from an earlier run: {filled.resumed:,}. --restart asks them again.")
    if "failed" in filled.statuses:
        note("The same command tries the failed rows again.")
        raise click.exceptions.Exit(FAILED)
    if filled.rows and "answered" not in filled.statuses:
        raise click.exceptions.Exit(NO_EVIDENCE)
