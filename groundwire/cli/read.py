"""groundwire read"""

import json
from pathlib import Path
from typing import Any

import click

from groundwire.cli.options import SettingsCommand
from groundwire.cli.terminal import note, show, show_json


@click.command("read", cls=SettingsCommand, only={"encoding"})
@click.argument("file", type=Path)
@click.option("--json", "as_json", is_flag=True, help="The blocks, with their pages and boxes.")
def command(settings: dict[str, Any], file: Path, as_json: bool) -> None:
    """Print a document as it is read, in Markdown with its tables.

    When a value is missed, look here first.
    """
    from groundwire.documents.reading import read_document
    from groundwire.documents.showing import as_data, as_markdown
    from groundwire.schemas.settings import load_settings

    document = read_document(file, load_settings(**settings).encoding)
    for warning in document.warnings:
        note(f"Warning: {warning}", "yellow")
    if as_json:
        show_json(json.dumps(as_data(document), ensure_ascii=False))
    else:
        show(as_markdown(document))
