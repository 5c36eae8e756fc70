"""Whether a question needs evidence, and how fast its answer ages."""

import asyncio
from dataclasses import dataclass, field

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

_VERDICT = {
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

    async def verdict(self, question: str, usage: Usage) -> Verdict | None:
        prompt = [SystemMessage(_RULES.format(today=clock.today())), HumanMessage(question)]
        try:
            reply = await self.side_calls.ask(prompt, _VERDICT, usage)
        except BAD_REPLY as error:
            warn(f"The question was searched without being judged. {error}")
            return None
        return Verdict(reply["retrieve"], reply["freshness"])


class ClassifierJudge:
    """A small chat model is a poor judge, and a slow one."""

    async def verdict(self, question: str, usage: Usage) -> Verdict | None:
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

    async def verdict(self, question: str, usage: Usage) -> Verdict | None:
        async with self._turn:
            if not self._given and (verdict := await self.judge.verdict(question, usage)):
                self._given.append(verdict)
        return next(iter(self._given), None)
