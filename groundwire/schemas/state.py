"""What the graph carries from node to node. Apart from messages and `output`, it is plain JSON."""

import operator
from typing import Annotated, Any, Literal, cast

from langchain_core.messages import AnyMessage
from langgraph.channels import EphemeralValue, UntrackedValue
from langgraph.graph import add_messages
from langgraph.types import Overwrite
from typing_extensions import TypedDict

from groundwire.schemas.drafts import Draft
from groundwire.schemas.evidence import Freshness, Snippet
from groundwire.schemas.results import Route
from groundwire.schemas.surveys import Survey

MAX_QUESTION_CHARACTERS = 20_000
VERSION = 3

Update = dict[str, Any]


class Found(TypedDict):
    """What one query brought, from the cache or a search. `error` says why it brought nothing."""

    query: str
    hop: int
    """The round of search, or 0 for the question's own entry in the cache."""
    snippets: list[Snippet]
    cached: bool
    error: str | None


class Ranked(Snippet):
    score: float | None


class Part(TypedDict):
    """One call of the model: some top-level fields, or all if None, from some of the sources."""

    fields: list[str] | None
    sources: list[int]


class Checked(TypedDict):
    """A try after its check. `draft` is what is left of it, and None if that is no answer."""

    draft: Draft | None
    claims: list[dict[str, Any]]
    sources: list[Ranked]


class Step(TypedDict):
    """One run of a node. Its times count from the question's start, and leave out pauses."""

    node: str
    start: float
    end: float
    usage: dict[str, Any]
    warnings: list[str]


class Input(TypedDict, total=False):
    # Ephemeral, or a thread's next turn would find the last turn's question here.
    question: Annotated[str, EphemeralValue]
    messages: Annotated[list[AnyMessage], add_messages]


class Output(TypedDict, total=False):
    messages: Annotated[list[AnyMessage], add_messages]
    result: dict[str, Any] | None
    # Untracked, because a live resource cannot be checkpointed.
    output: Annotated[Any, UntrackedValue]


class State(Input, Output, total=False):
    version: int
    asked: str
    """The question, made to stand alone if it was a follow-up."""
    route: Route
    """`judge` chooses direct or search. It is cache for as long as cached evidence will do."""
    freshness: Freshness | None
    scope: str | None
    """Whose entries in the cache these are: the search's, or the documents'. None for no cache."""
    same_as: str | None
    """The stored question that the judge takes for this one."""
    cache_match: dict[str, Any] | None
    hop: int
    """Rounds of search begun so far."""
    queries: list[str]
    survey: Survey | None
    """In place of queries, what each of the documents is to be asked."""
    leads: list[str]
    """Those of all rounds' queries that were names to follow, and not questions."""
    found: Annotated[list[Found], operator.add]
    scores: dict[str, float]
    """The reranker's verdicts so far, by a digest of query and passage."""
    sources: list[Ranked]
    readings: list[Part]
    """Empty if one call reads all sources for all fields."""
    coverage: dict[str, Any] | None
    """How much of the documents the sources are. None for the web."""
    exhausted: list[str]
    """Texts of the sources that the model has read without finding the answer."""
    drafts: list[Draft]
    checked: Checked | None
    """The best try so far. Later ones can only improve on it."""
    missing: list[str]
    """What the withheld and empty values were to be, in words to search for."""
    since: str | None
    """Once a value has proved too old, the first day whose pages are still wanted."""
    outcome: Literal["written", "faulty", "answered", "unanswered", "given_up"]
    """What became of the last try. `faulty`: dropped, to be written again. `unanswered`: the
    sources lack all or part of it. `given_up`: it failed, and `checked` stands."""
    steps: Annotated[list[Step], operator.add]


class SearchState(State, total=False):
    query: str


def new_turn() -> Update:
    """A thread's state outlives a turn, so all of it is set again."""
    return {
        "version": VERSION,
        "route": "direct",
        "freshness": None,
        "same_as": None,
        "cache_match": None,
        "hop": 0,
        "queries": [],
        "survey": None,
        "leads": [],
        "found": Overwrite([]),
        "scores": {},
        "sources": [],
        "exhausted": [],
        "drafts": [],
        "readings": [],
        "coverage": None,
        "checked": None,
        "missing": [],
        "since": None,
        "outcome": "unanswered",
        "result": None,
        "output": None,
    }


def has_unread(state: State) -> bool:
    """Whether there is a source in which the writer has not yet looked in vain."""
    return any(source["text"] not in state["exhausted"] for source in state["sources"])


def wants_recent_pages(state: State) -> bool:
    """The question itself is searched a second time for that, and no more."""
    again = (each for each in state["found"] if each["query"] == state["asked"] and each["hop"] > 1)
    return bool(state["since"]) and not any(again)


def is_all_read(state: State) -> bool:
    coverage = state["coverage"]
    return coverage is None or bool(coverage["complete"])


def read_in_vain(state: State) -> Update:
    read = [source["text"] for source in state["sources"]]
    return {"outcome": "unanswered", "exhausted": [*state["exhausted"], *read]}


def upgraded(state: State) -> State:
    """A turn that an earlier version paused lacks the newer keys."""
    return state if state.get("version") == VERSION else cast(State, {**new_turn(), **state})
