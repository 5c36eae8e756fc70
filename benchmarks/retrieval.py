"""How often every relevant passage reaches the model, as each stage of retrieval is turned on.

Runs the real graph on a folder with corpus.jsonl and questions.jsonl, and stops it before it
writes the answer.
"""

import argparse
import asyncio
import json
from collections import Counter
from contextlib import aclosing
from pathlib import Path
from typing import Any

from groundwire.evaluation.passages import lay_out_corpus
from groundwire.graph import graph
from groundwire.models.protocols import Reranker
from groundwire.models.reranker import open_reranker
from groundwire.schemas.settings import EMBEDDED_MODEL, Settings
from groundwire.search import open_search
from groundwire.search.selection import passage


def remembering(reranker: Reranker) -> Reranker:
    """The stages score many of the same pairs. The graph opens this very instance."""
    known: dict[tuple[str, str], float] = {}
    score = reranker.scores

    def scores(query: str, texts: list[str]) -> list[float]:
        if new := [text for text in texts if (query, text) not in known]:
            known.update(zip(((query, text) for text in new), score(query, new), strict=True))
        return [known[query, text] for text in texts]

    reranker.scores = scores
    return reranker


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


async def measure(data: Path, part: slice, reranker_name: str) -> None:
    docs, ids, _ = lay_out_corpus(data / "corpus.jsonl")
    lines = (data / "questions.jsonl").read_text("utf-8").splitlines()[part]
    settings = {"docs": docs, "cache": "off", "model": EMBEDDED_MODEL, "reranker": reranker_name}
    search = open_search(Settings(docs=docs))
    reranker = remembering(open_reranker(reranker_name))
    found, searches = Counter(), 0
    for row in map(json.loads, lines):
        question = row["question"]
        lexical = await search.search(question, "months")
        stages = {"search order": lexical}
        if reranker.reads(question):
            scores = reranker.scores(question, [passage(snippet) for snippet in lexical])
            best = sorted(range(len(scores)), key=lambda place: -scores[place])
            stages["reranker's order"] = [lexical[place] for place in best]
        [stages["chosen as a set"]], _ = await rounds(question, settings | {"subquestions": 0})
        each_round, count = await rounds(question, settings)
        stages |= {"with splitting": each_round[0], "with a second hop": each_round[-1]}
        searches += count
        for stage, snippets in stages.items():
            found[stage] += set(row["relevant"]) <= {ids[each["url"]] for each in snippets[:5]}
    for stage, count in found.items():
        print(f"{stage:18} {count} of {len(lines)}  {count / len(lines):.3f}")
    print(f"searches a question: {searches / len(lines):.1f}")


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
