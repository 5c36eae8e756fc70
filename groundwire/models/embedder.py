"""Text to vectors, by an ONNX model in this process or by the user's LangChain embeddings."""

from __future__ import annotations

import json
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from groundwire.errors import GroundwireError, ModelError
from groundwire.models.encoder import Encoder, open_encoder
from groundwire.runtime.events import emit
from groundwire.text import encodable

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

    from groundwire.models.protocols import Embedder, Vectors

_opened: dict[str, Embedder] = {}


def open_embedder(setting: str | Embeddings) -> Embedder:
    """The embedder for a hub name, a folder or LangChain embeddings. Nothing is loaded yet."""
    if isinstance(setting, str):
        return _opened.setdefault(setting, _OnnxEmbedder(setting))
    return _LangChainEmbedder(setting)


class _Embedder(ABC):
    def __init__(self) -> None:
        # The judge, the look-up and the store all want the vector of the same question.
        self._embed_one = lru_cache(maxsize=1024)(lambda text: self._unit_rows([text]))

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def _rows(self, texts: list[str]) -> Sequence[Any]: ...

    def embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.empty((0, 0), np.float32)
        return self._embed_one(texts[0]).copy() if len(texts) == 1 else self._unit_rows(texts)

    def _unit_rows(self, texts: Sequence[str]) -> Vectors:
        try:
            clean = [encodable(text) for text in texts]
            rows = np.asarray(self._rows(clean), np.float32).reshape(len(texts), -1)
        except GroundwireError:
            raise
        except Exception as error:
            # A provider's message may repeat the key that it refused.
            raise ModelError(
                f"The embedder {self.name} failed with {type(error).__name__}. "
                "Check the embedder setting."
            ) from error
        rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12)
        return rows


class _OnnxEmbedder(_Embedder):
    def __init__(self, setting: str) -> None:
        super().__init__()
        self._setting = setting
        self._loading = threading.Lock()
        self._loaded: Encoder | None = None

    @cached_property
    def name(self) -> str:
        folder = Path(self._setting).expanduser()
        return str(folder.resolve()) if folder.is_dir() else self._setting

    def reads(self, text: str) -> bool:
        return text.isascii() or self._load().reads(text)

    def _rows(self, texts: list[str]) -> Sequence[Any]:
        encoder = self._load()
        outputs = encoder.run([encoder.encode(text) for text in texts])
        if outputs[0].ndim == 1:  # The graph pools by itself.
            return outputs
        return [tokens[0] if self._pools_by_first else tokens.mean(0) for tokens in outputs]

    @cached_property
    def _pools_by_first(self) -> bool:
        file = self._load().folder / "1_Pooling" / "config.json"
        return file.exists() and bool(json.loads(file.read_bytes()).get("pooling_mode_cls_token"))

    def _load(self) -> Encoder:
        with self._loading:
            if self._loaded is None:
                emit({"type": "loading", "message": f"Loading the embedder {self._setting}"})
                self._loaded = open_encoder(self._setting, "embed")
            return self._loaded


class _LangChainEmbedder(_Embedder):
    def __init__(self, embeddings: Embeddings) -> None:
        super().__init__()
        self._embeddings = embeddings

    @cached_property
    def name(self) -> str:
        fields = ("model", "model_name", "model_id", "dimensions", "size")
        values = (getattr(self._embeddings, field, None) for field in fields)
        traits = [str(value) for value in values if isinstance(value, str | int)]
        return ":".join([type(self._embeddings).__name__, *traits])

    def reads(self, text: str) -> bool:
        return True  # Its vocabulary cannot be seen, and the user chose it for their own texts.

    def _rows(self, texts: list[str]) -> Sequence[Any]:
        return self._embeddings.embed_documents(texts)
