"""Documents that are searched together: their index, their vectors, and what each held."""

import json
import os
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from groundwire.retrieval.checksums import has_checksums, is_intact, outline, write_checksums
from groundwire.retrieval.cut_documents import CutDocument
from groundwire.retrieval.index import VERSION, SnippetIndex
from groundwire.runtime.events import emit, progress, warn
from groundwire.runtime.folders import data_folder
from groundwire.runtime.threads import checkpoint, holding

UNUSED_DAYS = 30

_RECORDS = "records.json"

Reader = Callable[[str], CutDocument]
_CONTENT = ("title", "text", "page", "published")


class Record(NamedTuple):
    """A document when it was read. Its stamp changes with it, and `size` is its text's bytes."""

    url: str
    stamp: str = "unread"
    digest: str = ""
    snippets: int = 0
    size: int = 0
    warnings: tuple[str, ...] = ()
    unread: str = ""
    """Why all of it, or a part, could not be read."""
    unread_pages: Sequence[int] = ()


class Corpus:
    """It never changes: documents that have changed get a new one. Records are by path or URL."""

    def __init__(self, index: SnippetIndex, records: dict[str, Record], location: Path | None):
        self.index, self.records, self.location = index, records, location
        self.stamps = {key: record.stamp for key, record in records.items()}
        self.readable = {record.url: record for record in records.values() if record.snippets}
        self.warnings = sorted(each for record in records.values() for each in record.warnings)
        self._outline = location and outline(location)

    def is_current(self, stamps: Mapping[str, str]) -> bool:
        return self.stamps == stamps and self._outline == (self.location and outline(self.location))

    @cached_property
    def fingerprint(self) -> str:
        return digest(sorted((record.url, record.digest) for record in self.records.values()))


def corpus_in_memory(stamps: Mapping[str, str], read: Reader) -> Corpus:
    index = SnippetIndex()
    records: dict[str, Record] = {}
    _update(index, records, stamps, read)
    return Corpus(index, records, None)


def corpus_on_disk(name: object, stamps: Mapping[str, str], read: Reader) -> Corpus:
    """Reads only what has changed since any process last did. In memory if the disk fails."""
    # With the version in its name, no release opens or overwrites another's index.
    location = data_folder() / "indexes" / f"v{VERSION}-{digest(name)}"
    try:
        location.parent.mkdir(parents=True, exist_ok=True)
        with holding(FileLock(location.with_suffix(".lock"))):
            corpus = _updated(location, stamps, read)
            mark_used(location)
    except (OSError, ValueError) as error:
        corpus = corpus_in_memory(stamps, read)
        corpus.warnings.append(
            f"The index at {location} cannot be used ({error}), so the documents are read again "
            "on each run. Delete that folder, or make it writable."
        )
    _prune(location.parent)
    return corpus


def mark_used(location: Path | None) -> None:
    if location:
        with suppress(OSError):
            os.utime(location)


def digest(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()[:32]


def _updated(location: Path, stamps: Mapping[str, str], read: Reader) -> Corpus:
    records: dict[str, Record] = {}
    if is_intact(location):
        stored = json.loads((location / _RECORDS).read_bytes())
        records = {key: Record(*fields) for key, fields in stored.items()}
    else:
        if has_checksums(location):
            warn("The documents' index was damaged, and is made again.")
        shutil.rmtree(location, ignore_errors=True)
        location.mkdir(mode=0o700)
    corpus = Corpus(SnippetIndex(location), records, location)
    if corpus.stamps == stamps:
        return corpus
    emit({"type": "loading", "message": "Indexing documents"})
    try:
        _update(corpus.index, records, stamps, read)
    except (OSError, ValueError):
        shutil.rmtree(location, ignore_errors=True)  # The records may be ahead of the index.
        raise
    finally:  # A question that runs out of time leaves less for the next to read.
        if location.exists():
            (location / _RECORDS).write_text(json.dumps(records))
            write_checksums(location)
    return Corpus(corpus.index, records, location)


def _update(
    index: SnippetIndex, records: dict[str, Record], stamps: Mapping[str, str], read: Reader
) -> None:
    with index.writing() as writer:
        for key in [key for key, record in records.items() if record.stamp != stamps.get(key)]:
            writer.remove(records.pop(key).url)
        for key in progress("Reading documents", [key for key in stamps if key not in records]):
            checkpoint()
            url, name, snippets, warnings, gaps = read(key)
            records[key] = Record(url)  # So that, if this is cut short, it is removed next time.
            if snippets:
                writer.add(url, name, snippets)
            content = digest([[each.get(key) for key in _CONTENT] for each in snippets])
            if any(each.get("pictured") for each in snippets):  # Its words are not all it says.
                content = digest([content, stamps[key]])
            size = sum(len(each["text"].encode()) for each in snippets)
            unread = " ".join([gap.reason for gap in gaps] if snippets else warnings)
            pages = [page for gap in gaps for page in gap.pages]
            records[key] = Record(
                url, stamps[key], content, len(snippets), size, tuple(warnings), unread, pages
            )


def _prune(indexes: Path) -> None:
    """Those of other versions too. One that is being written is passed over."""
    oldest = time.time() - UNUSED_DAYS * 86400
    for location in indexes.glob("v*-*/"):
        with suppress(OSError):
            if location.stat().st_mtime < oldest:
                with FileLock(location.with_suffix(".lock"), blocking=False):
                    shutil.rmtree(location)
