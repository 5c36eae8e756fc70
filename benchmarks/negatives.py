"""What training adds to the reranker, and what hard negatives add to random ones.

python -m benchmarks.negatives SQUAD.json WORK_FOLDER [--most N]

People's questions stand in for a model's, so that there are thousands. Every later stage is
`train_reranker`'s own. The file is in SQuAD's format. Run it again to go on after a stop.
"""

import argparse
import json
import random
from pathlib import Path

from groundwire.models.hub import onnx_folder, weights_folder
from groundwire.retrieval.snippets import cut
from groundwire.schemas.settings import DEFAULT_RERANKER
from groundwire.training.corpus import Passage, hold_out
from groundwire.training.options import Options
from groundwire.training.questions import Pair
from groundwire.training.ranking import Scorer
from groundwire.training.run import comparisons, train
from groundwire.training.samples import mine
from groundwire.training.workspace import open_workspace


def unheard(*_: object) -> None:
    pass


def read_squad(file: Path) -> tuple[list[Passage], dict[str, Passage]]:
    """The snippets, and for each answerable question the one in which its answer begins."""
    passages, answering = [], {}
    for article in json.loads(file.read_bytes())["data"]:
        title = article["title"].replace("_", " ")
        for paragraph in article["paragraphs"]:
            context, end = paragraph["context"], 0
            for text in cut(context):
                start = context.find(text, end)
                end = start + len(text)
                passages.append(passage := Passage(text, "", title, "all", title))
                answering |= {
                    asked["question"]: passage
                    for asked in paragraph["qas"]
                    if asked["answers"] and 0 <= start <= asked["answers"][0]["answer_start"] < end
                }
    return passages, answering


def show(title: str, rows: dict) -> None:
    for row in filter(None, (rows["overall"], rows["hard"])):
        before, after, gain = row.ndcg.before, row.ndcg.after, row.ndcg.gain
        interval = " to ".join(f"{end:+.2f}" for end in gain.interval or ())
        print(
            f"{title}; {row.name}, {row.questions} questions: nDCG@10 {before.mean:.2f} to "
            f"{after.mean:.2f}, {gain.mean:+.2f} ({interval})",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("squad", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--most", type=int, help="questions to use")
    parser.add_argument("--base", default=DEFAULT_RERANKER)
    given = parser.parse_args()
    passages, answering = read_squad(given.squad)
    chance, held = random.Random(0), hold_out(passages, 0)
    pairs = [Pair(asked, each, each.document in held) for asked, each in answering.items()]
    pairs = chance.sample(pairs, len(pairs))[: given.most]
    recipe = {"negatives": 3, "epochs": 1, "learning_rate": 2e-5, "seed": 0, "concurrency": 1}
    options = Options(base=given.base, questions=len(pairs), **recipe)
    pool = [passage.shown for passage in passages if passage.document not in held]

    with open_workspace(given.work) as work:
        base = Scorer(onnx_folder(options.base, "rerank"), work.scores)
        samples = mine(pairs, passages, held, base, options.negatives, unheard)
        tests = [sample for sample in samples if sample.held_out]
        mined = [sample for sample in samples if not sample.held_out]
        drawn = [
            sample.model_copy(update={"negatives": chance.sample(pool, len(sample.negatives))})
            for sample in mined
        ]
        print(f"{len(passages)} snippets; {len(mined)} questions to train on", flush=True)
        weights = weights_folder(options.base)
        hard, blunt = (
            Scorer(train(weights, base, each, options, work, unheard).exact, work.scores)
            for each in (mined, drawn)
        )
        for title, before, after in (
            ("The base to hard negatives", base, hard),
            ("The base to random negatives", base, blunt),
            ("Random negatives to hard ones", blunt, hard),
        ):
            show(title, comparisons(before, after, tests, [], unheard))


if __name__ == "__main__":
    main()
