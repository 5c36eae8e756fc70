"""The converted graph and the chat template, held against the library that defines them."""

import json

import numpy as np
import pytest

from groundwire.models.embedded.loading import GRAPH, graph_folder
from groundwire.models.embedded.onnx_network import OnnxNetwork
from groundwire.models.embedded.template import ChatTemplate
from groundwire.models.hub import weights_folder
from tests.standins.decoder import CONFIG, save_tokenizer

pytestmark = pytest.mark.slow

LLAMA3 = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}


@pytest.mark.parametrize(
    "variant",
    [
        {},
        {"num_key_value_heads": 1, "tie_word_embeddings": False, "intermediate_size": 88},
        {"attention_bias": True, "mlp_bias": True, "rope_theta": 500.0},
        {"rope_scaling": LLAMA3},
        {"rope_scaling": {"type": "linear", "factor": 4.0}},
        {"model_type": "mistral", "sliding_window": 6},
        {"model_type": "qwen2", "sliding_window": 6},
        {"model_type": "qwen3", "head_dim": 48, "num_key_value_heads": 1},
    ],
    ids=str,
)
@pytest.mark.parametrize("old_style", [False, True])
def test_a_converted_model_scores_as_the_original(tmp_path, own_models, variant, old_style):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    torch.manual_seed(0)
    settings = json.dumps(CONFIG | variant)
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(**json.loads(settings))).eval()
    for name, weight in model.named_parameters():
        weight.requires_grad_(False).normal_(1 if "norm" in name else 0, 0.1)
    folder = save_tokenizer(tmp_path / "model")
    model.save_pretrained(folder, max_shard_size="100KB")
    if old_style:
        (folder / "config.json").write_text(settings)
    text = torch.randint(256, (1, 200))
    exact = model(text).logits[0, -20:].numpy()
    network = OnnxNetwork(graph_folder(str(folder)) / GRAPH, 4096)
    passes = [network.logits(text[0, :end].tolist(), 1) for end in range(181, 186)]
    scores = np.concatenate([*passes, network.logits(text[0].tolist(), 15)])
    assert np.linalg.norm(scores - exact) < 0.05 * np.linalg.norm(exact)


def test_a_real_template_gives_the_same_tokens():
    from transformers import AutoTokenizer

    folder = weights_folder("HuggingFaceTB/SmolLM2-135M-Instruct")
    turns = [("user", "Où est 东京?"), ("assistant", '{"a": 1}'), ("user", "Is it 12,345?\n\n")]
    expected = AutoTokenizer.from_pretrained(folder).apply_chat_template(
        [{"role": role, "content": text} for role, text in turns], add_generation_prompt=True
    )
    assert ChatTemplate(folder).tokens(turns) == expected["input_ids"]
