"""What a network made of a prompt's instructions and worked examples, kept on disk.

They are much of a prompt, and a new process loads them far sooner than it could read them.
"""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from groundwire.runtime.events import warn
from groundwire.runtime.folders import models_folder

Cache = list[NDArray[Any]]
"""Each layer's keys and values, as arrays of one batch by heads by tokens by features."""

_LAYOUT = "openings-v1"
_KEPT = 8


class Openings:
    def __init__(self, graph: Path) -> None:
        self._folder = models_folder() / _LAYOUT
        self._model = (str(graph), graph.stat().st_mtime_ns)

    def load(self, opening: Sequence[int], cache: Cache) -> bool:
        """Fills the start of `cache`. If that fails, what it held is not to be trusted."""
        file = self._file(opening)
        try:
            with file.open("rb") as stored:
                for part in cache:
                    part[:, :, : len(opening)] = np.load(stored)
        except (OSError, ValueError, EOFError):
            return False
        with suppress(OSError):
            os.utime(file)
        return True

    def save(self, opening: Sequence[int], cache: Cache) -> None:
        partial = self._folder / f"{uuid4().hex}.partial"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as stored:
                for part in cache:
                    np.save(stored, np.ascontiguousarray(part[:, :, : len(opening)]))
                stored.flush()
                os.fsync(stored.fileno())
            partial.replace(self._file(opening))
        except OSError as error:
            warn(f"The model will start more slowly, as {self._folder} cannot be written: {error}")
        with suppress(OSError):  # Another process may be tidying too.
            partial.unlink(missing_ok=True)
            for file in sorted(self._folder.iterdir(), key=os.path.getmtime)[:-_KEPT]:
                file.unlink()

    def _file(self, opening: Sequence[int]) -> Path:
        key = hashlib.sha256(repr((self._model, list(opening))).encode()).hexdigest()
        return self._folder / f"{key[:32]}.npy"
