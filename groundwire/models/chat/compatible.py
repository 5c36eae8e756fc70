"""A model named on an OpenAI-compatible server, and the ways in which such servers differ."""

import re
import sys
from collections.abc import AsyncGenerator
from contextlib import aclosing
from difflib import SequenceMatcher
from typing import Any

from groundwire.models.chat.calls import LIMITS, Call
from groundwire.models.chat.chunks import deltas_of
from groundwire.models.chat.context import OLLAMA_PORT
from groundwire.models.chat.deltas import Delta
from groundwire.models.chat.failures import Cause, Failure
from groundwire.models.chat.remote import RemoteChat
from groundwire.models.chat.server import Server
from groundwire.models.chat.strategies import Strategies
from groundwire.models.protocols import Meter
from groundwire.runtime import clock
from groundwire.schemas.settings import Settings

# OpenAI's reasoning models, wherever they are served, take no temperature and no `max_tokens`.
_REASONS = re.compile(r"o\d\b|gpt-([5-9]|[12]\d)\b")
_TOOLS_NEED_NO_REASONING = re.compile(r"gpt-(5\.[4-9]|[6-9]|[12]\d)\b")
# From Gemini 3 on, a low temperature can make the model loop.
_KEEPS_ITS_TEMPERATURE = re.compile(r"gemini-([3-9]|[1-9]\d|.*latest)\b")
_NOT_FOR_CHAT = re.compile("embed|tts|whisper|transcribe|audio|realtime|image|dall-e|moderation")
_ASKS_TOO_MUCH = "max_(completion_)?tokens|output tokens|in the (completion|output)"
_MOST_LISTED = 12
_LEAST_REPLY = 256


class CompatibleChat(RemoteChat):
    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name, None, settings, limited=True)
        self._server = Server(name, settings)
        self._last_words_seconds = 1  # Its model ends the call itself, well within that.
        self._allowance = sys.maxsize
        family = name.rpartition("/")[2]  # A gateway puts the provider's name first.
        self._tools_need_no_reasoning = bool(_TOOLS_NEED_NO_REASONING.match(family))
        self._rejected = {"temperature", "max_tokens"} if _REASONS.match(family) else set()
        self._rejected |= {"temperature"} if _KEEPS_ITS_TEMPERATURE.match(family) else set()
        # Ollama ignores the newer name without a word, so other servers get the older.
        self._rejected |= {"max_tokens"} if self._server.is_openai else set()
        # A server that ignores tools shows it by answering with text. One that ignores
        # `response_format` gives no sign, so that comes first only where it is known to hold.
        self._strategies = Strategies(settings.strategy, ("tool", "native", "prompt"))
        if self._server.is_openai or _REASONS.match(family):
            self._strategies.prefer_native()
        self._recognise("ollama" if self._server.url.port == OLLAMA_PORT else "")

    async def _deltas(self, call: Call, meter: Meter) -> AsyncGenerator[Delta, None]:
        # In the body as they are: LangChain would rename some options, and parse replies for one.
        keywords = {"extra_body": call.options}
        async with self._server.lent() as model:
            deltas = deltas_of(model.metered_by(meter), call.messages, call.tool, keywords)
            async with aclosing(deltas):
                async for delta in deltas:
                    if not meter.output_tokens:
                        self._recognise(f"{self._server.software} {model.fingerprint}")
                    yield delta

    def _recognise(self, signature: str) -> None:
        if "ollama" in signature:
            self.context.ollama = str(self._server.url.join("/")).rstrip("/")
        if re.search(r"ollama|llama\.cpp|vllm", signature):
            self._strategies.prefer_native()

    def _options(self, call: Call) -> dict[str, Any]:
        options: dict[str, Any] = {"temperature": 0, "stream_options": {"include_usage": True}}
        if limit := next((name for name in LIMITS if name not in self._rejected), None):
            room = max(self._allowance - _at_most_tokens(call), _LEAST_REPLY)
            options[limit] = min(call.request.max_tokens, room)
        if call.strategy == "tool" and self._tools_need_no_reasoning:
            options["reasoning_effort"] = "none"
        if call.continuing:  # What vLLM needs to be told. Other servers continue unasked.
            options |= {"continue_final_message": True, "add_generation_prompt": False}
        kept = {name: value for name, value in options.items() if name not in self._rejected}
        return kept | super()._options(call)

    def _concede(self, failure: Failure, call: Call) -> bool:
        if failure.cause is Cause.PLAN:
            return self._fit_the_plan(failure, call)
        # A deployment's name need not show its model. Under auto, another strategy is the cure.
        insists = self._settings.strategy == "tool" and not self._tools_need_no_reasoning
        if insists and failure.says("reasoning_effort"):
            self._tools_need_no_reasoning = True
            return True
        sent, named = set(call.options) - {"response_format"}, set()
        if failure.cause is Cause.REJECTED:
            named = {name for name in sent if name in failure.words}
        # vLLM wants room for the limit too. With none, it gives what room the prompt leaves.
        elif failure.cause is Cause.OVERFLOW and failure.says(_ASKS_TOO_MUCH):
            named = set() if sent.isdisjoint(LIMITS) else set(LIMITS)
        self._rejected |= named
        return bool(named)

    def _fit_the_plan(self, failure: Failure, call: Call) -> bool:
        """Groq counts the reply's limit against the tokens that it allows in a minute."""
        numbers = re.search(r"limit (\d+), requested (\d+)", failure.words)
        sent = next((call.options[name] for name in LIMITS if name in call.options), 0)
        room = sent - (int(numbers[2]) - int(numbers[1])) if numbers else 0
        if not _LEAST_REPLY <= room < sent:
            return False
        self._allowance = min(self._allowance, room + _at_most_tokens(call))
        return True

    async def _cure(self, cause: Cause) -> str:
        if cause is Cause.UNREACHABLE:
            return self._server.unreachable
        if cause is Cause.KEY:
            return "Check api_key or OPENAI_API_KEY."
        today = clock.now().date().isoformat()
        names = [
            model["id"]
            for model in await self._server.models()
            if str(model.get("shutdown_date") or "9999") > today and model["id"] != self._name
        ]
        usable = sorted((name for name in names if not _NOT_FOR_CHAT.search(name)), reverse=True)
        usable.sort(key=lambda name: -SequenceMatcher(None, self._name[:4], name[:4]).ratio())
        rest = f" and {len(usable) - _MOST_LISTED} more" if len(usable) > _MOST_LISTED else ""
        listed = ", ".join(usable[:_MOST_LISTED])
        return f"Set model to one that can be used: {listed}{rest}." if listed else "Check model."


def _at_most_tokens(call: Call) -> int:
    return call.estimated_tokens * 3 // 2
