"""Checks each value of a valid try against the sources, and keeps the best answer so far.

A value that is refuted makes the try faulty, if the writer can mend it, and else the sources count
as read in vain.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, cast

from groundwire.errors import BudgetError
from groundwire.generation.building import Rejected
from groundwire.generation.job import Job
from groundwire.models.entailment import verifies_locally
from groundwire.run import Run, raise_or_settle
from groundwire.runtime.events import step, warn
from groundwire.runtime.threads import in_thread, stoppably
from groundwire.schemas.claims import Claim
from groundwire.schemas.drafts import Draft, failed_tries
from groundwire.schemas.state import Checked, Ranked, State, Update, is_all_read, read_in_vain
from groundwire.verification.cutting import Assertion
from groundwire.verification.disputes import OUTDATED, Court
from groundwire.verification.evidence import Sources
from groundwire.verification.noted import claims_of, refusals_in
from groundwire.verification.pictures import allowing_for_pictures
from groundwire.verification.revision import assertions_in, revise, with_winners
from groundwire.verification.tries import (
    better_of,
    faulted,
    gaps_in,
    is_mendable,
    to_search_for,
    with_earlier_refutations,
)
from groundwire.verification.verifier import judge_claims, ruled


async def verify(state: State, run: Run) -> Update:
    *earlier, written = state["drafts"]
    job, failed, read = run.job(state), failed_tries(earlier), run.as_read(state)
    assertions = await assertions_in(written, job, None if run.extracting else read["asked"])
    if run.verifier and state["sources"] and assertions:
        step("Checking each value against the sources")
    timing = run.timing(state)
    try:
        judge = partial(_judged, read=read["sources"], state=state, run=run)
        claims = await claims_of(written, assertions, job, judge, is_all_read(state))
    except BudgetError as error:
        return raise_or_settle(state, error)
    claims = allowing_for_pictures(claims, assertions, state["sources"])
    draft, claims = await in_thread(with_winners, written, claims, assertions, job)
    claims = [ruled(claim, run.settings.min_confidence) for claim in claims]
    claims = with_earlier_refutations(claims, state["checked"])
    # An unchecked value may be withheld too, but no further try would mend that.
    refuted = [claim for claim in claims if claim.withheld and claim.confidence is not None]

    built = state.get("output") if draft is written else None
    checked, output = await _without_withheld(draft, claims, built, job)
    best = better_of(checked, state["checked"])
    gaps = gaps_in(best, run.target) if run.looks_further(state) else []
    is_stale = timing.oldest and any((e.reason or "").startswith(OUTDATED) for e in refuted)
    update = {
        "checked": best,
        # If an earlier try is still the best, `resolve` builds its object again.
        "output": output if best["draft"] is checked["draft"] else None,
        "missing": list(dict.fromkeys([*to_search_for(refuted, assertions), *gaps])),
        "since": str(timing.oldest) if is_stale else state["since"],
    }
    anew = list(filter(partial(is_mendable, draft), refuted))
    if anew and run.writer.reconsiders and len(failed) < run.settings.retries:
        # `accept` counts the try as dropped, and tells the listeners.
        dropped, _ = await job.accept(faulted(draft, claims, anew), failed)
        return update | {"outcome": "faulty", "drafts": [*earlier, dropped]}
    if gaps or any(e["withheld"] and e["confidence"] is not None for e in best["claims"]):
        return update | read_in_vain(state) | {"missing": update["missing"] or state["missing"]}
    return update | {"outcome": "answered"}


async def _judged(
    assertions: Sequence[Assertion], read: Sources, state: State, run: Run
) -> list[Claim]:
    """Each against its own evidence, and then against time and the other sources."""
    sources = state["sources"]
    claims = await judge_claims(run.verifier, assertions, read, run.usage, 0)
    if run.verifier and verifies_locally(run.settings):
        from groundwire.extraction.reader.rivals import with_rivals

        found = [snippet for each in state["found"] for snippet in each["snippets"]]
        claims = await with_rivals(claims, assertions, sources, found)
    court = Court(sources, run.timing(state))
    return await in_thread(lambda: list(map(court.ruling, stoppably(claims), assertions)))


async def _without_withheld(
    draft: Draft, claims: Sequence[Claim], built: Any, job: Job
) -> tuple[Checked, Any]:
    """What is left of the try, and its object: that of `validate`, unless something changed."""
    revised, claims = await in_thread(revise, draft, claims, job)
    output = built if revised else None
    if revised and (
        built is None
        or any(claim.withheld for claim in claims)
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
    return Checked(draft=revised, claims=dumped, sources=cast(list[Ranked], job.sources)), output
