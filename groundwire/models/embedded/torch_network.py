"""Any causal model that transformers reads, on a GPU where there is one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, Cache, DynamicLayer, PreTrainedModel

from groundwire.models.embedded.network import Scores, shared_length
from groundwire.models.export import quiet_transformers
from groundwire.runtime.threads import checkpoint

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
        return shared_length(self.tokens, tokens)


class TorchNetwork:
    def __init__(self, model: PreTrainedModel) -> None:
        self._model = model
        self._readings: list[_Reading] = []
        self.context: int = model.config.get_text_config().max_position_embeddings

    def open_with(self, opening: Sequence[int]) -> None:
        """Each kind of prompt keeps its reading in memory, so nothing is stored."""

    @torch.inference_mode()
    def logits(self, tokens: Sequence[int], count: int) -> Scores:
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

    def _read(self, tokens: Sequence[int], reading: _Reading, count: int) -> Scores:
        logits: torch.Tensor = self._model(
            input_ids=torch.tensor([tokens], device=self._model.device),
            cache=reading.cache,
            use_cache=True,
            logits_to_keep=count,
        ).logits
        return logits[0].float().cpu().numpy()


def load_weights(folder: Path) -> Any:
    device = torch.accelerator.current_accelerator(check_available=True)
    if device is None:
        features = torch.cpu.get_capabilities()
        # Where bfloat16 is emulated, it is several times slower than float32.
        halved = any(features.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
    else:
        halved = device.type != "cuda" or torch.cuda.is_bf16_supported(including_emulation=False)
    with quiet_transformers():
        model: Any = AutoModelForCausalLM.from_pretrained(
            folder, dtype=torch.bfloat16 if halved else torch.float32, trust_remote_code=False
        )
    return model.to(device) if device else model
