"""Where evidence comes from: the web, papers, a LangChain retriever or the user's documents."""

from collections.abc import Callable

from groundwire.errors import SettingsError
from groundwire.retrieval.documents import DocumentSearch
from groundwire.retrieval.europepmc import EuropePmcSearch
from groundwire.retrieval.openalex import OpenAlexSearch
from groundwire.retrieval.protocol import Search
from groundwire.retrieval.retriever import RetrieverSearch
from groundwire.retrieval.searxng import SearxngSearch
from groundwire.retrieval.tavily import TavilySearch
from groundwire.schemas.settings import Settings

__all__ = ["open_search"]

_SERVICES: dict[str, Callable[[Settings], Search]] = {
    "tavily": TavilySearch,
    "searxng": SearxngSearch,
    "openalex": OpenAlexSearch,
    "europepmc": EuropePmcSearch,
}


def open_search(settings: Settings) -> Search:
    """The backend that the settings name. Nothing is read or reached until its first use."""
    if settings.docs is not None:
        return DocumentSearch(settings)
    if not isinstance(settings.search, str | None):
        return RetrieverSearch(settings)
    service = (settings.search or "tavily").strip().lower()
    if service in _SERVICES:
        return _SERVICES[service](settings)
    raise SettingsError(
        f"There is no search service {settings.search!r}. Set search to one of "
        f"{', '.join(_SERVICES)}, or set docs to search documents."
    )
