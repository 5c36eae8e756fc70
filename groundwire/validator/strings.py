"""The inside of a string, be it a value or a key."""

from __future__ import annotations

import codecs
import json
from enum import Enum, auto

from groundwire.validator import characters
from groundwire.validator.matchers import FREE, LAP, Length, Matcher, Words
from groundwire.validator.quotes import Quoting
from groundwire.validator.run import Found, Run
from groundwire.validator.shapes import Matchers, Shape, Shapes, describe, sift
from groundwire.validator.states import QUOTE, Graph, State
from groundwire.validator.violation import Fault, merged

# One way for the string to be right: for a value, the shape that it would then have.
Lane = tuple[Shape | None, Matchers]

_LOWER_CASE = bytes(range(256)).lower()


class Role(Enum):
    KEY = auto()
    VALUE = auto()
    JUDGED_VALUE = auto()  # its bytes are held, to be looked at when it closes


def value_start(graph: Graph, shapes: Shapes, judged: bool) -> Text:
    lanes = tuple((shape, shape.matchers or ()) for shape in shapes)
    return graph.state(Text, lanes, b"", Role.JUDGED_VALUE if judged else Role.VALUE)


class Text(State):
    """`pending` has the first bytes of a character that is not whole yet."""

    __slots__ = ("_closing", "_word", "lanes", "pending", "quoting", "role")

    def __init__(self, graph: Graph, lanes: tuple[Lane, ...], pending: bytes, role: Role) -> None:
        super().__init__(graph)
        self.lanes, self.pending, self.role = lanes, pending, role
        self.quoting = any(shape and shape.quote for shape, _ in lanes)
        self._closing: Shapes | None = None
        self._word: str | None = None

    def with_sources(self, run: Run) -> Text:
        """States that follow a quote belong to one run, and stay out of the shared graph."""
        start = Quoting(run.sources, self.graph.strict)
        lanes = [(s, (start, *way) if s and s.quote else way) for s, way in self.lanes]
        if run.sources.empty and all(shape and shape.quote for shape, _ in lanes):
            raise Fault("quote", "no quote, since there is no source to take it from")
        return Text(self.graph, tuple(lanes), b"", self.role)

    def step(self, run: Run, byte: int, at: int) -> State:
        if byte == QUOTE and not self.pending:
            if self.role is Role.KEY:
                written = run.end_token(at + 1)
                return run.members.close_key(run, self._word or self._key(written))
            return self._close(run, at + 1)
        written = self.pending + bytes([byte])
        read = characters.decode(written)
        lanes: list[Lane] = []
        refusals: list[tuple[Shape | None, Matcher]] = []
        for shape, way in self.lanes:
            outcome = _advanced(way, read) if isinstance(read, str) else _awaiting(way, read)
            if isinstance(outcome, Matcher):
                refusals.append((shape, outcome))
            else:
                lanes.append((shape, outcome))
        if not lanes:
            raise self._fault(run, refusals, closing=False)
        pending = b"" if isinstance(read, str) else written
        lapped = _start_next_lap(run, lanes)
        if self.quoting and any(shape and shape.quote for shape, _ in lanes):
            text = Text(self.graph, tuple(lanes), pending, self.role)
            return text if pending else Echo.following(text, at + 1)
        if pending and _blind(lanes):
            pending = characters.blurred(pending)
        following = self.graph.state(Text, tuple(lanes), pending, self.role)
        if not lapped:
            twins = characters.alike(self.pending, byte) if _blind(self.lanes) else [byte]
            self.edges.update(dict.fromkeys(twins, following))
        return following

    def _key(self, written: bytes) -> str:
        way = self.lanes[0][1]
        if len(way) == 1 and isinstance(way[0], Words):
            self._word = way[0].word
        key: str = json.loads(written.decode())
        return key

    def _close(self, run: Run, end: int) -> State:
        shapes = self._closing or self._complete(run)
        if self.role is Role.JUDGED_VALUE:
            shapes, faults = sift(shapes, run.end_token(end), run.sources)
            if not shapes:
                raise merged(faults)
        return run.slot.close(run, shapes, end, self._found(run) if self.quoting else None)

    def _complete(self, run: Run) -> Shapes:
        shapes = tuple(s for s, way in self.lanes if s and all(m.complete for m in way))
        if not shapes:
            refusals = [(shape, m) for shape, way in self.lanes for m in way if not m.complete]
            raise self._fault(run, refusals, closing=True)
        self._closing = shapes
        return shapes

    def _found(self, run: Run) -> Found:
        return {
            shape: (run.path(), *span)
            for shape, way in self.lanes
            if shape and way and isinstance(way[0], Quoting) and (span := way[0].span)
        }

    def _fault(
        self, run: Run, refusals: list[tuple[Shape | None, Matcher]], closing: bool
    ) -> Fault:
        if self.role is Role.KEY:
            return Fault("key", run.members.wanted_key())
        faults = []
        for shape, matcher in refusals:
            fault = matcher.fault(closing)
            if isinstance(matcher, Words):
                # Branches that died earlier in this string are as good a cure as these.
                everything = describe(run.slot.options)
                near = [fault.expected] if " more" in everything else []
                fault.expected = ", or ".join(dict.fromkeys([*near, everything]))
            elif shape and shape.label:
                fault = Fault("type", describe(run.slot.options))
            faults.append(fault)
        return merged(faults)


