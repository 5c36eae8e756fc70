"""Ask, extract and verify for a stranger: what every door calls."""

import asyncio
from bisect import bisect
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from groundwire.backends import Backends
from groundwire.documents.reading import files_in
from groundwire.errors import GroundwireError, InputError, SearchError, SettingsError
from groundwire.graph.asking import aask, aextract
from groundwire.graph.requests import permitted, permitted_schema
from groundwire.models.chat import model_name
from groundwire.models.reader import READER
from groundwire.runtime.events import Event, Listener, listening
from groundwire.runtime.loop import on_shared_loop
from groundwire.runtime.sharing import sharing, stir
from groundwire.runtime.threads import in_thread
from groundwire.schemas.results import Result
from groundwire.schemas.settings import MAX_INSTRUCTIONS, load_settings
from groundwire.schemas.state import MAX_QUESTION_CHARACTERS
from groundwire.server.bodies import Extraction, Question, Turn, Verdicts, Verification
from groundwire.server.limits import Limits
from groundwire.server.redaction import Redaction
from groundwire.server.uploads import remove_stale_uploads
from groundwire.verification.standalone import averify

T = TypeVar("T")

_RUNNING_EMBEDDED, _RUNNING_REMOTE = 2, 64
# Requests wait only behind those that send about as much, so that long files hold up no short one.
_QUEUE_BYTES = (100_000, 1_000_000)
_AS_FILE = "Send long text as a file, to /extract."


class Service:
    """`operator` holds the operator's keywords. What is wrong with them is raised at once."""

    def __init__(self, operator: Mapping[str, Any], limits: Limits | None = None) -> None:
        self._operator = dict(operator)
        self.settings = load_settings(**operator)
        files_in(self.settings.docs)
        backends = Backends(self.settings)
        backends.open()
        usual = _RUNNING_EMBEDDED if backends.chat.embedded else _RUNNING_REMOTE
        running = (limits and limits.running) or usual
        self.limits = replace(limits or Limits(), running=running)
        self._queues = [asyncio.Semaphore(running) for _ in range(len(_QUEUE_BYTES) + 1)]
        self._redaction = Redaction.of(self.settings)
        self.model = self._redaction.message(model_name(self.settings))
        self.reader = READER if backends.chat.embedded and not self.settings.model else None
        """It reads values off the sources, and leaves the chat model only what must be composed."""
        remove_stale_uploads()

    def documents(self) -> dict[str, Path]:
        """The operator's files, by the `url` that a client is told, unless two share it."""
        named = [(self._redaction.url(f.as_uri()), f) for f in files_in(self.settings.docs)]
        uses = Counter(name for name, _ in named)
        return {name: file for name, file in named if uses[name] == 1}

    async def ask(self, body: Question, listener: Listener) -> Result[Any]:
        keywords, schema = permitted(body.settings, self._operator), permitted_schema(body.shape)
        history = [(turn.role, turn.content) for turn in body.history or ()]
        if len(body.question) > MAX_QUESTION_CHARACTERS:
            raise InputError(
                f"The question is over {MAX_QUESTION_CHARACTERS:,} characters. {_AS_FILE}"
            )
        if sum(len(text) for role, text in history if role == "system") > MAX_INSTRUCTIONS:
            raise InputError(
                f"The system messages have over {MAX_INSTRUCTIONS:,} characters. {_AS_FILE}"
            )
        result = await self._in_turn(
            lambda: aask(body.question, schema, history=history, **keywords),
            listener,
            self._redaction,
        )
        return self._redaction.result(result)

    async def extract(
        self,
        body: Extraction,
        files: Collection[Path],
        listener: Listener,
        history: Sequence[Turn] = (),
    ) -> Result[Any]:
        """From the request's files alone or, if it has none, from the operator's documents."""
        keywords, schema = permitted(body.settings, self._operator), permitted_schema(body.shape)
        docs = tuple(files) or self.settings.docs
        if not docs:
            raise InputError("There are no documents. Send at least one file.")
        if keywords.get("retrieve", self.settings.retrieve) == "never":
            raise SettingsError("extract reads the documents, so retrieve cannot be never.")
        keywords.pop("docs", None)
        keywords["history"] = [(turn.role, turn.content) for turn in history]
        if files:
            keywords["cache"] = "off"

        def work() -> Awaitable[Result[Any]]:
            if schema is not None:
                return aextract(docs, schema, body.question, **keywords)
            if not body.question:
                raise InputError("Nothing is asked for. Give a schema, a question or both.")
            return aask(body.question, docs=docs, **keywords)

        redaction = self._redaction.also(files)
        size = sum(file.stat().st_size for file in files)
        try:
            return redaction.result(await self._in_turn(work, listener, redaction, size))
        except SearchError as error:  # None can be read, and the client can mend its own.
            raise (InputError(str(error)) if files else error) from None

    async def verify(self, body: Verification, listener: Listener) -> Verdicts:
        keywords = permitted(body.settings, self._operator)
        warnings: list[str] = []

        def hear(event: Event) -> None:
            if event["type"] == "warning":
                warnings.append(event["message"])
            listener(event)

        # As a string, a file's name would get a warning, which tells that the server has it.
        sources = [{"text": each} if isinstance(each, str) else each for each in body.sources]
        claims = await self._in_turn(
            lambda: averify(body.value, sources, question=body.question, **keywords),
            hear,
            self._redaction,
            sum(len(each if isinstance(each, str) else each.text) for each in body.sources),
        )
        return Verdicts(claims=claims, warnings=warnings)

    async def aside(self, work: Callable[[], T], files: Collection[Path] = ()) -> T:
        """Work that needs no model, and so waits for no question."""
        try:
            with sharing():
                return await in_thread(work)
        except GroundwireError as error:
            error.args = (self._redaction.also(files).message(str(error)),)
            raise

    async def _in_turn(
        self,
        work: Callable[[], Awaitable[T]],
        listener: Listener,
        redaction: Redaction,
        size: int = 0,
    ) -> T:
        """On the background loop, so that the door stays quick. The listener is called here."""
        door, turns = asyncio.get_running_loop(), self._queues[bisect(_QUEUE_BYTES, size)]

        def hear(event: Event) -> None:
            stir()
            told: Event = {**event, "message": redaction.message(event["message"])}
            if not door.is_closed():
                door.call_soon_threadsafe(listener, told)

        async def run() -> T:
            if turns.locked():
                hear({"type": "step", "message": "Waiting for other questions to finish"})
            async with turns:
                with listening(hear), sharing():
                    return await work()

        try:
            return await on_shared_loop(run())
        except GroundwireError as error:
            error.args = (redaction.message(str(error)),)
            raise
