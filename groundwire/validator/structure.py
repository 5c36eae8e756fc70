"""States for the places where values go, and for the objects and arrays that hold them."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import lru_cache

from groundwire.validator import numbers, strings
from groundwire.validator.keys import Declared
from groundwire.validator.rules import identity
from groundwire.validator.run import NOT_HELD, Found, Run
from groundwire.validator.shapes import Matchers, Shape, Shapes, describe, sift
from groundwire.validator.states import (
    CLOSE_ARRAY,
    CLOSE_OBJECT,
    COLON,
    COMMA,
    QUOTE,
    WHITESPACE,
    End,
    Gap,
    Graph,
    State,
)
from groundwire.validator.violation import Fault, counted, either, listed, merged, one_of

# For each live shape of a container, the shapes that it lets the next value have.
Demands = tuple[tuple[Shape, Shapes], ...]

_KINDS = {
    **dict(
        zip(b'{["tfn', ["object", "array", "string", "boolean", "boolean", "null"], strict=True)
    ),
    **dict.fromkeys(b"-0123456789", "number"),
}
# The states that spell more keys than this would crowd all others out of the graph.
_MOST_LEARNT_KEYS = 400
_LITERALS = {word[0]: word for word in (b"true", b"false", b"null")}


class Slot(Gap):
    """A value comes next."""

    __slots__ = ("_after", "_only_parent", "_openings", "demands", "options")
    nested = True

    def __init__(self, graph: Graph, demands: Demands) -> None:
        super().__init__(graph)
        self.demands = demands
        self.options = tuple(dict.fromkeys(shape for _, shapes in demands for shape in shapes))
        self._only_parent = demands[0][0] if len(demands) == 1 else None
        self._openings: dict[int, tuple[State, bool]] = {}
        self._after: dict[Shapes, State] = {}

    def forget(self) -> None:
        super().forget()
        self._openings.clear()
        self._after.clear()

    def step(self, run: Run, byte: int, at: int) -> State:
        opening = self._openings.get(byte)
        if opening is None:
            if byte in WHITESPACE:
                return self.blank(byte)
            opening = self._openings[byte] = self._opening(run, byte, at)
        state, hold = opening
        if type(state) is numbers.Number:
            run.token_start = at
            if run.mark == NOT_HELD:
                run.mark = at
        elif isinstance(state, Container):
            run.push(at, hold)
            if type(state) is Items:
                run.slot, run.key = state.slot, 0
        else:
            if hold:
                run.begin_token(at)
            if type(state) is strings.Text and state.quoting:
                return state.open_quote(run, at)
            if not hold:
                self.edges[byte] = state
        return state

    def _opening(self, run: Run, byte: int, at: int) -> tuple[State, bool]:
        """The state after a value's first byte, and whether its bytes will be needed."""
        graph, kind = self.graph, _KINDS.get(byte)
        shapes = tuple(s for s in self.options if kind in s.kinds and s.can_open(kind))
        if kind is None or not shapes:
            raise Fault("type" if kind else "syntax", describe(self.options))
        judged = any(shape.is_judged(kind) for shape in shapes)
        if kind == "object":
            return graph.state(Members, shapes, 0, 0, True), judged
        if kind == "array":
            return graph.state(Items, shapes, 0), judged or any(s.unique for s in shapes)
        if kind == "string":
            return strings.value_start(graph, shapes, judged), judged
        if kind == "number":
            return numbers.start(graph, shapes).step(run, byte, at), True
        word = _LITERALS[byte]
        value = identity(json.loads(word))
        shapes, _ = sift(tuple(s for s in shapes if s.values is None or value in s.values), word)
        if not shapes:
            raise Fault("type", describe(self.options))
        return graph.state(Literal, shapes, word, 1), False

    def close(self, run: Run, shapes: Shapes, end: int, found: Found | None = None) -> State:
        """Takes a value that turned out to have these shapes, and to hold these quotes."""
        earlier = run.found
        if found or (earlier and not (len(earlier) == 1 and self._only_parent in earlier)):
            run.found = self.gathered(earlier, found or {}, shapes)
        run.key, run.settled = None, end
        return self._after.get(shapes) or self._following(shapes)

    def _following(self, shapes: Shapes) -> State:
        alive = set(shapes)
        parents = tuple(parent for parent, options in self.demands if alive.intersection(options))
        following = self._after[shapes] = self.after(parents)
        return following

    def after(self, parents: Shapes) -> State:
        raise NotImplementedError

    def gathered(self, earlier: Found | None, found: Found, alive: Shapes | None = None) -> Found:
        """For each shape of the container that survives, its quotes and then the value's."""
        parent = self._only_parent
        if parent and alive and alive[0] in found:  # as nearly always
            return {parent: (earlier.get(parent, ()) if earlier else (), found[alive[0]])}
        gathered = {}
        for parent, options in self.demands:
            trail, lives = earlier.get(parent) if earlier else None, False
            for shape in options:
                if alive is None or shape in alive:
                    lives = True
                    if shape in found:
                        trail = (trail or (), found[shape])
                        break
            if lives and trail:
                gathered[parent] = trail
        return gathered


