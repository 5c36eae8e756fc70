"""What a node is given beside the state."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from langchain_core.messages import BaseMessage

from groundwire.accounting import Usage
from groundwire.backends import Backends
from groundwire.cache.semantic import SemanticCache
from groundwire.errors import (
    CacheError,
    RefusalError,
    RetriesExhaustedError,
    StreamCutError,
    StreamStalledError,
    TruncationError,
)
from groundwire.generation.forms import form_for
from groundwire.generation.job import Job
from groundwire.generation.target import Target, target_for
from groundwire.runtime.events import warn
from groundwire.schemas.settings import Settings

T = TypeVar("T")

# A server that is down or refuses the key would fail the answer too, so that is not put off.
BAD_REPLY = (
    RefusalError,
    RetriesExhaustedError,
    StreamCutError,
    StreamStalledError,
    TruncationError,
)


@dataclass(frozen=True)
class Run:
    settings: Settings
    backends: Backends
    target: Target | None
    resources: Mapping[str, Any]
    usage: Usage = field(default_factory=Usage)
    """What this one node has spent."""
    started: float = field(default_factory=time.monotonic)

    def for_node(self) -> "Run":
        return replace(self, usage=Usage(), started=time.monotonic())

    async def consult(self, messages: Sequence[BaseMessage], schema: dict[str, Any]) -> Any:
        """A node's own question to the model, checked and retried like the answer."""
        target = target_for(schema)
        form = form_for(target, {}, sourced=False)
        job = Job(self.backends.chat, self.settings, form, target, self.usage, announced=False)
        return await job.complete(messages)

    async def with_cache(self, use: Callable[[SemanticCache], T]) -> T | None:
        """None where the cache is off or failing: it is never worth an answer."""
        if self.backends.cache is None:
            return None
        try:
            return await asyncio.to_thread(use, self.backends.cache)
        except CacheError as error:
            warn(f"Going on without the cache. {error}")
            return None
