"""How often every relevant passage reaches the model, as each stage of retrieval is turned on.

Runs the real graph on a folder with corpus.jsonl and questions.jsonl, and stops it before it
writes the answer.
"""

import argparse
import asyncio
import json
import math
from collections import Counter
from contextlib import aclosing
from pathlib import Path
from typing import Any

from groundwire.evaluation.passages import lay_out_corpus
from groundwire.graph import graph
from groundwire.language.terms import terms
from groundwire.models.embedded import LocalChat
from groundwire.retrieval import open_search, vectors
from groundwire.schemas.settings import EMBEDDED_MODEL, Settings


def shared_share(question: str, passages: list[str]) -> float:
    """Of the question's longer terms, the share in the passage that has fewest of them."""
    asked = {term for term in terms(question) if len(term.encode()) > 3}
    return min(len(asked.intersection(terms(each))) for each in passages) / max(len(asked), 1)


async def rounds(question: str, settings: dict[str, Any]) -> tuple[list[list[dict]], int]:
    """The sources after each round of search, and the number of searches."""
    sources, searches = [], 0
    stream = graph.astream({"question": question}, context=settings, interrupt_before=["generate"])
    async with aclosing(stream) as updates:
        async for update in updates:
            searches += "search" in update
            if "rerank" in update:
                sources.append(update["rerank"]["sources"])
    return sources, searches


async def measure(data: Path, part: slice, reranker: str) -> None:
    vectors.AWAITED_ON_DISK = math.inf
    LocalChat.warm_up = lambda chat: None  # It writes no answer here.
    docs, ids, texts = lay_out_corpus(data / "corpus.jsonl")
    rows = list(map(json.loads, (data / "questions.jsonl").read_text("utf-8").splitlines()[part]))
    rows.sort(key=lambda row: shared_share(row["question"], [texts[n] for n in row["relevant"]]))
    settings = {"docs": docs, "cache": "off", "model": EMBEDDED_MODEL, "reranker": reranker}
    search = open_search(Settings(docs=docs))
    found, among_hardest, hardest, searches = Counter(), Counter(), len(rows) // 4, 0
    for number, row in enumerate(rows):
        question = row["question"]
        by_words = await search.search(question, "months", by_meaning=False)
        by_both = await search.search(question, "months")
        each_round, count = await rounds(question, settings)
        searches += count
        stages = {
            "words, 24 candidates": by_words,
            "and meaning, 24 candidates": by_both,
            "words, top 5": by_words[:5],
            "and meaning, top 5": by_both[:5],
            "reranked and chosen": each_round[0],
            "with a second hop": each_round[-1],
        }
        for stage, snippets in stages.items():
            complete = set(row["relevant"]) <= {ids[each["url"]] for each in snippets}
            found[stage] += complete
            among_hardest[stage] += complete and number < hardest
    for stage, count in found.items():
        print(
            f"{stage:27} {count} of {len(rows)} = {count / len(rows):.3f}; of the quarter that "
            f"shares fewest words, {among_hardest[stage]} of {hardest}"
        )
    print(f"searches a question: {searches / len(rows):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--start", type=int, help="the first question, from 0")
    parser.add_argument("--stop", type=int)
    parser.add_argument("--step", type=int)
    parser.add_argument("--reranker", default=Settings().reranker)
    given = parser.parse_args()
    asyncio.run(measure(given.data, slice(given.start, given.stop, given.step), given.reranker))


if __name__ == "__main__":
    main()
