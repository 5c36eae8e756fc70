"""The machine is a graph of states that is built as bytes arrive and shared by all its runs.

A step that changes nothing but the state is remembered as an edge, and from then on costs one
look-up. Steps that touch the run (a value opens or closes) are taken afresh each time. The
states in this module only pass the run on.

A state holds every shape that the value being read may still have. Each of those is asked for by
some live shape of the enclosing value, so the document is hopeless exactly when none is left.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from copy import copy
from typing import Any, TypeVar, TypeVarTuple

from groundwire.validator.limits import MAX_WHITESPACE
from groundwire.validator.violation import Fault

WHITESPACE = frozenset(b" \t\n\r")
QUOTE, COMMA, COLON = b'",:'
CLOSE_ARRAY, CLOSE_OBJECT = b"]}"
_MOST_STATES = 20_000

S = TypeVar("S", bound="State")
Arguments = TypeVarTuple("Arguments")


class State:
    __slots__ = ("edges", "graph")

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.edges: dict[int, State] = {}

    def step(self, run: Any, byte: int, at: int) -> State:
        """The state after a byte that has no edge. `at` is its offset. Raises Fault."""
        raise NotImplementedError

    def forget(self) -> None:
        self.edges.clear()


class Graph:
    """Keeps one copy of each state, and starts again when there are too many."""

    def __init__(self, strict: bool) -> None:
        self.strict = strict
        self._states: dict[Hashable, State] = {}

    def state(self, make: Callable[[Graph, *Arguments], S], *arguments: *Arguments) -> S:
        key = (make, *arguments)
        state = self._states.get(key)
        if state is None:
            if len(self._states) >= _MOST_STATES:
                forgotten, self._states = self._states, {}
                for old in list(forgotten.values()):
                    old.forget()
            state = self._states[key] = make(self, *arguments)
        return state  # type: ignore[return-value]


class Gap(State):
    """Between tokens, where whitespace may stand."""

    __slots__ = ("blanks",)

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self.blanks = 0

    def blank(self, byte: int) -> State:
        if self.blanks >= MAX_WHITESPACE:
            raise Fault("limit", f"at most {MAX_WHITESPACE} bytes of whitespace in a row")
        following = self.edges[byte] = self.graph.state(_wider, self)
        return following


def _wider(graph: Graph, gap: Gap) -> Gap:
    """The same state but for its count of whitespace."""
    twin = copy(gap)
    twin.edges, twin.blanks = {}, gap.blanks + 1
    return twin


class End(Gap):
    __slots__ = ()

    def step(self, run: Any, byte: int, at: int) -> State:
        if byte in WHITESPACE:
            return self.blank(byte)
        raise Fault("syntax", "nothing after the end of the document")
