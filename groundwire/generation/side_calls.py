"""Groundwire's own questions to the chat model, checked and retried like the answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage

from groundwire.accounting import Usage
from groundwire.errors import (
    RefusalError,
    RetriesExhaustedError,
    StreamCutError,
    StreamStalledError,
    TruncationError,
)
from groundwire.generation.forms import form_for
from groundwire.generation.job import Job
from groundwire.generation.target import target_for
from groundwire.models.protocols import Chat
from groundwire.schemas.settings import Settings

# A server that is down or refuses the key would fail the answer too, so that is not put off.
BAD_REPLY = (
    RefusalError,
    RetriesExhaustedError,
    StreamCutError,
    StreamStalledError,
    TruncationError,
)


@dataclass(frozen=True)
class SideCalls:
    chat: Chat
    settings: Settings

    async def ask(self, prompt: Sequence[BaseMessage], schema: dict[str, Any], usage: Usage) -> Any:
        target = target_for(schema)
        form = form_for(target, {}, sourced=False)
        job = Job(self.chat, self.settings, form, target, usage, announced=False)
        return await job.complete(prompt)
