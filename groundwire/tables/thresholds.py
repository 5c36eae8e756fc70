"""A stored answer under another `min_confidence`. Its claims suffice, so nothing is asked."""

from typing import Any

from groundwire.schemas.claims import Claim
from groundwire.schemas.results import Result
from groundwire.tables.answers import cells_from, cells_of, is_an_answer
from groundwire.tables.fields import Fields, Steps
from groundwire.verification.verifier import ruled


def refiltered(result: Result[Any], was: float, now: float, fields: Fields) -> Result[Any]:
    """`was` is the bound under which it was answered. What another cause withholds stays so."""

    def is_below(claim: Claim, least: float) -> bool:
        if claim.verdict == "disputed":
            return least > 0
        return ruled(claim.model_copy(update={"withheld": False}), least).withheld

    def holder(claim: Claim) -> Steps:
        return fields.steps(claim.path)[:-1]

    if was == now:
        return result
    # An item of a list goes with a value that it cannot stand without, and comes back with it.
    freed = {holder(claim) for claim in result.claims if claim.withheld and is_below(claim, was)}
    freed -= {holder(claim) for claim in result.claims if is_below(claim, now)}
    freed = {steps for steps in freed if steps and not fields.at(steps).item}

    def again(claim: Claim) -> Claim:
        is_freed = is_below(claim, was) or holder(claim) in freed
        if claim.verdict == "disputed":
            return claim.model_copy(update={"withheld": now > 0})
        if claim.withheld and claim.value is not None and is_freed and not is_below(claim, now):
            reason = None if claim.verdict == "supported" else claim.reason
            return claim.model_copy(update={"withheld": False, "reason": reason})
        return claim if claim.withheld else ruled(claim, now)

    claims = list(map(again, result.claims))
    pairs = zip(result.claims, claims, strict=True)
    changed = {str(fields.steps(a.path)[0]) for a, b in pairs if a.withheld != b.withheld}
    if not changed:
        return result
    kept = [claim for claim in claims if not claim.withheld]
    made = cells_from(claims, fields)
    cells = cells_of(result, fields) | {key: made.get(key) for key in changed}
    answered = is_an_answer(cells, fields)
    return result.model_copy(
        update={
            "output": cells if fields.names else next(iter(cells.values())),
            "claims": claims,
            "citations": [each for claim in kept for each in claim.citations],
            "status": "answered" if answered else "no_evidence",
            "reason": None if answered else "withheld",
        }
    )
