"""What a question would cost, worked out from its documents and schema with no call made."""

import json
from math import ceil
from typing import NamedTuple, cast

from groundwire.extraction.assignments import Assignment, reply_sizes
from groundwire.extraction.calls import Calls
from groundwire.extraction.parts import InParts, wholes_of
from groundwire.generation.branches import reply_tokens, with_branches
from groundwire.retrieval.portions import passages, size
from groundwire.run import Run
from groundwire.runtime.threads import in_thread
from groundwire.schemas.state import State, new_turn

# As English prose and JSON have it. The budget's own guard assumes fewer.
_BYTES_PER_TOKEN = 4
_RULES_TOKENS, _SIDE_CALL_TOKENS, _PROSE_TOKENS, _SNIPPET_TOKENS = 400, 300, 200, 120
_TOKENS_IN_A_CHECK = 2400


class Estimate(NamedTuple):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


def total(estimates: list[Estimate]) -> Estimate:
    return Estimate(*map(sum, zip(*estimates, strict=True)))


async def estimate(question: str, run: Run) -> Estimate:
    """For one round with no retry, no cache and no mapped table. Small models cost nothing."""
    if not isinstance(run.writer, InParts) or run.backends.chat.embedded:
        return Estimate()
    if run.finder.documents:
        await run.finder.documents.fingerprint()
    state = cast(State, new_turn() | {"asked": question, "route": "search"})
    return await in_thread(_estimate, state, run, run.writer)


def _estimate(state: State, run: Run, writer: InParts) -> Estimate:
    brief, budget = run.brief(state), run.finder.budget
    whole = passages(run.finder.whole(brief) or [])
    job = run.job({**state, "sources": whole})
    calls = Calls(writer, job, state, writer.limits(job))
    parts = [part for each in wholes_of([], calls) for part in calls.cut_up(each)]
    if whole:
        writing = total(
            [
                _writing(
                    part, size(whole) * len(part.lines) // len(calls.reading.evidence.lines), calls
                )
                for part in parts
            ]
        )
    else:
        found = (1 + 3 * len(brief.needs)) * budget.snippets * _SNIPPET_TOKENS
        every = Assignment(tuple(calls.fields), [])
        writing = _writing(every, min(found, budget.tokens) * _BYTES_PER_TOKEN, calls)
    judges = not run.settings.docs and run.settings.retrieve == "auto"
    aside = judges + bool(brief.question and run.settings.subquestions and not whole)
    checks = ceil(writing.output_tokens / _TOKENS_IN_A_CHECK) * (
        run.settings.verifier in ("auto", "model")
    )
    # A check is shown each value, and the line that it stands in.
    checking = Estimate(
        checks, checks * _RULES_TOKENS + 2 * writing.output_tokens, writing.output_tokens // 2
    )
    return total(
        [
            writing,
            Estimate(aside, aside * _SIDE_CALL_TOKENS, aside * 30),
            *[checking] * bool(checks),
        ]
    )


def _writing(part: Assignment, source_bytes: int, calls: Calls) -> Estimate:
    target, fields = calls.job.target, [calls.fields[path] for path in part.branches]
    schema = json.dumps(with_branches(target, part.branches), default=str) if target else ""
    reply = sum(map(reply_tokens, fields)) + sum(reply_sizes(part.lines, fields))
    return Estimate(
        1, _RULES_TOKENS + (source_bytes + len(schema)) // _BYTES_PER_TOKEN, reply or _PROSE_TOKENS
    )
