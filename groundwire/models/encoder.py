"""Runs a small encoder: the embedder, the reranker, the reader or the entailment model."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from groundwire.errors import ModelError
from groundwire.models.hub import onnx_folder
from groundwire.models.tasks import ONNX_FILE, PURPOSES, Task
from groundwire.models.writing_systems import WritingSystems
from groundwire.runtime.threads import checkpoint
from groundwire.text import encodable

if TYPE_CHECKING:
    from tokenizers import Encoding

T = TypeVar("T")
R = TypeVar("R")

MAX_PAIR_TOKENS = 512
_MAX_THREADS = 16
# Far more than a token takes up. The rest of a huge text would be tokenized only to be cut.
_CHARACTERS_PER_TOKEN = 16

_opening = {task: threading.Lock() for task in PURPOSES}


def open_encoder(name: str, task: Task) -> Encoder:
    """Load a hub name, a FlashRank name or a folder, or take it from memory."""
    folder = onnx_folder(name, task).resolve()
    with _opening[task]:
        return _open(folder, task, (folder / ONNX_FILE).stat().st_mtime_ns)


@cache
def _open(folder: Path, task: Task, _modified: int) -> Encoder:
    return Encoder(folder, task)


class Encoder:
    """Reads each text alone, one to a core.

    On a processor that beats any batch: nothing is padded, and no thread spins while it waits for
    another. Nor can a text's result depend on its neighbours, as it would in a quantised batch.
    """

    def __init__(self, folder: Path, task: Task) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.folder, self._task = folder, task
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # Errors are raised, and need not be printed too.
        options.intra_op_num_threads = 1
        try:
            self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
            self.max_tokens = self._longest_input()
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._session = onnxruntime.InferenceSession(
                folder / ONNX_FILE, options, ["CPUExecutionProvider"]
            )
        except Exception as error:  # onnxruntime and tokenizers raise the bare class.
            raise ModelError(f"The model in {folder} cannot be loaded: {error}") from error
        if not _suits(task, [output.shape for output in self._session.get_outputs()]):
            raise ModelError(f"The model in {folder} is not {PURPOSES[task]}.")
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(self.max_tokens)
        self._writing_systems = WritingSystems(self.tokenizer)

    def reads(self, text: str) -> bool:
        """Whether the model knows the text's script."""
        return self._writing_systems.cover(text)

    def fitted(self, text: str) -> str:
        return encodable(text[: _CHARACTERS_PER_TOKEN * self.max_tokens])

    def encode(self, text: str, second: str | None = None) -> Encoding:
        """The tokens of one text or a pair. Past `max_tokens`, the longer text loses its end."""
        return self.tokenizer.encode(self.fitted(text), second and self.fitted(second))

    def run(self, encodings: Sequence[Encoding]) -> list[NDArray[np.float32]]:
        """For each: a vector per token, a logit per label, or rows of start and end logits."""
        return on_each_core(self._run, encodings)

    def outputs(self, inputs: Mapping[str, NDArray[np.int64]]) -> list[NDArray[np.float32]]:
        """Some graphs take no token types, and some want them even where all are 0."""
        offered = {"token_type_ids": np.zeros_like(inputs["input_ids"]), **inputs}
        try:
            names = (wanted.name for wanted in self._session.get_inputs())
            return list(self._session.run(None, {name: offered[name] for name in names}))
        except Exception as error:
            raise ModelError(f"The model in {self.folder} failed: {error}") from error

    def _run(self, encoding: Encoding) -> NDArray[np.float32]:
        rows = {
            "input_ids": encoding.ids,
            "attention_mask": encoding.attention_mask,
            "token_type_ids": encoding.type_ids,
        }
        outputs = self.outputs({name: np.array([row], np.int64) for name, row in rows.items()})
        return np.asarray(np.vstack(outputs[:2]) if self._task == "read" else outputs[0][0])

    def _longest_input(self) -> int:
        stated = json.loads((self.folder / "tokenizer_config.json").read_bytes())
        limits = [
            stated.get("model_max_length"),
            stated.get("max_length") if self._task == "embed" else MAX_PAIR_TOKENS,
            self.config.get("max_position_embeddings"),
        ]
        # transformers writes 1e30 for no limit.
        return int(min((n for n in limits if n and n < 1e9), default=MAX_PAIR_TOKENS))


def on_each_core(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS))
    results: Iterator[R] = map(work, items)
    done = []
    with suppress(RuntimeError):  # Python starts no pool while the program is ending.
        results = threads.map(work, items) if len(items) > 1 else results
    try:
        for result in results:
            checkpoint()
            done.append(result)
    finally:
        threads.shutdown(cancel_futures=True)
    return done


def _suits(task: Task, shapes: list[list[int | str]]) -> bool:
    if task == "embed":
        return True
    labels = shapes[0][-1]
    if len(shapes[0]) != 2 or (task == "rerank" and isinstance(labels, int) and labels > 2):
        return False
    return task != "read" or len(shapes) > 1
