"""`groundwire train-reranker`."""

from pathlib import Path
from typing import Any

import click

from groundwire.cli.options import SettingsCommand
from groundwire.cli.runs import watched
from groundwire.cli.terminal import note, show

_CHAT_SETTINGS = (
    "model",
    "base_url",
    "strategy",
    "retries",
    "timeout",
    "stall_timeout",
    "max_tokens",
)
_PATH = click.Path(exists=True, path_type=Path)


@click.command("train-reranker", cls=SettingsCommand, only=_CHAT_SETTINGS)
@click.argument("corpus", type=_PATH)
@click.option("--output", required=True, metavar="DIR", help="The folder for the trained reranker.")
@click.option("--questions", type=int, help="Questions to train and test on.  [default: 1000]")
@click.option("--base", help="The cross-encoder to start from.  [default: the default reranker]")
@click.option("--queries", type=_PATH, help="Your own test: a table of question and relevant ids.")
@click.option("--queries-corpus", type=_PATH, help="What those ids refer to.  [default: CORPUS]")
@click.option("--negatives", type=int, help="Hard negatives for each question.  [default: 3]")
@click.option("--epochs", type=int, help="Passes over the questions.  [default: 1]")
@click.option("--learning-rate", type=float, help="The peak learning rate.  [default: 2e-05]")
@click.option("--seed", type=int, help="Fixes the sample and the training.  [default: 0]")
@click.option("--concurrency", type=int, help="Questions written at a time.  [default: 8]")
@click.option("--overwrite", is_flag=True, help="Replace a finished reranker in DIR.")
def command(corpus: Path, output: str, settings: dict[str, Any], **options: Any) -> None:
    """Train a reranker on your own documents.

    CORPUS is a table with the columns text and discipline, or a folder with a subfolder for each
    discipline. The chat model writes the questions. After an interruption, run the same command.
    """
    from groundwire.training import train_reranker

    given = {name: value for name, value in options.items() if value is not None}
    with watched() as update:
        report = train_reranker(corpus, output, on_progress=update, **given, **settings)
    show(str(report))
    note(f"The model, its card and the plot are in {output}. Use it with --reranker.")
