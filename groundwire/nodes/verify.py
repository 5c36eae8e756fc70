"""Checks each value of a valid try against the sources, and keeps the best answer so far."""

import json
from collections.abc import Sequence
from typing import Any

from groundwire.accounting import Fault
from groundwire.claims.cutting import Assertion
from groundwire.claims.revision import assertions_in, revise
from groundwire.claims.verifier import judge_claims
from groundwire.claims.withholding import kind_of
from groundwire.generation.building import Rejected
from groundwire.generation.job import Job
from groundwire.run import Run
from groundwire.runtime.events import step, warn
from groundwire.schemas.claims import Claim
from groundwire.schemas.drafts import Draft, failed_tries
from groundwire.schemas.state import Checked, State, Update

_MOST_NAMED = 20


async def verify(state: State, run: Run) -> Update:
    *earlier, draft = state["drafts"]
    job, failed = run.job(state), failed_tries(earlier)
    assertions = await assertions_in(draft, job, None if run.extracting else state["asked"])
    claims = await _judged(assertions, state, run)
    checked, output = await _checked(draft, claims, state, job)
    best = _better(checked, state["checked"])
    update = {"checked": best, "output": output if best["draft"] is checked["draft"] else None}

    refuted = [claim for claim in claims if claim.withheld and claim.confidence is not None]
    if refuted and run.writer.reconsiders and len(failed) < run.settings.retries:
        draft, _ = await job.accept({**draft, "fault": _fault(refuted, draft)}, failed)
        update |= {"outcome": "faulty", "drafts": [*earlier, draft]}
    elif any(each["withheld"] and each["confidence"] is not None for each in best["claims"]):
        read = [source["text"] for source in state["sources"]]
        update |= {"outcome": "unanswered", "exhausted": [*state["exhausted"], *read]}
    return update | {"missing": _described(refuted, assertions) or state["missing"]}


async def _judged(assertions: Sequence[Assertion], state: State, run: Run) -> list[Claim]:
    sources, least = state["sources"], run.settings.min_confidence
    if run.verifier and sources and assertions:
        step("Checking each value against the sources")
    claims = await judge_claims(run.verifier, assertions, sources, run.usage, least)
    # A verifier that fails this time must not let in what it refuted the last time.
    refuted = {
        (kind_of(each["path"]), json.dumps(each["value"])): {**each, "citations": []}
        for each in (state["checked"]["claims"] if state["checked"] else ())
        if each["withheld"] and each["verdict"] == "unsupported"
    }
    return [
        Claim(**before | {"path": claim.path}) if before and claim.confidence is None else claim
        for claim in claims
        for before in [refuted.get((kind_of(claim.path), json.dumps(claim.value)))]
    ]


async def _checked(
    draft: Draft, claims: Sequence[Claim], state: State, job: Job
) -> tuple[Checked, Any]:
    """What is left of the try, and its object."""
    revised, claims = revise(draft, claims, job)
    output = state.get("output")
    whole = not any(claim.withheld for claim in claims) and not draft.get("misquoted")
    if revised and not (whole and revised["quotes"][: len(draft["quotes"])] == draft["quotes"]):
        try:
            output = await job.build(revised)
        except Rejected as rejection:
            expected = rejection.details["expected"]
            warn(f"Without its withheld values the answer is invalid: {expected}")
            revised = None
    dumped = [claim.model_dump(mode="json") for claim in claims]
    return Checked(draft=revised, claims=dumped, sources=state["sources"]), revised and output


def _better(new: Checked, old: Checked | None) -> Checked:
    """The one that gives more. It still tells what was withheld before and is now just absent."""

    def worth(checked: Checked) -> tuple[bool, int, int]:
        kept = [claim["verdict"] for claim in checked["claims"] if not claim["withheld"]]
        return checked["draft"] is not None, kept.count("supported"), len(kept)

    if old is None or worth(new) < worth(old):
        return old or new
    paths = {claim["path"] for claim in new["claims"]}
    absent = [each for each in old["claims"] if each["withheld"] and each["path"] not in paths]
    if new["sources"] != old["sources"]:
        absent = [{**claim, "citations": []} for claim in absent]
    return {**new, "claims": [*new["claims"], *absent]}


def _fault(refuted: Sequence[Claim], draft: Draft) -> dict[str, Any]:
    reasons = " ".join(
        f"{claim.path or 'The answer'} was {json.dumps(claim.value, ensure_ascii=False)[:200]}: "
        f"{claim.reason}"
        for claim in refuted[:_MOST_NAMED]
    )
    expected = f"only values that the sources state, and null for the rest. {reasons}"
    offset = max(draft["bytes"] - 1, 0)
    return Fault(
        offset=offset, path=refuted[0].path, kind="unsupported", expected=expected
    ).model_dump()


def _described(refuted: Sequence[Claim], assertions: Sequence[Assertion]) -> list[str]:
    """What a further search should look for."""
    paths = {claim.path for claim in refuted}
    wanted = (
        " ".join(filter(None, (each.subject, *each.fields, each.description)))
        for each in assertions
        if each.path in paths
    )
    return list(filter(None, dict.fromkeys(wanted)))[:_MOST_NAMED]
