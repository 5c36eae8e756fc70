"""`ask` and `extract`: one question through the graph."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, Unpack, overload

from langchain_core.messages import MessageLikeRepresentation
from langchain_core.runnables import RunnableConfig

from groundwire.errors import InputError, SchemaError, SettingsError
from groundwire.generation.prompting import as_messages
from groundwire.graph.context import Context
from groundwire.graph.wiring import build_graph
from groundwire.run import Run, prepare_run
from groundwire.runtime.deadline import deadline
from groundwire.runtime.events import Listener, reporting_to
from groundwire.runtime.loop import run_sync
from groundwire.runtime.pacing import take_turn
from groundwire.runtime.threads import in_thread
from groundwire.schemas.results import Outcome, Result
from groundwire.schemas.settings import Keywords, load_settings

T = TypeVar("T")

# What the writer is asked when the caller gave only a schema.
_EXTRACT = "Extract the fields from the documents."

# False, or a call from a node of the user's own graph would write to that graph's checkpointer.
_graph = build_graph(checkpointer=False)


class Options(Keywords, total=False):
    resources: Mapping[str, Any] | None
    on_event: Listener | None
    history: Sequence[MessageLikeRepresentation] | None
    config: RunnableConfig | None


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
    history: Sequence[MessageLikeRepresentation] | None = None,
    config: RunnableConfig | None = None,
    **settings: Any,
) -> Result[Any]:
    """Answer a question with an object of the schema's type, each value checked against sources.

    `schema` is anything that Pydantic validates, or a JSON Schema dict; with none, the answer is
    prose. `resources` fill the `Resource` fields. `on_event` hears of progress, partial objects
    and dropped tries. `history` is the conversation so far, and `config` is LangChain's. Every
    other keyword is a setting. A failure raises a `GroundwireError`.
    """
    return run_sync(
        aask(
            question,
            schema,
            resources=resources,
            on_event=on_event,
            history=history,
            config=config,
            **settings,
        )
    )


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
    history: Sequence[MessageLikeRepresentation] | None = None,
    config: RunnableConfig | None = None,
    **settings: Any,
) -> Result[Any]:
    """`ask`, for async code. Cancelling it closes the model's stream."""
    if not question:
        raise InputError("The question is empty. Give it as text.")
    return await answer(
        question,
        schema,
        resources=resources,
        on_event=on_event,
        history=history,
        config=config,
        **settings,
    )


async def answer(
    question: str | None,
    schema: Any,
    adapt: Callable[[Run], Run] = lambda run: run,
    /,
    *,
    resources: Mapping[str, Any] | None = None,
    on_event: Listener | None = None,
    history: Sequence[MessageLikeRepresentation] | None = None,
    config: RunnableConfig | None = None,
    **settings: Any,
) -> Result[Any]:
    """With no question, the schema alone says what is wanted. `adapt` may swap a role."""
    extracting = question is None

    def prepare() -> Run:
        return adapt(prepare_run(load_settings(**settings), schema, resources or {}, extracting))

    turn: Any = {
        "question": _EXTRACT if extracting else question,
        "messages": as_messages(history or ()),
    }
    async with reporting_to(on_event):
        run = await in_thread(prepare)
        await take_turn()
        with run.billed():
            async with deadline(run.settings.timeout):
                state = await _graph.ainvoke(turn, config, context=Context.holding(run))
    result: Result[Any] = Result.model_validate(state["result"])
    # The graph's result is JSON data. The caller gets the live object, with its resources.
    result._schema, result.output = schema, state["output"]
    return result


@overload
def extract(
    docs: Any, /, schema: type[T], question: str | None = None, **options: Unpack[Options]
) -> Outcome[T]: ...
@overload
def extract(
    docs: Any, /, schema: Any, question: str | None = None, **options: Unpack[Options]
) -> Outcome[Any]: ...
def extract(  # type: ignore[misc]  # `docs` is also a key of Options.
    docs: Any, schema: Any, question: str | None = None, **options: Any
) -> Result[Any]:
    """Fill the schema from documents: a file, a folder, a glob, a LangChain document, or a list.

    The fields' names and descriptions say what to look for, and `question` may say more. The
    keywords are those of `ask`.
    """
    return run_sync(aextract(docs, schema, question, **options))


@overload
async def aextract(
    docs: Any, /, schema: type[T], question: str | None = None, **options: Unpack[Options]
) -> Outcome[T]: ...
@overload
async def aextract(
    docs: Any, /, schema: Any, question: str | None = None, **options: Unpack[Options]
) -> Outcome[Any]: ...
async def aextract(  # type: ignore[misc]
    docs: Any, schema: Any, question: str | None = None, **options: Any
) -> Result[Any]:
    """`extract`, for async code."""
    if docs is None or docs in ("", [], ()):
        raise InputError("There are no documents. Name a file, a folder or a glob.")
    if schema is None:
        raise SchemaError("extract needs a schema. For an answer in prose, use ask with docs.")
    if options.get("retrieve") == "never":
        raise SettingsError("extract reads the documents, so retrieve cannot be never.")
    options |= {"docs": docs, "retrieve": "always"}
    return await answer(question or None, schema, **options)
