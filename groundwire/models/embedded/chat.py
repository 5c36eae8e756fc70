"""The async face of the embedded model. Nothing here imports torch."""

import asyncio
import contextvars
import threading
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from typing import TYPE_CHECKING

from groundwire.errors import GroundwireError, ModelError, missing_extra
from groundwire.models.hub import weights_folder
from groundwire.models.protocols import ChatRequest, Meter
from groundwire.runtime.events import emit, listening

if TYPE_CHECKING:
    from groundwire.models.embedded.model import Model


class _Abandoned(BaseException):
    """Nobody waits for the reply any more. As with cancellation, no handler of errors takes it."""


class LocalChat:
    """A causal chat model from the hub or a folder. It loads on first use."""

    embedded = True

    def __init__(self, name: str) -> None:
        self._name = name
        self._model: Model | None = None
        # One reply keeps every core busy, so replies take turns in the order of their coming.
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="groundwire-model")

    async def stream(self, request: ChatRequest, meter: Meter) -> AsyncGenerator[bytes, None]:
        loop, abandoned = asyncio.get_running_loop(), threading.Event()
        chunks: asyncio.Queue[bytes | None] = asyncio.Queue()

        def checkpoint() -> None:
            if abandoned.is_set():
                raise _Abandoned

        def work() -> None:
            try:
                for chunk in self._loaded(checkpoint).reply(request, meter, checkpoint):
                    loop.call_soon_threadsafe(chunks.put_nowait, chunk)
            except GroundwireError:
                raise
            except Exception as error:  # torch and transformers share no base class.
                raise self._failure(error) from error

        job = loop.run_in_executor(self._worker, contextvars.copy_context().run, work)
        job.add_done_callback(lambda _: chunks.put_nowait(None))
        try:
            while (chunk := await chunks.get()) is not None:
                yield chunk
            await job
        finally:
            job.cancel()
            abandoned.set()

    def _loaded(self, checkpoint: Callable[[], None]) -> "Model":
        if self._model is None:
            if not (find_spec("torch") and find_spec("transformers")):
                raise missing_extra("The embedded model")
            emit({"type": "loading", "message": f"Loading {self._name}"})
            # Each report of a download's progress is a chance to stop waiting for it.
            with listening(lambda _: checkpoint()):
                folder = weights_folder(self._name)
            from groundwire.models.embedded.model import Model

            self._model = Model(folder)
        return self._model

    def _failure(self, error: Exception) -> ModelError:
        cause = f"{type(error).__name__}: {error}".splitlines()[0].rstrip(". ")
        what = "failed" if self._model else "cannot be loaded"
        return ModelError(
            f"The model {self._name} {what}: {cause}. "
            "It must be a causal chat model that transformers reads, and fit in memory."
        )
