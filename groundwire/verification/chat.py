"""The verifier that asks the chat model, about many claims at a time."""

from collections.abc import Sequence
from itertools import chain, pairwise, zip_longest
from math import ceil
from typing import Any

from langchain_core.messages import HumanMessage, SystemMessage

from groundwire.accounting import Usage
from groundwire.backends import Backends
from groundwire.errors import ModelError, RetriesExhaustedError, StreamCutError, TruncationError
from groundwire.generation.forms import form_for
from groundwire.generation.job import Job
from groundwire.generation.target import target_for
from groundwire.models.chat import context_of, model_name
from groundwire.retrieval.portions import CALLS_AT_ONCE, EMBEDDED_BUDGET, REMOTE_BUDGET
from groundwire.runtime.pacing import side_by_side
from groundwire.runtime.threads import in_thread, stoppably
from groundwire.schemas.claims import Claim
from groundwire.schemas.settings import Settings
from groundwire.verification.cases import Case, Docket
from groundwire.verification.chat_task import INSTRUCTIONS, reply_schema, task_for
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Line, Sources, fitting
from groundwire.verification.rulings import VERDICTS, ruled

_UNUSABLE = "The model gave no usable verdict ({}). Use another model, or the local verifier."

# A verdict takes about 20. The rest is for a model that thinks first.
_TOKENS_PER_VERDICT = 60
_MOST_IN_A_PART = 80
# Sources this short are shown whole, in case a line that no value points to says otherwise.
_SHOWN_WHOLE_CHARACTERS = 3000


class ChatVerifier:
    def __init__(self, settings: Settings) -> None:
        # A reply that fails is not asked for again as it was, but in smaller parts.
        self._settings = settings.model_copy(update={"retries": 0})
        self._retries_alone = max(settings.retries, 1)

    async def check(
        self, assertions: Sequence[Assertion], sources: Sources, usage: Usage
    ) -> list[Claim]:
        docket = await in_thread(Docket, assertions, sources)
        cases, room = docket.cases, await in_thread(self._room)
        size = max(min(_MOST_IN_A_PART, self._settings.max_tokens // _TOKENS_PER_VERDICT), 1)
        characters = sum(len(line.text) for line in {e for case in cases for e in case.lines})
        count = min(max(ceil(len(cases) / size), ceil(characters / room)), len(cases))

        async def judged(part: Sequence[Case]) -> list[Claim]:
            return await self._judged(part, docket, usage)

        claims = await side_by_side(judged, _divided(cases, count), CALLS_AT_ONCE)
        by_path = {claim.path: claim for claim in chain(docket.echoes, *claims)}
        return [by_path[each.path] for each in assertions]

    async def _judged(
        self, part: Sequence[Case], docket: Docket, usage: Usage, retried: int = 0
    ) -> list[Claim]:
        try:
            return await self._asked(part, docket, usage)
        except (RetriesExhaustedError, TruncationError, StreamCutError, _Incomplete) as error:
            if len(part) == 1 and retried == self._retries_alone:
                if isinstance(error, RetriesExhaustedError):
                    raise ModelError(_UNUSABLE.format(error.attempts[0].violation)) from None
                raise
        if len(part) == 1:
            return await self._judged(part, docket, usage, retried + 1)
        # One after the other, so that a model that cannot do this at all costs few calls.
        return list(chain(*[await self._judged(half, docket, usage) for half in _divided(part, 2)]))

    async def _asked(self, part: Sequence[Case], docket: Docket, usage: Usage) -> list[Claim]:
        job, task, shown = await in_thread(self._prepare, part, docket, usage)
        reply = await job.complete([SystemMessage(INSTRUCTIONS), HumanMessage(task)])
        verdicts: dict[int, Any] = {each["claim"]: each for each in reply["verdicts"]}
        if len(verdicts) < len(part):
            raise _Incomplete
        cases = enumerate(stoppably(part), 1)
        return await in_thread(
            lambda: [
                claim for n, case in cases for claim in ruled(case, verdicts[n], shown, docket)
            ]
        )

    def _prepare(
        self, part: Sequence[Case], docket: Docket, usage: Usage
    ) -> tuple[Job, str, list[Line]]:
        evidence, room = docket.index.evidence, self._room()
        lines = evidence.lines
        if evidence.characters > min(room, _SHOWN_WHOLE_CHARACTERS):
            in_turn = filter(None, chain(*zip_longest(*(case.lines for case in part))))
            lines = sorted(fitting(in_turn, room), key=lambda line: line.index)
        rows = [case.row for case in part]
        target = target_for(reply_schema(rows, len(lines), list(VERDICTS)))
        form, chat = form_for(target, {}, sourced=False), Backends(self._settings).chat
        job = Job(chat, self._settings, form, target, usage, announced=False)
        return job, task_for(rows, lines, docket.dates), lines

    def _room(self) -> int:
        embedded = model_name(self._settings).startswith("local:")
        budget = EMBEDDED_BUDGET if embedded else REMOTE_BUDGET
        return budget.under(
            self._settings, context_of(Backends(self._settings).chat)
        ).room_for_a_question


class _Incomplete(Exception):
    """The reply judges one claim twice, and so another not at all."""


def _divided(cases: Sequence[Case], parts: int) -> list[Sequence[Case]]:
    ends = [len(cases) * part // parts for part in range(parts + 1)] if cases else []
    return [cases[start:end] for start, end in pairwise(ends)]
