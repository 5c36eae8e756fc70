"""Opens a turn: makes a follow-up stand alone, and decides whether it needs evidence."""

import asyncio
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langgraph.types import Overwrite

from groundwire.errors import InputError, ModelError
from groundwire.nodes.follow_up import stand_alone
from groundwire.nodes.run import BAD_REPLY, Run
from groundwire.runtime import clock
from groundwire.runtime.events import step, warn
from groundwire.schemas.evidence import Freshness, Verdict
from groundwire.schemas.settings import DEFAULT_EMBEDDER
from groundwire.schemas.state import State, Update

MAX_QUESTION_CHARACTERS = 20_000
_RECALLED_MESSAGES = 6

_JUDGE = """\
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


async def judge(state: State, run: Run) -> Update:
    given = [HumanMessage(_checked(state["question"]))] if state.get("question") else []
    *earlier, last = [*state.get("messages", []), *given] or [AIMessage("")]
    question = _checked(last.text if last.type == "human" else "")
    turn = _new_turn() | {"messages": given, "asked": question}
    if run.settings.retrieve == "never":
        return turn
    if history := recalled(earlier):
        question = await stand_alone(question, history, run)
    scope = await run.backends.search.scope()
    retrieve, freshness = await _decide(question, scope, run)
    if not retrieve:
        return turn
    return turn | {"asked": question, "route": "search", "freshness": freshness, "scope": scope}


def recalled(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """The part of a conversation that a model is shown."""
    spoken = [each for each in messages if each.type in ("human", "ai") and each.text.strip()]
    return [
        (HumanMessage if each.type == "human" else AIMessage)(each.text[:MAX_QUESTION_CHARACTERS])
        for each in spoken[-_RECALLED_MESSAGES:]
    ]


def _new_turn() -> Update:
    """A thread's state outlives a turn, so all of it is set again."""
    return {
        "route": "direct",
        "freshness": None,
        "cache_match": None,
        "hop": 0,
        "queries": [],
        "found": Overwrite([]),
        "scores": {},
        "sources": [],
        "exhausted": [],
        "follow": False,
        "drafts": [],
        "early_search": None,
        "result": None,
        "output": None,
    }


def _checked(question: Any) -> str:
    if not isinstance(question, str) or not question.strip():
        raise InputError("The question is empty. Give it as text, or as a user's last message.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise InputError(
            f"The question is over {MAX_QUESTION_CHARACTERS:,} characters. "
            "Put long text into a folder, and name that as docs."
        )
    return question.strip().encode(errors="replace").decode()


async def _decide(question: str, scope: str, run: Run) -> tuple[bool, Freshness | None]:
    settings = run.settings
    if settings.docs:  # No judge can know what a folder holds, and its cache follows the files.
        return True, "months"
    if not settings.refresh:
        repeat = await run.with_cache(lambda cache: cache.repeat(question, scope))
        if repeat:
            return True, repeat.freshness
    if settings.retrieve == "always":
        return True, await estimated_freshness(question, run)
    step("Judging whether to search")
    verdict = await (_classify if run.backends.chat.embedded else _ask_model)(question, run)
    required = bool(run.target and run.target.has_quotes)
    return (verdict.retrieve or required, verdict.freshness) if verdict else (True, None)


async def estimated_freshness(question: str, run: Run) -> Freshness | None:
    """An expiry for a question that no judge sees. The classifier shares the cache's embedder."""
    if run.backends.cache is None or run.settings.embedder != DEFAULT_EMBEDDER:
        return None
    verdict = await _classify(question, run)
    return verdict.freshness if verdict else None


async def _classify(question: str, run: Run) -> Verdict | None:
    try:
        return await asyncio.to_thread(lambda: run.backends.judge.judge(question))
    except ModelError as error:
        warn(f"The question was searched without being judged. {error}")
        return None


async def _ask_model(question: str, run: Run) -> Verdict | None:
    prompt = [SystemMessage(_JUDGE.format(today=clock.today())), HumanMessage(question)]
    try:
        reply = await run.consult(prompt, _VERDICT)
    except BAD_REPLY as error:
        warn(f"The question was searched without being judged. {error}")
        return None
    return Verdict(reply["retrieve"], reply["freshness"])
