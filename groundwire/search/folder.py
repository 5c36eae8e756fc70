"""The user's own documents, through an index that follows them."""

import shutil
import threading
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from groundwire.errors import SearchError, SettingsError
from groundwire.files.documents import find_documents
from groundwire.runtime.events import warn
from groundwire.runtime.folders import data_folder
from groundwire.runtime.threads import holding, in_thread
from groundwire.schemas.evidence import Freshness, Snippet
from groundwire.search.index import VERSION, Record, SnippetIndex
from groundwire.search.seal import is_intact, is_sealed, seal
from groundwire.search.snippets import shorten


class FolderSearch:
    def __init__(self, folder: Path, caller: str | None = None) -> None:
        self._folder = folder
        self._caller = f" for {caller}" if caller else ""
        self._refreshing = threading.Lock()
        self._index: SnippetIndex | None = None
        self._unsaved = ""
        self._stamps: dict[Path, str] = {}
        self._problems: list[str] = []
        self._fingerprint = ""

    async def scope(self) -> str:
        await in_thread(self._refresh)
        return f"docs {VERSION} {self._fingerprint}{self._caller}"

    async def search(self, query: str, freshness: Freshness) -> list[Snippet]:
        index = self._index or await in_thread(self._refresh)
        try:
            return await in_thread(index.search, shorten(query))
        except ValueError as error:
            self._index = None
            raise SearchError(f"The index of {self._folder} is damaged. Ask again.") from error

    def _refresh(self) -> SnippetIndex:
        folder = self._folder.expanduser().resolve()
        if not folder.is_dir():
            raise SettingsError(f"{self._folder} is not a folder. Set docs to one that exists.")
        with holding(self._refreshing):
            found = find_documents(folder)
            stamps = {Path(path): stamp for path, stamp in found.stamps.items()}
            if not stamps:
                raise SettingsError(f"{self._folder} holds no Markdown, text, HTML or PDF file.")
            if self._index is None or stamps != self._stamps:
                self._index, records = self._updated(folder, stamps)
                self._stamps = stamps
                self._problems = sorted(r.problem for r in records.values() if r.problem)
                self._fingerprint = _digest(sorted((u, r.digest) for u, r in records.items()))
            for problem in filter(None, (self._unsaved, *found.warnings, *self._problems)):
                warn(problem)
            if len(self._problems) == len(stamps):
                raise SearchError(f"No file in {self._folder} can be read. {self._problems[0]}")
            return self._index

    def _updated(
        self, folder: Path, stamps: dict[Path, str]
    ) -> tuple[SnippetIndex, dict[str, Record]]:
        # With the version in its name, no release opens or overwrites another's index.
        location = _indexes() / f"v{VERSION}-{_digest(str(folder))}"
        try:
            location.mkdir(parents=True, exist_ok=True, mode=0o700)
            with holding(FileLock(location.with_suffix(".lock"))):
                if not is_intact(location):
                    if is_sealed(location):
                        warn(f"The index of {self._folder} was damaged, and is made again.")
                    shutil.rmtree(location)
                    location.mkdir(mode=0o700)
                index = SnippetIndex(location)
                try:
                    records = index.update(stamps)
                finally:
                    seal(location)
            self._unsaved = ""
        except (OSError, ValueError) as error:
            self._unsaved = (
                f"The index at {location} cannot be used ({error}), so the documents are read "
                "again on each run. Delete that folder, or make it writable."
            )
            index = SnippetIndex(None)
            records = index.update(stamps)
        return index, records


def _indexes() -> Path:
    return data_folder() / "indexes"


def _digest(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()[:32]
