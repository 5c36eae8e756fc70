"""The command line. Command modules import little until they run, so that help is instant."""

from importlib import import_module
from typing import Any

import click

from groundwire.cli.terminal import note, only_our_own_warnings, write_utf8
from groundwire.errors import GroundwireError, UsageError

FAILED, WRONG_USAGE, NO_EVIDENCE = 1, 2, 3

_MODULES = {
    "ask": "ask",
    "batch": "batch",
    "cache": "cache",
    "eval": "evaluate",
    "extract": "extract",
    "index": "index",
    "mcp": "mcp",
    "read": "read",
    "serve": "serve",
    "train-reranker": "train",
    "verify": "verify",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = import_module(f"{__name__}.{_MODULES[cmd_name]}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        write_utf8()
        try:
            with only_our_own_warnings():
                return super().invoke(ctx)
        except GroundwireError as error:
            note(f"Error: {error}", "red")
            ctx.exit(WRONG_USAGE if isinstance(error, UsageError) else FAILED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="groundwire")
def main() -> None:
    """Typed, cited answers from the web or your own documents.

    Exit status: 0 answered, 1 failed, 2 wrong usage or settings, 3 no evidence.
    """
