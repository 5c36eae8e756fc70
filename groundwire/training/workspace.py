"""The output folder, and the work in it that lets an interrupted run go on.

Work is filed under a digest of all that it depends on. So a changed corpus or option reuses
whatever still holds, and never what does not.
"""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from groundwire.errors import InputError
from groundwire.spreadsheets.journal import append, held, replay

VERSION = 1
REPORT_FILE = "report.json"
_WORK = ".work"


def digest(key: object) -> str:
    return hashlib.sha256(json.dumps(key).encode()).hexdigest()[:24]


class Memo:
    """Values by key, kept in a journal."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._values: dict[str, Any] = {}
        replay(path, self._values.update)

    def get(self, key: object) -> Any:
        return self._values.get(digest(key))

    def put(self, key: object, value: object) -> None:
        entry = {digest(key): value}
        self._values.update(entry)
        append(self._path, entry)


class Workspace:
    def __init__(self, output: Path) -> None:
        self.output = output
        self.questions = Memo(output / _WORK / "questions.jsonl")
        self.scores = Memo(output / _WORK / "scores.jsonl")
        self._models = output / _WORK / "models"

    def folder(self, key: object) -> Path:
        return self._models / digest(key)

    def publish(self, *folders: Path) -> None:
        """An earlier model stays until here. The report comes last, and marks the run finished."""
        (self.output / REPORT_FILE).unlink(missing_ok=True)
        files = {
            file.name: file for folder in folders for file in folder.iterdir() if file.is_file()
        }
        for name in sorted(files, key=lambda name: name == REPORT_FILE):
            copy = shutil.copyfile(files[name], self._models / name)
            copy.replace(self.output / name)
        shutil.rmtree(self._models)


@contextmanager
def whole_or_absent(folder: Path) -> Iterator[Path]:
    """Yields an empty folder, which becomes `folder` if the block ends well."""
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    yield partial
    shutil.rmtree(folder, ignore_errors=True)
    partial.rename(folder)


def check_output(output: Path, overwrite: bool) -> None:
    marker = output / _WORK / "version"
    if marker.is_file():
        if (found := marker.read_text(errors="replace").strip()) != str(VERSION):
            raise InputError(
                f"{output} holds a run in format {found[:20]!r}, and this Groundwire reads format "
                f"{VERSION}. Upgrade Groundwire, or choose another output folder."
            )
        if (output / REPORT_FILE).exists() and not overwrite:
            raise InputError(
                f"{output} holds a finished reranker. Choose another output folder, or pass "
                "--overwrite (overwrite=True) to replace it and reuse its questions."
            )
    elif output.is_file() or any(entry.name != _WORK for entry in output.glob("*")):
        raise InputError(
            f"{output} exists and is not a training run. Choose a new or empty folder."
        )


@contextmanager
def open_workspace(output: Path) -> Iterator[Workspace]:
    with held(output, output / _WORK / "lock"):
        (output / _WORK / "version").write_text(str(VERSION))
        yield Workspace(output)
