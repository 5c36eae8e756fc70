"""groundwire ask"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from groundwire.cli import NO_EVIDENCE
from groundwire.cli.claims import show_claim
from groundwire.cli.options import SettingsCommand
from groundwire.cli.runs import report_option
from groundwire.cli.schema import field_option, load_schema, schema_option
from groundwire.cli.terminal import note, one_line, show, show_json, span

if TYPE_CHECKING:
    from groundwire.runtime.events import Event, Listener
    from groundwire.schemas.results import Coverage, Result

_MOST_UNREAD = 5
_OUR_BIBTEX = b"% Written by groundwire ask --bibtex, which replaces this file.\n\n"


@click.command("ask", cls=SettingsCommand)
@click.argument("question")
@schema_option
@field_option
@click.option("--json", "as_json", is_flag=True, help="Print the whole result as JSON.")
@report_option
@click.option(
    "--bibtex",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write the cited papers to this file.",
)
def command(
    question: str,
    schema: str | None,
    fields: Sequence[str],
    as_json: bool,
    report: Path | None,
    bibtex: Path | None,
    settings: dict[str, Any],
) -> None:
    """Answer a question, with quotes from its sources."""
    import groundwire

    warned: set[str] = set()

    def hear(event: Event) -> None:
        message = event["message"]
        if event["type"] == "warning" and message not in warned:
            warned.add(message)
            note(f"Warning: {message}", "yellow")
        elif event["type"] in ("step", "loading", "dropped"):
            note(message)

    shape = load_schema(schema, fields)
    write = _reporter(report, shape, settings) if report else None
    if bibtex:
        _check_bibtex(bibtex)
    result = groundwire.ask(question, shape, on_event=hear, **settings)
    if as_json:
        show_json(result.model_dump_json(indent=2))
    else:
        _show_answer(result, typed=shape is not None)
    note(_summary(result))
    if write:
        write(result, hear)
    if bibtex:
        _write_bibtex(bibtex, result)
    if result.status == "no_evidence":
        raise click.exceptions.Exit(NO_EVIDENCE)


def _check_bibtex(path: Path) -> None:
    """Before the question is paid for. A bibliography that someone keeps is never written over."""
    if not path.absolute().parent.is_dir():
        raise click.BadParameter(f"There is no folder {path.parent}.", param_hint="--bibtex")
    if path.is_file() and path.stat().st_size and not path.read_bytes().startswith(_OUR_BIBTEX):
        cure = f"{path} was not written by Groundwire. Name a new file."
        raise click.BadParameter(cure, param_hint="--bibtex")


def _write_bibtex(path: Path, result: Result[Any]) -> None:
    entries = result.bibtex()
    path.write_bytes(_OUR_BIBTEX + entries.encode())
    note(f"BibTeX: {path}" if entries else f"No paper is cited, so {path} has no entries.")


def _reporter(
    path: Path, schema: Any, given: dict[str, Any]
) -> Callable[[Result[Any], Listener], None]:
    """The name is checked at once, before the question is paid for."""
    from groundwire.runtime.events import listening
    from groundwire.schemas.settings import load_settings
    from groundwire.tables.assembling import alone
    from groundwire.tables.review import check_report_name, write_report

    check_report_name(path)

    def write(result: Result[Any], listener: Listener) -> None:
        settings = load_settings(**given)
        with listening(listener):
            write_report(path, result.question, alone(result, schema, settings), settings.docs)
        note(f"Report: {path}")

    return write


def _show_answer(result: Result[Any], typed: bool) -> None:
    if typed and result.status == "answered":
        show_json(json.dumps(result.model_dump()["output"], indent=2, ensure_ascii=False))
    else:
        show(result.text)
    _show_claims(result)
    for index in sorted({citation.source for citation in result.citations}):
        source = result.sources[index]
        show(f"\n[{index + 1}] {one_line(source.title)}\n    {one_line(source.url)}")
        for about in (source.published and f"Published {source.published:%Y-%m-%d}", source.work):
            if about:
                show(f"    {one_line(str(about))}")
        for citation in result.citations:
            if citation.source == index:
                field = f"{citation.path}: " if typed and citation.path else ""
                page = f" (page {citation.page})" if citation.page else ""
                show(f'    {field}"{one_line(citation.quote)}"{page}')
    if result.coverage:
        _show_coverage(result.coverage)


def _show_coverage(coverage: Coverage) -> None:
    show(f"\n{coverage}{'' if coverage.complete else ' What was left may change the answer.'}")
    for unread in () if coverage.complete else coverage.unread[:_MOST_UNREAD]:
        show(f"    {one_line(unread.url)}: {one_line(unread.reason)}")
    if not coverage.complete and (more := coverage.unread[_MOST_UNREAD:]):
        show(f"    And {len(more):,} more, which --json lists.")


def _show_claims(result: Result[Any]) -> None:
    """Each value with its verdict and the words that it rests on. Unjudged prose says enough."""
    if not any(
        c.confidence is not None or c.withheld or c.formula or c.rivals for c in result.claims
    ):
        return
    show("")
    for claim in result.claims:
        show_claim(claim)


def _summary(result: Result[Any]) -> str:
    usage = result.usage
    route: str = "direct (no sources)" if result.route == "direct" else result.route
    if match := result.cache_match:
        route += f" (found {span(match.age_seconds)} ago for {match.question!r})"
    return (
        f"Route: {route}. Searches: {usage.searches}. Tokens: {usage.input_tokens} in, "
        f"{usage.output_tokens} out. Time: {sum(usage.seconds.values()):.1f} s."
    )
