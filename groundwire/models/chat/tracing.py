"""Telling LangChain's callbacks of a call that no LangChain model makes."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.runnables.config import (
    ensure_config,
    get_async_callback_manager_for_config,
    var_child_runnable_config,
)

from groundwire.models.chat.deltas import Delta
from groundwire.models.protocols import Meter

UNSTREAMED = "nostream"
"""The tag that keeps unchecked tokens out of a graph's message stream."""


def traced(
    deltas: AsyncGenerator[Delta, None], messages: list[BaseMessage], meter: Meter
) -> AsyncGenerator[Delta, None]:
    """Handlers hear of the start, and of the end with its usage. With none, it costs nothing."""
    # A graph has gathered its handlers already, and to gather them again takes a while.
    gathered = (var_child_runnable_config.get() or {}).get("callbacks")
    if not getattr(gathered, "handlers", True):
        return deltas
    manager = get_async_callback_manager_for_config(ensure_config())
    if not manager.handlers:
        return deltas

    async def heard() -> AsyncGenerator[Delta, None]:
        manager.add_tags([UNSTREAMED], inherit=False)
        manager.add_metadata({"ls_model_name": meter.model, "ls_model_type": "chat"}, inherit=False)
        (run,) = await manager.on_chat_model_start(
            {"name": meter.model}, [messages], invocation_params={"model": meter.model}
        )
        written: list[str] = []
        try:
            async with aclosing(deltas):
                async for delta in deltas:
                    written += [delta.text, *(call.arguments for call in delta.calls)]
                    yield delta
        except Exception as error:
            # Only its kind, as a server's words may hold the key.
            await run.on_llm_error(RuntimeError(f"The call failed: {type(error).__name__}"))
            raise
        except BaseException:  # A reply that is hung up on has been paid for too.
            await run.on_llm_end(_result(written, meter))
            raise
        await run.on_llm_end(_result(written, meter))

    return heard()


def _result(written: list[str], meter: Meter) -> LLMResult:
    message = AIMessage(
        "".join(written),
        response_metadata={"model_name": meter.model},
        usage_metadata={
            "input_tokens": meter.input_tokens,
            "output_tokens": meter.output_tokens,
            "total_tokens": meter.input_tokens + meter.output_tokens,
            "input_token_details": {"cache_read": meter.cached_tokens},
            "output_token_details": {"reasoning": meter.reasoning_tokens},
        },
    )
    return LLMResult(generations=[[ChatGeneration(message=message)]])
