"""The network's forward passes. What it has read once, it does not read again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import torch
from transformers import Cache, DynamicLayer, PreTrainedModel

from groundwire.models.embedded.int8 import has_native_int8, quantize
from groundwire.runtime.events import emit

_WORTH_QUANTIZING = 3000
"""Converting the weights takes as long as reading 1,500 tokens, which one question never repays."""
_KEPT_READINGS = 4
"""Prompts of several kinds take turns, each with its own instructions and worked examples."""
_SAME_KIND = 32
"""Two prompts that open with this many equal tokens are of one kind."""
_STRIDE = 256
"""Tokens in one pass, which bounds both memory and the wait for a cancelled reply to stop."""


class _GrowingLayer(DynamicLayer):  # type: ignore[no-untyped-call]
    """Writes into spare room. Its parent copies all keys and values at every token."""

    _rooms: Sequence[torch.Tensor] = ()

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        start = self.get_seq_length()
        end = start + key_states.shape[-2]
        if not self._rooms or end > self._rooms[0].shape[-2]:
            whole = super().update(key_states, value_states)
            self._rooms = [torch.nn.functional.pad(part, (0, 0, 0, _STRIDE)) for part in whole]
        keys, values = self._rooms
        keys[..., start:end, :], values[..., start:end, :] = key_states, value_states
        self.keys, self.values = keys[..., :end, :], values[..., :end, :]
        return self.keys, self.values


@dataclass(eq=False)
class _Reading:
    tokens: list[int] = field(default_factory=list)
    cache: Cache = field(default_factory=lambda: Cache(layer_class_to_replicate=_GrowingLayer))

    def shared(self, tokens: Sequence[int]) -> int:
        pairs = zip(self.tokens, tokens, strict=False)
        return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


class Network:
    def __init__(self, model: PreTrainedModel) -> None:
        self._model = model
        self._readings: list[_Reading] = []
        self._tokens_read = 0
        self._quantizable = model.device.type == "cpu" and has_native_int8()
        self.context: int = model.config.get_text_config().max_position_embeddings

    def speed_up_if_busy(self) -> None:
        if self._quantizable and self._tokens_read >= _WORTH_QUANTIZING:
            self._quantizable = False
            emit({"type": "loading", "message": "Converting the model to 8 bits, to run faster"})
            quantize(self._model)

    @torch.inference_mode()
    def logits(
        self, tokens: Sequence[int], count: int, checkpoint: Callable[[], None]
    ) -> torch.Tensor:
        """The scores that follow each of the last `count` tokens. `checkpoint` may raise."""
        reading = self._take_reading(tokens)
        known = min(reading.shared(tokens), len(tokens) - count)
        reading.cache.crop(known - len(reading.tokens))
        while len(tokens) - known > _STRIDE + count:
            checkpoint()
            self._read(tokens[known : known + _STRIDE], reading, 1)
            known += _STRIDE
        checkpoint()
        logits = self._read(tokens[known:], reading, count)
        # Put back only now: a pass that failed half way leaves layers of unequal length.
        reading.tokens = list(tokens)
        self._readings = [reading, *self._readings][:_KEPT_READINGS]
        return logits

    def _take_reading(self, tokens: Sequence[int]) -> _Reading:
        closest = max(self._readings, key=lambda reading: reading.shared(tokens), default=None)
        if closest is None or closest.shared(tokens) < min(_SAME_KIND, len(closest.tokens) // 2):
            return _Reading()
        self._readings.remove(closest)
        return closest

    def _read(self, tokens: Sequence[int], reading: _Reading, count: int) -> torch.Tensor:
        self._tokens_read += len(tokens)
        logits: torch.Tensor = self._model(
            input_ids=torch.tensor([tokens], device=self._model.device),
            cache=reading.cache,
            use_cache=True,
            logits_to_keep=count,
        ).logits
        return logits[0].float().cpu()
