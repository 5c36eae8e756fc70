"""The graphs that are written without torch, against transformers on tiny random models."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from groundwire.errors import ModelError
from groundwire.models import hub
from groundwire.models.conversion.vocabulary import write_tokenizer
from groundwire.models.encoder import open_encoder
from groundwire.models.hub import copy_companions
from tests.standins.models import hub_server

TRAINED = Path(__file__).parents[1] / "release/data/training/reranker"
PAIRS = [("acid?", "basin."), ("acid basin cable?", "delta ember fern glacier harbour. " * 9)]
DEBERTA = {
    "relative_attention": True,
    "share_att_key": True,
    "position_buckets": 16,
    "pos_att_type": ["p2c", "c2p"],
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "pooler_hidden_size": 48,
}


@pytest.fixture(autouse=True)
def own_models_folder(monkeypatch, tmp_path):
    monkeypatch.setattr(hub, "models_folder", lambda: tmp_path / "models")


@pytest.fixture
def weights(tmp_path):
    """A cross-encoder without its graph."""
    return shutil.copytree(TRAINED, tmp_path / "weights", ignore=shutil.ignore_patterns("*.onnx"))


def outputs(folder, task="rerank"):
    encoder = open_encoder(str(folder), task)
    return encoder.run([encoder.encode(*pair) for pair in PAIRS])


def test_weights_alone_are_served_without_torch(weights):
    script = """
import sys
sys.modules.update(torch=None, transformers=None)
from groundwire.models.reranker import open_reranker
print(open_reranker("weights").scores("acid?", ["basin."])[0])
"""
    score = float(subprocess.check_output([sys.executable, "-c", script]))
    assert np.log(score / (1 - score)) == pytest.approx(outputs(TRAINED)[0][0], abs=0.05)


def test_bfloat16_shards_and_older_names_give_the_same_model(weights):
    expected = outputs(weights)
    tensors = load_file(weights / "model.safetensors")
    (weights / "model.safetensors").unlink()
    for shard, names in enumerate([list(tensors)[::2], list(tensors)[1::2]]):
        part = {
            name.replace("Norm.weight", "Norm.gamma"): tensors[name].astype(ml_dtypes.bfloat16)
            for name in names
        }
        save_file(part, weights / f"model-{shard}-of-2.safetensors")
    np.testing.assert_allclose(outputs(weights), expected, atol=0.02)


def test_a_model_without_the_head_for_a_task_is_refused(weights):
    with pytest.raises(ModelError, match=r"not a model that finds answers.*no qa_outputs"):
        open_encoder("weights", "read")


@pytest.mark.parametrize(("task", "taken"), [("rerank", "onnx"), ("classify", "safetensors")])
def test_a_repositorys_own_graph_serves_unless_8_bits_are_wanted(
    task, taken, monkeypatch, tmp_path
):
    files = {file.name: file.read_bytes() for file in TRAINED.glob("*.*") if file.is_file()}
    with hub_server(files, monkeypatch, tmp_path) as served:
        open_encoder("some/model", task)
    paths = {each.path.rpartition("/")[2] for each in served.requests}
    assert {path for path in paths if path.startswith("model.")} == {f"model.{taken}"}


def test_a_roberta_without_a_tokenizer_file_gets_one(tmp_path):
    from tokenizers import Tokenizer

    tokens = ["<s>", "<pad>", "</s>", "a", "b", "Ġ", "ab", "Ġab"]
    (tmp_path / "vocab.json").write_text(json.dumps({token: n for n, token in enumerate(tokens)}))
    (tmp_path / "merges.txt").write_text("#version: 0.2\na b\nĠ ab\n", encoding="utf-8")
    (tmp_path / "config.json").write_text('{"model_type": "roberta"}')
    (tmp_path / "tokenizer_config.json").write_text("{}")
    write_tokenizer(tmp_path, tmp_path / "tokenizer.json")

    encoded = Tokenizer.from_file(str(tmp_path / "tokenizer.json")).encode("a", "ab ab")
    assert encoded.tokens == ["<s>", "a", "</s>", "</s>", "ab", "Ġab", "</s>"]
    assert encoded.offsets[-2] == (3, 5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "task"),
    [
        *((f, t) for f in ("bert", "roberta", "deberta-v2") for t in ("embed", "read", "classify")),
        ("xlm-roberta", "rerank"),
        ("deberta-v2", "rerank"),
        ("electra", "read"),  # Not known here, so traced by torch.
    ],
)
def test_a_graph_agrees_with_transformers(family, task, tmp_path):
    import torch
    import transformers

    from groundwire.models.export import KINDS

    copy_companions(TRAINED, tmp_path / "tiny")
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=json.loads((TRAINED / "config.json").read_text())["vocab_size"],
        hidden_size=48,
        intermediate_size=160,
        num_attention_heads=3,
        num_hidden_layers=2,
        num_labels={"rerank": 1, "classify": 3}.get(task, 2),
        max_position_embeddings=256,
        **DEBERTA if family == "deberta-v2" else {},
    )
    torch.manual_seed(0)
    model = getattr(transformers, KINDS[task]).from_config(config).eval()
    with torch.no_grad():
        for weight in model.parameters():  # Biases start at zero, which would hide a lost one.
            weight += 0.15 * torch.randn_like(weight)
    model.save_pretrained(tmp_path / "tiny")

    encoder = open_encoder("tiny", task)
    for pair, actual in zip(PAIRS, outputs("tiny", task), strict=True):
        encoded = encoder.encode(*pair)
        ids, segments = torch.tensor([encoded.ids]), torch.tensor([encoded.type_ids])
        with torch.no_grad():
            found = model(input_ids=ids, token_type_ids=segments)
        expected = torch.cat(found[:2]) if task == "read" else found[0][0]
        np.testing.assert_allclose(
            actual, expected, atol=0.08 if task in ("read", "classify") else 1e-4
        )


@pytest.mark.slow
def test_the_readers_tokens_are_those_of_transformers():
    import transformers

    from groundwire.models.reader import READER

    pair = ("Who built  the “Skytree”?", "Ōbayashi built it,\nfor ¥65 billion. 東京")
    ours = open_encoder(READER, "read").encode(*pair)
    theirs = transformers.AutoTokenizer.from_pretrained(READER)(*pair, return_offsets_mapping=True)
    assert (ours.ids, ours.offsets) == (theirs["input_ids"], theirs["offset_mapping"])
