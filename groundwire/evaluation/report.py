"""Grading each answer, and the figures over all of them."""

from collections.abc import Iterable, Mapping, Sequence
from math import sqrt
from pathlib import Path
from statistics import NormalDist, fmean, median
from typing import Literal

from pydantic import BaseModel, Field

from groundwire.accounting import Usage
from groundwire.evaluation.cases import Case
from groundwire.evaluation.coverage import Point, coverage
from groundwire.evaluation.fields import FieldScore, score_fields
from groundwire.evaluation.matching import (
    CLOSE,
    holds,
    is_exact,
    is_verdict,
    stands_in,
    stated,
    word_f1,
)
from groundwire.tables.answers import without_quotes
from groundwire.tables.fields import Fields
from groundwire.tables.progress import Outcome
from groundwire.tables.runner import count_warnings

_Z = NormalDist().inv_cdf(0.975)


class Share(BaseModel):
    """`count` out of `total`, with Wilson's 95% interval."""

    count: int
    total: int
    share: float
    low: float
    high: float

    @classmethod
    def of(cls, marks: Iterable[bool]) -> "Share":
        marks = list(marks)
        count, total = sum(marks), len(marks)
        centre = (count + _Z**2 / 2) / (total + _Z**2)
        margin = _Z * sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
        low, high = max(0, centre - margin), min(1, centre + margin)
        return cls(count=count, total=total, share=count / total, low=low, high=high)


class Graded(BaseModel):
    """One question. A mark is None where it does not apply."""

    id: str
    question: str
    answers: list[str]
    status: Literal["answered", "no_evidence", "failed"]
    answer: str | None = None
    error: str | None = None
    right: bool = False
    exact: bool = False
    f1: float = 0
    confidence: float | None = Field(default=None, description="Of its least sure value")
    fields: dict[str, FieldScore] = {}
    quotes: list[str] = []
    quotes_verbatim: bool | None = None
    quotes_hold_answer: bool | None = None
    shown: list[str] = Field(
        default=[], description="The ids of the passages that reached the model"
    )
    recall: float | None = None
    seconds: float

    @property
    def close(self) -> bool:
        return self.right or (self.f1 >= CLOSE and not self.fields)


class Report(BaseModel):
    """A figure is None where no question bears on it."""

    accuracy: Share = Field(description="Of all questions: an abstention or a failure is wrong")
    accuracy_when_answered: Share | None
    exact_match: Share
    f1: float
    close: Share = Field(description="Of all questions: right, or with an F1 of 0.5")
    close_when_answered: Share | None
    coverage: list[Point] = Field(description="The share that is close, by min_confidence")
    fields: dict[str, FieldScore] = Field(description="Where the gold answers are objects")
    all_fields: FieldScore | None
    abstained: Share
    failed: Share
    quotes_verbatim: Share | None = Field(description="Of the answers that quote a corpus")
    quotes_hold_answer: Share | None
    recall: float | None = Field(description="Mean share of relevant passages shown to the model")
    all_relevant_found: Share | None
    median_answer_length: float | None = Field(description="In characters")
    median_seconds: float
    usage: Usage = Field(description="Summed over all questions, failed tries included")
    warnings: dict[str, int]
    resumed: int = Field(description="Questions whose result came from an earlier run")
    progress_file: Path
    questions: list[Graded]


def grade(
    case: Case,
    outcome: Outcome,
    fields: Fields,
    ids: Mapping[str, str],
    texts: Mapping[str, str] | None,
    hidden: bool,
) -> Graded:
    """`ids` names the passage at each URL; a web page's is its URL. `texts` is a corpus, by id."""
    result = outcome.result
    graded = Graded(
        id=case.id,
        question=case.question,
        answers=case.answers,
        status=result.status if result else "failed",
        error=outcome.error,
        seconds=outcome.seconds,
    )
    output = without_quotes(result, fields) if result else None
    graded.fields = score_fields(output, case.gold or {})
    if result is None:
        return graded
    if result.status == "answered":
        graded.answer = stated(output)
        sure = (claim.confidence for claim in result.claims if not claim.withheld)
        graded.confidence = min((each for each in sure if each is not None), default=None)
        if case.gold:
            whole = FieldScore.total(graded.fields.values())
            graded.f1 = 1 if whole.f1 is None else whole.f1
            graded.right = graded.exact = graded.f1 == 1
        else:
            graded.right = holds(graded.answer, case.answers)
            graded.exact = is_exact(graded.answer, case.answers)
            graded.f1 = word_f1(graded.answer, case.answers)
    if result.citations:
        graded.quotes = [citation.quote for citation in result.citations]
        if texts is not None:
            graded.quotes_verbatim = all(
                stands_in(cited.quote, texts.get(ids.get(cited.url, ""), ""))
                for cited in result.citations
            )
        # No source spells out a yes or a no, or a whole object.
        if not (case.gold or all(map(is_verdict, case.answers))):
            graded.quotes_hold_answer = any(holds(quote, case.answers) for quote in graded.quotes)
    graded.shown = list(dict.fromkeys(ids.get(one.url, one.url) for one in result.sources))
    if case.relevant and not hidden:
        graded.recall = fmean(passage in graded.shown for passage in set(case.relevant))
    return graded


def summarise(
    graded: list[Graded], outcomes: Sequence[Outcome], resumed: int, progress_file: Path
) -> Report:
    results = [outcome.result for outcome in outcomes if outcome.result]
    recalls = [one.recall for one in graded if one.recall is not None]
    lengths = [len(one.answer) for one in graded if one.answer is not None]
    answered = [one for one in graded if one.status == "answered"]
    fields = {
        name: FieldScore.total(one.fields[name] for one in graded if name in one.fields)
        for name in dict.fromkeys(name for one in graded for name in one.fields)
    }
    return Report(
        accuracy=Share.of(one.right for one in graded),
        accuracy_when_answered=_share(one.right for one in answered),
        exact_match=Share.of(one.exact for one in graded),
        f1=fmean(one.f1 for one in graded),
        close=Share.of(one.close for one in graded),
        close_when_answered=_share(one.close for one in answered),
        coverage=coverage([(one.confidence, one.close) for one in answered], len(graded)),
        fields=fields,
        all_fields=FieldScore.total(fields.values()) if fields else None,
        abstained=Share.of(one.status == "no_evidence" for one in graded),
        failed=Share.of(one.status == "failed" for one in graded),
        quotes_verbatim=_share(one.quotes_verbatim for one in graded),
        quotes_hold_answer=_share(one.quotes_hold_answer for one in graded),
        recall=fmean(recalls) if recalls else None,
        all_relevant_found=_share(recall == 1 for recall in recalls),
        median_answer_length=median(lengths) if lengths else None,
        median_seconds=median(one.seconds for one in graded),
        usage=sum((outcome.spent for outcome in outcomes), Usage()),
        warnings=count_warnings(results),
        resumed=resumed,
        progress_file=progress_file,
        questions=graded,
    )


def _share(marks: Iterable[bool | None]) -> Share | None:
    known = [mark for mark in marks if mark is not None]
    return Share.of(known) if known else None
