"""The async face of the embedded model. Nothing here imports an engine."""

import asyncio
import threading
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from dataclasses import dataclass
from typing import TYPE_CHECKING

from groundwire.errors import GroundwireError, ModelError, ModelNotChosenError
from groundwire.models.protocols import ChatRequest, Meter
from groundwire.runtime.events import emit
from groundwire.runtime.threads import in_thread, stoppable
from groundwire.schemas.settings import EMBEDDED_MODEL

if TYPE_CHECKING:
    from groundwire.models.embedded.model import Model


_exiting = threading.Event()
# Python waits for an executor's thread before it calls what `atexit` holds. This comes earlier.
threading._register_atexit(_exiting.set)  # type: ignore[attr-defined]


class LocalChat:
    """A causal chat model from the hub or a folder. It loads on first use."""

    embedded = True

    def __init__(self, name: str) -> None:
        self._name = name
        self._model: Model | None = None
        # One reply keeps every core busy, so replies take turns in the order of their coming.
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="groundwire-model")

    def warm_up(self) -> None:
        """Starts to load a model that is on disk, while the caller looks for evidence."""
        from groundwire.models.embedded.loading import is_at_hand

        if self._model is None and is_at_hand(self._name):
            # Nobody hears of a failure here. The first reply meets it again, and reports it.
            self._worker.submit(stoppable(_exiting.is_set).run, self._loaded)

    async def stream(self, request: ChatRequest, meter: Meter) -> AsyncGenerator[bytes, None]:
        loop, abandoned = asyncio.get_running_loop(), threading.Event()
        chunks: asyncio.Queue[bytes | None] = asyncio.Queue()

        def work() -> None:
            try:
                for chunk in self._loaded().reply(request, meter):
                    loop.call_soon_threadsafe(chunks.put_nowait, chunk)
            except GroundwireError:
                raise
            except Exception as error:  # The engines' errors share no base class.
                raise self._failure(error) from error

        if self._model is None:
            emit({"type": "loading", "message": f"Loading {self._name}"})
        context = stoppable(lambda: abandoned.is_set() or _exiting.is_set())
        job = loop.run_in_executor(self._worker, context.run, work)
        job.add_done_callback(lambda _: chunks.put_nowait(None))
        try:
            while (chunk := await chunks.get()) is not None:
                yield chunk
            await job
        finally:
            job.cancel()
            abandoned.set()

    @property
    def is_downloaded(self) -> bool:
        from groundwire.models.embedded.loading import is_downloaded

        return self._model is not None or is_downloaded(self._name)

    def _loaded(self) -> "Model":
        if self._model is None:
            from groundwire.models.embedded.loading import load

            self._model = load(self._name)
        return self._model

    def _failure(self, error: Exception) -> ModelError:
        cause = f"{type(error).__name__}: {error}".splitlines()[0].rstrip(". ")
        what = "failed" if self._model else "cannot be loaded"
        return ModelError(
            f"The model {self._name} {what}: {cause}. "
            "It must be a causal chat model with a tokenizer.json, and fit in memory."
        )


@dataclass(frozen=True)
class IfAtHand:
    """The default with no key. It is too large to be downloaded unless the user has named it."""

    chat: LocalChat
    embedded = True

    async def stream(self, request: ChatRequest, meter: Meter) -> AsyncGenerator[bytes, None]:
        if not await in_thread(lambda: self.chat.is_downloaded):
            raise ModelNotChosenError(
                "That takes a chat model. Set OPENAI_API_KEY or base_url, or choose the embedded "
                f"one with --model {EMBEDDED_MODEL}, which downloads 3.4 GB once."
            )
        async with aclosing(self.chat.stream(request, meter)) as chunks:
            async for chunk in chunks:
                yield chunk
