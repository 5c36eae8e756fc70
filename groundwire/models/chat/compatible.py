"""A model named on an OpenAI-compatible server, and the ways in which such servers differ."""

import json
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from difflib import SequenceMatcher
from typing import Any

from langchain_core.messages import convert_to_openai_messages

from groundwire.errors import StreamCutError, TruncationError
from groundwire.models.chat.deltas import CallPart, Delta
from groundwire.models.chat.endpoint import Endpoint
from groundwire.models.chat.failures import Cause, Failure
from groundwire.models.chat.portable import as_response_format, as_tool
from groundwire.models.chat.remote import Call, RemoteChat
from groundwire.models.chat.tracing import traced
from groundwire.models.protocols import ChatRequest, Count, Meter
from groundwire.runtime import clock
from groundwire.schemas.settings import Settings

# OpenAI's reasoning models, wherever they are served, take no temperature and no `max_tokens`.
_REASONS = re.compile(r"o\d\b|gpt-([5-9]|[12]\d)\b")
_TOOLS_NEED_NO_REASONING = re.compile(r"gpt-(5\.[4-9]|[6-9]|[12]\d)\b")
_NOT_FOR_CHAT = re.compile("embed|tts|whisper|transcribe|audio|realtime|image|dall-e|moderation")
_MOST_LISTED = 12
_OLLAMA_PORT = 11434
_LIMITS = ("max_tokens", "max_completion_tokens")
_ASKS_TOO_MUCH = "max_(completion_)?tokens|output tokens|in the (completion|output)"


class CompatibleChat(RemoteChat):
    def __init__(self, name: str, settings: Settings) -> None:
        # A server that ignores tools shows it by answering with text. One that ignores
        # `response_format` gives no sign, so that comes first only where it is known to hold.
        super().__init__(name, settings, ("tool", "native", "prompt"))
        self._endpoint = Endpoint(settings)
        self._is_ollama = self._endpoint.url.port == _OLLAMA_PORT
        family = name.rpartition("/")[2]  # A gateway puts the provider's name first.
        self._tools_need_no_reasoning = bool(_TOOLS_NEED_NO_REASONING.match(family))
        self._rejected = {"temperature", "max_tokens"} if _REASONS.match(family) else set()
        # Ollama ignores the newer name without a word, so other servers get the older.
        self._rejected |= {"max_tokens"} if self._endpoint.is_openai else set()
        if self._endpoint.is_openai or self._is_ollama or _REASONS.match(family):
            self._strategies.prefer_native()

    def _deltas(self, call: Call, meter: Meter) -> AsyncGenerator[Delta, None]:
        return traced(self._read(call, meter), call.messages, meter)

    async def _read(self, call: Call, meter: Meter) -> AsyncGenerator[Delta, None]:
        ended, unlimited = False, call.options.keys().isdisjoint(_LIMITS)
        async with aclosing(self._endpoint.events(self._body(call))) as events:
            async for event in events:
                delta = _delta(event)
                if not meter.output_tokens:
                    self._recognise(event)
                if unlimited and meter.output_tokens >= call.request.max_tokens and not ended:
                    yield delta._replace(ending=delta.ending or "length")
                    return
                # Snowflake ends with a token count and no finish reason.
                ended = ended or bool(delta.ending or (delta.counted and not event.get("choices")))
                yield delta
        if not ended:
            raise StreamCutError("The model's stream ended in mid-reply. Try again.")

    def _recognise(self, event: dict[str, Any]) -> None:
        signature = f"{self._endpoint.software} {event.get('system_fingerprint')}"
        self._is_ollama |= "ollama" in signature
        if re.search(r"ollama|llama\.cpp|vllm", signature):
            self._strategies.prefer_native()

    def _body(self, call: Call) -> dict[str, Any]:
        messages = convert_to_openai_messages(call.messages)
        body: dict[str, Any] = {"model": self._name, "messages": messages, "stream": True}
        if call.strategy == "tool":
            body |= {"tools": [as_tool(call.request.shown)], "tool_choice": "required"}
        elif call.strategy == "native":
            body["response_format"] = as_response_format(call.request.shown)
        return body | call.options

    def _options(self, call: Call) -> dict[str, Any]:
        options: dict[str, Any] = {"temperature": 0, "stream_options": {"include_usage": True}}
        if limit := next((name for name in _LIMITS if name not in self._rejected), None):
            options[limit] = call.request.max_tokens
        if call.strategy == "tool" and self._tools_need_no_reasoning:
            options["reasoning_effort"] = "none"
        if call.continuing:  # What vLLM needs to be told. Other servers continue unasked.
            options |= {"continue_final_message": True, "add_generation_prompt": False}
        return {name: value for name, value in options.items() if name not in self._rejected}

    def _concede(self, failure: Failure, call: Call) -> bool:
        # A deployment's name need not show its model. Under auto, another strategy is the cure.
        insists = self._settings.strategy == "tool" and not self._tools_need_no_reasoning
        if insists and failure.says("reasoning_effort"):
            self._tools_need_no_reasoning = True
            return True
        sent, named = set(call.options), set()
        if failure.cause is Cause.REJECTED:
            named = {name for name in sent if name in failure.words}
        # vLLM wants room for the limit too. With none, it gives what room the prompt leaves.
        elif failure.cause is Cause.OVERFLOW and failure.says(_ASKS_TOO_MUCH):
            named = set() if sent.isdisjoint(_LIMITS) else set(_LIMITS)
        self._rejected |= named
        return bool(named)

    def _truncation(self, request: ChatRequest, meter: Meter) -> TruncationError:
        if meter.output_tokens > request.max_tokens / 2:
            return TruncationError("The token limit cut the reply short. Raise max_tokens.")
        error = TruncationError(
            f"The server cut the reply short after {meter.output_tokens} tokens, well within "
            "max_tokens. Lower context_tokens, or give the model a longer context."
        )
        error.passing = True
        return error

    async def _cure(self, cause: Cause) -> str:
        if cause is Cause.UNREACHABLE:
            return self._endpoint.unreachable
        if cause is Cause.KEY:
            return "Check api_key or OPENAI_API_KEY."
        today = clock.now().date().isoformat()
        names = [
            model["id"]
            for model in await self._endpoint.models()
            if str(model.get("shutdown_date") or "9999") > today and model["id"] != self._name
        ]
        usable = sorted((name for name in names if not _NOT_FOR_CHAT.search(name)), reverse=True)
        usable.sort(key=lambda name: -SequenceMatcher(None, self._name[:4], name[:4]).ratio())
        rest = f" and {len(usable) - _MOST_LISTED} more" if len(usable) > _MOST_LISTED else ""
        listed = ", ".join(usable[:_MOST_LISTED])
        return f"Set model to one that can be used: {listed}{rest}." if listed else "Check model."


