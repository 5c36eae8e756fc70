"""groundwire mcp"""

import asyncio
import sys
from contextlib import redirect_stdout, suppress
from typing import Any

import click

from groundwire.cli.options import SettingsCommand
from groundwire.cli.serving import prepare_to_serve


@click.command("mcp", cls=SettingsCommand)
def command(settings: dict[str, Any]) -> None:
    """Give an MCP client the tools ask, extract and verify, over stdio.

    The settings are the operator's: a call can narrow them, but not widen them.
    """
    prepare_to_serve("mcp")
    with redirect_stdout(sys.stderr):  # A package may print as it is imported.
        from groundwire.server.mcp import serve_stdio
        from groundwire.server.service import Service

        service = Service(settings)
    with suppress(KeyboardInterrupt):
        asyncio.run(serve_stdio(service))
