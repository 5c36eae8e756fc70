"""A cross-encoder, run by FlashRank."""

from __future__ import annotations

import logging
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from groundwire.errors import ModelError
from groundwire.models.hub import ONNX_FILE, onnx_folder
from groundwire.models.writing_systems import WritingSystems
from groundwire.text import encodable

if TYPE_CHECKING:
    from groundwire.models.protocols import Reranker

MAX_TOKENS = 512
_MAX_THREADS = 16
# Far more than MAX_TOKENS take up. The rest of a huge text would be tokenized only to be cut.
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
    """Scores each passage alone, one to a core.

    On a processor that beats any batch: nothing is padded, and no thread waits for another. Nor
    can a passage's score depend on its neighbours, as it would in a quantised model's batch.
    """

    def __init__(self, folder: Path) -> None:
        try:
            self._ranker = _ranker(folder)
            outputs = self._ranker.session.get_outputs()[0].shape
        except Exception as error:  # onnxruntime and tokenizers raise the bare class.
            raise ModelError(f"The reranker in {folder} cannot be loaded: {error}") from error
        if len(outputs) != 2:
            raise ModelError(f"The model in {folder} is not a cross-encoder that scores relevance.")
        self._scripts = WritingSystems(self._ranker.tokenizer)

    def reads(self, text: str) -> bool:
        return self._scripts.cover(text)

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as threads:
            return list(threads.map(partial(self._score, query), texts))

    def _score(self, query: str, text: str) -> float:
        from flashrank import RerankRequest

        request = RerankRequest(_fit(query), [{"text": _fit(text)}])
        try:
            return float(self._ranker.rerank(request)[0]["score"])
        except Exception as error:
            raise ModelError(f"The reranker failed: {error}") from error


def _fit(text: str) -> str:
    return encodable(text[:_MAX_CHARACTERS])


def _ranker(folder: Path) -> Any:
    """Skips `Ranker.__init__`, which sets up the root logger and takes no session options."""
    import onnxruntime
    from flashrank import Ranker

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # Errors are raised, and need not be printed too.
    options.intra_op_num_threads = 1
    ranker = Ranker.__new__(Ranker)
    ranker.model_dir, ranker.llm_model = folder, None
    ranker.logger = logging.getLogger("flashrank")
    ranker.session = onnxruntime.InferenceSession(
        folder / ONNX_FILE, options, ["CPUExecutionProvider"]
    )
    ranker.tokenizer = ranker._get_tokenizer(MAX_TOKENS)
    return ranker
