"""Whether two questions ask the same thing.

No distance between vectors settles that: Paris to Rome and Rome to Paris are all but one point. So
code compares what models are blind to: names, numbers, times, and which word stands where. The
rest must be the same words, or else each question must entail the other.
"""

import math
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise

from groundwire.cache.parsed_question import ParsedQuestion, read
from groundwire.cache.words import wording
from groundwire.errors import ModelError
from groundwire.models.embedder import open_embedder
from groundwire.models.entailment import Entailment
from groundwire.runtime.events import warn
from groundwire.schemas.settings import DEFAULT_EMBEDDER

_LEAST_SIMILARITY, _LEAST_FOR_SAME_WORDS = 0.75, 0.85
_LEAST_ENTAILMENT = 0.01
# A cosine must reach this, less what entailment and length earn, and more for what shared words
# explain. Fitted by logistic regression to pairs of Quora questions.
_BAR, _PER_LOG_ODDS, _PER_LOG_WORDS, _PER_SHARED = 0.946, 0.0073, 0.088, 0.187
# In a longer text, the entailment model does not notice that a moved phrase has changed its role.
_MOST_WORDS_WITH_A_MOVE = 8
# The models would not see the end of a long text, so it has to be repeated exactly.
_MOST_CHARACTERS = 600


def same_question(one: str, other: str, similarity: float, *, by_entailment: bool = False) -> bool:
    """`similarity` is the cosine of their vectors."""
    if similarity < _LEAST_SIMILARITY:
        return False
    if wording(one) == wording(other):
        return True
    if not _may_be_the_same(one, other, similarity):
        return False
    a, b = read(one), read(other)
    if a.content == b.content and similarity >= _LEAST_FOR_SAME_WORDS:
        return True
    words = len(a.content | b.content)
    if _is_rearranged(a, b) or not (by_entailment and (a.english or b.english)):
        return False
    bar = _BAR - _PER_LOG_WORDS * math.log(words) + _PER_SHARED * len(a.content & b.content) / words
    try:
        return _entail_each_other(one, other, bar)
    except ModelError as error:
        warn(f"The cache knows a question only by its own words. {error}")
        return False


def worth_asking(one: str, other: str, similarity: float) -> bool:
    """Whether a chat model's word may settle it. Its yes never outweighs what code can see."""
    return _may_be_the_same(one, other, similarity) and not _is_rearranged(read(one), read(other))


def _may_be_the_same(one: str, other: str, similarity: float) -> bool:
    if similarity < _LEAST_SIMILARITY or max(len(one), len(other)) > _MOST_CHARACTERS:
        return False
    a, b = read(one), read(other)
    return bool(a.content & b.content) and _compatible(a, b)


def _is_rearranged(a: ParsedQuestion, b: ParsedQuestion) -> bool:
    return len(a.content | b.content) > _MOST_WORDS_WITH_A_MOVE and _moves(a, b) > 0


def _compatible(a: ParsedQuestion, b: ParsedQuestion) -> bool:
    return (
        a.names.keys() <= set(b.stems)
        and b.names.keys() <= set(a.stems)
        and _agree(a.names, b.names)
        and a.figures == b.figures
        and _agree(a.traits, b.traits)
        and not _trade_places(a, b)
    )


def _agree(one: Mapping[str, object], other: Mapping[str, object]) -> bool:
    return all(one[key] == other[key] for key in one.keys() & other.keys())


def _trade_places(a: ParsedQuestion, b: ParsedQuestion) -> bool:
    """One phrase may move. But two words may not swap, side by side or around a third."""
    bound = a.content.intersection(a.placed) - {"not"}
    pairs_a, pairs_b = set(pairwise(a.stems)), set(pairwise(b.stems))
    swapped = any({x, y} <= bound and (y, x) in pairs_b for x, y in pairs_a - pairs_b)
    return swapped or _moves(a, b) > 1


def _moves(a: ParsedQuestion, b: ParsedQuestion) -> int:
    places = _places(b.placed)
    order = [places[key] for key in _places(a.placed) if key in places]
    return sum(x > y for x, y in pairwise(order))


def _places(stems: list[str]) -> dict[tuple[str, int], int]:
    """Where the first, second, ... occurrence of each word stands."""
    return {(stem, stems[:place].count(stem)): place for place, stem in enumerate(stems)}


@lru_cache(maxsize=1024)  # Storing asks again what the look-up asked.
def _entail_each_other(one: str, other: str, bar: float) -> bool:
    """By the embedder that the bar was fitted with, whatever the cache's is."""
    first, second = (open_embedder(DEFAULT_EMBEDDER).embed([text])[0] for text in (one, other))
    if (cosine := float(first @ second)) < _LEAST_SIMILARITY:
        return False
    chance = min(each.entailment for each in Entailment().infer([(one, other), (other, one)]))
    if chance < _LEAST_ENTAILMENT:
        return False
    odds = chance / max(1 - chance, 1e-4)
    return cosine >= bar - _PER_LOG_ODDS * math.log(odds)
