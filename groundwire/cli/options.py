"""Flags for the settings, made from their one declaration."""

from collections.abc import Collection
from functools import cached_property
from typing import Any, Literal, get_args, get_origin

import click


class SettingsCommand(click.Command):
    """Passes the setting flags that were given to its callback as `settings`, a dict.

    The flags are made on demand, so that `groundwire --help` does not import Pydantic.
    """

    def __init__(self, *args: Any, only: Collection[str] | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._only = only

    @cached_property
    def _flags(self) -> list[click.Parameter]:
        from groundwire.schemas.settings import Settings

        return [
            _flag(name, field)
            for name, field in Settings.model_fields.items()
            # A key on the command line would show in the process list and the shell's history.
            if not name.endswith("api_key") and (self._only is None or name in self._only)
        ]

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        own = super().get_params(ctx)
        return [*own[:-1], *self._flags, own[-1]]  # --help stays last

    def invoke(self, ctx: click.Context) -> Any:
        values = {flag.name: ctx.params.pop(str(flag.name)) for flag in self._flags}
        ctx.params["settings"] = {
            name: _joined(name, value) if isinstance(value, tuple) else value
            for name, value in values.items()
            if value not in (None, ())
        }
        return super().invoke(ctx)


def _joined(name: str, values: tuple[str, ...]) -> Any:
    """A flag that was repeated. A path may hold a comma."""
    return list(values) if name == "docs" and len(values) > 1 else ",".join(values)


def _flag(name: str, field: Any) -> click.Option:
    flag, kind = name.replace("_", "-"), field.annotation
    kind = int if kind == int | None else kind
    if kind is bool:
        return click.Option([f"--{flag}/--no-{flag}"], default=None, help=field.description)
    default = f"  [default: {field.default}]" if field.default not in (None, ()) else ""
    return click.Option(
        [f"--{flag}"],
        type=click.Choice(get_args(kind))
        if get_origin(kind) is Literal
        else (kind if kind in (int, float) else str),
        multiple=get_origin(kind) is tuple or name == "docs",
        help=field.description + default,
    )
