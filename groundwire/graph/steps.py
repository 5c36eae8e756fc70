"""What surrounds every node: its run, the deadline, events, and the ledger of what it spent."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from typing import Any

from langchain_core.runnables import RunnableLambda
from langgraph.runtime import get_runtime
from langgraph.types import Overwrite

from groundwire.accounting import Usage
from groundwire.graph.context import Context
from groundwire.nodes import background
from groundwire.nodes.run import Run
from groundwire.runtime.deadline import deadline
from groundwire.runtime.events import Event, listening
from groundwire.runtime.loop import run_sync
from groundwire.schemas.state import State, Step, Update

Node = Callable[[Any, Run], Coroutine[Any, Any, Update]]


def as_runnable(node: Node) -> RunnableLambda[State, Update]:
    """One async implementation, which `invoke` reaches through the background loop."""

    async def run(state: State) -> Update:
        return await _run_node(node, state)

    return _Plain(lambda state: run_sync(run(state)), run, name=node.__name__)


def inline(route: Callable[[State], Any]) -> RunnableLambda[State, Any]:
    """A router that async runs call directly, and not by way of a busy thread pool."""

    async def run(state: State) -> Any:
        return route(state)

    return _Plain(route, run, name=route.__name__)


class _Plain(RunnableLambda[State, Any]):
    """Spares LangChain from reading the function's source to look for runnables in it."""

    deps = ()  # type: ignore[assignment]

    def __repr__(self) -> str:
        return str(self.name)


async def _run_node(node: Node, state: State) -> Update:
    runtime = get_runtime(Context)
    served = runtime.server_info is not None
    context = _own(runtime.context)
    run = (context.prepared() or await asyncio.to_thread(context.prepare, served)).for_node()
    opens_turn = node.__name__ == "judge"
    steps = [] if opens_turn else state["steps"]
    start = max((step["end"] for step in steps), default=0.0)
    warnings: list[str] = []

    def keep_warning(event: Event) -> None:
        if event["type"] == "warning":
            warnings.append(event["message"])

    try:
        with listening(keep_warning, runtime.stream_writer):
            async with deadline(run.settings.timeout, spent=start):
                update = await node(state, run)
    except BaseException:
        background.abandon(state.get("early_search"))
        raise
    end = start + time.monotonic() - run.started
    usage = run.usage.model_dump(exclude_defaults=True)
    step = Step(node=node.__name__, start=start, end=end, usage=usage, warnings=warnings)
    if update.get("result"):
        update["result"] |= _totals([*steps, step])
    if served:  # The server would pickle it to disk.
        update.pop("output", None)
    return update | {"steps": Overwrite([step]) if opens_turn else [step]}


def _own(context: Any) -> Context:
    """As a subgraph, this one is handed its parent's context, of whatever type that is."""
    if isinstance(context, Context):
        return context
    given = context if isinstance(context, dict) else getattr(context, "__dict__", {})
    return Context(**{name: given[name] for name in Context.model_fields if name in given})


def _totals(steps: list[Step]) -> dict[str, Any]:
    usage = sum((Usage(**step["usage"]) for step in steps), Usage())
    # Searches that began together ran side by side, so only the longest of them counts.
    ends = {(s["node"], s["start"]): s["end"] for s in sorted(steps, key=lambda s: s["end"])}
    for (node, start), end in ends.items():
        usage.seconds[node] = round(usage.seconds.get(node, 0) + end - start, 4)
    warnings = dict.fromkeys(warning for step in steps for warning in step["warnings"])
    return {"usage": usage.model_dump(), "warnings": list(warnings)}
