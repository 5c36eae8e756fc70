"""Checks each value of a valid try against the sources, and keeps the best answer so far.

A value that is refuted makes the try faulty, if the writer can mend it, and else the sources count
as read in vain.
"""

from collections.abc import Sequence
from typing import Any

from groundwire.errors import BudgetError
from groundwire.generation.building import Rejected
from groundwire.generation.job import ANSWER, Job
from groundwire.run import Run, raise_or_settle
from groundwire.runtime.events import step, warn
from groundwire.runtime.threads import in_thread
from groundwire.schemas.claims import Claim
from groundwire.schemas.drafts import Draft, failed_tries
from groundwire.schemas.state import Checked, State, Update, is_all_read, read_in_vain
from groundwire.verification.cutting import Assertion
from groundwire.verification.noted import claims_of, refusals_in
from groundwire.verification.revision import assertions_in, revise
from groundwire.verification.tries import (
    better_of,
    faulted,
    to_search_for,
    with_earlier_refutations,
)
from groundwire.verification.verifier import judge_claims, ruled


async def verify(state: State, run: Run) -> Update:
    *earlier, draft = state["drafts"]
    job, failed, sources = run.job(state), failed_tries(earlier), state["sources"]
    assertions = await assertions_in(draft, job, None if run.extracting else state["asked"])
    if run.verifier and sources and assertions:
        step("Checking each value against the sources")
    least = run.settings.min_confidence

    async def judge(some: Sequence[Assertion]) -> list[Claim]:
        return await judge_claims(run.verifier, some, sources, run.usage, least)

    try:
        claims = await claims_of(draft, assertions, job, judge, is_all_read(state))
    except BudgetError as error:
        return raise_or_settle(state, error)
    claims = [ruled(claim, least) for claim in claims]
    claims = with_earlier_refutations(claims, state["checked"])
    # An unchecked value may be withheld too, but no further try would mend that.
    refuted = [claim for claim in claims if claim.withheld and claim.confidence is not None]

    checked, output = await _without_withheld(draft, claims, state, job)
    best = better_of(checked, state["checked"])
    update = {
        "checked": best,
        # If an earlier try is still the best, `resolve` builds its object again.
        "output": output if best["draft"] is checked["draft"] else None,
        "missing": to_search_for(refuted, assertions) or state["missing"],
    }
    notes = draft.get("notes", {})
    anew = [claim for claim in refuted if "claim" not in notes.get(ANSWER + claim.path, {})]
    if anew and run.writer.reconsiders and len(failed) < run.settings.retries:
        # `accept` counts the try as dropped, and tells the listeners.
        dropped, _ = await job.accept(faulted(draft, claims, anew), failed)
        return update | {"outcome": "faulty", "drafts": [*earlier, dropped]}
    if any(each["withheld"] and each["confidence"] is not None for each in best["claims"]):
        return update | read_in_vain(state)
    return update | {"outcome": "answered"}


async def _without_withheld(
    draft: Draft, claims: Sequence[Claim], state: State, job: Job
) -> tuple[Checked, Any]:
    """What is left of the try, and its object: that of `validate`, unless something changed."""
    revised, claims = await in_thread(revise, draft, claims, job)
    output = state.get("output") if revised else None
    if revised and (
        any(claim.withheld for claim in claims)
        or draft.get("misquoted")
        or revised["quotes"][: len(draft["quotes"])] != draft["quotes"]
    ):
        try:
            output = await job.build(revised)
        except Rejected as rejection:
            expected = rejection.details["expected"]
            warn(f"Without its withheld values the answer is invalid: {expected}")
            revised = output = None
    dumped = [claim.model_dump(mode="json") for claim in (*claims, *refusals_in(draft))]
    return Checked(draft=revised, claims=dumped, sources=state["sources"]), output
