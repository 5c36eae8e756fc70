"""Search by meaning: a vector for each snippet of a corpus, made as time allows.

SQLite only stores them: sqlite-vec is an extension, which many builds of Python cannot load.
"""

import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from groundwire.errors import GroundwireError
from groundwire.models.protocols import Embedder, Vectors
from groundwire.retrieval.corpus import Corpus
from groundwire.retrieval.snippets import passage
from groundwire.runtime.events import progress, warn
from groundwire.runtime.threads import checkpoint, holding, in_background
from groundwire.schemas.evidence import Snippet

# A question waits for this many snippets' vectors. In memory, no later question would gain by them.
AWAITED_ON_DISK, AWAITED_IN_MEMORY = 2000, 1000

_PER_BLOCK = 32
_ROWS_AT_ONCE = 4096
_LEAST_SIMILARITY = 0.15
_FILE = ".vectors.sqlite"
_OPENING = """PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS blocks (embedder, name, bytes, PRIMARY KEY (name, embedder))"""

_one_at_a_time = threading.Lock()


class _Block(NamedTuple):
    """Some snippets of one document. It is named by content, so a moved file keeps its vectors."""

    name: str
    url: str
    places: range


class CorpusVectors:
    """Each is kept in a byte a dimension."""

    def __init__(self, corpus: Corpus, embedder: Embedder) -> None:
        self.corpus, self._embedder = corpus, embedder
        self._blocks = [
            _Block(f"{record.digest} {start}", url, range(record.snippets)[start:][:_PER_BLOCK])
            for url, record in corpus.readable.items()
            for start in range(0, record.snippets, _PER_BLOCK)
        ]
        self._made: dict[str, bytes] = {}
        self._preparing = threading.Lock()
        self._worker: threading.Thread | None = None
        self._failure: GroundwireError | None = None
        self._table: _Table | None = None
        self.wanted = True
        """False once the corpus has been replaced, which ends the work in the background."""

    def prepare(self) -> None:
        """Makes a few that are missing now, and many in the background."""
        with holding(self._preparing):
            if self._table is None:
                self._in_file(self._load)
            missing = self._missing()
            count = sum(len(block.places) for block in missing)
            if self._failure:
                failure, self._failure = self._failure, None
                raise failure
            if count <= (AWAITED_ON_DISK if self.corpus.location else AWAITED_IN_MEMORY):
                for blocks in progress("Embedding documents", _batches(missing)):
                    self._make(blocks)
            elif self.corpus.location:
                self._go_on(count)
            else:
                warn(
                    "The documents are long, and were searched by their words alone. In a folder, "
                    "they are searched by meaning too."
                )
            ready = [block for block in self._blocks if block.name in self._made]
            if self._table is None or len(ready) != self._table.blocks:
                self._table = _Table(ready, self._made)

    def completed(self) -> Iterator[tuple[int, int]]:
        """Makes all that are missing. Meanwhile, it gives how many are made, and of how many."""
        self._in_file(self._load)
        total = sum(len(block.places) for block in self._blocks)
        done = total - sum(len(block.places) for block in self._missing())
        yield done, total
        for blocks in _batches(self._missing()):
            self._make(blocks)
            done += sum(len(block.places) for block in blocks)
            yield done, total

    def nearest(self, vector: Vectors, limit: int, among: Collection[str]) -> list[Snippet]:
        return self.corpus.index.at(
            self._table.nearest(vector, limit, among) if self._table else ()
        )

    def _missing(self) -> list[_Block]:
        return [block for block in self._blocks if block.name not in self._made]

    def _go_on(self, missing: int) -> None:
        def work() -> None:
            try:
                for blocks in _batches(self._missing()):
                    with holding(_one_at_a_time):
                        if self.wanted:
                            self._make(blocks)
            except GroundwireError as error:
                self._failure = error

        if not (self._worker and self._worker.is_alive()):
            self._worker = in_background(work, "groundwire-vectors")
        done = 1 - missing / sum(len(block.places) for block in self._blocks)
        warn(
            f"The documents' vectors are {int(done * 100)}% made, so the rest was searched by its "
            "words alone. They are made in the background, or at once by groundwire index."
        )

    def _make(self, blocks: Sequence[_Block]) -> None:
        checkpoint()
        if not (blocks := [block for block in blocks if block.name not in self._made]):
            return
        snippets = self.corpus.index.at((b.url, place) for b in blocks for place in b.places)
        vectors = self._embedder.embed([passage(snippet) for snippet in snippets])
        scale = 127 / np.abs(vectors).max(axis=1, keepdims=True).clip(1e-12)
        ends = np.cumsum([len(block.places) for block in blocks])
        parts = np.split(np.rint(vectors * scale).astype(np.int8), ends[:-1])
        made = {block.name: part.tobytes() for block, part in zip(blocks, parts, strict=True)}
        self._made |= made
        rows = [(self._embedder.name, *each) for each in made.items()]
        self._in_file(lambda file: file.executemany("REPLACE INTO blocks VALUES (?, ?, ?)", rows))

    def _load(self, file: sqlite3.Connection) -> None:
        names = {block.name for block in self._blocks}
        stale = {row for row in file.execute("SELECT name FROM blocks") if row[0] not in names}
        file.executemany("DELETE FROM blocks WHERE name = ?", stale)
        query = "SELECT name, bytes FROM blocks WHERE embedder = ?"
        self._made |= dict(file.execute(query, [self._embedder.name]))

    def _in_file(self, use: Callable[[sqlite3.Connection], object]) -> None:
        """Vectors can be made again, so a file that is locked, full or damaged costs only that."""
        if self.corpus.location is None:
            return
        path = self.corpus.location / _FILE
        try:
            with closing(sqlite3.connect(path)) as file, file:
                file.executescript(_OPENING)
                use(file)
        except sqlite3.Error as error:
            if not isinstance(error, sqlite3.OperationalError):
                path.unlink(missing_ok=True)


