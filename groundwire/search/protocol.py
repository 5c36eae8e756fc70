"""What the graph asks of a place that evidence comes from."""

from typing import Protocol

from groundwire.schemas.evidence import Freshness, Snippet


class Search(Protocol):
    async def scope(self) -> str | None:
        """Names what is searched and for whom, filters and file contents included.

        Cache entries carry it. With None, the cache must be neither read nor written.
        """

    async def search(self, query: str, freshness: Freshness) -> list[Snippet]:
        """Distinct snippets, best first. An outage raises `SearchError`."""
