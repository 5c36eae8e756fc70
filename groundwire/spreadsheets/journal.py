"""Work that costs time or money, written down a line at a time so that a kill loses none."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from groundwire.errors import InputError
from groundwire.runtime.events import warn
from groundwire.spreadsheets.table_writer import json_line, writing


def replay(path: Path, take: Callable[[Any], object]) -> None:
    """Hand over each entry. One that is damaged, or that `take` refuses, is worked out again."""
    with writing(path), path.open("a+b") as file:
        file.seek(0)
        for line in filter(bytes.strip, file):
            try:
                take(json.loads(line))
                if not line.endswith(b"\n"):
                    file.write(b"\n")
            except (ValueError, TypeError, KeyError):
                if line.endswith(b"\n"):
                    warn(f"A damaged line of {path} is passed over.")
                else:  # A kill in mid-write.
                    file.truncate(file.seek(-len(line), os.SEEK_END))


def append(path: Path, entry: object) -> None:
    with writing(path), path.open("ab") as file:
        file.write(json_line(entry))


@contextmanager
def held(place: Path, lock_file: Path) -> Iterator[None]:
    """Keep a second run out. The system lifts the lock if this process is killed."""
    lock = FileLock(lock_file, blocking=False)
    with writing(place):
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"Another run is using {place}. Wait for it, or stop it.") from None
    try:
        yield
    finally:
        with suppress(OSError):  # It would litter the user's folder.
            lock_file.unlink()
        lock.release()
