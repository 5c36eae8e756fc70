"""Whether a question needs evidence, and how fast its answer ages."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import HumanMessage, SystemMessage

from groundwire.accounting import Usage
from groundwire.errors import ModelError
from groundwire.generation.side_calls import BAD_REPLY, SideCalls
from groundwire.models.judge import EmbeddedJudge
from groundwire.planning.protocols import Judge
from groundwire.runtime import clock
from groundwire.runtime.events import warn
from groundwire.runtime.threads import in_thread
from groundwire.schemas.evidence import Verdict

_RULES = """\
Today is {today}. Do not answer the user's question. Decide two things about it.

retrieve: true if the answer rests on facts about the world that a web page could confirm. False \
only for small talk, pure reasoning, maths or code, and work on text that the user supplied. In \
doubt, true.

freshness: how fast the answer ages. "minutes" for weather, prices, exchange rates and live \
scores. "days" for news, and for whatever is the latest or current. "months" for all else."""

_SAME_AS = """

same_as: the number of an earlier question that asks the very same, so that any answer to it \
answers this one too. If there is none, or in doubt, null."""

_VERDICT: dict[str, Any] = {
    "type": "object",
    "properties": {
        "retrieve": {"type": "boolean"},
        "freshness": {"enum": ["minutes", "days", "months"]},
    },
    "required": ["retrieve", "freshness"],
}


@dataclass(frozen=True)
class ModelJudge:
    side_calls: SideCalls

    async def verdict(
        self, question: str, usage: Usage, stored: Sequence[str] = ()
    ) -> Verdict | None:
        rules, schema, task = _RULES.format(today=clock.today()), _VERDICT, question
        if stored:
            numbers = {"type": ["integer", "null"], "minimum": 0, "maximum": len(stored)}
            schema = _VERDICT | {"properties": _VERDICT["properties"] | {"same_as": numbers}}
            listed = (f"{n}. {' '.join(each.split())}" for n, each in enumerate(stored, 1))
            rules += _SAME_AS
            task = "\n".join([question, "", "Earlier questions:", *listed])
        try:
            reply = await self.side_calls.ask(
                [SystemMessage(rules), HumanMessage(task)], schema, usage
            )
        except BAD_REPLY as error:
            warn(f"The question was searched without being judged. {error}")
            return None
        number = int(reply.get("same_as") or 0) if stored else 0
        return Verdict(
            reply["retrieve"], reply["freshness"], stored[number - 1] if number else None
        )


class ClassifierJudge:
    """A small chat model is a poor judge, and a slow one."""

    async def verdict(
        self, question: str, usage: Usage, stored: Sequence[str] = ()
    ) -> Verdict | None:
        try:
            return await in_thread(EmbeddedJudge().judge, question)
        except ModelError as error:
            warn(f"The question was searched without being judged. {error}")
            return None


@dataclass(frozen=True)
class JudgeOnce:
    """For questions from one template, which all get the first one's verdict."""

    judge: Judge
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    _given: list[Verdict] = field(default_factory=list)

    async def verdict(
        self, question: str, usage: Usage, stored: Sequence[str] = ()
    ) -> Verdict | None:
        async with self._turn:
            if not self._given and (verdict := await self.judge.verdict(question, usage)):
                self._given.append(verdict)
        return next(iter(self._given), None)
