"""Opens a turn: makes a follow-up stand alone, and decides whether it needs evidence."""

import asyncio
import re
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langgraph.types import Overwrite

from groundwire.errors import (
    InputError,
    ModelError,
    RefusalError,
    RetriesExhaustedError,
    StreamCutError,
    StreamStalledError,
    TruncationError,
)
from groundwire.nodes.run import Run
from groundwire.schemas import clock
from groundwire.schemas.events import step, warn
from groundwire.schemas.evidence import Freshness, Verdict
from groundwire.schemas.settings import DEFAULT_EMBEDDER
from groundwire.schemas.state import State, Update

MAX_QUESTION_CHARACTERS = 20_000
_RECALLED_MESSAGES = 6
# A server that is down or refuses the key would fail the answer too, so that is not put off.
_BAD_REPLY = (
    RefusalError,
    RetriesExhaustedError,
    StreamCutError,
    StreamStalledError,
    TruncationError,
)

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

_REWRITE = """\
Today is {today}. Rewrite the last question of a conversation so that it can be understood \
without the conversation. Replace words such as "it" or "there" with the names that they stand \
for. Keep its language and its meaning. Do not answer it."""

_REWRITE_EXAMPLES = [
    HumanMessage(
        "Q: How deep is Lake Orsa?\nA: Lake Orsa is 92 m deep.\nLast question: Who wrote Dracula?"
    ),
    AIMessage('{"question": "Who wrote Dracula?"}'),
    HumanMessage(
        "Q: What makes the pump stop?\nA: The pump stops when its filter is blocked.\n"
        "Last question: how do I restart it?"
    ),
    AIMessage('{"question": "How do I restart the pump?"}'),
    HumanMessage(
        "Q: Who designed the Mill Bridge?\nA: Ada Lorne designed the Mill Bridge.\n"
        "Last question: and where did she study?"
    ),
    AIMessage('{"question": "Where did Ada Lorne study?"}'),
    HumanMessage("Q: When was Harwick's town hall built?\nA: 1871.\nLast question: and why?"),
    AIMessage('{"question": "Why was Harwick\'s town hall built?"}'),
]

# Shown an answer's source numbers and links, a small model leaves the follow-up as it is.
_SOURCE_MARKS = re.compile(r"\n\n\[\d+\] \S+| (?:\[\d+\])+| \[uncited\]")

_STANDALONE = {
    "type": "object",
    "properties": {"question": {"type": "string", "minLength": 1}},
    "required": ["question"],
}


async def judge(state: State, run: Run) -> Update:
    given = [HumanMessage(_checked(state["question"]))] if state.get("question") else []
    *earlier, last = [*state.get("messages", []), *given] or [AIMessage("")]
    question = _checked(last.text if last.type == "human" else "")
    turn = _new_turn() | {"messages": given, "asked": question}
    if run.settings.retrieve == "never":
        return turn
    if history := recalled(earlier):
        question = await _stand_alone(question, history, run)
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


async def _stand_alone(question: str, history: Sequence[BaseMessage], run: Run) -> str:
    step("Reading the follow-up")
    turns = [
        (f"Q: {each.text}" if each.type == "human" else f"A: {_SOURCE_MARKS.sub('', each.text)}")
        for each in history
    ]
    prompt = [
        SystemMessage(_REWRITE.format(today=clock.today())),
        *_REWRITE_EXAMPLES,
        HumanMessage("\n".join([*(turn[:1000] for turn in turns), f"Last question: {question}"])),
    ]
    try:
        return str((await run.consult(prompt, _STANDALONE))["question"]).strip() or question
    except _BAD_REPLY as error:
        warn(f"The follow-up was joined to the last question, not rewritten. {error}")
        return " ".join([*(each.text for each in history if each.type == "human"), question][-2:])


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
    except _BAD_REPLY as error:
        warn(f"The question was searched without being judged. {error}")
        return None
    return Verdict(reply["retrieve"], reply["freshness"])
