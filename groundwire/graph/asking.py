"""`ask` and `aask`: one question through the graph."""

from collections.abc import Mapping
from typing import Any, TypeVar, Unpack, overload

from groundwire.graph.context import Context
from groundwire.graph.wiring import build_graph
from groundwire.run import Run, prepare_run
from groundwire.runtime.deadline import deadline
from groundwire.runtime.events import Listener, reporting_to
from groundwire.runtime.loop import run_sync
from groundwire.runtime.threads import in_thread
from groundwire.schemas.results import Outcome, Result
from groundwire.schemas.settings import Keywords, load_settings

T = TypeVar("T")

# False, or a call from a node of the user's own graph would write to that graph's checkpointer.
_graph = build_graph(checkpointer=False)


class Options(Keywords, total=False):
    resources: Mapping[str, Any] | None
    on_event: Listener | None


@overload
async def aask(question: str, schema: None = None, **options: Unpack[Options]) -> Outcome[str]: ...
@overload
async def aask(question: str, schema: type[T], **options: Unpack[Options]) -> Outcome[T]: ...
@overload
async def aask(question: str, schema: Any, **options: Unpack[Options]) -> Outcome[Any]: ...
async def aask(
    question: str,
    schema: Any = None,
    *,
    resources: Mapping[str, Any] | None = None,
    on_event: Listener | None = None,
    **settings: Any,
) -> Result[Any]:
    """`ask`, for async code. Cancelling it closes the model's stream."""

    def prepare() -> Run:
        return prepare_run(load_settings(**settings), schema, resources or {})

    async with reporting_to(on_event):
        run = await in_thread(prepare)
        async with deadline(run.settings.timeout):
            state = await _graph.ainvoke({"question": question}, context=Context.of(run))
    result: Result[Any] = Result.model_validate(state["result"])
    result._schema, result.output = schema, state["output"]
    return result


@overload
def ask(question: str, schema: None = None, **options: Unpack[Options]) -> Outcome[str]: ...
@overload
def ask(question: str, schema: type[T], **options: Unpack[Options]) -> Outcome[T]: ...
@overload
def ask(question: str, schema: Any, **options: Unpack[Options]) -> Outcome[Any]: ...
def ask(
    question: str,
    schema: Any = None,
    *,
    resources: Mapping[str, Any] | None = None,
    on_event: Listener | None = None,
    **settings: Any,
) -> Result[Any]:
    """Answer a question with an object of the schema's type, and the quotes that back it.

    `schema` is anything that Pydantic validates, or a JSON Schema dict; with none, the answer is
    prose. `resources` fill the `Resource` fields. `on_event` hears of progress, partial objects
    and dropped tries. Every other keyword is a setting. A failure raises a `GroundwireError`.
    """
    return run_sync(aask(question, schema, resources=resources, on_event=on_event, **settings))
