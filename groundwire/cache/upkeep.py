"""A background thread for the work that no answer should wait for."""

import threading
from collections.abc import Callable

from groundwire.runtime.events import warn
from groundwire.runtime.threads import Abandoned, checkpoint, in_background


class Upkeep:
    """Calls `step(scope)` for each scope that asked, in turn, until it says that nothing is left.

    The work itself is recorded in the store. So when the program ends the thread stops after its
    current step, and a later program carries on.
    """

    def __init__(self, step: Callable[[str], bool]) -> None:
        self._step = step
        self._due: dict[str, None] = {}
        self._running = False
        self._change = threading.Condition()

    def request(self, scope: str) -> None:
        with self._change:
            self._due[scope] = None
            if not self._running:
                in_background(self._run, "groundwire-cache")
                self._running = True

    def wait(self) -> None:
        with self._change:
            self._change.wait_for(lambda: not self._running)

    def _run(self) -> None:
        while (scope := self._next()) is not None:
            try:
                if self._step(scope):
                    self.request(scope)
                checkpoint()
            except Abandoned:
                with self._change:
                    self._due.clear()
            except Exception as error:
                warn(f"The cache's upkeep is put off until its next use. {error}")

    def _next(self) -> str | None:
        with self._change:
            scope = next(iter(self._due), None)
            if scope is None:
                self._running = False
                self._change.notify_all()
            else:
                del self._due[scope]
            return scope
