"""Evidence by question, in a SQLite file or on a Weaviate server."""

from pathlib import Path

from groundwire.cache.address import parse_address
from groundwire.cache.semantic import SemanticCache
from groundwire.cache.sqlite import SqliteStore
from groundwire.cache.store import Store
from groundwire.cache.weaviate import WeaviateStore
from groundwire.models.embedder import open_embedder
from groundwire.models.entailment import verifies_locally
from groundwire.runtime.folders import data_folder
from groundwire.schemas.settings import Settings

__all__ = ["open_cache"]


def open_cache(settings: Settings) -> SemanticCache | None:
    """The cache that the settings name, or None if it is off. Nothing is touched until its use."""
    location = (settings.cache or "").strip()
    if location.lower() == "off":
        return None
    store: Store
    if "://" in location or location.lower().startswith(("weaviate:", "weaviates:")):
        store = WeaviateStore(parse_address(location), settings.weaviate_api_key)
    else:
        store = SqliteStore(Path(location or data_folder() / "cache.sqlite").expanduser())
    # Whoever verifies in this process has the entailment model. Nobody else should download it.
    by_entailment = verifies_locally(settings)
    return SemanticCache(
        store, open_embedder(settings.embedder), settings.cache_size, by_entailment
    )
