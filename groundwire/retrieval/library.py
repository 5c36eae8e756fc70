"""The documents that the setting `docs` names, kept up with as they change."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from weakref import WeakValueDictionary

from groundwire.documents.reading import find_documents, reading_version
from groundwire.errors import InputError, SearchError, SettingsError
from groundwire.models.protocols import Embedder
from groundwire.retrieval.corpus import Corpus, corpus_in_memory, corpus_on_disk, digest, mark_used
from groundwire.retrieval.cut_documents import CutDocument, read_file, read_texts
from groundwire.retrieval.snippets import with_file_name
from groundwire.retrieval.vectors import CorpusVectors
from groundwire.runtime.events import warn
from groundwire.runtime.folders import data_folder
from groundwire.runtime.threads import holding
from groundwire.schemas.evidence import Snippet
from groundwire.schemas.settings import Settings
from groundwire.text import encodable

_MOST_WARNINGS = 20


class Holdings:
    """The documents at one time: those of folders and globs, and the loose ones in memory."""

    def __init__(
        self,
        stored: CorpusVectors | None,
        loose: CorpusVectors | None,
        passed_over: Mapping[str, str],
    ) -> None:
        self.stored, self.loose, self.passed_over = stored, loose, passed_over
        self.vectors = [each for each in (stored, loose) if each]
        self.corpora = [each.corpus for each in self.vectors]
        self.records = {url: one for corpus in self.corpora for url, one in corpus.readable.items()}

    @cached_property
    def unread(self) -> dict[str, str]:
        """By URL, why a file was not read whole. Those that were read in part are in `records`."""
        records = (one for corpus in self.corpora for one in corpus.records.values())
        others = {Path(path).as_uri(): reason for path, reason in self.passed_over.items()}
        return {one.url: one.unread for one in records if one.unread} | others

    @cached_property
    def file_names(self) -> dict[str, str]:
        """By URL: each file's path from the folder that holds them all, or a text's own name."""
        keys = {one.url: key for corpus in self.corpora for key, one in corpus.records.items()}
        paths = [key for url, key in keys.items() if key != url]
        start = os.path.commonprefix(paths).rfind(os.sep) + 1  # noqa: RUF071 - cut at a slash.
        return {
            url: encodable(key[start:] if key != url else _own_name(url)).replace("\\", "/")
            for url, key in keys.items()
        }

    def at(self, places: Sequence[tuple[str, int]]) -> list[Snippet]:
        """The snippets at these places of these URLs, where there are any."""
        return self.labelled(each for corpus in self.corpora for each in corpus.index.at(places))

    def labelled(self, snippets: Iterable[Snippet]) -> list[Snippet]:
        names = self.file_names
        return [
            {**each, "title": with_file_name(each["title"], names[each["url"]])}
            for each in snippets
        ]


def _own_name(url: str) -> str:
    return "" if url.startswith("document:") or "://" in url else Path(url).name


class _Follower:
    """Replaces a corpus once its documents have changed."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._changing = threading.Lock()
        self._vectors: CorpusVectors | None = None

    def current(self, stamps: Mapping[str, str], make: Callable[[], Corpus]) -> CorpusVectors:
        with holding(self._changing):
            old = self._vectors
            if old is None or not old.corpus.is_current(stamps):
                self._vectors = CorpusVectors(make(), self._embedder)
                if old:
                    old.wanted = False
                return self._vectors
            mark_used(old.corpus.location)
            return old


# Every caller of a folder shares its corpus, whatever their scopes and uploads.
_of_folders: WeakValueDictionary[object, _Follower] = WeakValueDictionary()


class Library:
    """Folders and globs have an index on disk. Single files and texts are held only in memory."""

    def __init__(self, settings: Settings, embedder: Embedder) -> None:
        given = settings.docs if isinstance(settings.docs, tuple) else (settings.docs,)
        self._paths = [each for each in given if isinstance(each, Path)]
        self._texts = [each for each in given if not isinstance(each, Path)]
        self._encoding, self._embedder = settings.encoding, embedder
        self._pictures = settings.page_images
        self._stored, self._loose = _Follower(embedder), _Follower(embedder)
        self._holdings: Holdings | None = None

    @property
    def holdings(self) -> Holdings:
        """As they were last seen."""
        return self._holdings or self.refresh()

    def refresh(self) -> Holdings:
        paths = {path: os.path.expanduser(path) for path in self._paths}  # noqa: PTH111
        files = {path: None for path, full in paths.items() if os.path.isfile(full)}  # noqa: PTH113
        folders = [path for path in paths if path not in files]
        try:
            stored, loose = find_documents(folders), find_documents(files)
        except InputError as error:
            raise SettingsError(str(error)) from None
        notes = [*stored.warnings, *loose.warnings]
        if not (stored.stamps or loose.stamps or self._texts):
            names = ", ".join(map(str, paths))
            raise SettingsError(" ".join([f"There is no document to read in {names}.", *notes]))
        others = {path: stamp for path, stamp in loose.stamps.items() if path not in stored.stamps}
        on_disk = self._on_disk([paths[f] for f in folders], stored.stamps)
        parts = on_disk, self._in_memory(others), stored.passed_over | loose.passed_over
        holdings = self._holdings
        if holdings is None or (holdings.stored, holdings.loose, holdings.passed_over) != parts:
            holdings = self._holdings = Holdings(*parts)
        problems = [warning for corpus in holdings.corpora for warning in corpus.warnings]
        if not holdings.records:
            raise SearchError(f"No document can be read. {problems[0]}")
        for warning in (*notes, *problems[:_MOST_WARNINGS]):
            warn(warning)
        if len(problems) > _MOST_WARNINGS:
            warn(f"There are {len(problems) - _MOST_WARNINGS} more warnings about the documents.")
        return holdings

    def _on_disk(self, folders: list[str], stamps: Mapping[str, str]) -> CorpusVectors | None:
        if not stamps:
            return None
        way = self._encoding, self._pictures, reading_version()
        name = ascii((sorted(map(os.path.realpath, folders)), *way))
        key = name, data_folder(), self._embedder.name
        self._stored = _of_folders.setdefault(key, _Follower(self._embedder))
        return self._stored.current(stamps, partial(corpus_on_disk, name, stamps, self._read))

    def _in_memory(self, files: Mapping[str, str]) -> CorpusVectors | None:
        texts = {text.url: text for text in read_texts(self._texts)}
        stamps = {**files, **{url: digest(text) for url, text in texts.items()}}
        make = partial(corpus_in_memory, stamps, lambda key: texts.get(key) or self._read(key))
        return self._loose.current(stamps, make) if stamps else None

    def _read(self, path: str) -> CutDocument:
        return read_file(Path(path), self._encoding, self._pictures)