class Root(Slot):
    __slots__ = ()
    nested = False

    def close(self, run: Run, shapes: Shapes, end: int, found: Found | None = None) -> State:
        run.done = True
        return super().close(run, shapes, end, found)

    def after(self, parents: Shapes) -> State:
        return self.graph.state(End)


class Literal(State):
    __slots__ = ("count", "shapes", "word")

    def __init__(self, graph: Graph, shapes: Shapes, word: bytes, count: int) -> None:
        super().__init__(graph)
        self.shapes, self.word, self.count = shapes, word, count

    def step(self, run: Run, byte: int, at: int) -> State:
        if byte != self.word[self.count]:
            raise Fault("syntax", describe(run.slot.options))
        if self.count + 1 == len(self.word):
            return run.slot.close(run, self.shapes, at + 1)
        following = self.graph.state(Literal, self.shapes, self.word, self.count + 1)
        self.edges[byte] = following
        return following


class Container(Gap):
    """Just inside a container's opening mark, or after one of its values."""

    __slots__ = ("_closing", "shapes")

    def __init__(self, graph: Graph, shapes: Shapes) -> None:
        super().__init__(graph)
        self.shapes = shapes
        self._closing: Shapes | None = None

    def lack(self, shape: Shape) -> Fault | None:
        """Why a container of this shape cannot close yet."""
        raise NotImplementedError

    def close(self, run: Run, at: int) -> State:
        run.key = None
        if self._closing is None:
            self._closing = tuple(shape for shape in self.shapes if not self.lack(shape))
        shapes = self._closing
        if not shapes:
            raise merged([fault for fault in map(self.lack, self.shapes) if fault])
        if run.start >= 0:
            shapes, faults = sift(shapes, run.written(run.start, at + 1), run.sources)
            if not shapes:
                raise merged(faults)
        return run.pop(shapes, at + 1)


class Items(Container):
    __slots__ = ("count", "slot")

    def __init__(self, graph: Graph, shapes: Shapes, count: int) -> None:
        super().__init__(graph, shapes)
        self.count = count
        demands = tuple((shape, shape.item(count)) for shape in shapes if shape.item(count))
        self.slot = graph.state(ItemSlot, demands, count)

    def step(self, run: Run, byte: int, at: int) -> State:
        if byte == CLOSE_ARRAY:
            return self.close(run, at)
        if byte in WHITESPACE:
            return self.blank(byte)
        if self.count and byte != COMMA:
            raise Fault("syntax", "',' or ']'" if self.slot.options else "']'")
        if not self.slot.options:
            run.key = None
            raise Fault("count", f"']': the array takes at most {counted(self.count, 'item')}")
        if not self.count:
            return self.slot.edges.get(byte) or self.slot.step(run, byte, at)
        run.key = run.index = run.index + 1
        run.slot, run.item_start = self.slot, at + 1
        return self.slot

    def lack(self, shape: Shape) -> Fault | None:
        least = shape.item_count.least
        return Fault("count", f"at least {counted(least, 'item')}") if self.count < least else None


class ItemSlot(Slot):
    __slots__ = ("_unique", "index")

    def __init__(self, graph: Graph, demands: Demands, index: int) -> None:
        super().__init__(graph, demands)
        self.index = index
        self._unique = any(parent.unique for parent, _ in demands)

    def close(self, run: Run, shapes: Shapes, end: int, found: Found | None = None) -> State:
        if self._unique and not run.remember(
            identity(json.loads(run.written(run.item_start, end)))
        ):
            tolerant = tuple(d for d in self.demands if not d[0].unique and set(d[1]) & set(shapes))
            if not tolerant:
                raise Fault("unique", "an item that differs from all those before it")
            return self.graph.state(ItemSlot, tolerant, self.index).close(run, shapes, end, found)
        return Slot.close(self, run, shapes, end, found)

    def after(self, parents: Shapes) -> State:
        horizon = max(1, *(shape.last_distinct_index for shape in parents))
        return self.graph.state(Items, parents, min(self.index + 1, horizon))


