"""What models wrap JSON in: fences, greetings, thinking, and chatter afterwards."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from groundwire.validator.compiled import CompiledSchema
from groundwire.validator.limits import MAX_BYTES, MAX_PREAMBLE_BYTES, MAX_THINKING_BYTES
from groundwire.validator.run import Run
from groundwire.validator.sources import Quote
from groundwire.validator.strings import Echo
from groundwire.validator.violation import Fault, Violation

if TYPE_CHECKING:
    from typing_extensions import Buffer

_TAGS = "(?i:think|thinking|thought|reasoning)"
_THINKING_ENDS = re.compile(rf"</{_TAGS}>|\[/THINK\]".encode())
_LONGEST_TAG = len("</reasoning>")
_FENCE = r"(?<!`)```++[ \t]*+(?i:json[5c]?|javascript|js)?\s*+"
_TOP = r"\A(?:\xef\xbb\xbf)?\s*+"
# Braces in prose are passed over. An object, even a malformed one, goes on with one of these.
_FIRST_KEY = r"""\s*(?:["'/#]|\xe2\x80[\x98\x9c]|\w+\s*:)"""
# Those that announce a document end where it begins.
_LANDMARKS = re.compile(
    rf"""
      (?P<thinking> <{_TAGS}> | \[THINK\] )
    | (?P<thought> {_THINKING_ENDS.pattern.decode()} )
    | (?P<leading> {_TOP} (?: (?=\{{|\[\s*\{{) | ```++[\w \t]*+\r?\n\s*+(?=\S) ) )
    | (?P<fenced> {_FENCE} (?=[\[{{]) )
    | (?P<bare> (?=(?:\[\s*)?\{{{_FIRST_KEY}) | (?<=[\n:])[ \t]*+(?=\{{\s*\}}) )
    """.encode(),
    re.VERBOSE,
)
_GREETING = re.compile(
    r"(?i)\s*(?:(?:sure|certainly|of course|absolutely|here|below|hello|hi|voici|hier ist|claro)\b"
    r"|当然|以下是)[^{}]*[:：.。!！\n]\s*|\s*<\w+>\s*"
)
_ANNOUNCEMENT = re.compile(r"(?i)[^{}]*\b(?:answer|result|here|output)\b[^{}]*:\s*")
_DELIBERATION = re.compile(
    r"(?i)\b(?:think|maybe|perhaps|wait|hmm+|let me|let's|should|need|could|might|draft|try|first"
    r"|example|e\.g|form|shape|like this|user (?:want|ask|is|said|request|provid)\w*)\b|用户|需要"
)
# No landmark holds one of these, so the search never has to go back past one.
_STOPS = b".,!?"
_LONGEST_GREETING = 200


class Reply:
    """Finds the JSON object in a model's reply and validates it as it arrives.

    Some models begin in mid-thought and write only the closing `</think>`, and some show an
    example first. So an object that follows prose is on trial: its verdict waits until the reply
    ends or the prose passes its limit. One that is plainly the answer is judged at once.
    """

    def __init__(self, compiled: CompiledSchema, sources: Iterable[str] = ()) -> None:
        self._fresh = compiled.validator(sources)
        self._buffer = bytearray()
        self._failure: Violation | None = None
        self._thought = False
        self._run: Run | None = None  # the validator's, while it reads straight from the buffer
        self._begin(0)

    def _begin(self, offset: int) -> None:
        self._stage: Callable[[], bool] | None = self._seek
        self._prose_start = self._scanned = offset
        self._prose_limit = offset + MAX_PREAMBLE_BYTES
        self._validator = self._fresh.copy()
        self._start = offset
        self._suspicion: Violation | None = None  # the fault of an object on trial
        self._fenced = self._fault_stands = self._success_stands = False

    @property
    def done(self) -> bool:
        """Whether the object has closed for good. What is fed after that is ignored."""
        return self._stage is None

    @property
    def received(self) -> bytes:
        return bytes(self._buffer)

    @property
    def document(self) -> bytes:
        """The JSON alone, as far as it is valid."""
        return self._json(self.settled_size if self._validator.done else self._validator.offset)

    @property
    def settled(self) -> bytes:
        """The JSON up to the end of its last finished value."""
        return self._json(self.settled_size)

    @property
    def settled_size(self) -> int:
        return self._validator.settled_size

    @property
    def quotes(self) -> list[Quote]:
        return self._validator.quotes

    def _json(self, size: int) -> bytes:
        return bytes(self._buffer[self._start : self._start + size])

    def feed(self, chunk: Buffer) -> None:
        """Raises `Violation`, whose offset counts from the first byte of the reply."""
        run = self._run
        if run is None:
            if self._failure is None:
                self._buffer += chunk
            del chunk  # or a traceback would keep it from being resized or closed
            return self._advance()
        if type(chunk) is not bytes:
            chunk = bytes(memoryview(chunk))
        self._buffer += chunk
        state, at = run.state, run.offset
        end = at + len(chunk)
        if end > MAX_BYTES:
            return self._advance()
        if type(state) is Echo and state.ahead.startswith(chunk, at - state.origin):
            run.offset = end
            return None
        # Nearly every chunk comes here. It is `Validator.feed` with no call and no bytes to hold.
        try:
            for byte in chunk:
                state = state.edges.get(byte) or state.step(run, byte, at)
                at += 1
        except (Fault, RecursionError) as fault:
            self._run = None
            self._validator._fail(at, fault)
        else:
            run.state, run.offset = state, end
            if not run.done:
                return None
        return self._advance()

    def would_take(self, chunk: bytes) -> bool:
        """Whether the object that is being read could go on so. Nothing changes."""
        if self._run is None:
            return False
        twin = self._validator.copy()
        twin._run.view, twin._run.base = self._run.view, self._run.base
        twin._run.let_go()
        try:
            twin.feed(chunk)
        except Violation:
            return False
        return True

    def finish(self) -> None:
        """Says that the reply has ended. Raises `Violation` unless it held a whole object."""
        while self._stage == self._read:
            self._leave_buffer()
            try:
                self._validator.finish()
            except Violation as violation:
                self._reject(violation)
            self._advance()
        if self._failure is None:
            self._conclude(len(self._buffer), "incomplete", "a JSON object")
        self._advance()

    def _leave_buffer(self) -> None:
        if self._run:
            self._run.let_go()
            self._run = None

    def _advance(self) -> None:
        self._leave_buffer()
        while self._failure is None and self._stage and self._stage():
            pass
        if self._failure:
            raise Violation(*self._failure.args)

    def _conclude(self, offset: int, kind: str, expected: str) -> None:
        if self._validator.done:
            self._stage = None
        else:
            self._failure = self._suspicion or Violation(offset, "", kind, expected)

    # Each stage reads what it can, and says whether the next should go on at once.

    def _seek(self) -> bool:
        prose = memoryview(self._buffer)[self._prose_start : self._prose_limit]
        tried = self._validator.done or self._suspicion
        for mark in _LANDMARKS.finditer(prose, self._scanned - self._prose_start):
            end = self._prose_start + mark.end()
            if mark.lastgroup == "thought":
                self._thought = True
                self._begin(end)
            elif mark.lastgroup == "thinking" and not tried:
                self._stage, self._scanned = self._think, end
            elif not tried or (
                mark.lastgroup == "fenced" and (self._suspicion or not self._fenced)
            ):
                # What follows an object may be a part of it or a remark, unless it has a fence.
                preamble = str(prose[: mark.start()], errors="replace")
                self._open(end, preamble, fenced=mark.lastgroup == "fenced")
            else:
                continue
            return True
        stops = (self._buffer.rfind(stop, self._scanned, self._prose_limit) for stop in _STOPS)
        self._scanned = max(self._scanned, *stops)
        if len(self._buffer) > self._prose_limit:
            wanted = f"a JSON object within the first {MAX_PREAMBLE_BYTES} bytes"
            self._conclude(self._prose_limit, "limit", wanted)
        return False

    def _think(self) -> bool:
        limit = MAX_THINKING_BYTES
        if end := _THINKING_ENDS.search(self._buffer, self._scanned, limit):
            self._thought = True
            self._begin(end.end())
            return True
        self._scanned = max(self._scanned, len(self._buffer) - _LONGEST_TAG)
        if len(self._buffer) > limit:
            self._conclude(limit, "limit", f"at most {limit} bytes of thinking")
        return False

    def _open(self, start: int, preamble: str, fenced: bool) -> None:
        plain = len(preamble) <= _LONGEST_GREETING and not _DELIBERATION.search(preamble)
        greets = not preamble.strip() or (plain and bool(_GREETING.fullmatch(preamble)))
        presents = fenced and preamble.rstrip().endswith((":", "：")) and "{" not in preamble
        announces = plain and (presents or bool(_ANNOUNCEMENT.fullmatch(preamble)))
        self._fenced = fenced
        self._success_stands = greets or (self._thought and (fenced or announces))
        self._fault_stands = greets or announces or self._thought
        self._validator, self._suspicion = self._fresh.copy(), None
        self._stage, self._start = self._read, start

    def _read(self) -> bool:
        validator = self._validator
        try:
            validator.feed(memoryview(self._buffer)[self._start + validator.offset :])
        except Violation as violation:
            if not validator.done:
                self._reject(violation)
                return True
        if not validator.done:
            self._run = run = validator._run
            run.view, run.base = self._buffer, -self._start
            return False
        self._stage = None if self._success_stands else self._seek
        self._scanned = self._start + validator.settled_size
        self._prose_limit += validator.settled_size
        return True

    def _reject(self, violation: Violation) -> None:
        offset = self._start + violation.offset
        self._suspicion = Violation(offset, violation.path, violation.kind, violation.expected)
        if self._fault_stands:
            self._failure = self._suspicion
        self._stage, self._scanned = self._seek, self._start + 1
