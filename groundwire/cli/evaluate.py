"""groundwire eval"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from groundwire.cli import FAILED
from groundwire.cli.options import SettingsCommand
from groundwire.cli.runs import note_each, restart_option, usage_line, watched
from groundwire.cli.schema import load_schema, schema_option
from groundwire.cli.terminal import note, one_line, show, show_json

if TYPE_CHECKING:
    from groundwire.evaluation import Report


@click.command("eval", cls=SettingsCommand)
@click.argument("questions", type=Path)
@click.option("--corpus", type=Path, help="Passages to search, with id, title and text.")
@click.option("--hide-relevant", is_flag=True, help="Hide each question's relevant passages.")
@schema_option
@click.option("--limit", type=int, help="Ask this many of the shuffled questions.")
@click.option("--skip", default=0, help="First pass over this many.")
@click.option("--seed", default=0, show_default=True, help="Of the shuffle.")
@click.option("--concurrency", default=1, show_default=True, help="Most questions at a time.")
@click.option("--progress-file", type=Path, help="Where answers and their sources are kept.")
@restart_option
@click.option("--plot", type=Path, help="Draw the share right against the share answered.")
@click.option("--json", "as_json", is_flag=True, help="Print the report and each answer as JSON.")
def command(
    schema: str | None, as_json: bool, plot: Path | None, settings: dict[str, Any], **options: Any
) -> None:
    """Measure accuracy on questions with known answers.

    QUESTIONS is JSONL or a table, with question and answers, and optionally id and relevant.
    For typed answers, answer is an object, and file or text may stand in place of question.
    The cache is off unless --cache names one. After an interruption, the same command does only
    what is left.
    """
    from groundwire.evaluation import coverage, evaluate
    from groundwire.spreadsheets.table_writer import writing

    if plot:
        coverage.check_plot(plot)
    with watched() as update:
        report = evaluate(
            schema=load_schema(schema),
            on_progress=partial(update, "Questions"),
            **options,
            **settings,
        )
    note_each(Counter(one.error for one in report.questions if one.error), "Failed", "red")
    if as_json:
        show_json(report.model_dump_json(indent=2))
    else:
        for label, figure in _figures(report):
            show(f"{label:<24}{figure}")
        for line in (*_coverage_table(report), *_field_table(report)):
            show(line)
    if plot:
        with writing(plot):
            coverage.plot(report.coverage, plot)
    if report.resumed:
        note(f"Answers kept from an earlier run: {report.resumed:,}. --restart asks them again.")
    note(f"Answers and sources are in {report.progress_file}")
    if report.failed.count:
        raise click.exceptions.Exit(FAILED)


def _figures(report: Report) -> Iterator[tuple[str, str]]:
    for label, share in (
        ("Right", report.accuracy),
        ("Right when answered", report.accuracy_when_answered),
        ("Exact", report.exact_match),
        ("Close", report.close),
        ("Close when answered", report.close_when_answered),
        ("Abstained", report.abstained),
        ("Failed", report.failed),
        ("Quotes verbatim", report.quotes_verbatim),
        ("Quotes hold the answer", report.quotes_hold_answer),
        ("All relevant found", report.all_relevant_found),
    ):
        if share:
            interval = f"95% interval {share.low:.1%} to {share.high:.1%}"
            yield label, f"{share.share:6.1%}  {share.count} of {share.total}, {interval}"
    yield "Mean F1", f"{report.f1:6.1%}"
    if report.recall is not None:
        yield "Mean recall", f"{report.recall:6.1%}"
    if report.median_answer_length is not None:
        yield "Answer length", f"{report.median_answer_length:.0f} characters (median)"
    yield "Usage", usage_line(report.usage)
    yield "Time", f"{report.median_seconds:.2f} s a question (median)"
    if nodes := report.usage.seconds.items():
        yield "Time in all, by node", ", ".join(f"{node} {spent:.1f} s" for node, spent in nodes)


def _coverage_table(report: Report) -> Iterator[str]:
    if len(report.coverage) > 1:
        yield "\nmin_confidence  answered  close when answered"
        for point in report.coverage:
            yield f"{point.min_confidence:>14g}  {point.answered:8.1%}  {point.right:19.1%}"


def _field_table(report: Report) -> Iterator[str]:
    if report.all_fields:
        yield f"\n{'field':<24}{'F1':>6}  right  given  expected  absent ones filled"
        for name, each in (*report.fields.items(), ("(all)", report.all_fields)):
            f1 = "" if each.f1 is None else f"{each.f1:.3f}"
            counts = f"{each.right:5}  {each.given:5}  {each.expected:8}"
            yield f"{one_line(name):<24}{f1:>6}  {counts}  {each.filled} of {each.absent}"
