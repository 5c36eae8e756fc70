"""The graph's context, which holds a question's run from its first node to its last."""

from collections.abc import Mapping
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime, get_runtime
from pydantic import Field, PrivateAttr
from pydantic.json_schema import SkipJsonSchema

from groundwire.graph.requests import permitted, permitted_schema
from groundwire.run import Run, prepare_run
from groundwire.runtime.threads import in_thread
from groundwire.schemas.settings import Live, Settings, load_settings
from groundwire.schemas.state import Output, State

# `retries` and `hops` bound the loops. A limit inherited from an agent's tool would be 25.
_MOST_STEPS = 10_000


class Context(Settings):
    """Settings for one run. What is left out comes from the environment."""

    output_schema: Live | dict[str, Any] | None = Field(
        None, description="A JSON Schema for the answer. With none, the answer is prose."
    )
    resources: SkipJsonSchema[Any] = Field(None, repr=False)

    _run: Run | None = PrivateAttr(None)
    _inherited: Mapping[str, Any] = PrivateAttr({})

    @classmethod
    def holding(cls, run: Run) -> "Context":
        context = cls()
        context._run = run
        return context

    @classmethod
    def inherited(cls) -> "Context":
        """From the graph that has ours as a node, if any. Its context may be of any type."""
        theirs, context = current_runtime().context, cls()
        given = theirs._given() if isinstance(theirs, Context) else theirs
        given = given if isinstance(given, dict) else getattr(given, "__dict__", {})
        context._inherited = {name: given[name] for name in cls.model_fields if name in given}
        return context

    async def run(self, fixed: Mapping[str, Any], served: bool) -> Run:
        """`fixed` is what `build_graph` was given. If `served`, this context is a stranger's."""
        if self._run is None:
            self._run = await in_thread(self._prepare, dict(fixed), served)
        return self._run

    def _prepare(self, fixed: dict[str, Any], served: bool) -> Run:
        # A graph that has settings of its own has no use for names that merely coincide.
        given = self._given() or ({} if fixed else self._inherited)
        given = {name: value for name, value in given.items() if name not in fixed}
        if served:
            permitted_schema(given.get("output_schema"))
        schema = fixed.pop("output_schema", given.pop("output_schema", None))
        resources = fixed.pop("resources", given.pop("resources", None)) or {}
        settings = load_settings(**(permitted(given, fixed) if served else given | fixed))
        return prepare_run(settings, schema, resources)

    def _given(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.model_fields_set}


def current_runtime() -> Runtime[Any]:
    """That of the graph which is running here, or an empty one."""
    try:
        return get_runtime() or Runtime()
    except (KeyError, RuntimeError):
        return Runtime()


# Any, since LangGraph takes a dict for a context, and text or pairs for messages.
class Graph(CompiledStateGraph[State, Any, Any, Output]):
    """Sees that each invocation has a context of its own, and all the steps that it needs."""

    def stream(self, input: Any, config: Any = None, *, context: Any = None, **options: Any) -> Any:
        return super().stream(input, _with_step_limit(config), context=_own(context), **options)

    def astream(
        self, input: Any, config: Any = None, *, context: Any = None, **options: Any
    ) -> Any:
        return super().astream(input, _with_step_limit(config), context=_own(context), **options)


def _own(context: Any) -> Any:
    """LangGraph makes a new one from a dict, but copies none and makes none from nothing."""
    return context.model_copy() if isinstance(context, Context) else context or Context.inherited()


def _with_step_limit(config: RunnableConfig | None) -> RunnableConfig:
    return {**(config or {}), "recursion_limit": _MOST_STEPS}
