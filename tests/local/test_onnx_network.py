"""Reusing what was read must never change the scores. The networks here are tiny and untrained."""

import random

import numpy as np
import onnxruntime
import pytest

from groundwire.models.conversion import int8_product
from groundwire.models.conversion.graph import Graph
from groundwire.models.embedded import llama
from groundwire.models.embedded.loading import GRAPH, graph_folder
from groundwire.models.embedded.onnx_network import OnnxNetwork
from groundwire.runtime.events import listening
from groundwire.runtime.threads import Abandoned, stoppable


@pytest.fixture
def fresh(tiny_model):
    return lambda: OnnxNetwork(graph_folder(str(tiny_model)) / GRAPH, 4096, threads=1)


def tokens(count, seed):
    return random.Random(seed).choices(range(99), k=count)


def assert_close(scores, expected):
    assert np.linalg.norm(scores - expected) < 0.01 * np.linalg.norm(expected)


@pytest.mark.parametrize("length", [llama.ROOM, "past_sequence_length"], ids=["own", "exported"])
def test_scores_equal_those_of_a_fresh_reading(fresh, monkeypatch, length):
    monkeypatch.setattr(llama, "ROOM", length)
    network, text = fresh(), []
    for seed, (kept, added) in enumerate([(0, 50), (50, 1), (45, 9), (40, 900), (200, 0), (0, 7)]):
        text = text[:kept] + tokens(added, seed)
        assert_close(network.logits(text, 5), fresh().logits(text, len(text))[-5:])


def test_a_long_prompt_can_be_left_half_read(fresh):
    network, text, turns = fresh(), tokens(900, seed=0), iter([False, False, True])
    with pytest.raises(Abandoned):
        stoppable(turns.__next__).run(network.logits, text, 1)
    assert_close(network.logits(text, 1), fresh().logits(text, 1))


def answer(network, opening):
    """The scores after an opening and a question, and how many passes they took."""
    passes = []
    counting = stoppable(lambda: passes.append(1))
    counting.run(network.open_with, opening)
    return counting.run(network.logits, [*opening, 1, 2, 3], 1), len(passes)


def test_an_opening_is_read_once_whatever_comes_between(fresh):
    network, first, second = fresh(), tokens(300, seed=1), tokens(300, seed=2)
    scores, passes = answer(network, first)
    assert passes == answer(network, second)[1] > 1
    for reader in (network, fresh()):
        again, passes = answer(reader, first)
        assert np.array_equal(again, scores)
        assert passes == 1


@pytest.mark.parametrize("left", [0, 20, 50_000])
def test_an_opening_that_was_cut_short_is_read_again(fresh, own_models, left):
    opening = tokens(300, seed=1)
    scores, _ = answer(fresh(), opening)
    (file,) = own_models.glob("openings*/*")
    file.write_bytes(file.read_bytes()[:left])
    assert np.array_equal(answer(fresh(), opening)[0], scores)
    assert answer(fresh(), opening)[1] == 1


def test_only_a_few_openings_are_kept(fresh, own_models):
    network = fresh()
    for seed in range(12):
        answer(network, tokens(20, seed))
    assert len(list(own_models.glob("openings*/*"))) == 8


def test_an_opening_that_cannot_be_stored_costs_a_warning(fresh, own_models):
    network, events = fresh(), []
    (own_models / "openings-v1").touch()
    with listening(events.append):
        answer(network, tokens(20, seed=0))
    assert [event["type"] for event in events] == ["warning"]


def product(tmp_path, inputs, weight):
    graph = Graph(tmp_path / "product.onnx")
    x = graph.input("x", np.float32, inputs.shape)
    y = int8_product.Int8Products(graph).product(x, np.float32(weight))
    graph.output("y", y, np.float32, [len(inputs), len(weight)])
    graph.save()
    session = onnxruntime.InferenceSession(tmp_path / "product.onnx")
    return session.run(None, {"x": np.float32(inputs)})[0]


@pytest.fixture(params=["this processor", "one without VNNI"])
def processor(request, monkeypatch):
    if request.param != "this processor":
        monkeypatch.setattr(int8_product, "_sums_are_exact", lambda g: g.constant(np.False_))


def test_8_bits_keep_small_channels_beside_a_huge_one(tmp_path, processor):
    noise = np.random.default_rng(0)
    inputs, weight = noise.normal(size=(9, 256)), noise.normal(size=(600, 256))
    inputs[:, 7], weight[:, 7] = 300, 0
    exact = inputs @ weight.T
    error = np.linalg.norm(product(tmp_path, inputs, weight) - exact)
    assert error < 0.35 * np.linalg.norm(exact)  # 0.67 without the rotation.


@pytest.mark.parametrize("rows", [1, 5])
def test_8_bits_do_not_saturate_when_every_product_is_at_its_largest(tmp_path, processor, rows):
    lone = np.eye(64)[:1]  # The rotation spreads a lone channel evenly over all.
    assert product(tmp_path, lone.repeat(rows, 0), lone.repeat(8, 0)) == pytest.approx(1, abs=0.01)


def test_a_row_of_zeros_stays_zeros(tmp_path):
    assert not product(tmp_path, np.zeros((1, 64)), np.eye(64)).any()
