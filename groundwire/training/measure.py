"""nDCG@10 and MRR of two rerankers on the same questions, with bootstrap intervals."""

import json
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from groundwire.errors import InputError
from groundwire.spreadsheets import as_text, read_table
from groundwire.text import encodable
from groundwire.training.corpus import Passage, read_records
from groundwire.training.questions import Progress
from groundwire.training.ranking import Retriever, Scorer
from groundwire.training.samples import Sample

_DEPTH = 10
_RESAMPLES = 4000
# With fewer, resampling gives intervals that are far too narrow.
FEWEST_FOR_INTERVAL = 10

Marks = NDArray[np.float64]
"""A row per case: its nDCG@10 and its reciprocal rank, out of 100."""


class Case(NamedTuple):
    question: str
    candidates: list[Passage]
    relevant: set[str]


class Estimate(BaseModel):
    """A mean out of 100, and its 95% interval where there are questions enough for one."""

    mean: float
    interval: tuple[float, float] | None


class Change(BaseModel):
    before: Estimate
    after: Estimate
    gain: Estimate


class Comparison(BaseModel):
    name: str
    questions: int
    ndcg: Change
    mrr: Change


def held_out_case(sample: Sample) -> Case:
    """The positive stands last, so that a tie counts against the model."""
    texts = [*sample.negatives, sample.positive]
    return Case(sample.question, [Passage(text, text) for text in texts], {sample.positive})


def labelled_cases(queries: Path, corpus: Path) -> list[Case]:
    """A relevant record that BM25 misses counts as missed, as it would in service."""
    table = read_table(queries, ("question", "relevant"))
    if not table.rows:
        raise InputError(f"{queries} has no queries.")
    passages = read_records(corpus)
    known, retriever = {passage.record for passage in passages}, Retriever(passages)
    cases = []
    for row in table.rows:
        question = encodable(as_text(row[table.column("question")]))
        relevant = _ids(as_text(row[table.column("relevant")]), known)
        if not (question and relevant):
            raise InputError(f"{queries} has a row without a question or without relevant ids.")
        if unknown := relevant - known:
            raise InputError(
                f"{queries} calls {min(unknown)!r} relevant, but {corpus} has no text of that id. "
                "If the queries are about another corpus, name it with --queries-corpus."
            )
        cases.append(Case(question, retriever.search(question), relevant))
    return cases


def mark(cases: Sequence[Case], scorer: Scorer, stage: str, progress: Progress) -> Marks:
    marks = np.zeros((len(cases), 2))
    for place, (question, candidates, relevant) in enumerate(cases):
        scores = scorer.scores(question, [passage.shown for passage in candidates])
        order = sorted(range(len(scores)), key=lambda index: -scores[index])
        ranking = dict.fromkeys(candidates[index].record for index in order)
        marks[place] = grade(list(ranking), relevant)
        progress(stage, place + 1, len(cases))
    return marks


def grade(ranking: Sequence[str], relevant: set[str]) -> tuple[float, float]:
    ranks = [rank for rank, record in enumerate(ranking, 1) if record in relevant]
    ideal = _discounted(range(1, len(relevant) + 1))
    return 100 * _discounted(ranks) / ideal, 100 / ranks[0] if ranks else 0.0


def compare(name: str, before: Marks, after: Marks) -> Comparison:
    ndcg, mrr = (
        Change(before=_estimate(old), after=_estimate(new), gain=_estimate(new - old))
        for old, new in zip(before.T, after.T, strict=True)
    )
    return Comparison(name=name, questions=len(before), ndcg=ndcg, mrr=mrr)


def _discounted(ranks: Sequence[int]) -> float:
    return sum(1 / math.log2(rank + 1) for rank in ranks if rank <= _DEPTH)


def _estimate(values: Marks) -> Estimate:
    if len(values) < FEWEST_FOR_INTERVAL:
        return Estimate(mean=values.mean(), interval=None)
    chance = np.random.default_rng(0)
    means = [chance.choice(values, len(values)).mean() for _ in range(_RESAMPLES)]
    low, high = np.percentile(means, [2.5, 97.5])
    return Estimate(mean=values.mean(), interval=(low, high))


def _ids(cell: str, known: set[str]) -> set[str]:
    """One id, a JSON list, or ids between commas, semicolons or bars."""
    if cell in known:
        return {cell} - {""}
    try:
        listed = json.loads(cell)
    except (ValueError, RecursionError):
        listed = None
    parts = listed if isinstance(listed, list) else re.split(r"[,;|\n]", cell.strip("[]"))
    return {as_text(part).strip("'\"") for part in parts} - {""}