def _delta(event: Any) -> Delta:
    try:
        if event.get("error") or (event.get("message") and "choices" not in event):
            raise Failure(event)
        choice = (event.get("choices") or [{}])[0]
        if choice.get("error") or choice.get("finish_reason") == "error":
            raise Failure(choice, cause=Cause.PASSING)
        delta = choice.get("delta") or choice.get("message") or {}
        text = delta.get("content") or ""
        thinking = bool(delta.get("reasoning_content") or delta.get("reasoning"))
        if not isinstance(text, str):  # Mistral's is a list, with its thinking among the parts.
            text = "".join(part.get("text") or "" for part in text)
            thinking = not text
        calls = [_call_part(call) for call in delta.get("tool_calls") or ()]
        ending = "refusal" if delta.get("refusal") else choice.get("finish_reason") or ""
        return Delta(text, calls, thinking, str(ending), _count(event.get("usage")))
    except (AttributeError, LookupError, TypeError, ValueError):
        complaint = f"what it sent is no chat reply, so check base_url: {str(event)[:100]}"
        raise Failure(complaint, cause=Cause.PASSING) from None


def _call_part(call: dict[str, Any]) -> CallPart:
    function = call.get("function") or {}
    arguments = function.get("arguments") or ""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return CallPart(call.get("index"), call.get("id") if function.get("name") else None, text)


def _count(usage: dict[str, Any] | None) -> Count | None:
    if not usage:
        return None
    read, written = int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0)
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
    reasoning = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0
    # Gemini and Grok count thinking in the total alone.
    written = max(written, int(usage.get("total_tokens") or 0) - read)
    return Count(read, written, int(cached), int(reasoning))
