"""Writing to the terminal: results to stdout, progress to stderr, and no control characters."""

import io
import logging
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def write_utf8() -> None:
    """Redirected on Windows, the streams get a code page that lacks most of the world's letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


@contextmanager
def only_our_own_warnings() -> Iterator[None]:
    """A library's are for programmers, who can have them with PYTHONWARNINGS=default."""

    def make_record(name: str, level: int, *rest: Any, **more: Any) -> logging.LogRecord:
        # Many libraries bring a handler of their own, and every handler heeds the level.
        is_shown = (name or "groundwire").startswith("groundwire") or level >= logging.ERROR
        return usual(name, level if is_shown else -1, *rest, **more)

    usual = logging.getLogRecordFactory()
    with warnings.catch_warnings():
        if not sys.warnoptions:
            warnings.simplefilter("ignore")
            logging.setLogRecordFactory(make_record)
        try:
            yield
        finally:
            logging.setLogRecordFactory(usual)


def printable(text: str) -> str:
    return _CONTROLS.sub("", text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def span(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} s"


def show(text: str = "") -> None:
    click.echo(printable(text))


def show_json(document: str) -> None:
    """JSON leaves some controls bare. Escaping them keeps the data whole and the terminal safe."""
    click.echo(_CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", document))


def note(text: str, colour: str | None = None) -> None:
    click.secho(printable(text), err=True, fg=colour, dim=colour is None)


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """Yields `update(stage, done, total)`. Each stage gets its own bar."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TaskID

    console = Console(stderr=True)
    bars: dict[str, TaskID] = {}
    tenths: dict[str, int] = {}
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, redirect_stdout=False) as progress:

        def update(stage: str, done: int, total: int) -> None:
            if stage not in bars:
                bars[stage] = progress.add_task(stage)
            progress.update(bars[stage], completed=done, total=total)
            # A log file gets the bars only at the end, so it gets a line for each tenth meanwhile.
            if not console.is_interactive and 0 < done < total:
                tenth = 10 * done // total
                if tenth > tenths.get(stage, 0):
                    tenths[stage] = tenth
                    note(f"{stage}: {done:,} of {total:,}")

        yield update
