"""An untrained chat model of the Llama family, small enough to convert in a moment."""

import json

import ml_dtypes
import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

WIDTH, VOCABULARY = 64, 258
TEMPLATE = (
    "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}{{ eos_token }}{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)
CONFIG = {
    "model_type": "llama",
    "vocab_size": VOCABULARY,
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "max_position_embeddings": 4096,
    "tie_word_embeddings": True,
}
_MATRICES = [f"self_attn.{each}" for each in "qkvo"] + ["mlp.gate", "mlp.up", "mlp.down"]


def save_tiny_decoder(folder, **changes):
    noise = np.random.default_rng(0)
    weights = {
        "model.embed_tokens": noise.normal(0, 0.3, (VOCABULARY, WIDTH)),
        "model.norm": np.ones(WIDTH),
    }
    for layer in ("model.layers.0", "model.layers.1"):
        for matrix in _MATRICES:
            weights[f"{layer}.{matrix}_proj"] = noise.normal(0, 0.1, (WIDTH, WIDTH))
        for norm in ("input", "post_attention"):
            weights[f"{layer}.{norm}_layernorm"] = np.ones(WIDTH)
    save_tokenizer(folder)
    save_file(
        {f"{name}.weight": each.astype(ml_dtypes.bfloat16) for name, each in weights.items()},
        folder / "model.safetensors",
    )
    (folder / "config.json").write_text(json.dumps(CONFIG | changes))
    return folder


def save_tokenizer(folder, template=TEMPLATE):
    """A token for each byte."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({name: token for token, name in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<s>", "</s>"])
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    settings = {"chat_template": template, "eos_token": {"content": "</s>"}}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return folder
