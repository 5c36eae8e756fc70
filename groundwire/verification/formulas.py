"""A value that no source states: code works it out, and a verifier judges what it is made of."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal

import regex

from groundwire.generation.job import ANSWER
from groundwire.generation.spelling import parse, put, spell, value_at
from groundwire.generation.withholding import ancestry
from groundwire.schemas.claims import Claim
from groundwire.schemas.drafts import Draft
from groundwire.verification.arithmetic import Computed, Operand, computed, refers_to_the_answer
from groundwire.verification.cutting import Assertion

DOUBTED = 0.1
ON_A_PART = "It rests on a part of the documents, and the rest may change it."

# Those that turn one unit into another, or count an average's terms, need no source.
_CONSTANTS = {*range(13), 24, 52, 60, 360, 365, *(10**power for power in range(2, 13))}
_OF_ALL = regex.compile(r"\b(?:sum|count|mean|min|max)\(")
_FIGURE = regex.compile(r"\d+(?:[.,]\d+)*")
_SHOWN_DIGITS = 12


def with_totals(draft: Draft) -> Draft:
    """With code's own value wherever a formula goes over the answer's lists."""
    formulas = {
        at: note["formula"] for at, note in draft.get("notes", {}).items() if "formula" in note
    }
    totals = {at: formula for at, formula in formulas.items() if refers_to_the_answer(formula)}
    if draft["fault"] or not totals:
        return draft
    reply, answer = parse(draft["text"]), json.loads(draft["text"], parse_float=Decimal)["answer"]
    for at, formula in totals.items():
        with suppress(LookupError, TypeError, ValueError):  # The model has named no value.
            if total := computed(formula, answer):
                at += "/value" * isinstance(value_at(reply, at), dict)
                figure = spelled(total.value)
                put(reply, at, figure if isinstance(value_at(reply, at), str) else parse(figure))
    return {**draft, "text": spell(reply)}


def formula_at(path: str, draft: Draft) -> str | None:
    notes = (draft.get("notes", {}).get(ANSWER + path + end, {}) for end in ("", "/value"))
    return next((note["formula"] for note in notes if "formula" in note), None)


def as_meant(work: Computed, assertion: Assertion) -> Computed | None:
    """None if it does not give the value. A share may be meant in per cent."""
    if _gives(work.value, assertion):
        return work
    if isinstance(work.value, Decimal) and {"/", "%"} & set(work.expression):
        scaled = work._replace(expression=f"({work.expression}) * 100", value=work.value * 100)
        return scaled if _gives(scaled.value, assertion) else None
    return None


def miscalculated(work: Computed, assertion: Assertion) -> Claim:
    reason = f"{work.expression[:200]} is {spelled(work.value)}."
    return assertion.judged(DOUBTED, [], reason).model_copy(update={"formula": work.expression})


def sourced(operands: Sequence[Operand]) -> list[str | float]:
    """Those that a source must have, as an answer would hold them."""
    needed = (each for each in dict.fromkeys(operands) if each not in _CONSTANTS)
    return [float(each) if isinstance(each, Decimal) else str(each) for each in needed]


def resting_on(claim: Claim, work: Computed, others: Sequence[Claim], is_all_read: bool) -> Claim:
    """A total is no better than its terms, nor than the reading that gathered them."""
    paths = set(work.paths)
    terms = [each for each in others if paths.intersection(ancestry(each.path))] if paths else []
    changes: dict[str, object] = {"formula": work.expression}
    against = None
    if any(each.verdict != "supported" or each.withheld for each in terms):
        against = "Some of the values that it is made of are not supported."
    elif not is_all_read and _OF_ALL.search(work.expression):
        against = ON_A_PART
    if against and claim.verdict == "supported":
        changes |= {"verdict": "unsupported", "confidence": DOUBTED, "reason": against}
    elif terms:
        cited = (each.citations[0] for each in terms if each.citations)
        changes["citations"] = [each.model_copy(update={"path": claim.path}) for each in cited]
    return claim.model_copy(update=changes)


def _gives(result: Decimal | date, assertion: Assertion) -> bool:
    """To the precision in which the value is written."""
    said = str(assertion.value)
    if isinstance(result, date):
        return said.startswith(result.isoformat()) or (assertion.prose and str(result.year) in said)
    with suppress(ArithmeticError):
        return _rounds_to(result, Decimal(said))
    # In a sentence the sign is a word, and either mark may be the decimal one.
    figures = _FIGURE.findall(said)
    spellings = [f.replace(",", "") for f in figures] + [
        f.replace(".", "").replace(",", ".") for f in figures
    ]
    return any(
        _rounds_to(abs(result) / 1000**power, Decimal(each))
        for each in spellings
        if each.count(".") < 2
        for power in range(4)
    )


def _rounds_to(result: Decimal, value: Decimal) -> bool:
    last_place = min(int(value.as_tuple().exponent), 0)
    return abs(result - value) <= max(Decimal(5).scaleb(last_place - 1), abs(value).scaleb(-9))


def spelled(value: Decimal | date) -> str:
    if isinstance(value, date):
        return value.isoformat()
    is_endless = len(value.as_tuple().digits) > 2 * _SHOWN_DIGITS
    return f"{Decimal(f'{value:.{_SHOWN_DIGITS}g}') if is_endless else value:f}"
