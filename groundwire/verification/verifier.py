"""What is asked of a verifier, which one a run gets, and the rule for withholding."""

from collections.abc import Sequence
from typing import Protocol

from groundwire.accounting import Usage
from groundwire.errors import GroundwireError, ModelError
from groundwire.models.chat.scripted import ScriptedModel
from groundwire.models.entailment import verifies_locally
from groundwire.schemas.claims import Claim
from groundwire.schemas.settings import DEFAULT_MIN_CONFIDENCE, Settings
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Sources

_FAILED = (
    "The values could not be checked. {} "
    'A scripted model needs verifier="off", which leaves every value unchecked.'
)


class Verifier(Protocol):
    async def check(
        self, assertions: Sequence[Assertion], sources: Sources, usage: Usage
    ) -> list[Claim]:
        """A claim for each assertion, in order. Its citations are whole sentences or rows."""


def open_verifier(settings: Settings) -> Verifier | None:
    """None if it is off, which is the default for a script. No model is loaded yet."""
    scripted = settings.verifier == "auto" and isinstance(settings.model, ScriptedModel)
    if settings.verifier == "off" or scripted:
        return None
    if verifies_locally(settings):
        from groundwire.verification.local import LocalVerifier

        return LocalVerifier()
    from groundwire.verification.chat import ChatVerifier

    return ChatVerifier(settings)


async def judge_claims(
    verifier: Verifier | None,
    assertions: Sequence[Assertion],
    sources: Sources,
    usage: Usage,
    min_confidence: float,
) -> list[Claim]:
    """Each assertion's claim, marked if it is to be withheld. With no verifier or no sources, all
    are unchecked. A verifier that fails raises its cause."""
    claims = await _checked(verifier, assertions, sources, usage) if assertions else []
    return [ruled(claim, min_confidence) for claim in claims]


async def _checked(
    verifier: Verifier | None, assertions: Sequence[Assertion], sources: Sources, usage: Usage
) -> list[Claim]:
    if verifier is None:
        reason = "The verifier is off."
    elif not sources:
        reason = "There are no sources to check it against."
    else:
        try:
            return await verifier.check(assertions, sources, usage)
        except GroundwireError as error:
            error.args = (_FAILED.format(error),)
            raise
        except Exception as error:  # Another's words may hold a key that we cannot know to hide.
            raise ModelError(_FAILED.format(f"It raised {type(error).__name__}.")) from None
    return [assertion.unchecked(reason) for assertion in assertions]


def ruled(claim: Claim, min_confidence: float) -> Claim:
    """Marked as withheld, if it is to be."""
    if claim.confidence is None:
        withheld = min_confidence > DEFAULT_MIN_CONFIDENCE
    elif claim.verdict == "disputed":
        withheld = min_confidence > 0
    else:
        withheld = claim.confidence < min_confidence
    if not withheld:
        return claim
    reason = claim.reason or f"Its confidence is below {min_confidence:g}."
    return claim.model_copy(update={"withheld": True, "reason": reason})
