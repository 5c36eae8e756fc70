"""groundwire verify"""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from groundwire.cli import NO_EVIDENCE
from groundwire.cli.claims import quoted, show_claim
from groundwire.cli.options import SettingsCommand
from groundwire.cli.terminal import note, show, show_json

if TYPE_CHECKING:
    from groundwire.runtime.events import Event
    from groundwire.schemas.claims import Claim

_SETTINGS = """verifier min_confidence model base_url strategy timeout stall_timeout max_tokens
context_tokens encoding"""


@click.command("verify", cls=SettingsCommand, only=_SETTINGS.split())
@click.argument("answer")
@click.argument("sources", nargs=-1, required=True)
@click.option("-q", "--question", help="What it is the answer to.")
@click.option("--json", "as_json", is_flag=True, help="Print the claims as JSON.")
def command(
    answer: str,
    sources: Sequence[str],
    question: str | None,
    as_json: bool,
    settings: dict[str, Any],
) -> None:
    """Check an answer from anywhere against documents.

    ANSWER is prose, a short answer to --question, or JSON; - reads it from standard input. SOURCES
    are files, folders or globs. The exit status is 3 if any claim would be withheld.
    """
    import groundwire

    def report(event: Event) -> None:
        if event["type"] == "warning":
            note(f"Warning: {event['message']}", "yellow")
        elif event["type"] == "loading":
            note(event["message"])

    if answer == "-":
        answer = click.open_file("-", encoding="utf-8-sig", errors="replace").read()
    value, files = _value(answer), list(map(Path, sources))
    claims = groundwire.verify(value, files, question=question, on_event=report, **settings)
    if as_json:
        dumped = [claim.model_dump(mode="json") for claim in claims]
        show_json(json.dumps(dumped, indent=2, ensure_ascii=False))
    else:
        for claim in claims:
            _show_with_quotes(claim)
    withheld = sum(claim.withheld for claim in claims)
    note(f"Claims: {len(claims)}. Withheld: {withheld}.")
    if withheld:
        raise click.exceptions.Exit(NO_EVIDENCE)


def _value(answer: str) -> Any:
    if not answer.strip():
        raise click.BadParameter("it is empty.", param_hint="ANSWER")
    if os.path.isfile(answer):  # noqa: PTH113 - Path raises for a name that is too long.
        note(f"Checking the words {answer!r}. To check that file, give - and < {answer}.", "yellow")
    with suppress(ValueError, RecursionError):
        return json.loads(answer)
    if answer.lstrip().startswith(("{", '["', "[{")):
        raise click.BadParameter("it starts like JSON, but is not valid.", param_hint="ANSWER")
    return answer


def _show_with_quotes(claim: Claim) -> None:
    show_claim(claim)
    for citation in claim.citations:
        show(f"    {quoted(citation)}")
