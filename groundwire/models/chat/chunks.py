"""One call of a LangChain chat model, as deltas or a `Failure`."""

import asyncio
import json
from collections.abc import AsyncGenerator, Mapping, Sequence
from typing import Any

from langchain_core import exceptions
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.ai import UsageMetadata, add_usage
from langchain_core.runnables.base import RunnableBindingBase

from groundwire.errors import GroundwireError, StreamCutError
from groundwire.models.chat.deltas import CallPart, Delta
from groundwire.models.chat.failures import Cause, Failure, failure_of
from groundwire.models.protocols import Count

# Keeps unchecked tokens out of a graph's message stream.
_UNSTREAMED = "nostream"
_CLOSING_SECONDS = 0.005
_ENDINGS = ("finish_reason", "stop_reason", "done_reason", "normalized_finish_reason")


async def deltas_of(
    model: Any,
    messages: Sequence[BaseMessage],
    tool: dict[str, Any] | None,
    keywords: Mapping[str, Any],
) -> AsyncGenerator[Delta, None]:
    total: UsageMetadata | None = None
    try:
        model = _with_tool(model, tool) if tool else model
        chunks = model.astream(messages, {"tags": [_UNSTREAMED]}, **keywords)
        async for chunk in chunks:
            if usage := chunk.usage_metadata:
                # Counts add up, but one that has the prompt in it again is a running total.
                total = usage if usage["input_tokens"] else add_usage(total, usage)
            yield _delta(chunk, usage and total)
    except GeneratorExit:
        await chunks.aclose()
        # LangChain leaves its inner generators to the loop, which needs turns to close them.
        await asyncio.sleep(_CLOSING_SECONDS)
        raise
    except exceptions.IncompleteStreamError:
        if not total:  # Snowflake ends with a token count and no finish reason.
            raise StreamCutError("The model's stream ended in mid-reply. Try again.") from None
    except (GroundwireError, Failure):
        raise
    except Exception as error:  # The clients behind LangChain share no base class.
        raise failure_of(error) from None


def innermost(model: Any) -> Any:
    return innermost(model.bound) if isinstance(model, RunnableBindingBase) else model


def _with_tool(model: Any, tool: dict[str, Any]) -> Any:
    """Bound at the core, since `bind_tools` on a wrapper is missing or forgets its options."""
    if isinstance(model, RunnableBindingBase):
        kept = {k: v for k, v in model.kwargs.items() if k not in ("tools", "tool_choice")}
        return model.model_copy(update={"bound": _with_tool(model.bound, tool), "kwargs": kept})
    try:
        return model.bind_tools([tool], tool_choice="any")
    except (AttributeError, NotImplementedError):
        raise Failure("it cannot call tools", cause=Cause.REJECTED) from None


def _delta(chunk: AIMessage, usage: UsageMetadata | None) -> Delta:
    endings = [str(each) for name in _ENDINGS if (each := chunk.response_metadata.get(name))]
    endings += ["refusal"] * bool(chunk.additional_kwargs.get("refusal"))
    text, calls = str(chunk.text), _calls(chunk)
    thought = chunk.content or chunk.additional_kwargs.get("reasoning_content")
    return Delta(text, calls, bool(thought) and not (text or calls), endings, _count(usage))


def _count(usage: UsageMetadata | None) -> Count | None:
    if not usage:
        return None
    cached = usage.get("input_token_details", {}).get("cache_read") or 0
    reasoning = usage.get("output_token_details", {}).get("reasoning") or 0
    # Gemini and Grok count thinking in the total alone.
    written = max(usage["output_tokens"], usage["total_tokens"] - usage["input_tokens"])
    return Count(usage["input_tokens"], written, cached, reasoning)


def _calls(chunk: AIMessage) -> list[CallPart]:
    """Chunks are never summed: that parses them again each time, and repairs broken JSON."""
    if isinstance(chunk, AIMessageChunk):
        return [
            CallPart(call["index"], call["name"] and call["id"], call["args"] or "")
            for call in chunk.tool_call_chunks
        ]
    # A model that cannot stream gives one whole message.
    whole = [json.dumps(call["args"]) for call in chunk.tool_calls]
    broken = [call["args"] or "" for call in chunk.invalid_tool_calls]
    return [CallPart(position, None, text) for position, text in enumerate(whole + broken)]
