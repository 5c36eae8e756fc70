"""Opening the cache's SQLite file without ever harming one that is not ours to write."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from groundwire.cache.breaker import Breaker
from groundwire.cache.store import FORMAT_VERSION
from groundwire.errors import CacheError

BUSY_SECONDS = 2.0

_APPLICATION_ID = int.from_bytes(b"GrWc")
_SCHEMA = (
    """CREATE TABLE records (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        kind TEXT NOT NULL,
        scope TEXT NOT NULL,
        retrieved_at REAL NOT NULL,
        expires_at REAL NOT NULL,
        weight INTEGER NOT NULL,
        dimensions INTEGER NOT NULL,
        sketch BLOB,
        vector BLOB,
        body TEXT NOT NULL
    )""",
    # It holds all that `Sketches` needs, so loading them reads neither vectors nor text.
    """CREATE INDEX by_scope
        ON records (kind, scope, dimensions, number, retrieved_at, expires_at, sketch)""",
    "CREATE INDEX by_age ON records (kind, retrieved_at, number, weight)",
    "CREATE INDEX by_expiry ON records (kind, expires_at)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_ELSEWHERE = "set the cache setting to another path"
_DAMAGED = f"The file is left as it is: move it away, or {_ELSEWHERE}."
_CURES = {
    sqlite3.SQLITE_BUSY: "Another program holds it locked; it is tried again shortly.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_FULL: "Free some disk space.",
}


class Database:
    """One connection, which threads take in turn. It opens on first use, and after a failure."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._turn = threading.RLock()
        self._breaker = Breaker()
        self._connection: sqlite3.Connection | None = None

    @contextmanager
    def use(self) -> Iterator[sqlite3.Connection]:
        """What is written within is committed as one, or not at all."""
        with self._turn, self._breaker.guard():
            try:
                with self._connection or self._open() as connection:
                    yield connection
            except CacheError:
                self.close()
                raise
            except (sqlite3.Error, OSError, ValueError) as error:
                self.close()
                raise self._explain(error) from error

    def close(self) -> None:
        with self._turn:
            if self._connection is not None:
                self._connection = None
                self._closer()

    def _open(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        connection = self._connection = sqlite3.connect(
            self._path, BUSY_SECONDS, isolation_level="IMMEDIATE", check_same_thread=False
        )
        self._closer = weakref.finalize(self, connection.close)
        if self._is_blank(connection):
            connection.execute("PRAGMA page_size = 16384")  # The usual page holds one snippet.
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                if self._is_blank(connection):  # Another process may have been quicker.
                    for statement in _SCHEMA:
                        connection.execute(statement)
        # The switch fails if the file is busy or read-only. Either mode is safe; this is faster.
        with suppress(sqlite3.OperationalError):
            if connection.execute("PRAGMA journal_mode = WAL").fetchone() == ("wal",):
                connection.execute("PRAGMA synchronous = NORMAL")
        return connection

    def _is_blank(self, connection: sqlite3.Connection) -> bool:
        """False if the file is a cache of this version. Anything else is an error."""
        owner, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if not (owner or version or tables):
            return True
        if owner != _APPLICATION_ID:
            raise CacheError(f"{self._path} is another program's database: {_ELSEWHERE}.")
        if version != FORMAT_VERSION:
            raise CacheError(
                f"The cache {self._path} has format {version}, and this Groundwire reads format "
                f"{FORMAT_VERSION}. Upgrade Groundwire, or {_ELSEWHERE}."
            )
        return False

    def _explain(self, error: Exception) -> CacheError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        cure = _CURES.get(code, f"Check that it is a file that you may write to, or {_ELSEWHERE}.")
        return CacheError(f"The cache {self._path} cannot be used: {error}. {cure}")
