"""A chat model of the caller's own, as LangChain wraps it."""

import asyncio
import json
from collections.abc import AsyncGenerator
from typing import Any

from langchain_core import exceptions
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.messages.ai import UsageMetadata, add_usage
from langchain_core.runnables.base import RunnableBindingBase

from groundwire.errors import GroundwireError, StreamCutError
from groundwire.models.chat.deltas import CallPart, Delta
from groundwire.models.chat.failures import Cause, Failure
from groundwire.models.chat.portable import as_response_format, as_tool
from groundwire.models.chat.remote import Call, RemoteChat
from groundwire.models.chat.tracing import UNSTREAMED
from groundwire.models.protocols import Count, Meter
from groundwire.schemas.settings import Settings

_CAUSES = {
    NotImplementedError: Cause.REJECTED,
    ConnectionError: Cause.UNREACHABLE,
    exceptions.ModelConnectionError: Cause.UNREACHABLE,
    exceptions.ContextOverflowError: Cause.OVERFLOW,
    exceptions.ModelAuthenticationError: Cause.KEY,
    exceptions.ModelRefusalError: Cause.FILTERED,
    TimeoutError: Cause.PASSING,
}
_ENDINGS = ("normalized_finish_reason", "finish_reason", "stop_reason", "done_reason")


class WrappedChat(RemoteChat):
    def __init__(self, name: str, settings: Settings) -> None:
        self._model: Any = settings.model
        kind = getattr(_innermost(self._model), "_llm_type", "")
        # Only some models take `response_format`, and the rest may pass over it without a word.
        super().__init__(name, settings, ("native" if kind == "chat-ollama" else "tool", "prompt"))
        self._is_ollama = kind == "chat-ollama"
        # Its connection outlives a closed stream, and closes only when a read is cancelled.
        self._reads_before_hanging_up = kind == "anthropic-chat"

    async def _deltas(self, call: Call, meter: Meter) -> AsyncGenerator[Delta, None]:
        try:
            model, options = self._model, {}
            if call.strategy == "tool":
                model = _with_tool(model, as_tool(call.request.shown))
            elif call.strategy == "native":
                options["response_format"] = as_response_format(call.request.shown)
            chunks = model.astream(call.messages, {"tags": [UNSTREAMED]}, **options)
            total: UsageMetadata | None = None
            async for chunk in chunks:
                if usage := chunk.usage_metadata:
                    # Counts add up, but one that has the prompt in it again is a running total.
                    total = usage if usage["input_tokens"] else add_usage(total, usage)
                yield _delta(chunk, usage and total)
        except GeneratorExit:
            await chunks.aclose()
            # LangChain leaves its inner generators to the loop, which needs turns to close them.
            await asyncio.sleep(0.005)
            raise
        except exceptions.IncompleteStreamError:
            if not meter.counted:  # Snowflake ends with a token count and no finish reason.
                raise StreamCutError("The model's stream ended in mid-reply. Try again.") from None
        except GroundwireError:
            raise
        except Exception as error:  # The clients behind LangChain share no base class.
            raise _failure(error) from None

    async def _cure(self, cause: Cause) -> str:
        owner = type(_innermost(self._model)).__name__
        return {
            Cause.UNREACHABLE: f"Cannot reach the server of {owner}. Check that it is running.",
            Cause.KEY: f"Check the one that {owner} was given.",
            Cause.NO_MODEL: f"Give {owner} the name of another.",
        }[cause]


def _innermost(model: Any) -> Any:
    return _innermost(model.bound) if isinstance(model, RunnableBindingBase) else model


def _with_tool(model: Any, tool: dict[str, Any]) -> Any:
    """Bound at the core, since `bind_tools` on a wrapper is missing or forgets its options."""
    if isinstance(model, RunnableBindingBase):
        kept = {k: v for k, v in model.kwargs.items() if k not in ("tools", "tool_choice")}
        return model.model_copy(update={"bound": _with_tool(model.bound, tool), "kwargs": kept})
    if not hasattr(model, "bind_tools"):
        raise NotImplementedError
    return model.bind_tools([tool], tool_choice="any")


def _failure(error: Exception) -> Failure:
    passing = Cause.PASSING if getattr(error, "is_retryable", False) else Cause.UNKNOWN
    cause = next((cause for kind, cause in _CAUSES.items() if isinstance(error, kind)), passing)
    words = "it cannot call tools" if cause is Cause.REJECTED else type(error).__name__
    status = getattr(error, "status_code", None)
    return Failure(
        getattr(error, "body", None) or str(error) or words,
        status if isinstance(status, int) else 0,
        getattr(getattr(error, "response", None), "headers", None),
        cause,
    )


def _delta(chunk: AIMessage, usage: UsageMetadata | None) -> Delta:
    endings = (chunk.response_metadata.get(name) for name in _ENDINGS)
    refusal = "refusal" if chunk.additional_kwargs.get("refusal") else ""
    counted = None
    if usage:
        cached = usage.get("input_token_details", {}).get("cache_read") or 0
        reasoning = usage.get("output_token_details", {}).get("reasoning") or 0
        counted = Count(usage["input_tokens"], usage["output_tokens"], cached, reasoning)
    text, calls = str(chunk.text), _calls(chunk)
    thinking = bool(chunk.content) and not (text or calls)
    return Delta(text, calls, thinking, refusal or str(next(filter(None, endings), "")), counted)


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