class Members(Container):
    """`seen` has the bits of the declared keys so far; the run remembers the others."""

    __slots__ = ("_colons", "count", "declared", "empty", "seen", "wide")

    def __init__(self, graph: Graph, shapes: Shapes, seen: int, count: int, empty: bool) -> None:
        super().__init__(graph, shapes)
        self.seen, self.count, self.empty = seen, count, empty
        self.declared = _declared(shapes)
        self.wide = len(self.declared.bits) > _MOST_LEARNT_KEYS
        self._colons: dict[str, Colon] = {}

    def forget(self) -> None:
        super().forget()
        self._colons.clear()

    def step(self, run: Run, byte: int, at: int) -> State:
        if byte == CLOSE_OBJECT:
            return self.close(run, at)
        if byte in WHITESPACE:
            return self.blank(byte)
        if self.empty and byte == QUOTE:
            return self.graph.state(KeyAhead, self).step(run, byte, at)
        if self.empty or byte != COMMA:
            raise Fault("syntax", f"{self.wanted_key()} or '}}'" if self.empty else "',' or '}'")
        following = self.edges[byte] = self.graph.state(KeyAhead, self)
        return following

    def lack(self, shape: Shape) -> Fault | None:
        if missing := shape.missing(self.seen):
            return Fault("required", f"the key{'s' * (len(missing) > 1)} {listed(missing)}")
        least = shape.key_count.least
        return Fault("count", f"at least {counted(least, 'key')}") if self.count < least else None

    def key_start(self) -> strings.Text:
        ways: list[Matchers] = [way for s in self.shapes if self._spare(s) for way in s.other_keys]
        # Where any key will do, the list only spares the decoding of those that it holds.
        trie = self.declared.trie
        words = trie if () in ways else self.declared.among(trie, self._open_keys())
        if words and self.declared.bits and not (self.wide and () in ways):
            ways.insert(0, (words,))
        if not ways:
            full = all(self.count >= shape.key_count.most for shape in self.shapes)
            raise Fault("count" if full else "key", "'}': the object takes no more keys")
        lanes = tuple((None, way) for way in dict.fromkeys(ways))
        return self.graph.state(strings.Text, lanes, b"", strings.Role.KEY)

    def _spare(self, shape: Shape) -> bool:
        """Whether there is room for a key that is not required."""
        most = shape.key_count.most
        return not isinstance(most, int) or self.count + len(shape.missing(self.seen)) < most

    def _demands(self, key: str) -> Iterator[tuple[Shape, Shapes]]:
        for shape in self.shapes:
            if (options := shape.member(key)) and (
                self._spare(shape) or key in shape.missing(self.seen)
            ):
                yield shape, options

    def _open_keys(self) -> int:
        keys = 0
        for shape, allowed in self.declared.allowed.items():
            if not self._spare(shape):
                allowed &= sum({shape.declared[key] for key in shape.missing(self.seen)})
            keys |= allowed
        return keys & ~self.seen

    def wanted_key(self) -> str:
        still_open = self._open_keys()
        keys = [key for key, bit in self.declared.bits.items() if bit & still_open]
        ways = [way for shape in self.shapes if self._spare(shape) for way in shape.other_keys]
        others = [f"a key that is {way[0].fault(False).expected}" for way in ways if way]
        named = [f"{'one of the keys' if len(keys) > 1 else 'the key'} {listed(keys)}"]
        return either(named + others if keys else others) or "another key in double quotes"

    def close_key(self, run: Run, key: str) -> State:
        colon = self._colons.get(key) or self._colon(run, key)
        run.slot, run.key = colon.slot, key
        return colon

    def _colon(self, run: Run, key: str) -> Colon:
        bit = self.declared.bits.get(key, 0)
        if bit & self.seen or not (bit or run.remember(key)):
            raise Fault("duplicate", f"a key other than {one_of([key])}, which is there already")
        demands = tuple(self._demands(key))
        if not demands:
            raise Fault("key", self.wanted_key())
        seen = self.seen | bit
        colon = self.graph.state(Colon, self.graph.state(MemberSlot, demands, seen, self.count))
        if bit:
            self._colons[key] = colon
        return colon


_declared = lru_cache(maxsize=256)(Declared)


class KeyAhead(Gap):
    """A key comes next."""

    __slots__ = ("members", "start")

    def __init__(self, graph: Graph, members: Members) -> None:
        super().__init__(graph)
        self.members, self.start = members, members.key_start()

    def step(self, run: Run, byte: int, at: int) -> State:
        if byte == QUOTE:
            run.members, run.token_start = self.members, at
            if run.mark == NOT_HELD:
                run.mark = at
            return self.start
        if byte in WHITESPACE:
            return self.blank(byte)
        raise Fault("syntax", f"{self.members.wanted_key()} after the comma")


class Colon(Gap):
    __slots__ = ("slot",)

    def __init__(self, graph: Graph, slot: Slot) -> None:
        super().__init__(graph)
        self.slot = slot

    def step(self, run: Run, byte: int, at: int) -> State:
        if byte in WHITESPACE:
            return self.blank(byte)
        if byte != COLON:
            raise Fault("syntax", "':' after the key")
        self.edges[byte] = self.slot
        return self.slot


class MemberSlot(Slot):
    __slots__ = ("count", "seen")

    def __init__(self, graph: Graph, demands: Demands, seen: int, count: int) -> None:
        super().__init__(graph, demands)
        self.seen, self.count = seen, count

    def after(self, parents: Shapes) -> State:
        horizon = max(self.seen.bit_count(), *(shape.last_distinct_key_count for shape in parents))
        return self.graph.state(Members, parents, self.seen, min(self.count + 1, horizon), False)
