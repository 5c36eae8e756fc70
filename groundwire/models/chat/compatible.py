"""A model named on an OpenAI-compatible server, and the ways in which such servers differ."""

import asyncio
import warnings
from collections.abc import AsyncIterator
from typing import Any

from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from groundwire.errors import SettingsError
from groundwire.models.chat.remote import RemoteChat
from groundwire.models.protocols import ChatRequest
from groundwire.schemas.settings import Settings

# Mistral streams its reasoning as a list, and the OpenAI client would warn on every chunk.
warnings.filterwarnings("ignore", r"Pydantic serializer warnings:\s.*'content'.*'type': 'thinking'")


class CompatibleChat(RemoteChat):
    def __init__(self, model: str, settings: Settings) -> None:
        super().__init__(model, settings)
        self._key = settings.api_key.get_secret_value().strip() if settings.api_key else "none"
        if not (self._key.isascii() and self._key.isprintable()):
            raise SettingsError("The API key has characters that no key has. Copy it again.")
        self._clients: dict[
            asyncio.AbstractEventLoop, tuple[asyncio.Future[ChatOpenAI], object]
        ] = {}
        self._rejected: set[str] = set()
        # Ollama ignores the newer name without a word, and OpenAI's newer models reject the older.
        self._limit_names = ["max_tokens", "max_completion_tokens"][not settings.base_url :]

    async def _client(self) -> ChatOpenAI:
        """One for each event loop, since a client's connections belong to the loop."""
        loop = asyncio.get_running_loop()
        if loop not in self._clients:
            life = self._client_for(loop)
            self._clients[loop] = asyncio.ensure_future(anext(life)), life
        return await asyncio.shield(self._clients[loop][0])

    async def _client_for(self, loop: asyncio.AbstractEventLoop) -> AsyncIterator[ChatOpenAI]:
        """A generator, because a loop that shuts down closes those and has no other hook."""
        try:
            client = await asyncio.to_thread(
                ChatOpenAI,
                model=self._model,
                base_url=self._settings.base_url,
                api_key=SecretStr(self._key),
                max_retries=0,  # Its own retries would also repeat a call on a spent quota.
                stream_usage=True,
                stream_chunk_timeout=None,
                require_finish_signal=True,
                use_responses_api=False,
            )
            async with client.root_async_client:
                yield client
        finally:
            self._clients.pop(loop, None)

    def _options(self, request: ChatRequest, continuing: bool) -> dict[str, Any]:
        body: dict[str, Any] = {"temperature": 0}
        limit = next((name for name in self._limit_names if name not in self._rejected), None)
        if limit:
            body[limit] = request.max_tokens
        if continuing:  # What vLLM needs to be told. Other servers continue unasked.
            body |= {"continue_final_message": True, "add_generation_prompt": False}
        return {"extra_body": {name: body[name] for name in body if name not in self._rejected}}

    def _concede(self, complaint: str, options: dict[str, Any]) -> bool:
        named = {name for name in options["extra_body"] if name in complaint}
        self._rejected |= named
        return bool(named)
