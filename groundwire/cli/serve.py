"""groundwire serve"""

import gc
import sys
from contextlib import suppress
from typing import Any

import click

from groundwire.cli.options import SettingsCommand
from groundwire.cli.serving import prepare_to_serve
from groundwire.cli.terminal import show


@click.command("serve", cls=SettingsCommand)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Any but a loopback address needs GROUNDWIRE_TOKEN.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 takes a free one.",
)
@click.option(
    "--max-running",
    type=click.IntRange(1),
    help="Questions of like size at work at once.  [default: 64, or 2 with the embedded model]",
)
@click.option(
    "--max-pending",
    type=click.IntRange(1),
    default=256,
    show_default=True,
    help="Requests at work or waiting, past which more are refused.",
)
def command(
    host: str, port: int, max_running: int | None, max_pending: int, settings: dict[str, Any]
) -> None:
    """Serve the page, the HTTP routes, OpenAI's chat protocol and MCP.

    The settings are the operator's: a request can narrow them, but not widen them.
    """
    prepare_to_serve("serve")
    from groundwire.server.app import create_app
    from groundwire.server.limits import Limits
    from groundwire.server.listening import address_of, listen, server_for, token_for
    from groundwire.server.service import Service

    service = Service(settings, Limits(running=max_running, pending=max_pending))
    app = create_app(service, token_for(host))
    # Both keep the routes quick while questions are worked on in other threads: a full collection
    # of all that was imported takes 0.2 s, and each system call costs a wait for the interpreter.
    gc.freeze()
    sys.setswitchinterval(0.0005)
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        show(f"Groundwire is at {address_of(listener)}")
        server_for(app).run([listener])
