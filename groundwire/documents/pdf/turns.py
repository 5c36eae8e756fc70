"""Taking turns with PDFium, which is not thread-safe even for separate files."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from groundwire.runtime.sharing import unpaused
from groundwire.runtime.threads import checkpoint

_POLL_SECONDS = 0.1


class Turns:
    """A re-entrant lock that serves in order of arrival, and short jobs before long ones.

    With a plain lock, the thread that lets go takes it again before any other wakes.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._arrivals = count()
        self._waiting: set[tuple[bool, int]] = set()
        self._holder: int | None = None

    @contextmanager
    def turn(self, *, long_job: bool = False, stoppable: bool = True) -> Iterator[None]:
        """The wait is a checkpoint, unless the turn is needed to clean up."""
        if self._holder == threading.get_ident():  # A collected generator may close its file.
            yield
            return
        self._take(long_job, stoppable)
        try:
            with unpaused():
                yield
        finally:
            with self._changed:
                self._holder = None
                self._changed.notify_all()

    def _take(self, long_job: bool, stoppable: bool) -> None:
        with self._changed:
            self._waiting.add(ticket := (long_job, next(self._arrivals)))
            try:
                while self._holder is not None or ticket != min(self._waiting):
                    self._changed.wait(_POLL_SECONDS)
                    if stoppable:
                        with unpaused():  # Others wait behind this ticket.
                            checkpoint()
                self._holder = threading.get_ident()
            finally:
                self._waiting.remove(ticket)


PDFIUM = Turns()
