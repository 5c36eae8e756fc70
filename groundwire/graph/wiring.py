"""The nodes, and the ways between them."""

from collections.abc import Mapping
from typing import Any, Unpack

from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from groundwire.graph import routers
from groundwire.graph.context import Context, Graph
from groundwire.graph.steps import NodeStep, RouterStep
from groundwire.nodes.cache_lookup import cache_lookup
from groundwire.nodes.cache_store import cache_store
from groundwire.nodes.generate import generate
from groundwire.nodes.judge import judge
from groundwire.nodes.rerank import rerank
from groundwire.nodes.resolve import resolve
from groundwire.nodes.search import search
from groundwire.nodes.split import split
from groundwire.nodes.survey import survey
from groundwire.nodes.validate import validate
from groundwire.nodes.verify import verify
from groundwire.schemas.settings import Keywords, load_settings
from groundwire.schemas.state import Input, Output, State

# Each node, the router that follows it if there is a choice, and where it may lead.
_WAYS = (
    (judge, routers.after_judge, ["cache_lookup", "generate"]),
    (cache_lookup, routers.after_cache_lookup, ["rerank", "split"]),
    (split, routers.after_split, ["search", "survey", "resolve"]),
    (survey, routers.after_survey, ["verify", "resolve"]),
    (search, None, ["cache_store"]),
    (cache_store, None, ["rerank"]),
    (rerank, routers.after_rerank, ["generate", "split", "resolve"]),
    (generate, routers.after_generate, ["validate", "resolve"]),
    (validate, routers.after_validate, ["verify", "generate", "split", "resolve"]),
    (verify, routers.after_verify, ["generate", "split", "resolve"]),
    (resolve, None, [END]),
)


def build_graph(
    checkpointer: Checkpointer = None,
    *,
    schema: Any = None,
    resources: Mapping[str, Any] | None = None,
    **settings: Unpack[Keywords],
) -> Graph:
    """With a checkpointer, questions that share a `thread_id` are one conversation.

    A schema, resources and settings that are given here win over any context.
    """
    if settings:
        load_settings(**settings)  # A wrong one is better refused now than at the first question.
    given = {"output_schema": schema, "resources": resources}
    fixed = {name: value for name, value in given.items() if value is not None} | dict(settings)
    builder = StateGraph(State, Context, input_schema=Input, output_schema=Output)
    builder.add_edge(START, "judge")
    for node, router, ends in _WAYS:
        builder.add_node(node.__name__, NodeStep(node, fixed, opens_turn=node is judge))
        if router:
            builder.add_conditional_edges(node.__name__, RouterStep(router, fixed), list(ends))
        else:
            builder.add_edge(node.__name__, ends[0])
    # `compile` has no way to name the class that it returns.
    return Graph(**vars(builder.compile(checkpointer, name="groundwire")))
