"""From the chat model's verdict on a case to a claim for each value. Code has the last word."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import regex

from groundwire.fields import in_words
from groundwire.schemas.claims import Claim, Rival
from groundwire.verification.absence import absent_figure, absent_name
from groundwire.verification.agreement import agree
from groundwire.verification.cases import Case, Docket
from groundwire.verification.chat_task import column_of, is_listed
from groundwire.verification.cutting import Assertion
from groundwire.verification.disputes import OUTDATED
from groundwire.verification.evidence import Line
from groundwire.verification.formulas import DOUBTED
from groundwire.verification.wording import is_own_view

# A chat model's own figure for its confidence means little, so each verdict has a fixed one.
VERDICTS: dict[str, tuple[float | None, str | None]] = {
    "stated": (0.95, None),
    "derived": (0.8, None),
    "contradicted": (0.02, "The sources say otherwise."),
    "misplaced": (DOUBTED, "The sources have this, but do not give it as the answer."),
    "absent": (DOUBTED, "The sources do not say this."),
    "outdated": (DOUBTED, f"{OUTDATED}."),
    "uncheckable": (None, "It is a summary or an opinion."),
}
_WORDS_OR_A_DAY = regex.compile(r"^\D+$|^\d{4}-\d\d-\d\d$")
_ARE_EDGES = regex.compile(r"[\s(](?:[.,;:)]?(?:\s|$))")
_NO_FORMULA = "If it was worked out, it needs its expression."


def ruled(
    case: Case, reply: Mapping[str, Any], shown: Sequence[Line], docket: Docket
) -> Iterator[Claim]:
    named = [shown[int(n) - 1] for n in dict.fromkeys(reply["lines"]) if n <= len(shown)]
    columns = {column_of(each) for each in case.row}
    at_fault = columns.intersection(map(in_words, reply.get("columns") or ())) or columns
    # Of lines that say the same, a model names any one.
    is_own = not named or not {line.text for line in named}.isdisjoint(e.text for e in case.own)
    for row, own in [(case.row, case.own if is_own else []), *case.equals]:
        for each in row:
            verdict = reply["verdict"] if column_of(each) in at_fault else "stated"
            lines = named
            if is_listed(row) and (own or named):
                lines = docket.placer.among(each.value, own or named) or (own or named)[:1]
            claim = _claim(each, verdict, lines, case, docket)
            said = () if is_listed(row) else reply.get("rivals") or ()
            rivals = [found for one in said for found in _rival(each, one, shown, docket)]
            yield claim.model_copy(update={"rivals": rivals}) if rivals else claim


def _rival(
    assertion: Assertion, said: Mapping[str, Any], shown: Sequence[Line], docket: Docket
) -> Iterator[Rival]:
    """Unless code can see that no source has it, or it is the same value."""
    other = replace(assertion, value=said["value"], located=(), quote="")
    lines = [shown[int(n) - 1] for n in dict.fromkeys(said["lines"]) if n <= len(shown)]
    absent = absent_figure(other, lines, docket.index) or absent_name(other, lines, docket.index)
    if lines and not absent and not agree(other.value, assertion.value):
        yield Rival(
            value=other.value, citations=[docket.index.evidence.cite(e, other) for e in lines]
        )


def _claim(
    assertion: Assertion, verdict: str, lines: Sequence[Line], case: Case, docket: Docket
) -> Claim:
    confidence, reason = VERDICTS[verdict]
    if assertion.formula and not reason:
        return _computed(assertion, [*lines, *case.own], docket)
    if confidence is None or not reason:
        lines = lines or docket.placer.among(assertion.value, case.own)[:1]
        is_copied = _is_copied(assertion.value, lines)
        absent = None if is_copied else absent_name(assertion, lines, docket.index)
        # Nothing stands against a rating of the writer's own.
        if not (absent or is_copied) and not (confidence is None and is_own_view(assertion)):
            absent = absent_figure(assertion, lines, docket.index)
            absent = f"{absent} {_NO_FORMULA}" if absent and verdict == "derived" else absent
        if absent:
            confidence, reason = DOUBTED, absent
        elif confidence is None:
            return assertion.unchecked(reason)
        elif not lines:
            confidence, reason = DOUBTED, "The verifier named no evidence for it."
    citations = [docket.index.evidence.cite(line, assertion) for line in lines]
    return assertion.judged(confidence, citations, reason)


def _is_copied(value: Any, lines: Sequence[Line]) -> bool:
    """Text that a line has letter for letter needs no search for another spelling."""
    if not isinstance(value, str) or not _WORDS_OR_A_DAY.search(value):
        return False
    parts = (line.text.partition(value) for line in lines)
    return any(
        found and _ARE_EDGES.match(f" {before}"[-1] + after[:2]) for before, found, after in parts
    )


def _computed(assertion: Assertion, lines: Sequence[Line], docket: Docket) -> Claim:
    """It is cited to its operands, each of which a source must have."""
    citations = []
    for value, held in zip(assertion.operands, docket.operand_lines(assertion, lines), strict=True):
        operand = Assertion(assertion.path, value)
        near = held[:1] or lines
        # An expression spells a sign apart from its figure, and the verifier has judged that.
        signed = (
            [operand, replace(operand, value=-value)] if isinstance(value, float) else [operand]
        )
        reasons = [absent_figure(each, near, docket.index) for each in signed]
        if absent := (all(reasons) and reasons[0]) or absent_name(operand, near, docket.index):
            return assertion.judged(DOUBTED, [], absent)
        citations += [docket.index.evidence.cite(line, operand) for line in near[:1]]
    citations = citations or [docket.index.evidence.cite(e, assertion) for e in lines[:3]]
    if not citations:
        return assertion.judged(DOUBTED, [], "The verifier named no evidence for it.")
    distinct = {(each.source, each.start, each.end): each for each in citations}
    return assertion.judged(VERDICTS["derived"][0] or 0, list(distinct.values()), None)
