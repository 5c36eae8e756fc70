"""Where evidence comes from: the web, a LangChain retriever or the user's documents."""

from groundwire.errors import SettingsError
from groundwire.retrieval.documents import DocumentSearch
from groundwire.retrieval.protocol import Search
from groundwire.retrieval.retriever import RetrieverSearch
from groundwire.retrieval.searxng import SearxngSearch
from groundwire.retrieval.tavily import TavilySearch
from groundwire.schemas.settings import Settings

__all__ = ["open_search"]


def open_search(settings: Settings) -> Search:
    """The backend that the settings name. Nothing is read or reached until its first use."""
    if settings.docs is not None:
        return DocumentSearch(settings)
    if not isinstance(settings.search, str | None):
        return RetrieverSearch(settings)
    service = (settings.search or "tavily").strip().lower()
    if service == "tavily":
        return TavilySearch(settings)
    if service == "searxng":
        return SearxngSearch(settings)
    raise SettingsError(
        f"There is no search service {settings.search!r}. Set search to tavily or searxng, "
        "or set docs to search documents."
    )
