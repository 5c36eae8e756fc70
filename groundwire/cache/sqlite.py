"""The store for one machine: a SQLite file that processes share, with NumPy for distances."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from groundwire.cache.database import Database
from groundwire.cache.sketches import Sketches, sketch
from groundwire.cache.store import Kind, Record

if TYPE_CHECKING:
    from groundwire.models.protocols import Vectors

_FIELDS = "id, kind, scope, retrieved_at, expires_at, weight, body"
_SELECT = f"SELECT {_FIELDS}, vector FROM records"
_REPLACE = f"REPLACE INTO records ({_FIELDS}, dimensions, sketch, vector)"
_AMONG = "IN (SELECT value FROM json_each(?))"
_SHORTLIST = 200
_SCOPES_IN_MEMORY = 64
_PAGE = 200


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        # Apart, so that hits go on while the file is locked or read-only for writers.
        self._reader, self._writer = Database(self._path), Database(self._path)
        self._sketches: dict[tuple[Kind, str, int], Sketches] = {}
        self._sketched_from: sqlite3.Connection | None = None

    @property
    def location(self) -> str:
        return str(self._path)

    def get(self, ids: Sequence[str]) -> list[Record]:
        return self._records(f"id {_AMONG}", json.dumps(list(ids)))

    def put(self, records: Sequence[Record]) -> None:
        rows = [
            (
                r.id,
                r.kind,
                r.scope,
                r.retrieved_at,
                r.expires_at,
                r.weight,
                r.body,
                *_pack(r.vector),
            )
            for r in records
        ]
        with self._writer.use() as connection:
            connection.executemany(f"{_REPLACE} VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def nearest(
        self, kind: Kind, scope: str, vector: Vectors, *, now: float, since: float, limit: int
    ) -> list[Record]:
        if self._absent():
            return []
        with self._reader.use() as connection:
            sketches = self._current_sketches(connection, (kind, scope, len(vector)))
            while numbers := sketches.shortlist(vector, now, since, _SHORTLIST + 2 * limit):
                query = f"SELECT number, vector FROM records WHERE number {_AMONG}"
                found = dict(connection.execute(query, [json.dumps(numbers)]))
                if len(found) == len(numbers):
                    break
                sketches.discard([number for number in numbers if number not in found])
            else:
                return []
            closeness = (
                _unpack(b"".join(found[n] for n in numbers)).reshape(len(numbers), -1) @ vector
            )
            return [
                _record(row)
                for place in np.argsort(-closeness)[:limit]
                for row in connection.execute(f"{_SELECT} WHERE number = ?", [numbers[place]])
            ]

    def unembedded(self, scope: str, limit: int) -> list[Record]:
        return self._records(
            "kind = 'snippet' AND scope = ? AND dimensions = 0 ORDER BY number DESC LIMIT ?",
            scope,
            limit,
        )

    def attach(self, snippet_id: str, vector: Vectors) -> None:
        # Replaced rather than updated: by its new number, every process learns of the vector.
        with self._writer.use() as connection:
            connection.execute(
                f"{_REPLACE} SELECT {_FIELDS}, ?, ?, ? FROM records WHERE id = ?",
                (*_pack(vector), snippet_id),
            )

    def entries(self) -> Iterator[Record]:
        last = ""
        # The plus keeps SQLite on the index of ids, which needs no sorting.
        while page := self._records("+kind = 'entry' AND id > ? ORDER BY id LIMIT ?", last, _PAGE):
            yield from page
            last = page[-1].id

    def oldest(self, kind: Kind, limit: int) -> list[Record]:
        return self._records("kind = ? ORDER BY retrieved_at, number LIMIT ?", kind, limit)

    def weight(self, kind: Kind) -> int:
        if self._absent():
            return 0
        with self._reader.use() as connection:
            query = "SELECT total(weight) FROM records INDEXED BY by_age WHERE kind = ?"
            return int(connection.execute(query, [kind]).fetchone()[0])

    def delete(self, ids: Sequence[str]) -> None:
        self._delete(f"id {_AMONG}", json.dumps(list(ids)))

    def expire(self, kind: Kind, now: float) -> int:
        return self._delete("kind = ? AND expires_at <= ?", kind, now)

    def close(self) -> None:
        self._reader.close()
        self._writer.close()

    def _absent(self) -> bool:
        """Only storing creates the file, so a mistyped path leaves nothing behind."""
        return not os.path.lexists(self._path)

    def _records(self, condition: str, *values: object) -> list[Record]:
        if self._absent():
            return []
        with self._reader.use() as connection:
            return list(map(_record, connection.execute(f"{_SELECT} WHERE {condition}", values)))

    def _delete(self, condition: str, *values: object) -> int:
        if self._absent():
            return 0
        with self._writer.use() as connection:
            return connection.execute(f"DELETE FROM records WHERE {condition}", values).rowcount

    def _current_sketches(
        self, connection: sqlite3.Connection, key: tuple[Kind, str, int]
    ) -> Sketches:
        if connection is not self._sketched_from:  # It may be another file by now.
            self._sketches, self._sketched_from = {}, connection
        query = (
            "SELECT number, retrieved_at, expires_at, sketch FROM records"
            " WHERE kind = ? AND scope = ? AND dimensions = ? AND number > ?"
        )
        sketches = self._sketches.pop(key, None)
        if sketches is None or sketches.bloated:
            sketches = Sketches(key[2], connection.execute(query, (*key, 0)).fetchall())
        else:
            sketches.extend(connection.execute(query, (*key, sketches.last)).fetchall())
        if len(self._sketches) >= _SCOPES_IN_MEMORY:
            del self._sketches[next(iter(self._sketches))]
        self._sketches[key] = sketches
        return sketches


def _pack(vector: Vectors | None) -> tuple[int, bytes | None, bytes | None]:
    if vector is None:
        return 0, None, None
    return len(vector), sketch(vector), vector.astype("<f4").tobytes()


def _unpack(blob: bytes) -> Vectors:
    return np.frombuffer(blob, "<f4")


def _record(row: Sequence[Any]) -> Record:
    *fields, blob = row
    fields.append(None if blob is None else _unpack(blob))
    return Record(*fields)
