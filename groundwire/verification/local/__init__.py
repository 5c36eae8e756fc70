"""The verifier that needs no key: two small models in this process, and code."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import exp
from pathlib import Path

from groundwire.accounting import Usage
from groundwire.language.identify import may_be_english
from groundwire.language.words import keys_of
from groundwire.runtime.pacing import side_by_side
from groundwire.runtime.threads import in_thread
from groundwire.schemas.claims import Claim
from groundwire.verification import wording
from groundwire.verification.absence import absent_name
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Sources
from groundwire.verification.local.choices import examine_choice, examine_truth
from groundwire.verification.local.findings import Finding, Signals
from groundwire.verification.local.inquiry import Inquiry
from groundwire.verification.local.statements import examine_prose
from groundwire.verification.local.values import examine_value

WEIGHTS = Path(__file__).with_name("weights.json")

_LACKING = 0.02
_MAX_THREADS = 8


class LocalVerifier:
    async def check(
        self, assertions: Sequence[Assertion], sources: Sources, usage: Usage
    ) -> list[Claim]:
        inquiry = await in_thread(Inquiry, assertions, sources)
        cores = min(os.cpu_count() or 1, _MAX_THREADS)
        return await side_by_side(lambda each: in_thread(_claim, each, inquiry), assertions, cores)


def examine(assertion: Assertion, inquiry: Inquiry) -> Finding:
    value, prose = str(assertion.value), wording.is_prose(assertion)
    best = inquiry.evidence.best(wording.keys_asked(assertion) | keys_of(value), 3)
    texts = assertion.question or "", value * prose, " ".join(line.text for line in best)
    if not all(map(may_be_english, texts)):
        return Finding(excuse="The local verifier reads only English.")
    if not best:
        return Finding(lacking="The sources have no text.")
    if (truth := wording.truth_of(assertion)) is not None:
        finding = examine_truth(assertion, truth, inquiry)
    elif assertion.choices:
        finding = examine_choice(assertion, inquiry)
    else:
        finding = (examine_prose if prose else examine_value)(assertion, inquiry)
    if wording.is_judgement(assertion):
        return replace(finding, excuse="It is a summary or an opinion.")
    return finding


def chance(weights: Mapping[str, float], signals: Signals) -> float:
    score = weights["bias"] + sum(weights[name] * value for name, value in signals.items())
    return 1 / (1 + exp(-score))


def _claim(assertion: Assertion, inquiry: Inquiry) -> Claim:
    """An assertion is as sound as it is in its worst trial."""
    finding = examine(assertion, inquiry)
    chances = ((chance(_weights()[it.kind], it.signals), it.reason) for it in finding.trials)
    confidence, reason = min(chances, default=(_LACKING, finding.lacking))
    confidence = round(confidence, 3)
    citations = [inquiry.evidence.cite(line, assertion) for line in finding.lines]
    if confidence >= 0.5 or finding.excuse:
        if absent := absent_name(assertion, finding.lines, inquiry.index):
            return assertion.judged(_LACKING, citations, absent)
        if confidence < 0.5:
            return assertion.unchecked(finding.excuse)
    return assertion.judged(confidence, citations, reason if confidence < 0.5 else None)


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(WEIGHTS.read_bytes())
    return weights
