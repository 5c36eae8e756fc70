"""Values that a model may have read in a picture, where no verifier can look."""

from collections.abc import Sequence

from groundwire.documents.parts import is_picture_line
from groundwire.generation.citing import citation
from groundwire.schemas.claims import Claim
from groundwire.schemas.places import Span
from groundwire.verification.cutting import Assertion
from groundwire.verification.disputes import OUTDATED
from groundwire.verification.evidence import Sources


def allowing_for_pictures(
    claims: Sequence[Claim], assertions: Sequence[Assertion], sources: Sources
) -> list[Claim]:
    """One that no text confirms is unchecked, if the writer quoted a page that it was shown."""
    return [_of(*pair, sources) for pair in zip(claims, assertions, strict=True)]


def _of(claim: Claim, assertion: Assertion, sources: Sources) -> Claim:
    in_words = [each for each in claim.citations if not is_picture_line(each.quote)]
    is_settled = claim.rivals or (claim.reason or "").startswith(OUTDATED)
    if is_settled or (claim.verdict == "supported" and (in_words or not claim.citations)):
        return claim
    seen = [
        citation(claim.path, sources, quote["source"], Span(quote["start"], quote["end"]))
        for quote in assertion.located
        if sources[quote["source"]].get("pictured")
    ]
    seen = [each for each in seen if is_picture_line(each.quote)] or seen
    if claim.verdict == "supported":
        seen = seen or claim.citations
    # Code has worked a formula out, and no picture changes what it comes to.
    if not seen or (assertion.formula and not claim.formula):
        return claim
    pages = ", ".join(dict.fromkeys(str(each.page) for each in seen))
    reason = f"No text confirms it. The model was shown the picture of page {pages}."
    return assertion.unchecked(reason).model_copy(
        update={"citations": seen, "formula": claim.formula}
    )
