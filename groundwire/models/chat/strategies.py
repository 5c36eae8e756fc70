"""The ways of giving a server the schema, and which of them it has been seen to honour."""

from collections.abc import Sequence
from typing import Literal

from groundwire.runtime.events import step

Strategy = Literal["native", "tool", "prompt"]

_MOST_IGNORED = 3


class Strategies:
    """Kept for each server and model, best first. One that the caller names stands alone."""

    def __init__(self, setting: Strategy | Literal["auto"], order: Sequence[Strategy]) -> None:
        self._order = list(order) if setting == "auto" else [setting]
        self._honoured: set[Strategy] = set()
        self._tools_ignored = 0

    def to_try(self, retrying: bool) -> list[Strategy]:
        """A server may take tools and never show them to a model whose template has none."""
        doubted = self._tools_ignored >= (1 if retrying else _MOST_IGNORED)
        return [each for each in self._order if not (doubted and each == "tool")] or ["tool"]

    def prefer_native(self) -> None:
        """For a server that is known to enforce a schema there, better than it does a tool's."""
        self._order.sort(key=lambda each: each != "native")

    def accepted(self, strategy: Strategy, rejected: Sequence[Strategy]) -> None:
        """Where a strategy has worked before, it was only this schema that the server rejected."""
        self._honoured.add(strategy)
        for each in rejected:
            if each in self._order and each not in self._honoured:
                self._order.remove(each)
                step(f"The server rejects the strategy {each}, so {strategy} is used")

    def tool_answered(self, with_text: bool) -> None:
        self._tools_ignored = self._tools_ignored + 1 if with_text else 0
