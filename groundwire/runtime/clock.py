"""The one source of the time. Call it as `clock.now()`, so that a test can set it."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC)


def today() -> str:
    """The date as prompts give it."""
    return f"{now():%A, %Y-%m-%d}"
