"""What hard negatives add: a finished run's model against one trained on random negatives.

python -m benchmarks.negatives TRAINED_DIR CORPUS [QUERIES QUERIES_CORPUS]
"""

import random
import sys
from pathlib import Path

from groundwire.models.hub import onnx_folder, weights_folder
from groundwire.training import TrainingReport
from groundwire.training.corpus import hold_out, read_corpus
from groundwire.training.measure import labelled_cases
from groundwire.training.ranking import Scorer
from groundwire.training.run import comparisons, train
from groundwire.training.samples import Sample
from groundwire.training.workspace import REPORT_FILE, open_workspace


def unheard(*_: object) -> None:
    pass


def main(output: Path, corpus: Path, *queries: Path) -> None:
    report = TrainingReport.model_validate_json((output / REPORT_FILE).read_bytes())
    options, lines = report.options, (output / "samples.jsonl").read_bytes().splitlines()
    samples = [Sample.model_validate_json(line) for line in lines]
    passages = read_corpus(corpus)
    held = hold_out(passages, options.seed)
    pool = [passage.shown for passage in passages if passage.document not in held]
    chance = random.Random(options.seed)
    blunted = [
        sample.model_copy(update={"negatives": chance.sample(pool, len(sample.negatives))})
        for sample in samples
        if not sample.held_out
    ]
    tests = [sample for sample in samples if sample.held_out]
    labelled = labelled_cases(*queries) if queries else []

    with open_workspace(output) as work:
        base = Scorer(onnx_folder(options.base, "rerank"), work.scores)
        trained = train(weights_folder(options.base), base, blunted, options, work, unheard)
        rival = Scorer(trained.quantised if report.quantised else trained.exact, work.scores)
        for title, before, after in (
            ("From the base to random negatives", base, rival),
            ("From random negatives to hard ones", rival, Scorer(output, work.scores)),
        ):
            rows = comparisons(before, after, tests, labelled, unheard) | {"disciplines": []}
            print(title, report.model_copy(update=rows).table, "", sep="\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
