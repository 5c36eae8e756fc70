"""A decoder on ONNX Runtime: one that was converted here, or a repository's own export."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from groundwire.models.embedded.network import Scores, shared_length
from groundwire.models.embedded.openings import Cache, Openings
from groundwire.runtime.threads import checkpoint

PAST, PRESENT = "past_key_values", "present"
ROOM = "room"
"""The name of a cache's length in a graph that writes into it, instead of returning a copy."""

_STRIDE = 128
"""Tokens in one pass, which bounds both memory and the wait for a cancelled reply to stop."""
_PROVIDERS = ["CPUExecutionProvider"]
_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16}


class OnnxNetwork:
    """It holds the keys and values of one text, which take a fifth as much as the weights."""

    def __init__(self, graph: Path, context: int, threads: int = 0) -> None:
        self.context = context
        self._session = _session(graph, threads)
        self._inputs = {each.name for each in self._session.get_inputs()}
        pasts = [each for each in self._session.get_inputs() if each.name.startswith(PAST)]
        if not pasts:
            raise ValueError(f"its {graph.name} is no decoder with inputs named {PAST}")
        self._pasts = [each.name for each in pasts]
        self._presents = [name.replace(PAST, PRESENT) for name in self._pasts]
        self._in_place = pasts[0].shape[2] == ROOM
        self._cache: Cache = [
            np.zeros((1, each.shape[1], 0, each.shape[3]), _TYPES[each.type]) for each in pasts
        ]
        self._read: list[int] = []
        self._openings = Openings(graph)

    def open_with(self, opening: Sequence[int]) -> None:
        if shared_length(self._read, opening) == len(opening):
            return
        self._read.clear()
        self._make_room(len(opening))
        if self._openings.load(opening, self._cache):
            self._read = list(opening)
        else:
            self.logits(opening, 1)
            self._openings.save(opening, self._cache)

    def logits(self, tokens: Sequence[int], count: int) -> Scores:
        del self._read[min(shared_length(self._read, tokens), len(tokens) - count) :]
        self._make_room(len(tokens))
        while len(unread := tokens[len(self._read) :]) > _STRIDE + count:
            self._pass(unread[:_STRIDE], 1)
        return self._pass(unread, count)

    def _make_room(self, length: int) -> None:
        """A part at a time, so that no second copy of the whole is ever held."""
        for index, part in enumerate(self._cache):
            if not length <= part.shape[2] <= length + 4 * _STRIDE:
                _, heads, _, features = part.shape
                self._cache[index] = np.zeros((1, heads, length + _STRIDE, features), part.dtype)
                self._cache[index][:, :, : len(self._read)] = part[:, :, : len(self._read)]

    def _pass(self, tokens: Sequence[int], count: int) -> Scores:
        checkpoint()
        start, end = len(self._read), len(self._read) + len(tokens)
        offered = {
            "input_ids": np.array([tokens], np.int64),
            "position_ids": np.arange(start, end, dtype=np.int64)[None],
            "attention_mask": np.ones((1, end), np.int64),
            "num_logits_to_keep": np.array(count, np.int64),
        }
        inputs = {name: value for name, value in offered.items() if name in self._inputs}
        logits = self._run_in_place(inputs) if self._in_place else self._run(inputs, start, end)
        self._read += tokens
        return np.asarray(logits[0, -count:], np.float32)

    def _run_in_place(self, inputs: dict[str, Any]) -> Any:
        binding = self._session.io_binding()
        binding.bind_output("logits")
        for name, value in inputs.items():
            binding.bind_cpu_input(name, value)
        for past, present, part in zip(self._pasts, self._presents, self._cache, strict=True):
            memory = ("cpu", 0, part.dtype.type, part.shape, part.ctypes.data)
            binding.bind_input(past, *memory)
            binding.bind_output(present, *memory)
        self._session.run_with_iobinding(binding)
        return binding.get_outputs()[0].numpy().copy()

    def _run(self, inputs: dict[str, Any], start: int, end: int) -> Any:
        pasts = zip(self._pasts, (part[:, :, :start] for part in self._cache), strict=True)
        logits, *presents = self._session.run(["logits", *self._presents], inputs | dict(pasts))
        for part, present in zip(self._cache, presents, strict=True):
            part[:, :, start:end] = present[:, :, start:]
        return logits


def _session(graph: Path, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # A failure is raised, and need not be printed too.
    options.enable_mem_pattern = False  # Passes differ in shape, and each pattern holds memory.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Weights are repacked one at a time. In parallel is sooner, but holds every one twice.
    with ThreadPoolExecutor(1) as loader:  # Loading takes seconds, and has no checkpoint itself.
        loading = loader.submit(onnxruntime.InferenceSession, graph, options, _PROVIDERS)
        try:
            while not wait([loading], timeout=0.1).done:
                checkpoint()
        finally:
            options.set_load_cancellation_flag(not loading.done())
        return loading.result()