def _batches(blocks: Sequence[_Block]) -> list[list[_Block]]:
    """Short documents are embedded together."""
    batches: list[list[_Block]] = []
    for block in blocks:
        if not batches or sum(len(each.places) for each in batches[-1]) >= _PER_BLOCK:
            batches.append([])
        batches[-1].append(block)
    return batches


class _Table:
    """The vectors that were ready at one time, as one matrix."""

    def __init__(self, blocks: Sequence[_Block], made: dict[str, bytes]) -> None:
        self.blocks = len(blocks)
        self._urls = [block.url for block in blocks]
        self._owners = np.repeat(np.arange(len(blocks)), [len(block.places) for block in blocks])
        self._places = np.array([place for block in blocks for place in block.places], np.int32)
        rows = np.frombuffer(b"".join(made[block.name] for block in blocks), np.int8)
        self._rows = rows.reshape(len(self._places), -1) if blocks else rows
        self._lengths = self._each(lambda part: np.linalg.norm(part, axis=1)).clip(1e-12)

    def nearest(self, vector: Vectors, limit: int, among: Collection[str]) -> list[tuple[str, int]]:
        closeness = self._each(lambda part: part @ vector) / self._lengths
        if among:
            closeness *= np.array([url in among for url in self._urls], bool)[self._owners]
        close = np.flatnonzero(closeness >= _LEAST_SIMILARITY)
        best = close[np.argsort(-closeness[close], kind="stable")[:limit]]
        return [(self._urls[self._owners[row]], int(self._places[row])) for row in best]

    def _each(self, measure: Callable[[Vectors], Vectors]) -> NDArray[np.float32]:
        starts = range(0, len(self._rows), _ROWS_AT_ONCE)
        parts = (self._rows[start : start + _ROWS_AT_ONCE].astype(np.float32) for start in starts)
        return np.concatenate([np.empty(0, np.float32), *map(measure, parts)])
