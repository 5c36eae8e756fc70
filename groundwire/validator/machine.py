"""The validator: bytes in, a verdict out, and no I/O."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from groundwire.validator.completion import moves
from groundwire.validator.limits import MAX_BYTES
from groundwire.validator.numbers import Number
from groundwire.validator.run import NOT_HELD, Run
from groundwire.validator.shapes import describe
from groundwire.validator.sources import Quote
from groundwire.validator.violation import Fault, Violation

if TYPE_CHECKING:
    from typing_extensions import Buffer

# Held bytes grow by concatenation, so they are set aside before that gets slow.
_SPILL_BYTES = 2048
_MOST_MOVES = 20_000
_SPARE_MOVES = 2000
_TRIES_PER_STEP = 4
# No move is chosen with these in mind, so trying on and on would seldom help.
_BEYOND_FORESIGHT = ("anyOf", "contains", "limit", "not", "oneOf", "unevaluated")


class Validator:
    """Reads one JSON document. Made by `CompiledSchema.validator`.

    After a `Violation`, every call to `feed` or `finish` raises it again.
    """

    __slots__ = ("_failure", "_run")

    def __init__(self, run: Run) -> None:
        self._run = run
        self._failure: tuple[int, str, str, str] | None = None

    @property
    def offset(self) -> int:
        """How many bytes have been accepted."""
        return self._failure[0] if self._failure else self._run.offset

    @property
    def done(self) -> bool:
        """Whether the root value has closed. A bare number closes at `finish`."""
        return self._run.done

    @property
    def settled_size(self) -> int:
        """The offset at which the last finished value, at any depth, ends."""
        return self._run.settled

    @property
    def quotes(self) -> list[Quote]:
        """The finished quotes of the surviving branch, in document order."""
        return self._run.quotes()

    def feed(self, buffer: Buffer) -> None:
        """Reads the buffer in place. Raises `Violation` at the first byte that nothing can save."""
        view: Any = buffer
        if self._failure:
            pass
        elif (
            type(view) is bytes
            or type(view) is bytearray
            or (type(view) is memoryview and view.format == "B" and view.ndim == 1)
        ):
            run = self._run
            state, at = run.state, run.offset
            if at + len(view) > MAX_BYTES:
                self._overflow(view)
            else:
                run.view = view
                try:
                    for byte in view:
                        state = state.edges.get(byte) or state.step(run, byte, at)
                        at += 1
                except (Fault, RecursionError) as fault:
                    self._fail(at, fault)
                else:
                    if run.mark != NOT_HELD:
                        skipped = run.mark - run.offset
                        run.held += bytes(view[skipped:] if skipped > 0 else view)
                        if len(run.held) > _SPILL_BYTES:
                            run.spilled, run.held = (run.spilled, run.held), b""
                    run.state, run.view = state, b""
                    run.base = run.offset = at
                    return None
        else:
            with memoryview(buffer) as whole, whole.cast("B") as flat:
                del buffer, view
                return self.feed(flat)
        # The traceback must not keep the buffer alive, or its owner could not resize it.
        del buffer, view
        assert self._failure
        raise Violation(*self._failure)

    def _overflow(self, buffer: Buffer) -> None:
        with memoryview(buffer) as whole, whole[: MAX_BYTES - self._run.offset] as allowed:
            try:
                self.feed(allowed)
            except Violation:
                return
        self._fail(MAX_BYTES, Fault("limit", f"a document of at most {MAX_BYTES} bytes"))

    def finish(self) -> None:
        """Says that nothing more will come. Raises `Violation` if the document is incomplete."""
        run = self._run
        if not (self._failure or run.done):
            try:
                if run.depth or not (isinstance(run.state, Number) and run.state.complete):
                    wanted = "the rest of the document" if run.depth else describe(run.slot.options)
                    raise Fault("incomplete", wanted)
                run.state = run.state.close(run, run.offset)
            except (Fault, RecursionError) as fault:
                self._fail(run.offset, fault)
        if self._failure:
            raise Violation(*self._failure)

    def _fail(self, offset: int, fault: Fault | RecursionError) -> None:
        if isinstance(fault, RecursionError):
            fault = Fault("limit", "fewer levels of nesting")
        self._run.view = b""
        self._failure = (offset, self._run.path(), fault.kind, fault.expected)

    def copy(self) -> Validator:
        """An independent validator in the same state, at a cost that no size or depth changes."""
        twin = Validator(self._run.copy())
        twin._failure = self._failure
        return twin

    __copy__ = copy

    def completion(self) -> bytes | None:
        """A short ending that makes the document valid, or None if none is found."""
        return None if self._failure else _complete(self)


def _complete(validator: Validator) -> bytes | None:
    """A depth-first search that seldom has to go back."""
    if _ends(validator):
        return b""
    stack = [(validator, b"", moves(validator._run))]
    spent = 0
    while stack and spent < min(_SPARE_MOVES + _TRIES_PER_STEP * len(stack), _MOST_MOVES):
        spent += 1
        here, _, untried = stack[-1]
        move = next(untried, None)
        if move is None:
            stack.pop()
            continue
        there = here.copy()
        try:
            there.feed(move)
        except Violation as violation:
            spent += _SPARE_MOVES // 20 * (violation.kind in _BEYOND_FORESIGHT)
            continue
        stack.append((there, move, moves(there._run)))
        if _ends(there):
            return b"".join(move for _, move, _ in stack).rstrip()
    return None


def _ends(validator: Validator) -> bool:
    if validator._run.depth:
        return False
    try:
        validator.copy().finish()
    except Violation:
        return False
    return True
