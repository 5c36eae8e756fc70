"""Reusing what was read must never change the scores. The networks here are tiny and untrained."""

import random

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from groundwire.models.embedded.int8 import has_native_int8, quantize
from groundwire.models.embedded.network import Network

pytestmark = pytest.mark.slow

SIZES = {"vocab_size": 99, "hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2}
HEADS = {"num_attention_heads": 2, "num_key_value_heads": 1}


def tiny(kind="llama", **more):
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, initializer_range=0.1, **SIZES, **HEADS, **more)
    return AutoModelForCausalLM.from_config(config).eval()


def tokens(count, seed):
    return random.Random(seed).choices(range(99), k=count)


def go_on():
    pass


@pytest.mark.parametrize("options", [{}, {"kind": "mistral", "sliding_window": 20}])
def test_scores_equal_those_of_a_fresh_reading(options):
    model = tiny(**options)
    network, text = Network(model), []
    for seed, (kept, added) in enumerate([(0, 50), (50, 1), (45, 9), (40, 600), (300, 0), (0, 7)]):
        text = text[:kept] + tokens(added, seed)
        fresh = model(torch.tensor([text])).logits[0, -5:]
        torch.testing.assert_close(network.logits(text, 5, go_on), fresh, atol=1e-3, rtol=0)


def test_prompts_that_take_turns_each_keep_their_opening():
    model, read = tiny(), []
    model.get_input_embeddings().register_forward_pre_hook(lambda _, ids: read.append(ids[0]))
    network = Network(model)
    for turn in range(6):
        network.logits([*tokens(100, seed=turn % 2), *[turn] * 10], 1, go_on)
    assert [each.numel() for each in read] == [110, 110, 10, 10, 10, 10]


def test_a_long_prompt_can_be_left_half_read():
    model, text, turns = tiny(), tokens(900, seed=0), iter(range(2))
    network = Network(model)
    network.logits(text[:50], 1, go_on)
    with pytest.raises(StopIteration):
        network.logits(text, 1, lambda: next(turns))
    fresh = model(torch.tensor([text])).logits[0, -1:]
    torch.testing.assert_close(network.logits(text, 1, go_on), fresh, atol=1e-3, rtol=0)


needs_int8 = pytest.mark.skipif(not has_native_int8(), reason="the processor lacks AVX-512")


@needs_int8
def test_only_a_busy_network_turns_to_8_bits_and_its_scores_barely_move():
    network, text = Network(tiny()), tokens(30, seed=0)
    exact = network.logits(text, 30, go_on)
    network.speed_up_if_busy()
    assert torch.equal(network.logits(text, 30, go_on), exact)
    for seed in range(1, 11):
        network.logits(tokens(300, seed), 1, go_on)
    network.speed_up_if_busy()
    assert 0 < (network.logits(text, 30, go_on) - exact).norm() < 0.05 * exact.norm()


@needs_int8
@torch.inference_mode()
def test_8_bits_keep_small_channels_beside_a_huge_one():
    torch.manual_seed(0)
    layers, inputs = torch.nn.Sequential(torch.nn.Linear(256, 600)), torch.randn(1, 9, 256)
    inputs[..., 7], layers[0].weight[:, 7] = 300, 0
    exact = layers(inputs)
    quantize(layers)
    assert (layers(inputs) - exact).norm() < 0.35 * exact.norm()  # 0.67 without the rotation.


@needs_int8
@torch.inference_mode()
def test_8_bits_do_not_saturate_when_every_product_is_at_its_largest():
    layers, inputs = torch.nn.Sequential(torch.nn.Linear(64, 8, bias=False)), torch.eye(64)[:1]
    layers[0].weight.copy_(inputs)  # The rotation spreads a lone channel evenly over all.
    quantize(layers)
    torch.testing.assert_close(layers(inputs), torch.ones(1, 8), atol=0.01, rtol=0)
