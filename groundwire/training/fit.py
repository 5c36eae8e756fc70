"""Fine-tuning a cross-encoder, so that each positive outscores every negative in its batch."""

import math
import random
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer

from groundwire.errors import ModelError
from groundwire.models.encoder import MAX_PAIR_TOKENS
from groundwire.models.export import load_model, quiet_transformers, tensors
from groundwire.models.hub import copy_companions
from groundwire.training.options import Options
from groundwire.training.questions import Progress
from groundwire.training.samples import Sample
from groundwire.training.workspace import whole_or_absent

CHECKPOINT_SECONDS = 60

_QUESTIONS_PER_BATCH = 4
_WARMUP_SHARE = 0.1
_PROBED_QUESTIONS = 64
# On a processor, padding costs more than small passes do.
_PAIRS_PER_PASS, _PAIRS_PER_GPU_PASS = 7, 64


def fit(
    base: Path, samples: Sequence[Sample], target: Path, options: Options, progress: Progress
) -> None:
    """Dropout stays off and the word embeddings fixed, which makes steps cheap and repeatable."""
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    model = load_model(base, "rerank").to(device).eval()
    model.get_input_embeddings().requires_grad_(False)
    tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
    tokenizer.enable_truncation(MAX_PAIR_TOKENS)
    tokenizer.enable_padding(pad_id=model.config.pad_token_id)

    batches = _batches(samples, options)
    probes = _probes(samples, options.seed)
    base_logits = _probed(model, tokenizer, probes)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, fused=True)
    checkpoint = _Checkpoint(target.with_name("checkpoint.pt"), model, optimizer)
    warmup = math.ceil(_WARMUP_SHARE * len(batches))
    for step in range(checkpoint.restore(), len(batches)):
        loss = _loss(model, tokenizer, batches[step])
        if not loss.isfinite():
            raise ModelError("Training diverged. Lower the learning rate.")
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        pace = min((step + 1) / warmup, (len(batches) - step) / (len(batches) - warmup + 1))
        optimizer.param_groups[0]["lr"] = pace * options.learning_rate
        optimizer.step()
        checkpoint.save_if_due(step + 1)
        progress("Training", step + 1, len(batches))

    _rescale(model, _probed(model, tokenizer, probes), base_logits)
    with whole_or_absent(target) as partial, quiet_transformers():
        copy_companions(base, partial)
        model.save_pretrained(partial)


class _Checkpoint:
    def __init__(self, path: Path, *parts: Any) -> None:
        self._path, self._parts, self._saved_at = path, parts, time.monotonic()

    def restore(self) -> int:
        """Returns the number of steps that are done."""
        if not self._path.exists():
            return 0
        steps, states = torch.load(self._path, map_location="cpu")
        for part, state in zip(self._parts, states, strict=True):
            part.load_state_dict(state)
        return int(steps)

    def save_if_due(self, steps: int) -> None:
        if time.monotonic() - self._saved_at >= CHECKPOINT_SECONDS:
            partial = self._path.with_suffix(".partial")
            partial.parent.mkdir(parents=True, exist_ok=True)
            torch.save((steps, [part.state_dict() for part in self._parts]), partial)
            partial.replace(self._path)
            self._saved_at = time.monotonic()


def _probes(samples: Sequence[Sample], seed: int) -> list[tuple[str, str]]:
    chosen = random.Random(seed).sample(samples, min(len(samples), _PROBED_QUESTIONS))
    return [(one.question, text) for one in chosen for text in [one.positive, *one.negatives]]


@torch.no_grad()
def _probed(model: Any, tokenizer: Tokenizer, probes: list[tuple[str, str]]) -> torch.Tensor:
    return _logits(model, tokenizer, probes)


@torch.no_grad()
def _rescale(model: Any, logits: torch.Tensor, wanted: torch.Tensor) -> None:
    """Give the logits the base's mean and spread, which changes no order.

    The loss sees only differences and lets the level drift, but users read scores as relevance
    from 0 to 1.
    """
    head = [part for part in model.modules() if isinstance(part, torch.nn.Linear)][-1]
    scale = wanted.std() / logits.std() if min(wanted.std(), logits.std()) > 0 else 1.0
    head.weight.mul_(scale)
    if head.bias is not None:
        head.bias.mul_(scale)
        head.bias[-1] += wanted.mean() - scale * logits.mean()


def _loss(model: Any, tokenizer: Tokenizer, batch: Sequence[Sample]) -> Any:
    """The cross-entropy of each question's positive among all the passages that it meets."""
    contests = [[(sample.question, text) for text in contest(sample, batch)] for sample in batch]
    logits = _logits(model, tokenizer, [pair for pairs in contests for pair in pairs])
    rows = torch.split(logits, [len(pairs) for pairs in contests])
    return torch.stack([-row.log_softmax(0)[0] for row in rows]).mean()


def contest(sample: Sample, batch: Sequence[Sample]) -> list[str]:
    """The positive, its negatives, and others' positives but for those that may answer it too."""
    others = (other.positive for other in batch if other.document != sample.document)
    return list(dict.fromkeys([sample.positive, *sample.negatives, *others]))


def _batches(samples: Sequence[Sample], options: Options) -> list[list[Sample]]:
    chance, batches = random.Random(options.seed), []
    for _ in range(options.epochs):
        order = chance.sample(samples, len(samples))
        starts = range(0, len(order), _QUESTIONS_PER_BATCH)
        batches += [order[start : start + _QUESTIONS_PER_BATCH] for start in starts]
    return batches


def _logits(model: Any, tokenizer: Tokenizer, pairs: list[tuple[str, str]]) -> torch.Tensor:
    """In passes of like length, and in bfloat16 on a processor that has it natively."""
    device = model.device.type
    order = sorted(range(len(pairs)), key=lambda place: len(tokenizer.encode(*pairs[place])))
    size = _PAIRS_PER_PASS if device == "cpu" else _PAIRS_PER_GPU_PASS
    halved = device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    passes = []
    with torch.autocast("cpu", torch.bfloat16, enabled=halved):
        for start in range(0, len(order), size):
            inputs = tensors(tokenizer, [pairs[place] for place in order[start : start + size]])
            passes.append(model(**{name: ids.to(device) for name, ids in inputs.items()}).logits)
    logits = torch.cat(passes).float()[torch.tensor(order).argsort()]
    return logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]
