"""What the cache asks of a database. Meaning, expiry rules and the size bound are not its job."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import TYPE_CHECKING, Literal, Protocol
from uuid import UUID

if TYPE_CHECKING:
    from groundwire.models.protocols import Vectors

FORMAT_VERSION = 1

Kind = Literal["entry", "snippet"]
KINDS: tuple[Kind, ...] = ("entry", "snippet")


@dataclass(frozen=True)
class Record:
    """An entry, which holds a question with all its snippets, or one snippet to find by vector.

    An entry is whole in itself, so no store needs a transaction over several records.
    """

    id: str
    kind: Kind
    scope: str
    retrieved_at: float
    expires_at: float
    weight: int
    """How many snippets the record holds."""
    body: str
    vector: Vectors | None = field(default=None, compare=False)


def record_id(kind: Kind, *parts: str) -> str:
    """The same parts give the same id, so writes are idempotent. Entries sort before snippets."""
    digest = sha256(ascii(parts).encode()).digest()
    return str(UUID(bytes=bytes([KINDS.index(kind)]) + digest[:15]))


class Store(Protocol):
    """Safe for threads. Every method raises `CacheError` if the database cannot be used."""

    @property
    def location(self) -> str: ...

    def get(self, ids: Sequence[str]) -> list[Record]:
        """Those that exist, expired or not, with their vectors."""

    def put(self, records: Sequence[Record]) -> None:
        """Adds or replaces."""

    def nearest(
        self, kind: Kind, scope: str, vector: Vectors, *, now: float, since: float, limit: int
    ) -> list[Record]:
        """Records that expire after `now` and were retrieved after `since`, the closest first."""

    def unembedded(self, scope: str, limit: int) -> list[Record]:
        """Snippets that have no vector yet."""

    def attach(self, snippet_id: str, vector: Vectors) -> None:
        """Gives a snippet its vector, unless it has been deleted meanwhile."""

    def entries(self) -> Iterator[Record]: ...

    def oldest(self, kind: Kind, limit: int) -> list[Record]: ...

    def weight(self, kind: Kind) -> int: ...

    def delete(self, ids: Sequence[str]) -> None: ...

    def expire(self, kind: Kind, now: float) -> int:
        """Deletes what has expired by `now`, and says how many records that was."""

    def close(self) -> None: ...
