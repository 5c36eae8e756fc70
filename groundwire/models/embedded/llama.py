"""The Llama family's safetensors as an 8-bit ONNX decoder that writes its cache in place."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from groundwire.models.conversion.graph import Graph
from groundwire.models.conversion.int8_product import Int8Products
from groundwire.models.conversion.weights import Floats, Weights
from groundwire.models.embedded.onnx_network import PAST, PRESENT, ROOM
from groundwire.runtime.events import emit
from groundwire.runtime.threads import checkpoint

Config = Mapping[str, Any]

_FAMILY = ("llama", "mistral", "qwen2", "qwen3")
_NO_WINDOW = -1


def convertible(config: Config) -> bool:
    return (
        config.get("model_type") in _FAMILY
        and _head_size(config) % 8 == 0  # The attention kernel takes no other.
        and config.get("hidden_act", "silu") == "silu"
        and _rope(config)["rope_type"] in ("default", "linear", "llama3")
        and not config.get("use_sliding_window")
        and not config.get("quantization_config")
    )


def convert(source: Path, config: Config, target: Path) -> None:
    decoder = _Decoder(Graph(target), Weights(source), config)
    layers = config["num_hidden_layers"]
    x = decoder.embedded()
    for layer in range(layers):
        checkpoint()
        emit({"type": "loading", "message": f"Converting the model: layer {layer + 1} of {layers}"})
        x = decoder.layer(x, layer, last=layer == layers - 1)
    decoder.finish(x)


class _Decoder:
    """Values have a row for each token. Only attention takes them as a batch of one."""

    def __init__(self, graph: Graph, weights: Weights, config: Config) -> None:
        self._graph, self._weights, self._config = graph, weights, config
        self._products = Int8Products(graph)
        self._heads = config["num_attention_heads"]
        self._key_heads = config.get("num_key_value_heads") or self._heads
        self._features = _head_size(config)
        op = graph.op
        self._tokens = op("Reshape", graph.input("input_ids", np.int64, [1, "tokens"]), [-1])
        positions = graph.input("position_ids", np.int64, [1, "tokens"])
        self._kept = op("Reshape", op("Neg", graph.input("num_logits_to_keep", np.int64, [])), [1])
        last = op("Cast", op("ReduceMax", positions, [1], keepdims=0), to=TensorProto.INT32)
        self._lengths = last, op("Squeeze", op("Add", last, np.int32(1)))
        places = op("Cast", op("Transpose", positions), to=TensorProto.FLOAT)
        angles = op("Mul", places, _frequencies(_rope(config), self._features))
        self._turns = op("Cos", angles), op("Sin", angles)

    def embedded(self) -> str:
        table = self._weights["model.embed_tokens.weight"].astype(np.float16)
        rows = self._graph.op("Gather", table, self._tokens)
        return self._graph.op("Cast", rows, to=TensorProto.FLOAT)

    def layer(self, x: str, number: int, *, last: bool) -> str:
        op, at = self._graph.op, f"model.layers.{number}"
        heard = self._attention(self._norm(x, f"{at}.input_layernorm"), number)
        if last:  # From here on, a token matters only if its scores are asked for.
            x, heard = (op("Slice", each, self._kept, [2**31], [0]) for each in (x, heard))
        x = op("Add", x, self._linear(heard, f"{at}.self_attn.o_proj"))
        normed = self._norm(x, f"{at}.post_attention_layernorm")
        both = self._linear(normed, f"{at}.mlp.gate_proj", f"{at}.mlp.up_proj")
        gate, up = self._graph.node("Split", [both], 2, axis=1, num_outputs=2)
        gated = op("Mul", self._graph.fused("QuickGelu", gate, alpha=1.0), up)  # At 1 it is SiLU.
        return op("Add", x, self._linear(gated, f"{at}.mlp.down_proj"))

    def finish(self, x: str) -> None:
        tied = self._config.get("tie_word_embeddings") or "lm_head.weight" not in self._weights
        head = "model.embed_tokens" if tied else "lm_head"
        logits = self._graph.op("Unsqueeze", self._linear(self._norm(x, "model.norm"), head), [0])
        self._graph.output("logits", logits, np.float32, [1, "kept", "vocabulary"])
        self._graph.save()

    def _attention(self, x: str, number: int) -> str:
        graph, at = self._graph, f"model.layers.{number}.self_attn"
        sizes = [heads * self._features for heads in (self._heads, *[self._key_heads] * 2)]
        joined = self._linear(x, f"{at}.q_proj", f"{at}.k_proj", f"{at}.v_proj")
        queries, keys, values = graph.node(
            "Split", [graph.op("Unsqueeze", joined, [0]), sizes], 3, axis=2
        )
        queries = self._placed(queries, f"{at}.q_norm", self._heads)
        keys = self._placed(keys, f"{at}.k_norm", self._key_heads)
        shape: list[int | str] = [1, self._key_heads, ROOM, self._features]
        names = [f"{number}.key", f"{number}.value"]
        halved = [graph.op("Cast", x, to=TensorProto.FLOAT16) for x in (queries, keys, values)]
        pasts = [graph.input(f"{PAST}.{name}", np.float16, shape) for name in names]
        heard, *presents = graph.node(
            "GroupQueryAttention",
            [*halved, *pasts, *self._lengths],
            3,
            domain="com.microsoft",
            num_heads=self._heads,
            kv_num_heads=self._key_heads,
            local_window_size=_window(self._config),
        )
        for name, present in zip(names, presents, strict=True):
            graph.output(f"{PRESENT}.{name}", present, np.float16, shape)
        return graph.op("Cast", graph.op("Squeeze", heard, [0]), to=TensorProto.FLOAT)

    def _placed(self, x: str, norm: str, heads: int) -> str:
        """Queries or keys, turned by their place in the text."""
        if f"{norm}.weight" in self._weights:
            normed = self._norm(self._graph.op("Reshape", x, [-1, self._features]), norm)
            x = self._graph.op("Reshape", normed, [1, -1, heads * self._features])
        return self._graph.fused("RotaryEmbedding", x, [0], *self._turns)

    def _norm(self, x: str, name: str) -> str:
        scale, epsilon = self._weights[f"{name}.weight"], self._config.get("rms_norm_eps", 1e-6)
        return self._graph.op("SimplifiedLayerNormalization", x, scale, axis=-1, epsilon=epsilon)

    def _linear(self, x: str, *names: str) -> str:
        """Layers that read the same input are one product, with their outputs side by side."""
        y = self._products.product(x, self._stacked(names, "weight"))
        biased = f"{names[0]}.bias" in self._weights
        return self._graph.op("Add", y, self._stacked(names, "bias")) if biased else y

    def _stacked(self, names: tuple[str, ...], kind: str) -> Floats:
        parts = [self._weights[f"{name}.{kind}"] for name in names]
        return np.concatenate(parts) if len(parts) > 1 else parts[0]


def _head_size(config: Config) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def _window(config: Config) -> int:
    window = config.get("sliding_window", 4096) if config["model_type"] == "mistral" else None
    return window or _NO_WINDOW


def _rope(config: Config) -> Config:
    """Older configurations keep the base apart from the scaling, and call its kind `type`."""
    given = config.get("rope_scaling") or config.get("rope_parameters") or {}
    kind, base = given.get("type", "default"), config.get("rope_theta", 10_000)
    return {"rope_type": kind, "rope_theta": base, **given}


def _frequencies(rope: Config, features: int) -> Floats:
    plain = float(rope["rope_theta"]) ** -(np.arange(0, features, 2) / features)
    slowed = plain if rope["rope_type"] == "default" else plain / rope["factor"]
    if rope["rope_type"] == "llama3":  # Slow waves are slowed, fast ones are not, the rest blend.
        waves = rope["original_max_position_embeddings"] * plain / (2 * np.pi)
        fast = np.interp(waves, [rope["low_freq_factor"], rope["high_freq_factor"]], [0, 1])
        slowed = slowed + fast * (plain - slowed)
    return np.asarray(slowed, np.float32)
