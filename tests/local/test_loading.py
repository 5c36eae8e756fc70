"""Which files are fetched, what is made of them, and which engine runs it."""

import json

import pytest
from filelock import FileLock

from groundwire.errors import ModelError, SettingsError
from groundwire.models import hub
from groundwire.models.embedded import llama, loading
from groundwire.models.embedded.loading import GRAPH, graph_folder, load
from groundwire.runtime.events import listening
from groundwire.runtime.threads import Abandoned, stoppable
from tests.standins.decoder import CONFIG
from tests.standins.models import hub_server

NAME = "some/model"
UNKNOWN = {"config.json": json.dumps(CONFIG | {"model_type": "gemma"}).encode()}


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def fetched(stand_in):
    return {each.path.rpartition("/")[2] for each in stand_in.requests if each.method == "GET"}


@pytest.fixture(autouse=True)
def no_torch(monkeypatch):
    monkeypatch.setattr(loading, "find_spec", lambda name: None)


def test_safetensors_are_converted_once_and_then_need_no_hub(tiny_model, monkeypatch, tmp_path):
    files, events = contents(tiny_model) | {"onnx/model.onnx": b"32 bits"}, []
    with hub_server(files, monkeypatch, tmp_path) as stand_in, listening(events.append):
        load(NAME)
        assert "model.onnx" not in fetched(stand_in)
        assert events[-1]["message"].endswith("layer 2 of 2")
        stand_in.requests.clear()
        events.clear()
        load(NAME)
    assert stand_in.requests == events == []


def test_a_ready_file_saves_the_weights_download(tiny_model, monkeypatch, tmp_path):
    ready = contents(graph_folder(str(tiny_model)))
    with hub_server(contents(tiny_model) | ready, monkeypatch, tmp_path) as stand_in:
        load(NAME)
        assert contents(graph_folder(NAME)) == ready
    assert "model.safetensors" not in fetched(stand_in)


def test_a_converted_folder_is_used_where_it_lies(tiny_model):
    ready = graph_folder(str(tiny_model))
    assert graph_folder(str(ready)) == ready


def test_an_export_runs_a_model_that_cannot_be_converted(tiny_model, monkeypatch, tmp_path):
    (tmp_path / "onnx").mkdir()
    monkeypatch.setattr(llama, "ROOM", "past_sequence_length")
    llama.convert(tiny_model, CONFIG, tmp_path / "onnx" / "model.onnx")
    export = {f"onnx/{name}": content for name, content in contents(tmp_path / "onnx").items()}
    with hub_server(contents(tiny_model) | UNKNOWN | export, monkeypatch, tmp_path) as stand_in:
        load(NAME)
    assert {"model.onnx", "model.onnx.data"} <= fetched(stand_in)
    assert "model.safetensors" not in fetched(stand_in)


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        (UNKNOWN, SettingsError, r"groundwire\[local\]"),
        ({"tokenizer_config.json": b"{}"}, ModelError, "no chat template"),
    ],
)
def test_a_refusal_comes_before_the_weights(
    tiny_model, monkeypatch, tmp_path, change, error, words
):
    server = hub_server(contents(tiny_model) | change, monkeypatch, tmp_path)
    with server as stand_in, pytest.raises(error, match=words):
        load(NAME)
    assert "model.safetensors" not in fetched(stand_in)


@pytest.mark.parametrize(
    "change",
    [
        {"rope_scaling": {"type": "yarn", "factor": 4}},
        {"rope_parameters": {"rope_type": "dynamic", "factor": 4}},
        {"model_type": "qwen2", "use_sliding_window": True},
        {"hidden_act": "gelu"},
        {"head_dim": 100},
        {"quantization_config": {"quant_method": "fp8"}},
    ],
)
def test_a_variant_that_the_graph_would_get_wrong_is_left_to_torch(tiny_model, change):
    (tiny_model / "config.json").write_text(json.dumps(CONFIG | change))
    assert graph_folder(str(tiny_model)) is None


def test_a_stopped_conversion_leaves_nothing_and_starts_again(tiny_model, own_models):
    events = []
    with listening(events.append), pytest.raises(Abandoned):
        stoppable(lambda: "layer 1" in str(events)).run(graph_folder, str(tiny_model))
    assert not list(own_models.rglob("*.onnx*"))
    assert (graph_folder(str(tiny_model)) / GRAPH).is_file()


def test_a_wait_for_another_conversion_can_be_stopped(tiny_model):
    lock = FileLock(f"{hub.prepared_path(str(tiny_model), 'chat-v1')}.lock")
    with lock, pytest.raises(Abandoned):
        stoppable(lambda: True).run(graph_folder, str(tiny_model))
