"""What the check of one try means for the next: the best so far, and what to do better."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from groundwire.accounting import Fault
from groundwire.fields import Field
from groundwire.generation.job import ANSWER
from groundwire.generation.target import Target
from groundwire.generation.withholding import kind_of
from groundwire.schemas.claims import Claim
from groundwire.schemas.drafts import Draft, Note, with_notes
from groundwire.schemas.state import Checked
from groundwire.verification.cutting import Assertion
from groundwire.verification.disputes import OUTDATED

_MOST_NAMED = 20


def with_earlier_refutations(claims: Sequence[Claim], earlier: Checked | None) -> list[Claim]:
    """What the verifier refuted the last time must not come in as unchecked this time."""
    refuted = {
        (kind_of(each["path"]), json.dumps(each["value"])): {**each, "citations": []}
        for each in (earlier["claims"] if earlier else ())
        if each["withheld"] and each["verdict"] == "unsupported"
    }

    def recalled(claim: Claim) -> Claim:
        before = refuted.get((kind_of(claim.path), json.dumps(claim.value)))
        return Claim(**before | {"path": claim.path}) if before else claim

    return [recalled(claim) if claim.confidence is None else claim for claim in claims]


def better_of(new: Checked, old: Checked | None) -> Checked:
    """The one that gives more. It still tells what was withheld before and is now just absent."""

    def worth(checked: Checked) -> tuple[bool, int, int]:
        kept = [claim["verdict"] for claim in checked["claims"] if not claim["withheld"]]
        return checked["draft"] is not None, kept.count("supported"), len(kept)

    # With nothing to give either way, a dispute tells more than a refusal.
    is_emptier = old and not new["draft"] and _has_rivals(old) and not _has_rivals(new)
    if old is None or is_emptier or worth(new) < worth(old):
        return old or new
    paths = {claim["path"] for claim in new["claims"]}
    absent = [each for each in old["claims"] if each["withheld"] and each["path"] not in paths]
    if new["sources"] != old["sources"]:
        absent = [{**claim, "citations": [], "rivals": []} for claim in absent]
    return {**new, "claims": [*new["claims"], *absent]}


def _has_rivals(checked: Checked) -> bool:
    return any(claim.get("rivals") for claim in checked["claims"])


def faulted(draft: Draft, claims: Sequence[Claim], refuted: Sequence[Claim]) -> Draft:
    """With each verdict noted, so that a value which stands is not judged again. A total is, as
    its terms may change."""
    judged = (claim for claim in claims if not claim.formula)
    notes = {ANSWER + claim.path: Note(claim=claim.model_dump(mode="json")) for claim in judged}
    faults = {ANSWER + claim.path: Note(fault=claim.reason or "") for claim in refuted}
    return {**with_notes(with_notes(draft, notes), faults), "fault": _fault_for(refuted, draft)}


def _fault_for(refuted: Sequence[Claim], draft: Draft) -> dict[str, Any]:
    """What the writer is told."""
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


def to_search_for(refuted: Sequence[Claim], assertions: Sequence[Assertion]) -> list[str]:
    paths = {claim.path for claim in refuted}
    wanted = (
        " ".join(filter(None, (each.subject, *each.fields, each.description)))
        for each in assertions
        if each.path in paths
    )
    return list(filter(None, dict.fromkeys(wanted)))[:_MOST_NAMED]


def gaps_in(checked: Checked, target: Target | None) -> list[str]:
    """The null fields, each with its item's name. Outside a list, one with a default is let be."""
    if not (target and checked["draft"]):
        return []

    def gaps(value: Any, field: Field, subject: str) -> Iterator[str]:
        if isinstance(value, list):
            yield from (gap for e in value for gap in gaps(e, field.item or field, subject))
        elif isinstance(value, dict) and not field.is_cited:
            named = (e for e in value.values() if isinstance(e, str) and field.is_item)
            own = next(named, subject)
            for key, part in value.items():
                yield from gaps(part, field.member(key), own)
        elif value is None and field.names and (field.row or field.is_required):
            yield f"{subject} {field.names[-1]}".strip()

    answer = json.loads(checked["draft"]["text"], parse_int=str)["answer"]
    return list(islice(gaps(answer, target.field, ""), _MOST_NAMED))


def is_mendable(draft: Draft, claim: Claim) -> bool:
    """No other wording mends a dispute or an old source, and what stood has had its retry."""
    is_new = "claim" not in draft.get("notes", {}).get(ANSWER + claim.path, {})
    is_old = (claim.reason or "").startswith(f"{OUTDATED}:")
    return is_new and claim.verdict != "disputed" and not is_old
