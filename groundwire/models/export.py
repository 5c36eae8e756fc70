"""Any transformers encoder as ONNX, traced by torch, in a folder that FlashRank loads too."""

import logging
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import numpy as np
import onnxruntime
import torch
import transformers
from tokenizers import Tokenizer

from groundwire.errors import ModelError
from groundwire.models.hub import copy_companions
from groundwire.models.tasks import ONNX_FILE, PURPOSES, Task

KINDS: dict[Task, str] = {
    "embed": "AutoModel",
    "rerank": "AutoModelForSequenceClassification",
    "read": "AutoModelForQuestionAnswering",
    "classify": "AutoModelForSequenceClassification",
}
_OUTPUTS = {"embed": ["last_hidden_state"], "read": ["start_logits", "end_logits"]}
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
    kind = getattr(transformers, KINDS[task])
    with quiet_transformers():
        model, loaded = kind.from_pretrained(
            folder, dtype=torch.float32, attn_implementation="eager", output_loading_info=True
        )
    # transformers gives a missing head random weights, and so would answer at random.
    headless = task != "embed" and loaded["missing_keys"]
    if headless or (task == "rerank" and model.config.num_labels > 2):
        raise ModelError(f"it is not {PURPOSES[task]}")
    return model


class _Positional(torch.nn.Module):
    def __init__(self, model: torch.nn.Module, names: list[str], outputs: int) -> None:
        super().__init__()
        self.model, self.names, self.outputs = model, names, outputs

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self.model(**dict(zip(self.names, inputs, strict=True)))[: self.outputs]


def export(source: Path, target: Path, task: Task) -> float:
    """Returns the largest difference between the outputs of ONNX and torch, which must be tiny."""
    copy_companions(source, target)
    tokenizer = Tokenizer.from_file(str(target / "tokenizer.json"))
    tokenizer.enable_padding()
    traced, checked = (
        tensors(tokenizer, [text for _, text in pairs] if task == "embed" else pairs)
        for pairs in (_TRACED, _CHECKED)
    )
    outputs = _OUTPUTS.get(task, ["logits"])
    model = _Positional(load_model(source, task), list(traced), len(outputs)).eval()
    axes = {0: "batch", 1: "tokens"}
    with quiet_transformers(), torch.no_grad():
        torch.onnx.export(
            model,
            tuple(traced.values()),
            target / ONNX_FILE,
            input_names=list(traced),
            output_names=outputs,
            dynamic_axes={
                **dict.fromkeys(traced, axes),
                **dict.fromkeys(outputs, axes if task in _OUTPUTS else {0: "batch"}),
            },
            opset_version=17,
            dynamo=False,
        )
        expected = model(*checked.values())[0].numpy()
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
        export(Path(sys.argv[1]), Path(sys.argv[2]), cast(Task, sys.argv[3]))
    except Exception as error:
        sys.exit(" ".join(str(error).split()))
