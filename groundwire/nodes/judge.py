"""Opens a turn: makes a follow-up stand alone, and decides whether it needs evidence."""

from typing import Any

from langchain_core.messages import HumanMessage

from groundwire.errors import InputError
from groundwire.generation.prompting import recalled
from groundwire.planning.follow_up import stand_alone
from groundwire.run import Run
from groundwire.runtime.events import step
from groundwire.schemas.evidence import Freshness
from groundwire.schemas.state import MAX_QUESTION_CHARACTERS, State, Update, new_turn
from groundwire.text import encodable

_MOST_STORED = 4


async def judge(state: State, run: Run) -> Update:
    given = [HumanMessage(_fit_to_ask(state["question"]))] if state.get("question") else []
    messages = [*state.get("messages", []), *given]
    question = _fit_to_ask(messages[-1].text if messages and messages[-1].type == "human" else "")
    turn = new_turn() | {"messages": given, "asked": question}
    # Without a search the writer sees the conversation, so the question stays as it was put.
    direct = turn | {"route": "direct"}
    if run.settings.retrieve == "never":
        return direct
    if history := recalled(messages[:-1]):
        question = await stand_alone(question, history, run.side_calls, run.usage)
    scope = await run.backends.search.scope()
    retrieve, freshness, same_as = await _decide(question, scope, run)
    if not retrieve:
        return direct
    decided = {"route": "search", "freshness": freshness, "same_as": same_as}
    return turn | decided | {"asked": question, "scope": scope}


def _fit_to_ask(question: Any) -> str:
    if not isinstance(question, str) or not question.strip():
        raise InputError("The question is empty. Give it as text, or as a user's last message.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise InputError(
            f"The question is over {MAX_QUESTION_CHARACTERS:,} characters. "
            "Put long text into a folder, and name that as docs."
        )
    return encodable(question.strip())


async def _decide(
    question: str, scope: str | None, run: Run
) -> tuple[bool, Freshness | None, str | None]:
    """As a `Verdict` has it. A doubt is settled by retrieving."""
    settings, stored = run.settings, None
    if settings.docs:  # No judge can know what a folder holds, and its cache follows the files.
        return True, "months", None
    if not settings.refresh:
        repeat = await run.finder.with_cache(scope, lambda cache, at: cache.repeat(question, at))
        if repeat:
            return True, repeat.freshness, None
        if run.finder.usual_budget.thorough:
            stored = await run.finder.with_cache(
                scope, lambda c, at: c.near_questions(question, at)
            )
    if settings.retrieve == "always" and not stored:
        return True, await run.finder.estimated_freshness(question), None
    step("Judging whether to search")
    if not (verdict := await run.judge.verdict(question, run.usage, (stored or [])[:_MOST_STORED])):
        return True, None, None
    must = settings.retrieve == "always" or bool(run.target and run.target.has_quotes)
    return verdict.retrieve or must, verdict.freshness, verdict.same_as
