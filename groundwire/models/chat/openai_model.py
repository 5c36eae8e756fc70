"""langchain-openai's model, made to read the servers that speak OpenAI's protocol loosely."""

import asyncio
import json
import warnings
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import Any, cast

from langchain_core.messages import AIMessageChunk
from langchain_core.messages.ai import UsageMetadata
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI
from pydantic import PrivateAttr

from groundwire.models.chat.deltas import HUNG_UP
from groundwire.models.chat.failures import Cause, Failure, failure_of
from groundwire.models.protocols import Meter

# After a hang-up, what has already come is still read, since it may end with the count.
_LAST_WORDS_SECONDS = 0.003

# The SDK warns of each event that departs from OpenAI's types, though it passes it on whole.
warnings.filterwarnings(
    "ignore", r"(?s)Pydantic serializer warnings.*field_name='(content|arguments|finish_reason)'"
)


class CompatibleOpenAI(ChatOpenAI):
    """It serves one call at a time, whose meter it is given."""

    _meter: Meter = PrivateAttr(default_factory=Meter)
    _fingerprint: str = PrivateAttr("")

    @property
    def fingerprint(self) -> str:
        return self._fingerprint

    def metered_by(self, meter: Meter) -> "CompatibleOpenAI":
        self._meter = meter
        return self

    async def aclose(self) -> None:
        await self.root_async_client.close()

    async def _astream(self, *args: Any, **kwargs: Any) -> AsyncIterator[ChatGenerationChunk]:
        """A call that is hung up on ends as any other does, so that callbacks hear of its usage."""
        chunks = cast(AsyncGenerator[ChatGenerationChunk], super()._astream(*args, **kwargs))
        meter, now, end = self._meter, asyncio.get_running_loop().time, None
        try:
            async with aclosing(chunks):
                while True:
                    async with asyncio.timeout_at(end):
                        chunk = await anext(chunks, None)
                    if chunk is None:
                        return
                    yield chunk
                    if meter.hung_up and end is None:
                        end = now() + _LAST_WORDS_SECONDS
        except Exception as error:
            if end is None:  # Callbacks are told of it too, and the server's words may hold a key.
                raise _failure(error) from None
        if not meter.counted:
            yield _estimate(meter)

    def _convert_chunk_to_generation_chunk(
        self, chunk: dict[str, Any], default_chunk_class: type, base_generation_info: Any
    ) -> ChatGenerationChunk | None:
        self._fingerprint = str(chunk.get("system_fingerprint"))
        if chunk.get("message") and chunk.get("choices") is None:
            raise Failure(chunk)
        choice = (chunk.get("choices") or [{}])[0]
        if choice.get("error") or choice.get("finish_reason") == "error":
            raise Failure(choice, cause=Cause.PASSING)
        delta = choice.get("delta") or choice.get("message") or {}
        plain = {"delta": _plain(delta), "finish_reason": choice.get("finish_reason")}
        generation = super()._convert_chunk_to_generation_chunk(
            {"model": self.model_name, "choices": [plain], "usage": chunk.get("usage")},
            AIMessageChunk,
            base_generation_info,
        )
        assert generation
        thought = delta.get("reasoning_content") or delta.get("reasoning")
        if thought or isinstance(delta.get("content"), list):
            generation.message.additional_kwargs["reasoning_content"] = str(thought or " ")
        if delta.get("refusal"):
            generation.message.additional_kwargs["refusal"] = delta["refusal"]
        return generation


def _plain(delta: dict[str, Any]) -> dict[str, Any]:
    text = delta.get("content") or ""
    if not isinstance(text, str):  # Mistral's is a list, with its thinking among the parts.
        text = "".join(part.get("text") or "" for part in text)
    return {"content": text, "tool_calls": list(map(_plain_call, delta.get("tool_calls") or ()))}


def _plain_call(call: dict[str, Any]) -> dict[str, Any]:
    """LangChain drops a call with no index, and cannot take arguments that are an object."""
    function = call.get("function") or {}
    arguments = function.get("arguments") or ""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"index": None, **call, "function": function | {"arguments": text}}


def _failure(error: Exception) -> Failure:
    if isinstance(error, AttributeError | LookupError | TypeError | json.JSONDecodeError):
        return Failure("what it sent is no chat reply, so check base_url", cause=Cause.PASSING)
    return error if isinstance(error, Failure) else failure_of(error)


def _estimate(meter: Meter) -> ChatGenerationChunk:
    read, written = meter.input_tokens, meter.output_tokens
    usage = UsageMetadata(input_tokens=read, output_tokens=written, total_tokens=read + written)
    ending = {"finish_reason": HUNG_UP, "model_name": meter.model}
    message = AIMessageChunk(content="", usage_metadata=usage)
    return ChatGenerationChunk(message=message, generation_info=ending)