class Echo(State):
    """A quote that goes on as its source does, which takes one comparison a byte.

    At the first byte that differs, it turns back into the `Text` that it stood for.
    """

    __slots__ = ("ahead", "origin", "quoting", "text")

    def __init__(self, text: Text, quoting: Quoting, origin: int) -> None:
        super().__init__(text.graph)
        self.text, self.quoting, self.origin = text, quoting, origin
        # No byte equals the last one, since it is in upper case.
        self.ahead = quoting.sequel().encode() + b"A"

    @classmethod
    def following(cls, text: Text, origin: int) -> State:
        matchers = [way[0] if len(way) == 1 else None for _, way in text.lanes]
        quotings = [m for m in matchers if isinstance(m, Quoting) and not m.spaced]
        return cls(text, quotings[0], origin) if len(quotings) == len(matchers) else text

    def step(self, run: Run, byte: int, at: int) -> State:
        if _LOWER_CASE[byte] == self.ahead[at - self.origin]:
            return self
        return self.as_text(at).step(run, byte, at)

    def as_text(self, at: int) -> Text:
        echoed = self.ahead[: at - self.origin]
        whole, size = codecs.utf_8_decode(echoed)
        lanes = tuple((shape, (self.quoting.past(whole),)) for shape, _ in self.text.lanes)
        return Text(self.graph, lanes, echoed[size:], self.text.role)


def _advanced(way: Matchers, character: str) -> Matchers | Matcher:
    """What the matchers ask next, or the one that refuses."""
    rest = []
    for matcher in way:
        following = matcher.after(character)
        if following is None:
            return matcher
        if following is not FREE:
            rest.append(following)
    return tuple(rest)


def _awaiting(way: Matchers, ranges: characters.Ranges) -> Matchers | Matcher:
    for matcher in way:
        if not any(any(matcher.choices(low, high)) for low, high in ranges):
            return matcher
    return way


def _start_next_lap(run: Run, lanes: list[Lane]) -> bool:
    """Renews, in place, the lengths that have counted a whole lap. False if there are none."""
    full = next((m for _, way in lanes for m in way if isinstance(m, Length)), None)
    if full is None or full.count < LAP:
        return False
    run.laps = 1 if full.first_lap else run.laps + 1
    for at, (shape, way) in enumerate(lanes):
        renewed = (
            Length.of(m.least, m.most, run.laps) if isinstance(m, Length) else m for m in way
        )
        lanes[at] = (shape, tuple(renewed))
    return True


def _blind(lanes: tuple[Lane, ...] | list[Lane]) -> bool:
    """Whether only the number of characters matters."""
    return all(isinstance(matcher, Length) for _, way in lanes for matcher in way)
