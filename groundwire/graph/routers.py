"""Where a question goes next. Each router follows the node that it is named after."""

from typing import Literal

from langgraph.types import Send

from groundwire.run import Run
from groundwire.schemas.state import State, has_unread, wants_recent_pages


def after_judge(state: State, run: Run) -> Literal["cache_lookup", "generate"]:
    return "generate" if state["route"] == "direct" else "cache_lookup"


def after_cache_lookup(state: State, run: Run) -> Literal["rerank", "split"]:
    return "rerank" if state["route"] == "cache" else "split"


def after_split(state: State, run: Run) -> list[Send] | Literal["survey", "resolve"]:
    """A search for each query. If the planner has none left, the question ends with what it has."""
    if state["survey"]:
        return "survey"
    shared = {name: value for name, value in state.items() if name not in ("messages", "output")}
    return [Send("search", {**shared, "query": query}) for query in state["queries"]] or "resolve"


def after_survey(state: State, run: Run) -> Literal["verify", "resolve"]:
    return "verify" if state["outcome"] == "answered" else "resolve"


def after_rerank(state: State, run: Run) -> Literal["generate", "split", "resolve"]:
    if run.may_hop(state) and run.planner.wants_more(state):
        return "split"
    if has_unread(state):
        return "generate"
    # A later round that has brought nothing new is the last.
    return (
        "resolve" if state["hop"] > 1 and not wants_recent_pages(state) else _search_on(state, run)
    )


def after_generate(state: State, run: Run) -> Literal["validate", "resolve"]:
    return "resolve" if state["outcome"] == "given_up" else "validate"


def after_validate(state: State, run: Run) -> Literal["verify", "generate", "split", "resolve"]:
    match state["outcome"]:
        case "answered":
            return "verify"
        case "faulty":
            return "generate"
        case "unanswered":
            return _search_on(state, run)
    return "resolve"


def after_verify(state: State, run: Run) -> Literal["generate", "split", "resolve"]:
    match state["outcome"]:
        case "faulty":
            return "generate"
        case "unanswered":
            return _search_on(state, run)
    return "resolve"


def _search_on(state: State, run: Run) -> Literal["split", "resolve"]:
    """The evidence fell short. If it came from the cache, no search has been tried yet."""
    return "split" if state["route"] == "cache" or run.may_hop(state) else "resolve"
