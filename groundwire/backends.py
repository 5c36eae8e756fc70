"""Backends are built once for the settings that shape them, and shared by all questions."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from groundwire.cache.semantic import SemanticCache
from groundwire.models.entailment import verifies_locally
from groundwire.models.protocols import Chat, Reranker
from groundwire.retrieval.protocol import Search
from groundwire.runtime.folders import data_folder
from groundwire.schemas.settings import DEFAULT_RERANKER, Settings

T = TypeVar("T")

_MOST_KEPT = 32
_lock = threading.RLock()
_built: OrderedDict[tuple[Hashable, ...], tuple[Any, Settings]] = OrderedDict()


class Backends:
    """The first use of each property imports its packages, which blocks."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def open(self) -> None:
        """Build what nodes use on the event loop. Models still load only when they are needed."""
        for name in (
            ("chat",) if self._settings.retrieve == "never" else ("chat", "search", "cache")
        ):
            getattr(self, name)

    @cached_property
    def chat(self) -> Chat:
        from groundwire.models.chat import open_chat

        return self._shared(open_chat, "model base_url api_key strategy")

    @cached_property
    def search(self) -> Search:
        from groundwire.retrieval import open_search

        names = "search search_url tavily_api_key docs include_domains exclude_domains"
        names += " openalex_api_key page_images cache_scope read_pages encoding embedder"
        return self._shared(open_search, names, Path.cwd(), data_folder())

    @cached_property
    def cache(self) -> SemanticCache | None:
        from groundwire.cache import open_cache

        names = "cache cache_size embedder weaviate_api_key"
        local = verifies_locally(self._settings)
        return self._shared(open_cache, names, Path.cwd(), data_folder(), local)

    @cached_property
    def reranker(self) -> Reranker | None:
        if self._settings.reranker == "off":
            return None
        from groundwire.models.reranker import ByLanguage, open_reranker

        name = self._settings.reranker
        return ByLanguage() if name == DEFAULT_RERANKER else open_reranker(name)

    def _shared(self, build: Callable[[Settings], T], names: str, *others: Hashable) -> T:
        values = (getattr(self._settings, name) for name in names.split())
        key = (names, *others, *(_identity(value) for value in values))
        with _lock:
            if key not in _built:
                # The settings are kept too, so that no id in the key passes to another object.
                _built[key] = build(self._settings), self._settings
                if len(_built) > _MOST_KEPT:
                    _built.popitem(last=False)
            _built.move_to_end(key)
            backend: T = _built[key][0]
        return backend


def forget_documents(paths: tuple[Path, ...]) -> None:
    """Lets go of all that was read from these files, when nobody will ask about them again."""
    docs = paths[0] if len(paths) == 1 else paths
    with _lock:
        for key in [key for key in _built if paths and docs in key]:
            del _built[key]


def _identity(value: Any) -> Hashable:
    if isinstance(value, tuple):
        return tuple(map(_identity, value))
    return value if isinstance(value, Hashable) else id(value)
