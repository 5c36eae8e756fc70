"""The claims of a try. What is noted beside its values spares the verifier some of them."""

import json
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal

from groundwire.generation.job import ANSWER, Job
from groundwire.language.lexicon import pattern_of
from groundwire.runtime.threads import in_thread, stoppably
from groundwire.schemas.claims import Claim
from groundwire.schemas.drafts import Draft
from groundwire.validator.violation import pointer
from groundwire.verification.arithmetic import Computed, computed
from groundwire.verification.cutting import Assertion, in_rows
from groundwire.verification.evidence import Evidence, Sources
from groundwire.verification.formulas import (
    DOUBTED,
    ON_A_PART,
    as_meant,
    miscalculated,
    resting_on,
    sourced,
)
from groundwire.verification.rulings import VERDICTS

Judge = Callable[[Sequence[Assertion]], Awaitable[list[Claim]]]

_SAMPLED_ROWS = 12


async def claims_of(
    draft: Draft, assertions: Sequence[Assertion], job: Job, judge: Judge, is_all_read: bool
) -> list[Claim]:
    """One for each assertion, in order."""
    notes, claims = draft.get("notes", {}), dict[str, Claim]()
    works: dict[str, Computed] = {}
    waiting = []
    answer = json.loads(job.form.answer_in(draft["text"]), parse_float=Decimal)
    for each in assertions:
        work = computed(each.formula, answer) if each.formula else None
        if known := notes.get(ANSWER + each.path, {}).get("claim"):
            claims[each.path] = Claim(**known | {"path": each.path})
        elif work is None:
            waiting.append(replace(each, formula=None))
        elif meant := as_meant(work, each):
            works[each.path], operands = meant, tuple(sourced(work.operands))
            waiting.append(replace(each, formula=meant.expression, operands=operands))
        else:
            claims[each.path] = miscalculated(work, each)
    claims |= await _by_samples(waiting, judge, job.sources)
    stated = [claim for path, claim in claims.items() if path not in works]
    for path, work in works.items():
        claims[path] = resting_on(claims[path], work, stated, is_all_read)
    judged = [claims[each.path] for each in assertions]
    return judged if is_all_read else list(map(_on_a_part, judged, assertions))


def _on_a_part(claim: Claim, assertion: Assertion) -> Claim:
    """A count, or a no, that the verifier has only inferred is true only of what was shown."""
    asked = f"{assertion.question or ''} {' '.join(assertion.fields)}"
    is_inferred = claim.verdict == "supported" and claim.confidence == VERDICTS["derived"][0]
    is_a_tally = assertion.prose or not isinstance(claim.value, str)
    if is_inferred and is_a_tally and not claim.formula and pattern_of("tallies").search(asked):
        return assertion.judged(DOUBTED, claim.citations, ON_A_PART)
    return claim


def refusals_in(draft: Draft) -> list[Claim]:
    """For the values that were left out because they broke the schema. An item is at `-`."""
    return [
        Claim(
            path=at.removeprefix(ANSWER) + pointer([refusal["key"] or "-"]),
            value=refusal["value"],
            verdict="unchecked",
            withheld=True,
            reason=refusal["reason"],
        )
        for at, note in draft.get("notes", {}).items()
        for refusal in note.get("refused", ())
    ]


async def _by_samples(
    assertions: Sequence[Assertion], judge: Judge, sources: Sources
) -> dict[str, Claim]:
    """A mapping that holds for rows from all over its table holds for the others."""
    tables: dict[str, list[Assertion]] = defaultdict(list)
    for each in assertions:
        if each.mapping:
            tables[each.mapping].append(each)
    samples = {mapping: _sample(cells) for mapping, cells in tables.items()}
    first = [e for e in assertions if not e.mapping or e.path in samples[e.mapping]]
    claims = {claim.path: claim for claim in await judge(first)}
    doubted = []
    for mapping, cells in tables.items():
        rest = [each for each in cells if each.path not in claims]
        sampled = [claims[path] for path in samples[mapping]]
        if all(claim.verdict == "supported" for claim in sampled):
            least = min(claim.confidence or 0 for claim in sampled)
            claims |= await in_thread(_cited, rest, least, sources)
        else:
            doubted += rest
    return claims | {claim.path: claim for claim in await judge(doubted)}


def _sample(cells: Sequence[Assertion]) -> set[str]:
    """Rows at even steps, and the first with each set of fields."""
    rows = in_rows(cells)
    shapes = {tuple(each.column for each in row): row for row in reversed(rows)}
    spread = rows[:: max(len(rows) // _SAMPLED_ROWS, 1)]
    return {each.path for row in (*spread, rows[-1], *shapes.values()) for each in row}


def _cited(cells: Iterable[Assertion], confidence: float, sources: Sources) -> dict[str, Claim]:
    evidence, claims = Evidence(sources), {}
    for each in stoppably(cells):
        own = each.spans[-1]
        line = evidence.under([own])[0]
        cell = next((e for e in line.cells if e.span == (own["start"], own["end"])), None)
        claims[each.path] = each.judged(confidence, [evidence.cite(line, each, cell)], None)
    return claims
