"""One exception per cause. Each message names the cause and, where there is one, the cure."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from groundwire.accounting import Attempt, Usage


# A RuntimeError, because the LangGraph server hides the message of most other types from clients.
class GroundwireError(RuntimeError):
    """The base of every error that Groundwire raises."""

    reply: str | None = None
    """The model's last rejected reply, as far as it was read."""

    @cached_property
    def usage(self) -> Usage:
        """What was spent before the failure."""
        from groundwire.accounting import Usage  # The validator raises these without Pydantic.

        return Usage()


class UsageError(GroundwireError):
    """The caller has to change something; trying again will not help."""


class SettingsError(UsageError):
    """A setting is unknown, out of range, or needs a package that is not installed."""


class ModelNotChosenError(SettingsError):
    """It takes a chat model, and the embedded one is not downloaded unasked."""


class InputError(UsageError):
    """A question or a file is empty, unreadable or past its limit."""


class SchemaError(UsageError):
    """A schema is malformed or cannot be enforced."""


class ResourceError(UsageError):
    """A `Resource` field has nothing to be filled with."""


class SearchError(GroundwireError):
    """No search succeeded, which is not the same as finding nothing."""


class CacheError(GroundwireError):
    """The cache cannot be used. While a question is answered, this is only a warning."""


class DeadlineError(GroundwireError):
    """The question took longer than `timeout`."""


class ModelError(GroundwireError):
    """A model could not be loaded or reached, or gave no usable reply."""

    passing = False
    """Whether the same call may well succeed if it is made again."""


class AccessError(ModelError):
    """The server refuses the key, the quota is spent, or there is no such model."""


class StreamCutError(ModelError):
    """The connection ended before the model had finished."""

    passing = True


class StreamStalledError(ModelError):
    """The model went silent in mid-reply."""

    passing = True


class RefusalError(ModelError):
    """The model, or its provider's filter, declined to answer."""


class TruncationError(ModelError):
    """The token limit cut the reply short."""


class BudgetError(ModelError):
    """The question needs more input tokens than `budget_tokens`."""


class PromptCutError(ModelError):
    """The server read only part of the prompt, and answered all the same."""


class RetriesExhaustedError(ModelError):
    """Every try broke the schema or misquoted the sources."""

    def __init__(self, message: str, attempts: Sequence[Attempt] = ()) -> None:
        super().__init__(message)
        self.attempts = list(attempts)


def missing_extra(purpose: str) -> SettingsError:
    return SettingsError(
        f"{purpose} needs torch and transformers. Install the extra: groundwire[local]."
    )
