import asyncio
import io
import shutil
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from huggingface_hub import constants

from groundwire.errors import ModelError, SettingsError
from groundwire.models import hub
from groundwire.models.hub import onnx_folder, weights_folder
from groundwire.models.reranker import open_reranker
from groundwire.runtime.events import listening
from groundwire.runtime.threads import in_thread
from tests.standins.models import hub_server

FILES = {
    "config.json": b"{}",
    "tokenizer.json": b"{}",
    "tokenizer_config.json": b"{}",
    "onnx/model.onnx": b"graph" * 100,
    "onnx/model_quantized.onnx": b"other",
    "model.safetensors": b"weights",
}


@pytest.fixture
def served(monkeypatch, tmp_path):
    with hub_server(dict(FILES), monkeypatch, tmp_path) as stand_in:
        yield stand_in


def downloads(served):
    return [
        each.path for each in served.requests if each.method == "GET" and "resolve" in each.path
    ]


def test_a_hub_models_own_onnx_is_used_and_then_needs_no_network(served):
    events = []
    with listening(events.append):
        folder = onnx_folder("some/model", "embed")
    assert (folder / "model.onnx").read_bytes() == FILES["onnx/model.onnx"]
    assert not [path for path in downloads(served) if "safetensors" in path or "quant" in path]
    assert events[0]["type"] == "loading"

    served.requests.clear()
    assert onnx_folder("some/model", "embed") == folder
    assert served.requests == []


def test_callers_side_by_side_download_once(served):
    with ThreadPoolExecutor(4) as threads:
        folders = set(threads.map(onnx_folder, ["some/model"] * 4, ["embed"] * 4))
    assert len(folders) == 1
    assert len(downloads(served)) == len(set(downloads(served)))


async def test_a_hung_download_is_left_at_once_and_leaves_no_half_model(served, tmp_path):
    hung, released, left = (threading.Event() for _ in range(3))

    def hanging(content):
        yield content[:10]
        hung.set()
        released.wait(30)
        yield content[10:]

    def prepare():
        try:
            onnx_folder("some/model", "embed")
        finally:
            left.set()

    served.send = lambda name, content: hanging(content) if name.endswith("onnx") else content
    waiting = asyncio.create_task(in_thread(prepare))
    await asyncio.to_thread(hung.wait, 10)
    waiting.cancel()
    assert await asyncio.to_thread(left.wait, 10)
    assert not list((tmp_path / "models").rglob("*.json"))

    released.set()
    folder = onnx_folder("some/model", "embed")
    assert (folder / "model.onnx").read_bytes() == FILES["onnx/model.onnx"]


def test_offline_a_model_that_is_on_disk_is_prepared(served, monkeypatch, tmp_path):
    onnx_folder("some/model", "embed")
    shutil.rmtree(tmp_path / "models")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    served.requests.clear()

    folder = onnx_folder("some/model", "embed")
    assert (folder / "model.onnx").read_bytes() == FILES["onnx/model.onnx"]
    with pytest.raises(ModelError, match="not on disk, and HF_HUB_OFFLINE is set"):
        onnx_folder("some/other", "embed")
    assert served.requests == []


def test_what_a_killed_run_left_is_not_taken_for_a_model(served):
    folder = onnx_folder("some/model", "embed")
    (folder / "model.onnx").write_bytes(b"gra")
    shutil.move(folder, f"{folder}.partial")
    assert (onnx_folder("some/model", "embed") / "model.onnx").read_bytes().startswith(b"graph")


def test_a_flashrank_name_is_unpacked_from_its_archive(monkeypatch, tmp_path):
    trained = Path(__file__).parents[1] / "release/data/training/reranker"
    name, archive = "ms-marco-TinyBERT-L-2-v2", io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        for file in trained.glob("*.*"):
            packed.write(file, f"{name}/{file.name.replace('model.onnx', 'flashrank-Tiny.onnx')}")

    expected = open_reranker(str(trained)).scores("Who?", ["Nobody."])
    with hub_server({f"{name}.zip": archive.getvalue()}, monkeypatch, tmp_path) as served:
        assert open_reranker(name).scores("Who?", ["Nobody."]) == expected
    assert downloads(served)[0].startswith("/prithivida/flashrank/")


def test_sharded_weights_are_downloaded_whole_and_then_need_no_network(served):
    shards = ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"]
    del served.files["model.safetensors"]
    served.files |= {name: name.encode() for name in ["model.safetensors.index.json", *shards]}
    folder = weights_folder("some/model")
    assert sorted(file.name for file in folder.glob("*.safetensors")) == shards

    served.requests.clear()
    assert weights_folder("some/model") == folder
    assert served.requests == []


def test_an_unknown_name_says_so(served):
    served.files.clear()
    with pytest.raises(ModelError, match="hub answers 404"):
        onnx_folder("some/typo", "rerank")


@pytest.mark.parametrize("name", ["./no/such/folder", "", "rank_zephyr_7b_v1_full"])
def test_what_cannot_be_a_cross_encoders_name_is_refused_without_a_request(served, name):
    with pytest.raises(SettingsError):
        onnx_folder(name, "rerank")
    assert served.requests == []


def test_a_missing_extra_is_named_before_the_weights_are_downloaded(served, monkeypatch):
    del served.files["onnx/model.onnx"]
    monkeypatch.setattr(hub, "find_spec", lambda _: None)
    with pytest.raises(SettingsError, match=r"groundwire\[local\]"):
        onnx_folder("some/model", "rerank")
    assert not [path for path in downloads(served) if "safetensors" in path]


def test_a_folder_is_prepared_again_when_its_files_change(served, tmp_path):
    source = tmp_path / "mine"
    for name, content in FILES.items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_bytes(content)
    onnx_folder("mine", "embed")
    (source / "onnx/model.onnx").write_bytes(b"newer")
    assert (onnx_folder("mine", "embed") / "model.onnx").read_bytes() == b"newer"


def test_a_folder_without_a_model_names_what_it_lacks(served, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(ModelError, match=r"has no config\.json, tokenizer\.json"):
        onnx_folder("empty", "rerank")
