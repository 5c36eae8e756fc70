"""The verifier that needs no key: two small models in this process, and code."""

import asyncio
import json
import os
from collections.abc import Mapping, Sequence
from functools import cache
from math import exp, prod
from pathlib import Path

from groundwire.accounting import Usage
from groundwire.claims.cutting import Assertion
from groundwire.claims.evidence import Evidence, Sources
from groundwire.claims.signals import Examiner, Finding, Signals
from groundwire.runtime.threads import in_thread
from groundwire.schemas.claims import Claim

WEIGHTS = Path(__file__).with_name("weights.json")

Weights = Mapping[str, Mapping[str, float]]

_ABSENT = 0.02
_MAX_THREADS = 8


class LocalVerifier:
    async def check(
        self, assertions: Sequence[Assertion], sources: Sources, usage: Usage
    ) -> list[Claim]:
        evidence = await in_thread(Evidence, sources)
        examiner = await in_thread(Examiner, assertions, evidence)
        cores = asyncio.Semaphore(min(os.cpu_count() or 1, _MAX_THREADS))

        def judge(assertion: Assertion) -> Claim:
            return claim_from(assertion, examiner.examine(assertion), evidence, _weights())

        async def in_turn(assertion: Assertion) -> Claim:
            async with cores:
                return await in_thread(judge, assertion)

        tasks = [asyncio.ensure_future(in_turn(assertion)) for assertion in assertions]
        try:
            return await asyncio.gather(*tasks)
        finally:  # Where a model cannot be loaded, one claim's failure is enough.
            for task in tasks:
                task.cancel()


def claim_from(
    assertion: Assertion, finding: Finding, evidence: Evidence, weights: Weights
) -> Claim:
    chances = {test: chance(weights[test], signals) for test, signals in finding.tests.items()}
    confidence = round(prod(chances.values()), 3) if chances else _ABSENT
    supported = confidence >= 0.5
    if not supported and not finding.refutable:
        return assertion.unchecked(finding.reason)
    beside = "relevance" in chances and chances["relevance"] < chances["statement"]
    reason = "It does not answer the question." if beside else finding.reason
    return Claim(
        path=assertion.path,
        value=assertion.value,
        verdict="supported" if supported else "unsupported",
        confidence=confidence,
        citations=[evidence.cite(line, assertion.path) for line in finding.lines],
        reason=None if supported else reason,
    )


def chance(weights: Mapping[str, float], signals: Signals) -> float:
    score = weights["bias"] + sum(weights[name] * value for name, value in signals.items())
    return 1 / (1 + exp(-score))


@cache
def _weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS.read_bytes())
    return weights
