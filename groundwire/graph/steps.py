"""What surrounds every node: its run, the deadline, events, and the ledger of what it spent."""

import json
import time
from collections.abc import Callable, Coroutine, Mapping
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import set_config_context
from langgraph.constants import CONFIG_KEY_CHECKPOINTER
from langgraph.runtime import get_runtime
from langgraph.types import Overwrite

from groundwire.accounting import Usage
from groundwire.graph.context import Context, current_runtime
from groundwire.run import Run
from groundwire.runtime.allowance import allowing
from groundwire.runtime.deadline import deadline
from groundwire.runtime.events import Event, listening
from groundwire.runtime.loop import run_sync
from groundwire.runtime.pacing import take_turn
from groundwire.runtime.patience import waiting_together
from groundwire.schemas.state import State, Step, Update, upgraded

Node = Callable[[Any, Run], Coroutine[Any, Any, Update]]

_KEYS_WITH_THE_ANSWER = ("checked", "result")


class NodeStep(Runnable[State, Update]):
    """One async implementation, which `invoke` reaches through the background loop."""

    def __init__(self, node: Node, fixed: Mapping[str, Any], *, opens_turn: bool) -> None:
        self.name, self._node, self._fixed = node.__name__, node, fixed
        self._opens_turn = opens_turn

    def invoke(self, input: State, config: RunnableConfig | None = None, **_: Any) -> Update:
        return run_sync(self.ainvoke(input, config))

    async def ainvoke(self, input: State, config: RunnableConfig | None = None, **_: Any) -> Update:
        await take_turn()  # With many questions at once, the event loop must stay responsive.
        runtime = get_runtime(Context)
        served = runtime.server_info is not None
        run = (await runtime.context.run(self._fixed, served)).for_node()
        steps = [] if self._opens_turn else input["steps"]
        # The question's clock runs only inside nodes, so a paused thread does not time out.
        began = time.monotonic()
        start = max((step["end"] for step in steps), default=0.0)
        spent = sum(step["usage"].get("input_tokens", 0) for step in steps)
        warnings: list[str] = []

        def keep_warning(event: Event) -> None:
            if event["type"] == "warning":
                warnings.append(event["message"])

        try:
            with (
                listening(keep_warning, runtime.stream_writer),
                allowing(run.settings.budget_tokens, spent),
                waiting_together(),
                run.billed(),
            ):
                async with deadline(run.settings.timeout, spent=start):
                    update = await self._node(upgraded(input), run)
        except BaseException:
            run.finder.abandon()  # The search that `split` began early.
            raise
        end = start + time.monotonic() - began
        await take_turn()  # Again, as LangGraph's own work on the update follows.
        usage = run.usage.model_dump(exclude_defaults=True)
        step = Step(node=self.get_name(), start=start, end=end, usage=usage, warnings=warnings)
        if update.get("result"):  # Only now is the last node's own cost known.
            update["result"] |= _totals([*steps, step])
        if (config or {}).get("configurable", {}).get(CONFIG_KEY_CHECKPOINTER):
            for key in filter(update.get, _KEYS_WITH_THE_ANSWER):
                update[key] = _without_huge_integers(update[key])
        if served:  # The server would pickle it to disk.
            update.pop("output", None)
        return update | {"steps": Overwrite([step]) if self._opens_turn else [step]}


class RouterStep(Runnable[State, Any]):
    """Gives a router the run too. `update_state` routes outside any invocation, so it gets one."""

    def __init__(self, router: Callable[[State, Run], Any], fixed: Mapping[str, Any]) -> None:
        self.name, self._router, self._fixed = router.__name__, router, fixed

    def invoke(self, input: State, config: RunnableConfig | None = None, **_: Any) -> Any:
        return run_sync(self.ainvoke(input, config))

    async def ainvoke(self, input: State, config: RunnableConfig | None = None, **_: Any) -> Any:
        with set_config_context(config or {}) as within:
            runtime = within.run(current_runtime)
        context = runtime.context if isinstance(runtime.context, Context) else Context()
        run = await context.run(self._fixed, served=runtime.server_info is not None)
        return self._router(upgraded(input), run)


def _totals(steps: list[Step]) -> dict[str, Any]:
    usage = sum((Usage(**step["usage"]) for step in steps), Usage())
    # Searches that began together ran side by side, so only the longest of them counts.
    ends = {(s["node"], s["start"]): s["end"] for s in sorted(steps, key=lambda s: s["end"])}
    for (node, start), end in ends.items():
        usage.seconds[node] = round(usage.seconds.get(node, 0) + end - start, 4)
    warnings = dict.fromkeys(warning for step in steps for warning in step["warnings"])
    return {"usage": usage.model_dump(), "warnings": list(warnings)}


def _without_huge_integers(data: dict[str, Any]) -> dict[str, Any]:
    def fitted(digits: str) -> int | str:
        return int(digits) if -(2**63) <= int(digits) < 2**64 else digits

    stored: dict[str, Any] = json.loads(json.dumps(data), parse_int=fitted)
    if stored != data and "warnings" in stored:
        stored["warnings"].append(
            "A checkpoint holds no integer over 64 bits, so `result` has it as a string."
        )
    return stored
