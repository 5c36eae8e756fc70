"""How long a prompt a server takes. Ollama cuts a longer one, and answers as if it had not."""

from collections.abc import Sequence
from contextlib import suppress

import httpx
import regex
from langchain_core.messages import BaseMessage

from groundwire.errors import PromptCutError
from groundwire.models.protocols import Count

OLLAMA_PORT = 11434

_OLLAMAS_LEAST = 4096
# A smaller count is no model's context. It is a gateway's that leaves the prompt out.
_LEAST_CONTEXT = 500
# No tokenizer joins two of these.
_AT_LEAST_A_TOKEN = regex.compile(r"\d{1,3}|[\p{Han}\p{Kana}\p{Hira}]{1,3}|\p{L}[\p{L}\p{M}'’]*")
_MARGIN = 0.9


class Context:
    def __init__(self, model: str) -> None:
        self._model = model
        self.ollama: str | None = None
        """The server's address, if it is Ollama."""
        self.known: int | None = None

    def tokens(self) -> int | None:
        """None unless the server is known to cut prompts. Blocks."""
        if self.known or not self.ollama or self._model.endswith("cloud"):
            return self.known
        return self._of_the_loaded_model() or _OLLAMAS_LEAST

    def check(self, messages: Sequence[BaseMessage], count: Count) -> None:
        """Raises if the server counted fewer tokens than any tokenizer would make of the prompt."""
        read = count.input_tokens + count.cached_tokens  # Some count the two apart.
        texts = [message.text for message in messages]
        if not _LEAST_CONTEXT <= read < sum(map(len, texts)):
            return
        if read < _MARGIN * (least := sum(len(_AT_LEAST_A_TOKEN.findall(t)) for t in texts)):
            self.known = read
            raise PromptCutError(
                f"The server cut the prompt: it read {read:,} tokens of over {least:,}. Give the "
                "model a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH), or set "
                f"context_tokens to {read // 2}."
            )

    def _of_the_loaded_model(self) -> int | None:
        with suppress(httpx.HTTPError, httpx.InvalidURL, LookupError, TypeError, ValueError):
            for each in httpx.get(f"{self.ollama}/api/ps", timeout=2).json()["models"]:
                if each["name"] in (self._model, f"{self._model}:latest"):
                    return int(each["context_length"])
        return None
