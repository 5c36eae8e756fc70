"""Regular expressions as automata, which read a string once and know when it is past saving."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from groundwire.errors import SchemaError
from groundwire.validator.dialects import ECMA, Dialect, Search
from groundwire.validator.limits import MAX_PATTERN_SIZE, MAX_PATTERNS_SIZE
from groundwire.validator.matchers import FREE, PLAIN_CHARACTERS, Matcher
from groundwire.validator.pattern_syntax import Anchor, Atom, Choice, Node, Repeat, Syntax, size
from groundwire.validator.violation import Fault

_MOST_UNROLLED = 5000
_MOST_UNROLLED_IN_ALL = 15_000
_MOST_KEPT = 2000
# With more ways to match open than this, a character costs too much to follow them all.
_MOST_WAYS = 64


class Budget:
    """What the patterns of one schema may take together. A few bytes can spell a vast one."""

    def __init__(self) -> None:
        self._compiled = self._kept = 0

    def compile(self, atoms: int) -> None:
        self._compiled += atoms
        if atoms > MAX_PATTERN_SIZE:
            raise ValueError(f"it repeats more than {MAX_PATTERN_SIZE} times")
        if self._compiled > MAX_PATTERNS_SIZE:
            raise ValueError(
                f"the schema's patterns together repeat more than {MAX_PATTERNS_SIZE} times. "
                "Use minLength and maxLength in place of large counts"
            )

    def may_keep(self, atoms: int, source: str) -> bool:
        """Schemas stay in caches, so each holds on to little more than its own length."""
        extra = max(atoms - len(source), 0)
        if extra > _MOST_UNROLLED or self._kept + extra > _MOST_UNROLLED_IN_ALL:
            return False
        self._kept += extra
        return True


class Pattern:
    """Matches anywhere in a string, unless it is anchored.

    Where the automaton is not `exact` (look-arounds, back-references, or so large that it may lose
    track), it lets too much through, and `search` has the last word on the whole string.
    """

    def __init__(
        self,
        source: str,
        dialect: Dialect = ECMA,
        wanted: Fault | None = None,
        budget: Budget | None = None,
    ) -> None:
        self.wanted = wanted or Fault("pattern", f"a string that matches {source}")
        self.dialect, budget = dialect, budget or Budget()
        try:
            self._syntax = Syntax(source, dialect)
            budget.compile(self._syntax.compiled_size)
            if budget.may_keep(self._syntax.compiled_size, source):
                self._engine = dialect.whole(source)
            else:
                _large_engine(source, dialect)
                self._engine = lambda text: _large_engine(source, dialect)(text)
        except ValueError as error:
            raise SchemaError(f"The pattern {source!r} cannot be used: {error}") from None
        self._unrolled = budget.may_keep(size(self._syntax.tree), source)
        self._faithful = self._syntax.exact and self._unrolled
        self.exact = self._faithful and size(self._syntax.tree) <= _MOST_WAYS
        self._most_ways = math.inf
        self._known: dict[tuple[frozenset[_Step], bool], _Progress] = {}

    @cached_property
    def start(self) -> Matcher | None:
        return self.progress([self._entry], at_start=True)

    def search(self, text: str) -> bool:
        matcher = self.start
        for character in text:
            if not isinstance(matcher, _Progress):
                break
            matcher = matcher.after(character)
        sure = self._faithful and matcher is not _LOST
        return bool(matcher and matcher.complete and (sure or self._engine(text)))

    def progress(self, steps: Iterable[_Step], *, at_start: bool = False) -> Matcher | None:
        """Follows the steps that read nothing. A match may begin at any character."""
        waiting, complete = set(), False
        pending = [(step, False) for step in (*steps, self._entry)]
        seen = set(pending)
        while pending:
            step, ended = pending.pop()
            if not step.then:
                if not ended:
                    return FREE
                complete = True
            elif step.test:
                if not ended:
                    waiting.add(step)
            elif step.anchor is None or step.anchor.at_end or at_start:
                ended = ended or bool(step.anchor and step.anchor.at_end)
                fresh = {(following, ended) for following in step.then} - seen
                seen |= fresh
                pending += fresh
        if not waiting and not complete:
            return None
        if at_start:
            self._most_ways = _MOST_WAYS + len(waiting)
        elif len(waiting) > self._most_ways:
            return _LOST
        if len(self._known) > _MOST_KEPT:
            forgotten, self._known = self._known, {}
            for progress in list(forgotten.values()):
                progress.following.clear()
        key = (frozenset(waiting), complete)
        return self._known.get(key) or self._known.setdefault(key, _Progress(self, *key))

    @cached_property
    def _entry(self) -> _Step:
        return self._build(self._syntax.tree, _Step([], distance=0))

    def _build(self, node: Node, then: _Step) -> _Step:
        if isinstance(node, Atom):
            test = _test(self._syntax.flags + node.source, self.dialect)
            return _Step([then], then.distance + 1, test=test)
        if isinstance(node, Anchor):
            return _Step([then], then.distance, anchor=node)
        if isinstance(node, Choice):
            return _fork([self._build(part, then) for part in node.parts])
        if isinstance(node, Repeat):
            return self._repeat(node, then)
        for part in reversed(node.parts):
            then = self._build(part, then)
        return then

    def _repeat(self, node: Repeat, then: _Step) -> _Step:
        least, most = node.least, node.most
        if not self._unrolled and most not in (0, 1):
            least, most = min(least, 1), None
        step = then
        if most is None:
            step = _fork([then])
            body = self._build(node.body, step)
            step.then.append(body)
            step, least = (body, least - 1) if least else (step, 0)
        else:
            for _ in range(most - least):
                step = _fork([then, self._build(node.body, step)])
        for _ in range(least):
            step = self._build(node.body, step)
        return step


class _Step:
    """A state of the nondeterministic automaton, `distance` characters short of a match."""

    __slots__ = ("anchor", "distance", "test", "then")

    def __init__(
        self,
        then: list[_Step],
        distance: float = math.inf,
        test: Search | None = None,
        anchor: Anchor | None = None,
    ) -> None:
        self.then, self.distance, self.test, self.anchor = then, distance, test, anchor


def _fork(steps: list[_Step]) -> _Step:
    return _Step(steps, min(step.distance for step in steps))


class _Lost(Matcher):
    """The automaton has given up, and takes anything."""

    __slots__ = ()

    @property
    def complete(self) -> bool:
        return True

    def after(self, character: str) -> Matcher:
        return FREE

    def choices(self, low: int, high: int) -> Iterator[str]:
        return FREE.choices(low, high)

    def fault(self, closing: bool) -> Fault:
        return FREE.fault(closing)


_LOST = _Lost()


class _Progress(Matcher):
    """A state of the deterministic automaton, which is built as it is needed."""

    __slots__ = ("_complete", "_pattern", "_waiting", "following")

    def __init__(self, pattern: Pattern, waiting: frozenset[_Step], complete: bool) -> None:
        self._pattern, self._waiting, self._complete = pattern, waiting, complete
        self.following: dict[str, Matcher | None] = {}

    @property
    def complete(self) -> bool:
        return self._complete

    def after(self, character: str) -> Matcher | None:
        try:
            return self.following[character]
        except KeyError:
            tests = {test for test in {s.test for s in self._waiting} if test and test(character)}
            passed = [step.then[0] for step in self._waiting if step.test in tests]
            following = self._pattern.progress(passed)
            if len(self.following) < _MOST_KEPT:
                self.following[character] = following
            return following

    def choices(self, low: int, high: int) -> Iterator[str]:
        hopeful = [
            (step.distance, _examples(step.test, low, high)) for step in self._waiting if step.test
        ]
        for _, examples in sorted(hopeful):
            yield from examples
        if self._pattern.progress([]):
            yield from FREE.choices(low, high)

    def fault(self, closing: bool) -> Fault:
        return Fault(self._pattern.wanted.kind, self._pattern.wanted.expected)


@lru_cache(maxsize=4)
def _large_engine(source: str, dialect: Dialect) -> Search:
    return dialect.whole(source)


@lru_cache(maxsize=4096)
def _test(atom: str, dialect: Dialect) -> Search:
    return dialect.atom(atom)


@lru_cache(maxsize=4096)
def _examples(test: Search, low: int, high: int) -> str:
    """Some characters of the range that pass, or none if none does."""
    if plain := "".join(c for c in PLAIN_CHARACTERS if low <= ord(c) <= high and test(c)):
        return plain
    text = _characters(low, high)
    if not test(text):
        return ""
    while len(text) > 1:
        half = len(text) // 2
        text = text[:half] if test(text[:half]) else text[half:]
    return text


@lru_cache(maxsize=32)
def _characters(low: int, high: int) -> str:
    return "".join(map(chr, range(low, high + 1)))
