"""What a run achieved: as data, a table, a plot and a model card."""

import re
from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel

from groundwire.training.measure import FEWEST_FOR_INTERVAL, Comparison, Estimate
from groundwire.training.options import Options
from groundwire.training.questions import tally
from groundwire.training.ranking import CANDIDATES
from groundwire.training.workspace import REPORT_FILE, VERSION

_PLOT_FILE = "report.png"
_HEADER = ("", "Questions", "nDCG@10 before", "after", "gain", "MRR before", "after", "gain")


class TrainingReport(BaseModel):
    """`hard` is the part of `overall` that BM25 gets wrong. `labelled` is the user's queries."""

    version: int = VERSION
    corpus: str
    options: Options
    question_model: str
    documents: int
    held_out_documents: int
    trained_on: dict[str, int]
    dropped: dict[str, int]
    export_difference: float
    quantised: bool
    quantisation_cost: float
    disciplines: list[Comparison]
    overall: Comparison
    hard: Comparison | None
    labelled: Comparison | None
    warnings: list[str]

    @property
    def improved(self) -> bool:
        """Whether the interval of the held-out gain in nDCG@10 lies above zero."""
        interval = self.overall.ndcg.gain.interval
        return interval is not None and interval[0] > 0

    @property
    def verdict(self) -> str:
        sentences = [_judged(self.overall, "held-out documents")]
        if self.labelled:
            sentences.append(_judged(self.labelled, "your queries"))
        return "\n".join(sentences)

    @property
    def table(self) -> str:
        rows = [_HEADER, *(_cells(row, str) for row in _rows(self))]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = (
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
            for row in rows
        )
        return "\n".join(lines)

    def __str__(self) -> str:
        return f"{self.table}\n\n{self.verdict}"

    def _repr_markdown_(self) -> str:
        rows = [_HEADER, ("---", *["--:"] * 7), *(_cells(row, _inert) for row in _rows(self))]
        return "\n".join([*(f"| {' | '.join(row)} |" for row in rows), "", self.verdict])


def write_report(report: TrainingReport, folder: Path) -> None:
    _plot(report, folder / _PLOT_FILE)
    (folder / "README.md").write_text(_card(report), encoding="utf-8")
    (folder / REPORT_FILE).write_text(report.model_dump_json(indent=2), encoding="utf-8")


def _rows(report: TrainingReport) -> list[Comparison]:
    return [*report.disciplines, *filter(None, (report.overall, report.hard, report.labelled))]


def _cells(row: Comparison, escape: Callable[[str], str]) -> tuple[str, ...]:
    figures = (
        (f"{change.before.mean:.1f}", f"{change.after.mean:.1f}", _gain(change.gain))
        for change in (row.ndcg, row.mrr)
    )
    return escape(row.name), str(row.questions), *(cell for three in figures for cell in three)


def _gain(gain: Estimate) -> str:
    interval = " ({:+.1f} to {:+.1f})".format(*gain.interval) if gain.interval else ""
    return f"{gain.mean:+.1f}{interval}"


def _judged(row: Comparison, where: str) -> str:
    gain = row.ndcg.gain
    if gain.interval is None:
        finding = f"cannot be told from its base with under {FEWEST_FOR_INTERVAL} questions"
    elif gain.interval[0] > 0:
        finding = "is better than its base"
    elif gain.interval[1] < 0:
        finding = "is worse than its base"
    else:
        finding = "is no better than its base, within the margin of error"
    return f"On {where}, the trained model {finding}: nDCG@10 {_gain(gain)}."


def _inert(text: str) -> str:
    """Names come from the user's files, and must not become links, markup or table cells."""
    return re.sub(r"[\\`*_\[\]<>|&$!~]", lambda mark: f"&#{ord(mark[0])};", " ".join(text.split()))


def _plot(report: TrainingReport, path: Path) -> None:
    import warnings

    from matplotlib.figure import Figure

    rows = _rows(report)
    figure = Figure(figsize=(11, min(1.5 + 0.4 * len(rows), 100)), layout="constrained")
    ndcg, mrr, gain = figure.subplots(1, 3, sharey=True)
    for place, row in enumerate(rows):
        points = [(gain, row.ndcg.gain, 0.0, "black", "")]
        for axes, change in ((ndcg, row.ndcg), (mrr, row.mrr)):
            points += [(axes, change.before, -0.15, "grey", "base")]
            points += [(axes, change.after, 0.15, "tab:blue", "trained")]
        for axes, estimate, shift, colour, label in points:
            axes.plot(estimate.mean, place + shift, "o", color=colour, label="" if place else label)
            if estimate.interval:
                axes.hlines(place + shift, *estimate.interval, color=colour)
    for axes, title in ((ndcg, "nDCG@10"), (mrr, "MRR"), (gain, "Gain in nDCG@10")):
        axes.set_title(title)
        axes.axhline(len(report.disciplines) - 0.5, color="lightgrey")
    gain.axvline(0, color="grey", linestyle=":")
    ndcg.set_yticks(range(len(rows)), [row.name[:40] for row in rows], parse_math=False)
    ndcg.invert_yaxis()
    figure.legend(*ndcg.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    with warnings.catch_warnings(action="ignore"):  # The font may lack a discipline's script.
        figure.savefig(path, dpi=110)


def _card(report: TrainingReport) -> str:
    options, base = report.options, _inert(report.options.base)
    precision = "8-bit integers" if report.quantised else "32-bit floats"
    warnings = "".join(f"- {_inert(warning)}\n" for warning in report.warnings)
    return f"""\
---
pipeline_tag: text-ranking
tags: [cross-encoder, flashrank, groundwire]
---

# A reranker for {_inert(report.corpus)}

{base}, fine-tuned by `groundwire train-reranker`. To use it, pass this folder as `--reranker`.
The licences of the base model and of the corpus apply.

## Data

- Documents: {report.documents}, of which {report.held_out_documents} are held out for the test.
- The questions are model-written, by {_inert(report.question_model)}. No person has checked them.
- Questions trained on: {_inert(tally(report.trained_on))}.
- Questions dropped: {tally(report.dropped)}.
- `samples.jsonl` holds the questions and their passages, so sharing this folder shares those.

## Settings

- Epochs: {options.epochs}. Learning rate: {options.learning_rate:g}. Seed: {options.seed}.
- Hard negatives for each question: up to {options.negatives}.
- The ONNX export's logits differ from torch's by {report.export_difference:.1g}.
- `model.onnx` uses {precision}. Quantising changes nDCG@10 by {-report.quantisation_cost:+.2f}.

## Results

Each model orders up to {CANDIDATES} passages that BM25 found. Scores are out of 100, with 95%
paired bootstrap intervals. Hard questions are those for which BM25 puts another passage first.

{report._repr_markdown_()}

![The table as a plot]({_PLOT_FILE})
""" + (f"\n## Warnings\n\n{warnings}" if warnings else "")
