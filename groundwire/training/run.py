"""The stages of a training run, in order."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from groundwire.errors import InputError, SettingsError
from groundwire.models.chat import model_name, open_chat
from groundwire.models.hub import FLASHRANK_NAMES, onnx_folder, require_extra, weights_folder
from groundwire.runtime.events import Event, Listener, listening
from groundwire.runtime.loop import run_sync
from groundwire.schemas.settings import DEFAULT_RERANKER, Settings, load_settings
from groundwire.text import encodable
from groundwire.training.corpus import Passage, grouped, hold_out, read_corpus
from groundwire.training.measure import Case, compare, held_out_case, labelled_cases, mark
from groundwire.training.options import Options, checked_options
from groundwire.training.questions import Progress, Writer, plan_quotas
from groundwire.training.ranking import Scorer
from groundwire.training.report import TrainingReport, write_report
from groundwire.training.samples import Sample, mine, write_samples
from groundwire.training.workspace import Workspace, check_output, open_workspace, whole_or_absent

MOST_QUANTISATION_COST = 0.5


def train_reranker(
    corpus: str | Path,
    output: str | Path,
    *,
    questions: int = 1000,
    base: str | Path = DEFAULT_RERANKER,
    queries: str | Path | None = None,
    queries_corpus: str | Path | None = None,
    negatives: int = 3,
    epochs: int = 1,
    learning_rate: float = 2e-5,
    seed: int = 0,
    concurrency: int = 8,
    overwrite: bool = False,
    on_progress: Progress | None = None,
    on_event: Listener | None = None,
    **settings: Any,
) -> TrainingReport:
    """Fine-tune `base` on questions that the chat model writes about `corpus`, and test it.

    `output` becomes a folder for the `reranker` setting. An interrupted run goes on from where it
    stopped. `on_progress(stage, done, total)` follows the stages; `settings` choose the chat model.
    """
    options = checked_options(
        base=str(base),
        questions=questions,
        negatives=negatives,
        epochs=epochs,
        learning_rate=learning_rate,
        seed=seed,
        concurrency=concurrency,
    )
    corpus, output = _path(corpus), _path(output)
    progress = on_progress or (lambda *_: None)
    _check_places(corpus, output, options.base, queries, queries_corpus)
    check_output(output, overwrite)
    require_extra("Training a reranker", "matplotlib")
    question_model = _name_of(load_settings(**settings))
    warnings: list[str] = []

    def hear(event: Event) -> None:
        if event["type"] == "warning" and event["message"] not in warnings:
            warnings.append(event["message"])
        if on_event:
            on_event(event)

    with listening(hear), ExitStack() as stack:
        passages = read_corpus(corpus)
        held = hold_out(passages, options.seed)
        quotas = plan_quotas(passages, held, options.questions, options.seed)
        labelled = (
            labelled_cases(_path(queries), _path(queries_corpus or corpus)) if queries else []
        )
        weights, served = _open_base(options.base)
        work = stack.enter_context(open_workspace(output))
        before = Scorer(served, work.scores)
        _check_script(before, passages, options.base)

        writer = Writer(question_model, settings, work.questions, options.concurrency, progress)
        pairs = run_sync(writer.fill(quotas))
        samples = mine(pairs, passages, held, before, options.negatives, progress)
        training = [sample for sample in samples if not sample.held_out]
        tests = [sample for sample in samples if sample.held_out]
        trained = train(weights, before, training, options, work, progress)
        after, cost = choose_precision(trained, tests, work, progress)

        report = TrainingReport(
            corpus=encodable(corpus.resolve().name),
            options=options,
            question_model=question_model,
            documents=len({passage.document for passage in passages}),
            held_out_documents=len(held),
            trained_on=Counter(sample.discipline for sample in training),
            dropped=writer.dropped,
            export_difference=trained.difference,
            quantised=after.folder == trained.quantised,
            quantisation_cost=cost,
            **comparisons(before, after, tests, labelled, progress),
            warnings=[encodable(warning) for warning in warnings],
        )
        with whole_or_absent(work.folder("papers")) as papers:
            write_samples(samples, papers / "samples.jsonl")
            write_report(report, papers)
        work.publish(trained.weights, after.folder, work.folder("papers"))
        return report


class Trained(NamedTuple):
    """Three forms of one model, and how far the exact export's logits are from torch's."""

    weights: Path
    exact: Path
    quantised: Path
    difference: float


def train(
    base: Path,
    served: Scorer,
    samples: Sequence[Sample],
    options: Options,
    work: Workspace,
    progress: Progress,
) -> Trained:
    from groundwire.models.export import export, quantise
    from groundwire.training.fit import fit

    recipe = [options.epochs, options.learning_rate, options.seed]
    folder = work.folder([served.digest, recipe, [sample.model_dump() for sample in samples]])
    weights, exports = folder / "weights", folder / "exports"
    if not weights.exists():
        fit(base, samples, weights, options, progress)
    if not exports.exists():
        with whole_or_absent(exports) as partial:
            progress("Exporting", 0, 1)
            difference = export(weights, partial / "exact", "rerank")
            quantise(partial / "exact", partial / "quantised")
            (partial / "difference.json").write_text(json.dumps(difference))
            progress("Exporting", 1, 1)
    difference = json.loads((exports / "difference.json").read_text())
    return Trained(weights, exports / "exact", exports / "quantised", difference)


def choose_precision(
    trained: Trained, tests: Sequence[Sample], work: Workspace, progress: Progress
) -> tuple[Scorer, float]:
    """The model to serve, and the points of nDCG@10 that quantising costs."""
    cases = [held_out_case(sample) for sample in tests]
    exact, quantised = Scorer(trained.exact, work.scores), Scorer(trained.quantised, work.scores)
    full = mark(cases, exact, "Testing the trained model", progress)
    rounded = mark(cases, quantised, "Testing it quantised", progress)
    cost = -compare("", full, rounded).ndcg.gain.mean
    return quantised if cost < MOST_QUANTISATION_COST else exact, cost


def comparisons(
    before: Scorer, after: Scorer, tests: Sequence[Sample], labelled: list[Case], progress: Progress
) -> dict[str, Any]:
    cases = [held_out_case(sample) for sample in tests]
    old = mark(cases, before, "Testing the base", progress)
    new = mark(cases, after, "Testing the trained model", progress)
    disciplines = grouped(range(len(tests)), lambda place: tests[place].discipline)
    hard = [place for place, sample in enumerate(tests) if not sample.keywords_suffice]
    own = (
        mark(labelled, before, "Your queries, base", progress),
        mark(labelled, after, "Your queries, trained", progress),
    )
    return {
        "disciplines": [
            compare(name, old[at], new[at]) for name, at in sorted(disciplines.items())
        ],
        "overall": compare("All held-out", old, new),
        "hard": compare("Hard held-out", old[hard], new[hard]) if hard else None,
        "labelled": compare("Your queries", *own) if labelled else None,
    }


def _path(place: str | Path) -> Path:
    return Path(place).expanduser()


def _check_places(
    corpus: Path, output: Path, base: str, queries: object, queries_corpus: object
) -> None:
    if queries_corpus and not queries:
        raise SettingsError("queries_corpus is given without queries. Give both, or neither.")
    if _path(base).resolve() == output.resolve():
        raise SettingsError(f"{output} is the base too. Choose another output folder.")
    if output.resolve().is_relative_to(corpus.resolve()):
        raise InputError(f"{output} would become part of the corpus. Choose a folder outside it.")


def _name_of(settings: Settings) -> str:
    """The chat model's name. Opening it here shows wrong settings before any work is done."""
    open_chat(settings)
    return model_name(settings)


def _open_base(name: str) -> tuple[Path, Path]:
    """Its weights and its ONNX form, so that a wrong name fails before any question is paid for."""
    weights = None if name in FLASHRANK_NAMES else weights_folder(name)
    if not weights or not any([*weights.glob("*.safetensors"), *weights.glob("pytorch_model*")]):
        raise SettingsError(f"{name} has no weights to train. Choose a cross-encoder on the hub.")
    return weights, onnx_folder(name, "rerank")


def _check_script(base: Scorer, passages: list[Passage], name: str) -> None:
    if 2 * sum(base.reranker.reads(passage.text) for passage in passages) < len(passages):
        raise SettingsError(
            f"{name} cannot read the script of most of this corpus. Choose a multilingual base, "
            "such as cross-encoder/mmarco-mMiniLMv2-L12-H384-v1."
        )
