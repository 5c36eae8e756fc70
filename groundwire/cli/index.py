"""groundwire index"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from groundwire.cli.options import SettingsCommand
from groundwire.cli.runs import watched
from groundwire.cli.terminal import show


@click.command("index", cls=SettingsCommand, only=("embedder", "encoding"))
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
def command(paths: Sequence[str], settings: dict[str, Any]) -> None:
    """Read and index documents ahead of the first question.

    PATH is a folder or a glob. Give the same ones as you will give to --docs. The same command
    again does only what is left or has changed.
    """
    from groundwire.errors import InputError
    from groundwire.models.embedder import open_embedder
    from groundwire.retrieval.library import Library
    from groundwire.schemas.settings import load_settings

    loaded = load_settings(docs=list(map(Path, paths)), **settings)
    with watched() as update:
        holdings = Library(loaded, open_embedder(loaded.embedder)).refresh()
        if not holdings.stored:
            raise InputError("Single files are read when they are asked about. Name their folder.")
        for done, total in holdings.stored.completed():
            update("Passages", done, total)
    records = holdings.stored.corpus.readable.values()
    passages = sum(record.snippets for record in records)
    show(f"Documents indexed: {len(records):,}. Passages: {passages:,}.")
