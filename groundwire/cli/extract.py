"""groundwire extract"""

from pathlib import Path
from typing import Any

import click

from groundwire.cli.options import SettingsCommand
from groundwire.cli.tables import OUTPUT_HELP, run_table, table_options


@click.command("extract", cls=SettingsCommand)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--question", help="What to look for, where the fields do not say it all.")
@click.option("--output", "-o", type=Path, help=f"{OUTPUT_HELP} Without it, JSONL is printed.")
@table_options
def command(settings: dict[str, Any], **options: Any) -> None:
    """Fill a schema from each document, as a row of a table.

    PATH is a file, a folder or a glob. With --output, the same command again reads only what is
    new or has changed, and keeps what you have edited. Without --schema or --field, it goes on
    with the output's own fields.
    """
    from groundwire.tables import extract_table

    run_table(extract_table, **options, **settings)
