"""Each question with its positive and its hard negatives."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import BaseModel

from groundwire.language.terms import terms
from groundwire.training.corpus import Passage
from groundwire.training.questions import Pair, Progress
from groundwire.training.ranking import CANDIDATES, Retriever, Scorer
from groundwire.training.workspace import VERSION

_MINED_PER_NEGATIVE = 3
_NEAR_DUPLICATE = 0.8
_LIKELY_ANSWER = 0.9


class Sample(BaseModel):
    """Passages stand under their titles. `keywords_suffice`: BM25 puts the positive first."""

    version: int = VERSION
    discipline: str
    question: str
    positive: str
    negatives: list[str]
    document: str
    held_out: bool
    keywords_suffice: bool


def mine(
    pairs: Sequence[Pair],
    passages: Sequence[Passage],
    held: set[str],
    base: Scorer,
    negatives: int,
    progress: Progress,
) -> list[Sample]:
    """Training never sees a held-out document, not even as a negative.

    A held-out question keeps all its rivals: letting the base model weed them would flatter it.
    """
    retrievers = {
        held_out: Retriever([p for p in passages if (p.document in held) == held_out])
        for held_out in (False, True)
    }
    samples = []
    for done, (question, positive, held_out) in enumerate(pairs, 1):
        wanted = CANDIDATES - 1 if held_out else _MINED_PER_NEGATIVE * negatives
        found = retrievers[held_out].search(question, 2 * wanted)
        rivals = [each.shown for each in found if not _nearly_same(each.text, positive.text)]
        del rivals[wanted:]
        if not held_out:
            rivals = _hardest(question, positive.shown, rivals, base)[:negatives]
        samples.append(
            Sample(
                discipline=positive.discipline,
                question=question,
                positive=positive.shown,
                negatives=rivals,
                document=positive.document,
                held_out=held_out,
                keywords_suffice=found[:1] == [positive],
            )
        )
        progress("Mining negatives", done, len(pairs))
    return samples


def write_samples(samples: Iterable[Sample], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{sample.model_dump_json()}\n" for sample in samples)


def _nearly_same(one: str, other: str) -> bool:
    first, second = set(terms(one)), set(terms(other))
    return len(first & second) >= _NEAR_DUPLICATE * min(len(first), len(second))


def _hardest(question: str, positive: str, rivals: list[str], base: Scorer) -> list[str]:
    """Best first, without those that the base is sure of and likes as much as the positive."""
    own, *scores = base.scores(question, [positive, *rivals])
    ranked = sorted(zip(scores, rivals, strict=True), reverse=True)
    return [text for score, text in ranked if score < max(own, _LIKELY_ANSWER)]
