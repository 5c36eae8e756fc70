"""Reusing what was read must never change the scores. The networks here are tiny and untrained."""

import random

import numpy as np
import pytest

from groundwire.runtime.threads import Abandoned, stoppable

pytestmark = pytest.mark.slow

SIZES = {"vocab_size": 99, "hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2}
HEADS = {"num_attention_heads": 2, "num_key_value_heads": 1}


def tiny(kind="llama", **more):
    """A model, and a network that runs it. Only these tests import torch, and only when run."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    from groundwire.models.embedded.torch_network import TorchNetwork

    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, initializer_range=0.1, **SIZES, **HEADS, **more)
    model = AutoModelForCausalLM.from_config(config).eval().requires_grad_(False)
    return model, TorchNetwork(model)


def afresh(model, text):
    return model(model.dummy_inputs["input_ids"].new_tensor([text])).logits[0].numpy()


def tokens(count, seed):
    return random.Random(seed).choices(range(99), k=count)


@pytest.mark.parametrize("options", [{}, {"kind": "mistral", "sliding_window": 20}])
def test_scores_equal_those_of_a_fresh_reading(options):
    (model, network), text = tiny(**options), []
    for seed, (kept, added) in enumerate([(0, 50), (50, 1), (45, 9), (40, 600), (300, 0), (0, 7)]):
        text = text[:kept] + tokens(added, seed)
        fresh = afresh(model, text)[-5:]
        np.testing.assert_allclose(network.logits(text, 5), fresh, atol=1e-3, rtol=0)


def test_prompts_that_take_turns_each_keep_their_opening():
    (model, network), read = tiny(), []
    model.get_input_embeddings().register_forward_pre_hook(lambda _, ids: read.append(ids[0]))
    for turn in range(6):
        network.logits([*tokens(100, seed=turn % 2), *[turn] * 10], 1)
    assert [each.numel() for each in read] == [110, 110, 10, 10, 10, 10]


def test_a_long_prompt_can_be_left_half_read():
    (model, network), text, turns = tiny(), tokens(900, seed=0), iter([False, False, True])
    network.logits(text[:50], 1)
    with pytest.raises(Abandoned):
        stoppable(turns.__next__).run(network.logits, text, 1)
    fresh = afresh(model, text)[-1:]
    np.testing.assert_allclose(network.logits(text, 1), fresh, atol=1e-3, rtol=0)
