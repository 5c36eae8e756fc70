"""What the graph asks of a place that evidence comes from."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from groundwire.retrieval.needs import Need
from groundwire.retrieval.snippets import identity
from groundwire.schemas.evidence import Freshness, Snippet

QUERY = ""
"""In a snippet's `ranks`, the key of the query itself, beside those of the needs."""


class Brief(NamedTuple):
    """What a query is in aid of: the caller's own question, if any, and the things to find."""

    question: str = ""
    needs: Sequence[Need] = ()
    recent: bool = False
    """Whether only recent pages will do, since what was found before is out of date."""


NO_BRIEF = Brief()


class Search(Protocol):
    async def scope(self) -> str | None:
        """Names what is searched and for whom, filters and file contents included.

        Cache entries carry it. With None, the cache must be neither read nor written.
        """

    async def search(
        self, query: str, freshness: Freshness, brief: Brief = NO_BRIEF
    ) -> list[Snippet]:
        """Distinct snippets, best first, then the needs' own. An outage raises `SearchError`."""


def with_ranks(rankings: Mapping[str, Sequence[Snippet]]) -> list[Snippet]:
    """One list, as the cache stores it, from which `ranked_for` gives each ranking back."""
    if rankings.keys() == {QUERY}:
        return [without_ranks(snippet) for snippet in rankings[QUERY]]
    merged: dict[object, Snippet] = {}
    for key, snippets in rankings.items():
        for rank, snippet in enumerate(snippets):
            merged.setdefault(identity(snippet), {**snippet, "ranks": {}})["ranks"][key] = rank
    return list(merged.values())


def without_ranks(snippet: Snippet) -> Snippet:
    plain = snippet.copy()
    plain.pop("ranks", None)
    return plain


def ranked_for(key: str, snippets: Sequence[Snippet]) -> list[Snippet]:
    """Evidence that was found for no schema serves every need as it serves the query."""
    ranked = (each for each in snippets if key in each.get("ranks", ()))
    general = (each for each in snippets if "ranks" not in each)
    return [*sorted(ranked, key=lambda each: each["ranks"][key]), *general]
