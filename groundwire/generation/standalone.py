"""Checked generation without the graph: messages and a schema in, the object out."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, overload

from langchain_core.messages import BaseMessage, MessageLikeRepresentation

from groundwire.accounting import Usage
from groundwire.backends import Backends
from groundwire.errors import GroundwireError, InputError, SchemaError
from groundwire.generation.filling import fill
from groundwire.generation.forms import form_for
from groundwire.generation.job import Job
from groundwire.generation.prompting import as_messages
from groundwire.generation.target import target_for
from groundwire.runtime.deadline import deadline
from groundwire.runtime.events import Listener, reporting_to
from groundwire.runtime.loop import run_sync
from groundwire.schemas.settings import load_settings

T = TypeVar("T")
Messages = str | Sequence[MessageLikeRepresentation]


@overload
async def agenerate(messages: Messages, schema: type[T], **settings: Any) -> T: ...
@overload
async def agenerate(messages: Messages, schema: Any, **settings: Any) -> Any: ...
async def agenerate(
    messages: Messages,
    schema: Any,
    *,
    resources: Mapping[str, Any] | None = None,
    on_event: Listener | None = None,
    **settings: Any,
) -> Any:
    """`generate`, for async code."""
    prompt = _prompt(messages)
    job = await asyncio.to_thread(_job, schema, resources or {}, settings)
    try:
        async with reporting_to(on_event), deadline(job.settings.timeout):
            output = await job.complete(prompt)
            await fill(output, job.resources)
    except GroundwireError as error:
        error.usage = job.usage
        raise
    return output


@overload
def generate(messages: Messages, schema: type[T], **settings: Any) -> T: ...
@overload
def generate(messages: Messages, schema: Any, **settings: Any) -> Any: ...
def generate(
    messages: Messages,
    schema: Any,
    *,
    resources: Mapping[str, Any] | None = None,
    on_event: Listener | None = None,
    **settings: Any,
) -> Any:
    """Get an object of the schema's type from a model, with no search.

    The reply is checked as it streams, cut off at the first illegal byte, and retried.
    """
    return run_sync(agenerate(messages, schema, resources=resources, on_event=on_event, **settings))


def _prompt(messages: Messages) -> list[BaseMessage]:
    if not messages:
        raise InputError("There are no messages to reply to.")
    return as_messages(messages)


def _job(schema: Any, resources: Mapping[str, Any], given: dict[str, Any]) -> Job:
    settings, target = load_settings(**given), target_for(schema)
    if target.has_quotes:
        raise SchemaError("This schema has quotes, which need sources. Use ask for it.")
    target.check_resources(resources)
    form = form_for(target, resources, sourced=False)
    return Job(Backends(settings).chat, settings, form, target, Usage(), resources=resources)
