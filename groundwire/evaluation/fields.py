"""A typed answer against its gold object, field by field."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pydantic import BaseModel, computed_field

from groundwire.evaluation.matching import same_value


class FieldScore(BaseModel):
    """Counts of values. Each item of a list is one."""

    right: int = 0
    given: int = 0
    expected: int = 0
    absent: int = 0
    """How often the gold object has nothing in the field."""
    filled: int = 0
    """How often it was given a value all the same."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def f1(self) -> float | None:
        return 2 * self.right / (self.given + self.expected) if self.given + self.expected else None

    @classmethod
    def total(cls, scores: Iterable["FieldScore"]) -> "FieldScore":
        counts: Counter[str] = Counter()
        for score in scores:
            counts.update(score.model_dump(exclude={"f1"}))
        return cls(**counts)


def score_fields(output: Any, gold: Mapping[str, Any]) -> dict[str, FieldScore]:
    """For the top-level fields that the gold object has. Nobody has judged the others."""
    given = output if isinstance(output, dict) else {}
    return {name: _score(given.get(name), expected) for name, expected in gold.items()}


def _score(output: Any, gold: Any) -> FieldScore:
    given, expected = list(_leaves(output)), list(_leaves(gold))
    unmatched = defaultdict(list)
    for place, value in expected:
        unmatched[place].append(value)
    right = 0
    for place, value in given:
        if (match := next((e for e in unmatched[place] if same_value(value, e)), None)) is not None:
            unmatched[place].remove(match)
            right += 1
    absent = not expected
    return FieldScore(
        right=right,
        given=len(given),
        expected=len(expected),
        absent=int(absent),
        filled=int(absent and bool(given)),
    )


def _leaves(value: Any, place: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """A list's order does not matter, so its indices are no part of a place."""
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _leaves(part, (*place, key))
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, place)
    elif value not in (None, ""):
        yield place, value
