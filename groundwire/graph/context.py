"""The graph's context, which holds a question's run from its first node to its last."""

from collections.abc import Mapping
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import get_runtime
from pydantic import Field, PrivateAttr
from pydantic.json_schema import SkipJsonSchema

from groundwire.graph.requests import permitted, permitted_schema
from groundwire.run import Run, prepare_run
from groundwire.runtime.threads import in_thread
from groundwire.schemas.settings import Live, Settings, load_settings
from groundwire.schemas.state import Input, Output, State

# `retries` and `hops` bound the loops. A limit inherited from an agent's tool would be 25.
_MOST_STEPS = 10_000


class Context(Settings):
    """Settings for one run. What is left out comes from the environment."""

    output_schema: Live | dict[str, Any] | None = Field(
        None, description="A JSON Schema for the answer. With none, the answer is prose."
    )
    resources: SkipJsonSchema[Any] = Field(None, repr=False)

    _run: Run | None = PrivateAttr(None)
    _parents: Mapping[str, Any] = PrivateAttr({})

    @classmethod
    def of(cls, run: Run) -> "Context":
        context = cls()
        context._run = run
        return context

    @classmethod
    def inherited(cls) -> "Context":
        """For a caller who gave none. It may be a graph, with a context of any type."""
        theirs, context = current_context(), cls()
        given = theirs._given() if isinstance(theirs, Context) else theirs
        given = given if isinstance(given, dict) else getattr(given, "__dict__", {})
        context._parents = {name: given[name] for name in cls.model_fields if name in given}
        return context

    async def run(self, bound: Mapping[str, Any], served: bool) -> Run:
        if self._run is None:
            self._run = await in_thread(self._prepare, dict(bound), served)
        return self._run

    def _prepare(self, bound: dict[str, Any], served: bool) -> Run:
        # A graph that has settings of its own has no use for names that merely coincide.
        given = self._given() or ({} if bound else self._parents)
        given = {name: value for name, value in given.items() if name not in bound}
        if served:
            permitted_schema(given.get("output_schema"))
        schema = bound.pop("output_schema", given.pop("output_schema", None))
        resources = bound.pop("resources", given.pop("resources", None)) or {}
        settings = load_settings(**(permitted(given, bound) if served else given | bound))
        return prepare_run(settings, schema, resources)

    def _given(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.model_fields_set}


def current_context() -> Any:
    """That of the graph which is running here, if one is."""
    try:
        return get_runtime().context
    except (AttributeError, KeyError, RuntimeError):
        return None


class Graph(CompiledStateGraph[State, Context, Input, Output]):
    """Sees that each invocation has a context of its own. LangGraph would make none."""

    def stream(self, input: Any, config: Any = None, *, context: Any = None, **options: Any) -> Any:
        context = context or Context.inherited()
        return super().stream(input, _unhurried(config), context=context, **options)

    def astream(
        self, input: Any, config: Any = None, *, context: Any = None, **options: Any
    ) -> Any:
        context = context or Context.inherited()
        return super().astream(input, _unhurried(config), context=context, **options)


def _unhurried(config: RunnableConfig | None) -> RunnableConfig:
    return {**(config or {}), "recursion_limit": _MOST_STEPS}
