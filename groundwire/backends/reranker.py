"""A cross-encoder, run by FlashRank."""

from __future__ import annotations

import logging
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from groundwire.backends.hub import ONNX_FILE, onnx_folder
from groundwire.backends.scripts import Scripts
from groundwire.errors import ModelError

if TYPE_CHECKING:
    from groundwire.backends.protocols import Reranker

MAX_TOKENS = 512
# Past this, a batch's attention matrices no longer fit the processor's cache.
_BATCH_TOKENS = 512
# No tokenizer gets more than MAX_TOKENS out of less, and a huge text would be slow to tokenize.
_MAX_CHARACTERS = 16 * MAX_TOKENS

_opening = threading.Lock()


def open_reranker(name: str) -> Reranker:
    """Load a hub name, a FlashRank name or a folder, or take it from memory."""
    folder = onnx_folder(name, "rerank")
    with _opening:
        return _open(folder, (folder / ONNX_FILE).stat().st_mtime_ns)


@cache
def _open(folder: Path, _modified: int) -> Reranker:
    return CrossEncoder(folder)


class CrossEncoder:
    """Batches passages of like length. FlashRank alone pads every passage to the longest."""

    def __init__(self, folder: Path, file: str = ONNX_FILE) -> None:
        try:
            self._ranker = _ranker(folder, file)
            outputs = self._ranker.session.get_outputs()[0].shape
        except Exception as error:  # onnxruntime and tokenizers raise the bare class.
            raise ModelError(f"The reranker in {folder} cannot be loaded: {error}") from error
        if len(outputs) != 2:
            raise ModelError(f"The model in {folder} is not a cross-encoder that scores relevance.")
        self._scripts = Scripts(self._ranker.tokenizer)

    def reads(self, text: str) -> bool:
        return self._scripts.cover(text)

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        from flashrank import RerankRequest

        query = _fit(query)
        passages: list[dict[str, Any]] = [{"text": _fit(text)} for text in texts]
        try:
            for batch in self._batches(query, passages):
                self._ranker.rerank(RerankRequest(query, batch))  # Writes each passage's score.
        except Exception as error:
            raise ModelError(f"The reranker failed: {error}") from error
        return [float(passage["score"]) for passage in passages]

    def _batches(self, query: str, passages: list[dict[str, Any]]) -> list[list[dict[str, Any]]]:
        lengths = [len(self._ranker.tokenizer.encode(query, p["text"])) for p in passages]
        batches: list[list[dict[str, Any]]] = []
        for index in sorted(range(len(passages)), key=lengths.__getitem__):
            if not batches or (len(batches[-1]) + 1) * lengths[index] > _BATCH_TOKENS:
                batches.append([])
            batches[-1].append(passages[index])
        return batches


def _fit(text: str) -> str:
    """The tokenizer refuses a lone surrogate, which JSON from the web may hold."""
    return text[:_MAX_CHARACTERS].encode(errors="replace").decode()


def _ranker(folder: Path, file: str) -> Any:
    """Skips `Ranker.__init__`, which sets up the root logger and takes no session options."""
    import onnxruntime
    from flashrank import Ranker

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # Errors are raised, and need not be printed too.
    # Idle threads that spin would take the processor from the embedded model.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    ranker = Ranker.__new__(Ranker)
    ranker.model_dir, ranker.llm_model = folder, None
    ranker.logger = logging.getLogger("flashrank")
    ranker.session = onnxruntime.InferenceSession(folder / file, options, ["CPUExecutionProvider"])
    ranker.tokenizer = ranker._get_tokenizer(MAX_TOKENS)
    return ranker
