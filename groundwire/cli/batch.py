"""groundwire batch"""

from pathlib import Path
from typing import Any

import click

from groundwire.cli.options import SettingsCommand
from groundwire.cli.tables import OUTPUT_HELP, run_table, table_options


@click.command("batch", cls=SettingsCommand)
@click.argument("table", metavar="FILE", type=Path)
@click.option("--question", required=True, help='With columns in braces: "Who owns {company}?"')
@click.option("--output", "-o", required=True, type=Path, help=OUTPUT_HELP)
@table_options
def command(settings: dict[str, Any], **options: Any) -> None:
    """Answer a question for each row of a table.

    FILE is CSV, TSV, xlsx or JSONL. --docs "contracts/{file}" gives each row its own document.
    The same command again does only what is left, and keeps what you have edited.
    """
    from groundwire.tables import fill_table

    run_table(fill_table, **options, **settings)
