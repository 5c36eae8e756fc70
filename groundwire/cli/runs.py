"""What the commands that run for long have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from groundwire.cli.terminal import note, progress_bars

if TYPE_CHECKING:
    from groundwire.accounting import Usage
    from groundwire.runtime.events import Event

INTERRUPTED = 130
_MOST_MESSAGES = 5

report_option = click.option(
    "--report",
    type=Path,
    metavar="FILE.html",
    help="Also write a page that shows each value's quote in its source.",
)
restart_option = click.option("--restart", is_flag=True, help="Set aside the answers so far.")


@contextmanager
def watched() -> Iterator[Callable[[str, int, int], None]]:
    """Yields `update(stage, done, total)`. The first warnings show at once, the last at the end."""
    from groundwire.runtime.events import listening

    warnings: dict[str, int] = {}

    def hear(event: Event) -> None:
        if event["type"] == "warning" and event["message"] not in warnings:
            warnings[event["message"]] = 1
            if len(warnings) <= _MOST_MESSAGES:
                note(f"Warning: {event['message']}", "yellow")
        elif event["type"] == "loading":
            note(event["message"])

    try:
        with progress_bars() as update, listening(hear):
            yield update
    except KeyboardInterrupt:
        note("Interrupted. The same command does what is left.", "yellow")
        raise click.exceptions.Exit(INTERRUPTED) from None
    finally:
        # The newest come first: they say where files were kept, which must not be cut off.
        note_each(dict(reversed([*warnings.items()][_MOST_MESSAGES:])), "Warning", "yellow")


def note_each(counts: Mapping[str, int], label: str, colour: str) -> None:
    for message, count in islice(counts.items(), _MOST_MESSAGES):
        note(f"{label}{f' ({count} times)' if count > 1 else ''}: {message}", colour)
    if len(counts) > _MOST_MESSAGES:
        note(f"{label}: and {len(counts) - _MOST_MESSAGES} others.", colour)


def usage_line(usage: Usage) -> str:
    def of_which(*parts: tuple[int, str]) -> str:
        named = ", ".join(f"{count:,} {name}" for count, name in parts if count)
        return f" ({named})" if named else ""

    cached = of_which((usage.cached_tokens, "cached"))
    unseen = of_which(
        (usage.reasoning_tokens, "reasoning"), (usage.aborted_tokens, "in dropped tries")
    )
    return (
        f"{usage.input_tokens:,} tokens in{cached}, {usage.output_tokens:,} out{unseen}, "
        f"{usage.searches:,} searches{f', with {usage.model}' if usage.model else ''}"
        + (f"; {usage.estimated_tokens:,} tokens are estimated" if usage.estimated_tokens else "")
    )
