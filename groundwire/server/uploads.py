"""A request's files, which exist only while it is answered."""

import re
import shutil
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import BinaryIO

from groundwire.backends import forget_documents
from groundwire.errors import InputError
from groundwire.runtime.threads import in_thread
from groundwire.text import encodable

# Hidden, so that it is passed over even where the operator's docs hold the temporary folder.
PREFIX = ".groundwire-upload-"
_STALE_SECONDS = 24 * 3600
_MOST_STEM_BYTES = 200
_MOST_SUFFIX_CHARACTERS = 10


@asynccontextmanager
async def uploaded(
    files: Sequence[tuple[str, BinaryIO]], most: int
) -> AsyncIterator[dict[str, Path]]:
    """Each file's path, under the name that citations give as its `url`."""
    if len(files) > most:
        raise InputError(f"There are over {most} files. Send them in several requests.")
    paths: dict[str, Path] = {}
    with TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as folder:
        try:
            for name, content in files:
                path = _free_path(Path(folder), name)
                paths[path.name] = path
                with path.open("xb") as copy:
                    await in_thread(shutil.copyfileobj, content, copy)
            yield paths
        finally:
            forget_documents(tuple(paths.values()))


def remove_stale_uploads() -> None:
    """Those of a server that was killed. Newer ones may be another server's."""
    for folder in Path(gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _STALE_SECONDS:
                shutil.rmtree(folder)


def _free_path(folder: Path, given: str) -> Path:
    """Only the last part of the client's name is kept, less what some system forbids."""
    last = re.split(r"[/\\]", encodable(given))[-1]
    name = Path(re.sub(r'[\x00-\x1f\x7f<>:"|?*]', "_", last).strip(". ") or "upload")
    stem = name.stem.encode()[:_MOST_STEM_BYTES].decode(errors="ignore")
    suffix = name.suffix[:_MOST_SUFFIX_CHARACTERS]
    marks = (f" ({number})" if number > 1 else "" for number in count(1))
    paths = (folder.resolve() / f"{stem}{mark}{suffix}" for mark in marks)
    return next(path for path in paths if not path.exists())
