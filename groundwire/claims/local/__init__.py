"""The verifier that needs no key: two small models in this process, and code."""

import asyncio
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import exp
from pathlib import Path

from groundwire.accounting import Usage
from groundwire.claims import wording
from groundwire.claims.cutting import Assertion
from groundwire.claims.evidence import Sources
from groundwire.claims.local.choices import examine_choice, examine_truth
from groundwire.claims.local.findings import Finding, Signals
from groundwire.claims.local.inquiry import Inquiry
from groundwire.claims.local.statements import examine_prose
from groundwire.claims.local.values import examine_value
from groundwire.claims.words import is_english, keys_of
from groundwire.runtime.threads import in_thread
from groundwire.schemas.claims import Claim

WEIGHTS = Path(__file__).with_name("weights.json")

_LACKING = 0.02
_MAX_THREADS = 8


class LocalVerifier:
    async def check(
        self, assertions: Sequence[Assertion], sources: Sources, usage: Usage
    ) -> list[Claim]:
        inquiry = await in_thread(Inquiry, assertions, sources)
        cores = asyncio.Semaphore(min(os.cpu_count() or 1, _MAX_THREADS))

        async def in_turn(assertion: Assertion) -> Claim:
            async with cores:
                return await in_thread(_claim, assertion, inquiry)

        tasks = [asyncio.ensure_future(in_turn(assertion)) for assertion in assertions]
        try:
            return await asyncio.gather(*tasks)
        finally:  # Where a model cannot be loaded, one claim's failure is enough.
            for task in tasks:
                task.cancel()


def examine(assertion: Assertion, inquiry: Inquiry) -> Finding:
    value, prose = str(assertion.value), wording.is_prose(assertion)
    best = inquiry.evidence.ranked(wording.keys_asked(assertion) | keys_of(value))[:3]
    texts = assertion.question or "", value * prose, " ".join(line.text for line in best)
    if not all(map(is_english, texts)):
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
    if confidence < 0.5 and finding.excuse:
        return assertion.unchecked(finding.excuse)
    return Claim(
        path=assertion.path,
        value=assertion.value,
        verdict="unsupported" if confidence < 0.5 else "supported",
        confidence=confidence,
        citations=[inquiry.evidence.cite(line, assertion.path) for line in finding.lines],
        reason=reason if confidence < 0.5 else None,
    )


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(WEIGHTS.read_bytes())
    return weights
