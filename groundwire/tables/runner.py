"""Many questions, a few at a time, each recorded as it ends."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from itertools import takewhile
from typing import Any

from groundwire.accounting import Usage
from groundwire.errors import (
    AccessError,
    BudgetError,
    GroundwireError,
    RefusalError,
    ResourceError,
    RetriesExhaustedError,
    SettingsError,
    TruncationError,
    UsageError,
)
from groundwire.schemas.results import Result
from groundwire.tables.progress import Outcome, Progress

MAX_CONCURRENCY = 256
MAX_OUTAGE = 10
"""So many like failures in a row mean that a service is down, and the rest would only wait."""

Ask = Callable[[], Awaitable[Result[Any]]]
OnProgress = Callable[[int, int], None]


class DocumentError(GroundwireError):
    """One row's own document cannot be read, which says nothing of the other rows'."""


_PARTICULAR_TO_A_QUESTION = (
    BudgetError,
    DocumentError,
    RetriesExhaustedError,
    RefusalError,
    TruncationError,
)


async def answer_all(
    questions: Mapping[str, Ask],
    progress: Progress,
    concurrency: int,
    on_progress: OnProgress | None,
    again: Collection[str] = (),
    is_capped: Callable[[], bool] = lambda: False,
) -> int:
    """Ask each question that is not done, and those in `again`. Returns how many a cap left."""
    if not 1 <= concurrency <= MAX_CONCURRENCY:
        raise SettingsError(f"The concurrency must be from 1 to {MAX_CONCURRENCY}.")
    on_progress = on_progress or (lambda *_: None)
    left = [key for key in questions if key in again or not progress.is_done(key)]
    # Earlier failures go last, so that they cannot keep new questions from being asked.
    left.sort(key=progress.outcomes.__contains__)
    queue, done = takewhile(lambda _: not is_capped(), left), len(questions) - len(left)
    streak: list[str] = []

    async def work() -> None:
        nonlocal done, streak
        for key in queue:
            outcome, of_a_service = await _answer(key, questions[key])
            progress.record(outcome)
            done += 1
            on_progress(done, len(questions))
            # A service puts changing figures into its messages, such as how long to wait.
            kind = re.sub(r"[\d.]+", "", outcome.error or "")
            streak = [kind] * (streak.count(kind) + 1) if of_a_service else []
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
    return len(questions) - done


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
        spent = getattr(error, "usage", None) or Usage()
        failure = Outcome(key=key, error=message, seconds=time.monotonic() - start, spent=spent)
        return failure, not isinstance(error, _PARTICULAR_TO_A_QUESTION)
    seconds = time.monotonic() - start
    return Outcome(key=key, result=result, seconds=seconds, spent=result.usage), False


def count_warnings(results: Iterable[Result[Any]]) -> dict[str, int]:
    """How many questions met each warning, the commonest first."""
    return dict(Counter(text for result in results for text in result.warnings).most_common())
