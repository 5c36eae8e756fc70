"""The inside of a string, be it a value or a key."""

from __future__ import annotations

import codecs
import json
import re
from enum import Enum, auto
from unicodedata import normalize

from groundwire.validator import characters
from groundwire.validator.keys import OpenKeys
from groundwire.validator.matchers import FREE, LAP, Length, Matcher, Words
from groundwire.validator.quotes import Quoting
from groundwire.validator.run import NOT_HELD, Found, Run
from groundwire.validator.shapes import Matchers, Shape, Shapes, describe, sift
from groundwire.validator.sources import BORDER, MIN_WEIGHT, Sources, folded
from groundwire.validator.states import QUOTE, Graph, State
from groundwire.validator.violation import Fault, merged

# One way for the string to be right: for a value, the shape that it would then have.
Lane = tuple[Shape | None, Matchers]

_LOWER_CASE = bytes(range(256)).lower()
# What a quote and a normalised source spell alike, but for case.
_PLAIN = re.compile(rb'[^\x00-\x1f"\\`\x7f-\xff]{1,64}')
_FORESIGHT = 160
_SPACE = ord(" ")
_NO_EDGES: dict[int, State] = {}


class Role(Enum):
    KEY = auto()
    VALUE = auto()
    JUDGED_VALUE = auto()  # its bytes are held, to be looked at when it closes


_KEY, _JUDGED = Role.KEY, Role.JUDGED_VALUE  # An enum is slow to look into.


def value_start(graph: Graph, shapes: Shapes, judged: bool) -> Text:
    lanes = tuple((shape, shape.matchers or ()) for shape in shapes)
    return graph.state(Text, lanes, b"", Role.JUDGED_VALUE if judged else Role.VALUE)


class Text(State):
    """`pending` has the first bytes of a character that is not whole yet."""

    __slots__ = ("_closing", "_word", "lanes", "pending", "quoted", "quoting", "role")

    def __init__(self, graph: Graph, lanes: tuple[Lane, ...], pending: bytes, role: Role) -> None:
        super().__init__(graph)
        self.lanes, self.pending, self.role = lanes, pending, role
        self.quoting = any(shape and shape.quote for shape, _ in lanes)
        # The shapes, if all of them ask for a quote and for nothing else.
        self.quoted: Shapes = ()
        if self.quoting and all(shape and shape.quote and not shape.matchers for shape, _ in lanes):
            self.quoted = tuple(shape for shape, _ in lanes if shape)
        self._closing: Shapes | None = None
        self._word: str | None = None

    def open_quote(self, run: Run, at: int) -> State:
        """States that follow a quote belong to one run, and stay out of the shared graph."""
        if run.sources.empty and all(shape and shape.quote for shape, _ in self.lanes):
            raise Fault("quote", "no quote, since there is no source to take it from")
        if self.quoted:
            return Echo(self, run.sources, 0, 0, at + 1)
        start = Quoting(run.sources, self.graph.strict)
        lanes = [(s, (start, *way) if s and s.quote else way) for s, way in self.lanes]
        return Text(self.graph, tuple(lanes), b"", self.role)

    def step(self, run: Run, byte: int, at: int) -> State:
        if byte == QUOTE and not self.pending:
            if self.role is _KEY:
                if self._word is None:
                    return run.members.close_key(run, self._key(run.end_token(at + 1)))
                if run.mark == run.token_start:
                    run.mark, run.held, run.spilled = NOT_HELD, b"", None
                return run.members.close_key(run, self._word)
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
            quote = lanes[0][1][0] if text.quoted and not pending else None
            if isinstance(quote, Quoting) and not (quote.spaced or quote.unseen):
                return Echo(text, quote.sources, quote.start, quote.end, at + 1)
            return text
        if self.role is _KEY and run.members.wide and not _blind(lanes):
            return Text(self.graph, tuple(lanes), pending, self.role)
        if pending and _blind(lanes):
            pending = characters.blurred(pending)
        following = self.graph.state(Text, tuple(lanes), pending, self.role)
        if not lapped:
            twins = characters.alike(self.pending, byte) if _blind(self.lanes) else [byte]
            self.edges.update(dict.fromkeys(twins, following))
        return following

    def _key(self, written: bytes) -> str:
        way = self.lanes[0][1]
        if len(way) == 1 and isinstance(way[0], Words | OpenKeys):
            self._word = way[0].word
        key: str = json.loads(written.decode())
        return key

    def _close(self, run: Run, end: int) -> State:
        shapes = self._closing or self._complete(run)
        if self.role is _JUDGED:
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
            shape: (run.outer, run.key, way[0].start, way[0].end)
            for shape, way in self.lanes
            if shape and way and isinstance(way[0], Quoting) and way[0].complete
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
    """A quote that is expected to go on as `ahead`, as it does at one place in the sources.

    Up to the document's offset `origin` it was `sources.text[start:end]`. Where plain letters
    differ, it looks for another place. All else is left to the `Text` that it stands for.
    """

    __slots__ = ("ahead", "end", "origin", "sources", "start", "text")

    def __init__(self, text: Text, sources: Sources, start: int, end: int, origin: int) -> None:
        self.graph, self.edges, self.text, self.sources = text.graph, _NO_EDGES, text, sources
        self.start, self.end, self.origin = start, end, origin
        self.ahead = b""
        if start:
            sequel = sources.text[end : end + _FORESIGHT].partition(BORDER)[0].partition("\\")[0]
            if not sequel.isascii() and folded(composed := normalize("NFC", sequel)) == sequel:
                sequel = composed
            self.ahead = sequel.encode()

    def step(self, run: Run, byte: int, at: int) -> State:
        ahead, size = self.ahead, at - self.origin
        if size < len(ahead) and _LOWER_CASE[byte] == ahead[size]:
            return self
        if ahead[:size].isascii():
            text, sources, start, end = self.text, self.sources, self.start, self.end + size
            if byte == QUOTE and end - start >= MIN_WEIGHT and sources.text[end - 1] != " ":
                if text.role is not _JUDGED:
                    found = dict.fromkeys(text.quoted, (run.outer, run.key, start, end))
                    return run.slot.close(run, text.quoted, at + 1, found)
            elif (plain := _PLAIN.match(run.view, at - run.base)) and (end or byte != _SPACE):
                # The bytes still to come in this buffer only help to pick the place.
                place = sources.find(sources.text[start:end] + str(plain[0], "ascii").lower())
                if place and (not self.graph.strict or sources.has_room(place)):
                    echo = Echo(text, sources, place, place + end - start, at)
                    if echo.ahead[0] == _LOWER_CASE[byte]:  # unless it has an accent there
                        return echo
        return self.as_text(at).step(run, byte, at)

    def as_text(self, at: int) -> Text:
        echoed = self.ahead[: at - self.origin]
        whole, size = codecs.utf_8_decode(echoed)
        spaced = whole.endswith(" ")
        end = self.end + len(folded(whole)) - spaced
        quote = Quoting(self.sources, self.graph.strict, self.start, end, spaced)
        lanes = tuple((shape, (quote,)) for shape in self.text.quoted)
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
