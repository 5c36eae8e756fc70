"""Which engine runs a model, and getting the files that it needs."""

import json
import shutil
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from groundwire.errors import missing_extra
from groundwire.models import hub
from groundwire.models.embedded.model import Model
from groundwire.models.embedded.onnx_network import OnnxNetwork
from groundwire.models.embedded.template import ChatTemplate

_LAYOUT = "chat-v1"
GRAPH = f"groundwire-{_LAYOUT}.onnx"
"""A repository that holds this file needs no conversion, and its weights are not downloaded."""
# Not `model_int8.onnx` and its like: they round a whole input by one scale, outliers and all.
_EXPORTS = ("model.onnx", "onnx/model.onnx", "onnx/model_q4.onnx")
_GPU_DEVICES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")
_GPU_TOOLS = ("nvidia-smi", "rocm-smi", "xpu-smi")


def load(name: str) -> Model:
    on_torch = _has_gpu() and hub.has_weights(hub.files_of(name))
    if not on_torch and (folder := graph_folder(name)):
        context = _config(folder)["max_position_embeddings"]
        return Model(ChatTemplate(folder), OnnxNetwork(folder / GRAPH, context))
    if not _has_torch():
        raise missing_extra(f"{name} is not a model that Groundwire converts, so it")
    from groundwire.models.embedded.torch_network import TorchNetwork, load_weights

    folder = hub.weights_folder(name)
    return Model(ChatTemplate(folder), TorchNetwork(load_weights(folder)))


def is_at_hand(name: str) -> bool:
    """Whether `load` would neither download nor convert."""
    return _ready(name) is not None and not _has_gpu()


def is_downloaded(name: str) -> bool:
    return bool(_ready(name) or hub.downloaded(name))


def graph_folder(name: str) -> Path | None:
    """The model as ONNX Runtime runs it, made once. None if that is better left to torch."""
    if ready := _ready(name):
        return ready
    files = hub.files_of(name)
    if GRAPH in files:
        return hub.prepared(name, _LAYOUT, partial(_copy, name, GRAPH))
    from groundwire.models.embedded.llama import convertible

    safetensors = any(file.startswith("model.safetensors") for file in files)
    if safetensors and convertible(_config(hub.folder_with(name, ["config.json"]))):
        return hub.prepared(name, _LAYOUT, partial(_convert, name))
    export = next((file for file in _EXPORTS if file in files), None)
    if export and not (_has_torch() and hub.has_weights(files)):
        return hub.prepared(name, _LAYOUT, partial(_copy, name, export))
    if not hub.has_weights(files):
        raise ValueError("it has neither weights that transformers reads nor an ONNX decoder")
    return None


def _ready(name: str) -> Path | None:
    folders = (Path(name).expanduser(), hub.prepared_path(name, _LAYOUT))
    return next((folder for folder in folders if (folder / GRAPH).is_file()), None)


def _convert(name: str, target: Path) -> None:
    from groundwire.models.embedded.llama import convert

    _copy_tokenizer(name, target)
    convert(hub.weights_folder(name), _config(target), target / GRAPH)


def _copy(name: str, graph: str, target: Path) -> None:
    _copy_tokenizer(name, target)
    source = hub.folder_with(name, [file for file in hub.files_of(name) if file.startswith(graph)])
    hub.copy_graph(source / graph, target / GRAPH)


def _copy_tokenizer(name: str, target: Path) -> None:
    hub.copy_companions(hub.folder_with(name, ["config.json"]), target)
    ChatTemplate(target)  # A model that is not for chat is refused before its weights are fetched.


def _config(folder: Path) -> Any:
    config = json.loads((folder / "config.json").read_bytes())
    return config.get("text_config", {}) | config


def _has_torch() -> bool:
    return bool(find_spec("torch") and find_spec("transformers"))


def _has_gpu() -> bool:
    """Importing torch takes seconds, so it is asked only where there is a sign of a GPU."""
    drivers = any(Path(device).exists() for device in _GPU_DEVICES)
    signs = drivers or sys.platform == "darwin" or any(map(shutil.which, _GPU_TOOLS))
    if not (signs and _has_torch()):
        return False
    import torch

    return torch.accelerator.is_available()
