"""Many questions, a few at a time, each recorded as it ends."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from groundwire.batch.progress import Outcome, Progress
from groundwire.errors import (
    AccessError,
    GroundwireError,
    RefusalError,
    ResourceError,
    RetriesExhaustedError,
    SettingsError,
    TruncationError,
    UsageError,
)
from groundwire.schemas.results import Result

MAX_CONCURRENCY = 256
MAX_OUTAGE = 10
"""So many like failures in a row mean that a service is down, and the rest would only wait."""

Ask = Callable[[], Awaitable[Result[Any]]]
OnProgress = Callable[[int, int], None]

_PARTICULAR_TO_A_QUESTION = (RetriesExhaustedError, RefusalError, TruncationError)


async def answer_all(
    questions: Mapping[str, Ask],
    progress: Progress,
    concurrency: int,
    on_progress: OnProgress | None,
) -> None:
    """Ask each question whose key has no result yet."""
    if not 1 <= concurrency <= MAX_CONCURRENCY:
        raise SettingsError(f"The concurrency must be from 1 to {MAX_CONCURRENCY}.")
    on_progress = on_progress or (lambda *_: None)
    # Earlier failures go last, so that they cannot keep new questions from being asked.
    left = [key for key in questions if progress.result(key) is None]
    left.sort(key=progress.outcomes.__contains__)
    queue, done = iter(left), len(questions) - len(left)
    streak: list[str | None] = []

    async def work() -> None:
        nonlocal done, streak
        for key in queue:
            outcome, of_a_service = await _answer(key, questions[key])
            progress.record(outcome)
            done += 1
            on_progress(done, len(questions))
            alike = [error for error in streak if error == outcome.error]
            streak = [*alike, outcome.error] if of_a_service else []
            if len(streak) >= MAX_OUTAGE and done < len(questions):
                raise GroundwireError(
                    f"Stopped after {MAX_OUTAGE} like failures in a row: {outcome.error} "
                    "Run it again to do what is left."
                )

    on_progress(done, len(questions))
    try:
        async with asyncio.TaskGroup() as workers:
            for _ in range(concurrency):
                workers.create_task(work())
    except ExceptionGroup as errors:
        first = errors.exceptions[0]
        raise first from first.__cause__


async def _answer(key: str, ask: Ask) -> tuple[Outcome, bool]:
    """The outcome, and whether it is a failure that the next question may well share."""
    start = time.monotonic()
    try:
        result = Result[Any](**(await ask()).model_dump(mode="json"))
    except Exception as error:  # A schema's validators and resources are the user's own code.
        # A missing resource would fail every question, and a function that raised only its own.
        looked_up = isinstance(error, ResourceError) and error.__cause__ is not None
        if isinstance(error, UsageError | AccessError) and not looked_up:
            raise
        message = str(error) if isinstance(error, GroundwireError) else repr(error)
        failure = Outcome(key=key, error=message, seconds=time.monotonic() - start)
        return failure, not isinstance(error, _PARTICULAR_TO_A_QUESTION)
    return Outcome(key=key, result=result, seconds=time.monotonic() - start), False


def count_warnings(results: Iterable[Result[Any]]) -> dict[str, int]:
    """How many questions met each warning, the commonest first."""
    return dict(Counter(text for result in results for text in result.warnings).most_common())
