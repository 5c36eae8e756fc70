"""The nodes, and the ways between them."""

from typing import Literal

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer, Send

from groundwire.graph.context import Context
from groundwire.graph.steps import as_runnable, inline
from groundwire.nodes.cache_lookup import cache_lookup
from groundwire.nodes.cache_store import cache_store
from groundwire.nodes.generate import generate
from groundwire.nodes.judge import judge
from groundwire.nodes.rerank import rerank
from groundwire.nodes.resolve import resolve
from groundwire.nodes.search import search
from groundwire.nodes.split import split
from groundwire.nodes.validate import validate
from groundwire.schemas.state import Input, Output, State

_NODES = (judge, cache_lookup, split, search, cache_store, rerank, generate, validate, resolve)


def build_graph(
    checkpointer: Checkpointer = None,
) -> CompiledStateGraph[State, Context, Input, Output]:
    """With a checkpointer, questions that share a `thread_id` are one conversation."""
    builder = StateGraph(State, Context, input_schema=Input, output_schema=Output)
    for node in _NODES:
        builder.add_node(node.__name__, as_runnable(node))
    builder.add_edge(START, "judge")
    builder.add_conditional_edges("judge", inline(_after_judge), ["cache_lookup", "generate"])
    builder.add_conditional_edges("cache_lookup", inline(_after_lookup), ["rerank", "split"])
    builder.add_conditional_edges("split", inline(_after_split), ["search", "rerank"])
    builder.add_edge("search", "cache_store")
    builder.add_edge("cache_store", "rerank")
    builder.add_edge("rerank", "generate")
    builder.add_edge("generate", "validate")
    builder.add_conditional_edges(
        "validate", inline(_after_validate), ["resolve", "generate", "split"]
    )
    builder.add_edge("resolve", END)
    return builder.compile(checkpointer, name="groundwire")


def _after_judge(state: State) -> Literal["cache_lookup", "generate"]:
    return "generate" if state["route"] == "direct" else "cache_lookup"


def _after_lookup(state: State) -> Literal["rerank", "split"]:
    return "rerank" if state["route"] == "cache" else "split"


def _after_split(state: State) -> list[Send] | Literal["rerank"]:
    # An empty list of sends would end the run without a word.
    shared = {name: value for name, value in state.items() if name not in ("messages", "output")}
    return [Send("search", {**shared, "query": query}) for query in state["queries"]] or "rerank"


def _after_validate(state: State) -> str:
    return {"faulty": "generate", "short": "split"}.get(state["outcome"], "resolve")
