"""The served reranker against stock FlashRank, on one model and 50 snippets of mixed length.

python -m benchmarks.reranker CORPUS.jsonl
"""

import random
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from flashrank import Config, Ranker, RerankRequest

from groundwire.models.export import export
from groundwire.models.hub import weights_folder
from groundwire.models.reranker import open_reranker
from groundwire.models.tasks import ONNX_FILE
from groundwire.retrieval.snippets import cut
from groundwire.schemas.settings import Settings
from groundwire.spreadsheets import read_table

QUESTION = "How does temperature affect the rate of growth?"
ROUNDS = 5


def timed(score: Callable[[list[str]], list[float]], texts: list[str]) -> tuple[float, float]:
    wall, processor = time.perf_counter(), time.process_time()
    score(texts)
    return time.perf_counter() - wall, time.process_time() - processor


def main(corpus: str) -> None:
    name = Settings().reranker
    served = open_reranker(name)
    with TemporaryDirectory() as parent:
        export(weights_folder(name), Path(parent, "traced"), "rerank")
        Config.model_file_map["traced"] = ONNX_FILE
        ranker = Ranker("traced", cache_dir=parent)

    def stock(texts: list[str]) -> list[float]:
        passages = [{"text": text} for text in texts]
        ranker.rerank(RerankRequest(QUESTION, list(passages)))
        return [float(passage["score"]) for passage in passages]

    def ours(texts: list[str]) -> list[float]:
        return served.scores(QUESTION, texts)

    paragraphs = [row["text"] for row in read_table(corpus, ["text"]).rows]
    snippets = [snippet for paragraph in paragraphs for snippet in cut(paragraph)]
    for kind, pool in (("snippets", snippets), ("whole paragraphs", paragraphs)):
        texts = random.Random(0).sample(pool, 50)
        difference = max(abs(a - b) for a, b in zip(stock(texts), ours(texts), strict=True))
        rounds = [(timed(stock, texts), timed(ours, texts)) for _ in range(ROUNDS)]
        wall, processor = (median(old[i] / new[i] for old, new in rounds) for i in (0, 1))
        print(
            f"{kind} of {min(map(len, texts))} to {max(map(len, texts))} characters: "
            f"{wall:.2f}x by the clock, {processor:.2f}x in processor time, "
            f"{median(new[0] for _, new in rounds):.2f} s; scores differ by {difference:.0e}"
        )


if __name__ == "__main__":
    main(sys.argv[1])
