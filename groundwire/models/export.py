"""A transformers model as ONNX, in the folder layout that FlashRank and fastembed load."""

import logging
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
import transformers
from tokenizers import Tokenizer

from groundwire.errors import ModelError
from groundwire.models.hub import ONNX_FILE, Task, copy_companions

_TOLERANCE = 1e-3
_TRACED = [("Who?", "Nobody."), ("Who came?", "Nobody came at all.")]
# Of another number and length than the traced pairs, to catch a shape that tracing made constant.
_CHECKED = [("How tall is it?", "It is 634 metres tall. " * times) for times in (1, 3, 9)]


@contextmanager
def quiet_transformers() -> Iterator[None]:
    library: Any = transformers.logging
    verbosity, bars = library.get_verbosity(), library.is_progress_bar_enabled()
    library.set_verbosity_error()
    library.disable_progress_bar()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        library.set_verbosity(verbosity)
        if bars:
            library.enable_progress_bar()


def load_model(folder: Path, task: Task) -> Any:
    kind: Any = (
        transformers.AutoModelForSequenceClassification
        if task == "rerank"
        else transformers.AutoModel
    )
    with quiet_transformers():
        model, loaded = kind.from_pretrained(
            folder, dtype=torch.float32, attn_implementation="eager", output_loading_info=True
        )
    # transformers gives a missing scoring head random weights, and so would rank at random.
    if task == "rerank" and (loaded["missing_keys"] or model.config.num_labels > 2):
        raise ModelError("it is not a cross-encoder that scores relevance")
    return model


class _FirstOutput(torch.nn.Module):
    def __init__(self, model: torch.nn.Module, names: list[str]) -> None:
        super().__init__()
        self.model, self.names = model, names

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self.model(**dict(zip(self.names, inputs, strict=True)))[0]


def export(source: Path, target: Path, task: Task) -> float:
    """Returns the largest difference between the outputs of ONNX and torch, which must be tiny."""
    copy_companions(source, target)
    tokenizer = Tokenizer.from_file(str(target / "tokenizer.json"))
    tokenizer.enable_padding()
    traced, checked = (
        tensors(tokenizer, pairs if task == "rerank" else [text for _, text in pairs])
        for pairs in (_TRACED, _CHECKED)
    )
    model = _FirstOutput(load_model(source, task), list(traced)).eval()
    output = "logits" if task == "rerank" else "last_hidden_state"
    axes = {0: "batch", 1: "tokens"}
    with quiet_transformers(), torch.no_grad():
        torch.onnx.export(
            model,
            tuple(traced.values()),
            target / ONNX_FILE,
            input_names=list(traced),
            output_names=[output],
            dynamic_axes={
                **dict.fromkeys(traced, axes),
                output: {0: "batch"} if task == "rerank" else axes,
            },
            opset_version=17,
            dynamo=False,
        )
        expected = model(*checked.values()).numpy()
    session = onnxruntime.InferenceSession(target / ONNX_FILE, providers=["CPUExecutionProvider"])
    actual = session.run(None, {name: value.numpy() for name, value in checked.items()})[0]
    difference = float(np.abs(actual - expected).max())
    if not difference <= _TOLERANCE:
        raise ModelError(f"its ONNX export differs from torch by {difference:.2g}")
    return difference


def quantise(source: Path, target: Path) -> None:
    """8-bit weights, with a bit to spare so that sums cannot saturate on older processors."""
    from onnxruntime.quantization import quantize_dynamic

    copy_companions(source, target)
    # It logs advice to the root logger, which would then set itself up to print everything.
    sink = logging.NullHandler()
    logging.root.addHandler(sink)
    try:
        quantize_dynamic(
            source / ONNX_FILE, target / ONNX_FILE, per_channel=True, reduce_range=True
        )
    finally:
        logging.root.removeHandler(sink)


def tensors(tokenizer: Tokenizer, texts: Sequence[Any]) -> dict[str, torch.Tensor]:
    """A model's inputs as FlashRank feeds them: with segment numbers only if there are some."""
    encoded = tokenizer.encode_batch(list(texts))
    inputs = {
        "input_ids": torch.tensor([one.ids for one in encoded]),
        "attention_mask": torch.tensor([one.attention_mask for one in encoded]),
    }
    segments = torch.tensor([one.type_ids for one in encoded])
    return {**inputs, "token_type_ids": segments} if segments.any() else inputs


if __name__ == "__main__":
    try:
        export(
            Path(sys.argv[1]), Path(sys.argv[2]), "rerank" if sys.argv[3] == "rerank" else "embed"
        )
    except Exception as error:
        sys.exit(" ".join(str(error).split()))
