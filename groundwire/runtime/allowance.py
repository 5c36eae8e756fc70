"""The input tokens that a question may still spend. It follows the question into its tasks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from groundwire.errors import BudgetError

BYTES_PER_TOKEN = 3
"""Few, so that a prompt is seldom longer than it was taken to be."""


@dataclass
class _Allowance:
    budget: int
    spent: int


_current: ContextVar[_Allowance | None] = ContextVar("groundwire_allowance", default=None)


@contextmanager
def allowing(budget: int, spent: int = 0) -> Iterator[None]:
    token = _current.set(_Allowance(budget, spent))
    try:
        yield
    finally:
        _current.reset(token)


@contextmanager
def spending(estimate: int, counted: Callable[[], int]) -> Iterator[None]:
    """Around one call. The estimate is held until it ends, since others run beside it."""
    if (allowance := _current.get()) is None:
        yield
        return
    if allowance.spent + estimate > allowance.budget:
        raise BudgetError(
            f"The next call would take the input past {allowance.budget:,} tokens. "
            "Raise budget_tokens, or ask for less."
        )
    allowance.spent += estimate
    try:
        yield
    finally:
        allowance.spent += counted() - estimate
