"""`groundwire cache`: see what is cached, and remove it."""

from __future__ import annotations

import heapq
import json
from collections import Counter
from dataclasses import asdict
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from groundwire.cli.options import SettingsCommand
from groundwire.cli.terminal import note, one_line, show, show_json, span
from groundwire.errors import SettingsError
from groundwire.runtime import clock

if TYPE_CHECKING:
    from groundwire.cache.semantic import SemanticCache


@click.group("cache")
def command() -> None:
    """See what is cached, and remove it."""


_subcommand = partial(command.command, cls=SettingsCommand, only=["cache"])
_json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@_subcommand("stats")
@_json_flag
def stats(as_json: bool, settings: dict[str, Any]) -> None:
    """Count the cached questions and their snippets."""
    cache, now = _open(settings), _now()
    counts = Counter(questions=0, expired=0, snippets=0)
    for entry in cache.summaries():
        counts.update(questions=1, expired=entry.expires_at <= now, snippets=entry.snippets)
    facts = {"location": cache.location, **counts}
    if as_json:
        show_json(json.dumps(facts))
    else:
        show("\n".join(f"{name:<10} {value}" for name, value in facts.items()))


@_subcommand("list")
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True, help="Most rows.")
@_json_flag
def list_entries(limit: int, as_json: bool, settings: dict[str, Any]) -> None:
    """List the fresh questions, the newest first."""
    now = _now()
    fresh = [entry for entry in _open(settings).summaries() if entry.expires_at > now]
    newest = heapq.nlargest(limit, fresh, key=lambda entry: entry.retrieved_at)
    if as_json:
        rows = [
            asdict(e) | {"retrieved_at": _iso(e.retrieved_at), "expires_at": _iso(e.expires_at)}
            for e in newest
        ]
        show_json(json.dumps(rows, ensure_ascii=False))
    elif newest:
        show(f"{'age':>7}  {'expires':>7}  snippets  question")
        for entry in newest:
            age, left = span(now - entry.retrieved_at), span(entry.expires_at - now)
            show(f"{age:>7}  {left:>7}  {entry.snippets:>8}  {one_line(entry.question)}")
    else:
        note("The cache holds no fresh question.")
    if len(fresh) > limit:
        note(f"{len(fresh) - limit} more; raise --limit to see them.")


@_subcommand("forget")
@click.argument("question", required=False)
@click.option("--all", "everything", is_flag=True, help="Forget every question.")
def forget(question: str | None, everything: bool, settings: dict[str, Any]) -> None:
    """Remove QUESTION and its rewordings, with their snippets."""
    if everything == bool(question):
        raise click.UsageError("Give either a question or --all.")
    cache = _open(settings)
    if not question:
        show(f"Forgot {_questions(cache.forget_all())}.")
    elif forgotten := cache.forget(question):
        show("\n".join(f"Forgot: {one_line(stored)}" for stored in forgotten))
    else:
        note("No cached question matches. See `groundwire cache list`.")


@_subcommand("prune", only=["cache", "cache_size"])
def prune(settings: dict[str, Any]) -> None:
    """Remove what has expired, then the oldest beyond --cache-size."""
    show(f"Removed {_questions(_open(settings).prune())}.")


def _open(settings: dict[str, Any]) -> SemanticCache:
    from groundwire.cache import open_cache
    from groundwire.schemas.settings import load_settings

    cache = open_cache(load_settings(**settings))
    if cache is None:
        raise SettingsError("The cache is off. Name one with --cache.")
    click.get_current_context().call_on_close(cache.close)
    return cache


def _now() -> float:
    return clock.now().timestamp()


def _iso(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")


def _questions(count: int) -> str:
    return f"{count} question{'s' * (count != 1)}"
