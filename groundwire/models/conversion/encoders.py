"""BERT, RoBERTa and DeBERTa as ONNX graphs that read one text at a time, and so need no mask."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from groundwire.errors import ModelError
from groundwire.models.conversion.graph import Graph, Shape
from groundwire.models.conversion.int8_product import Int8Products
from groundwire.models.conversion.weights import Floats, Weights
from groundwire.models.tasks import EIGHT_BIT_TASKS, ONNX_FILE, PURPOSES, Task
from groundwire.runtime.threads import checkpoint


def knows(folder: Path) -> bool:
    """Whether the folder's `config.json` describes a model that can be written here."""
    config = _config(folder)
    family = _FAMILIES.get(config.get("model_type", ""))
    return family is not None and family.fits(config)


def convert(source: Path, target: Path, task: Task) -> None:
    config, graph = _config(source), Graph(target / ONNX_FILE)
    _FAMILIES[config["model_type"]](graph, Weights(source), config, task).build()
    graph.save()


def _config(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / "config.json").read_bytes()))


class _Bert:
    POOLER, CLASSIFIER = "pooler.dense", "classifier"
    PROJECTIONS = ("query", "key", "value")

    def __init__(self, graph: Graph, weights: Weights, config: dict[str, Any], task: Task) -> None:
        self.graph, self.weights, self.config, self.task = graph, weights, config, task
        self.heads: int = config["num_attention_heads"]
        self.small = task in EIGHT_BIT_TASKS
        self.ids = graph.input("input_ids", np.int64, [1, "tokens"])
        length = graph.op("Gather", graph.op("Shape", self.ids), 1)
        self.positions = graph.op("Range", 0, length, 1)

    @classmethod
    def fits(cls, config: dict[str, Any]) -> bool:
        usual = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
        return all(config.get(key, value) == value for key, value in usual.items())

    def build(self) -> None:
        graph, layers = self.graph, self.config["num_hidden_layers"]
        x = self.embeddings()
        for number in range(layers):
            checkpoint()
            layer = f"encoder.layer.{number}"
            attended = self.attention(x, f"{layer}.attention.self")
            if number == layers - 1 and self.task in ("rerank", "classify"):
                # A classifier reads the first token alone, so the others need not be finished.
                x, attended = (graph.op("Gather", each, [0], axis=1) for each in (x, attended))
            x = self.add_and_norm(x, attended, f"{layer}.attention.output")
            wide = graph.op("Gelu", self.dense(x, f"{layer}.intermediate.dense"))
            x = self.add_and_norm(x, wide, f"{layer}.output")
        self.head(x)

    def embeddings(self) -> str:
        graph, words = self.graph, self.tensor("embeddings.word_embeddings.weight")
        x = graph.rows_8bit(words, self.ids) if self.small else graph.op("Gather", words, self.ids)
        if self.config.get("position_biased_input", True):
            places = self.tensor("embeddings.position_embeddings.weight")[self.first_position() :]
            x = graph.op("Add", x, graph.op("Gather", places, self.positions))
        if kinds := self.config.get("type_vocab_size"):
            ids = graph.input("token_type_ids", np.int64, [1, "tokens"]) if kinds > 1 else 0
            segments = self.tensor("embeddings.token_type_embeddings.weight")
            x = graph.op("Add", x, graph.op("Gather", segments, ids))
        scale, shift = self.parameters("embeddings.LayerNorm")
        return graph.op("LayerNormalization", x, scale, shift, epsilon=self.epsilon)

    def first_position(self) -> int:
        return 0

    def attention(self, x: str, name: str) -> str:
        projected = [self.dense(x, f"{name}.{part}") for part in self.PROJECTIONS]
        return self.graph.fused("MultiHeadAttention", *projected, num_heads=self.heads)

    def add_and_norm(self, x: str, change: str, name: str) -> str:
        operands = self.dense(change, f"{name}.dense"), x, *self.parameters(f"{name}.LayerNorm")
        return self.graph.fused("SkipLayerNormalization", *operands, epsilon=self.epsilon)

    def head(self, x: str) -> None:
        graph = self.graph
        if self.task == "embed":
            shape: Shape = [1, "tokens", self.config["hidden_size"]]
            graph.output("last_hidden_state", x, np.float32, shape)
        elif self.task == "read":
            both = graph.linear(x, *self.parameters("qa_outputs"))
            for column, name in enumerate(["start_logits", "end_logits"]):
                logits = graph.op("Gather", both, column, axis=2)
                graph.output(name, logits, np.float32, [1, "tokens"])
        else:
            first = graph.op("Gather", x, 0, axis=1)
            pooled = self.squash(graph.linear(first, *self.parameters(self.POOLER)))
            weight, bias = self.parameters(self.CLASSIFIER)
            graph.output("logits", graph.linear(pooled, weight, bias), np.float32, [1, len(bias)])

    def squash(self, pooled: str) -> str:
        return self.graph.op("Tanh", pooled)

    def dense(self, x: str, name: str) -> str:
        weight, bias = self.parameters(name)
        if not self.small:
            return self.graph.linear(x, weight, bias)
        product = self.graph.op("Add", self.int8.product(x, weight), bias)
        return self.graph.op("Unsqueeze", product, [0])

    @cached_property
    def int8(self) -> Int8Products:
        return Int8Products(self.graph)

    @property
    def epsilon(self) -> float:
        return float(self.config.get("layer_norm_eps", 1e-12))

    def parameters(self, name: str) -> tuple[Floats, Floats]:
        return self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")

    def tensor(self, name: str) -> Floats:
        older = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")
        for stored in self.weights:
            # Under a head, the body's tensors begin with the family's name.
            if {name, older} & {stored, stored.partition(".")[2]}:
                return self.weights[stored]
        raise ModelError(f"it is not {PURPOSES[self.task]}, since it has no {name}")


class _Roberta(_Bert):
    POOLER, CLASSIFIER = "classifier.dense", "classifier.out_proj"

    def first_position(self) -> int:
        return int(self.config.get("pad_token_id", 1)) + 1


class _Deberta(_Bert):
    """Adds to each attention score what either token makes of its distance from the other."""

    PROJECTIONS = ("query_proj", "key_proj", "value_proj")

    @classmethod
    def fits(cls, config: dict[str, Any]) -> bool:
        return bool(
            super().fits(config)
            and all(config.get(key) for key in ("relative_attention", "share_att_key"))
            and all(kind in (config.get("pos_att_type") or ()) for kind in ("c2p", "p2c"))
            and config.get("position_buckets", 0) > 0
            and config.get("norm_rel_ebd") == "layer_norm"
            and config.get("pooler_hidden_act", "gelu") == "gelu"
            and config.get("embedding_size", config["hidden_size"]) == config["hidden_size"]
            and not config.get("conv_kernel_size")
        )

    def squash(self, pooled: str) -> str:
        return self.graph.op("Gelu", pooled)

    def attention(self, x: str, name: str) -> str:
        graph, (start, stop, buckets) = self.graph, self.distances
        scale = (3 * self.config["hidden_size"] / self.heads) ** -0.5
        query, key, value = (self.dense(x, f"{name}.{part}") for part in self.PROJECTIONS)
        terms = []
        for tokens, other, axis in ((query, "key_proj", 3), (key, "query_proj", 2)):
            weight, bias = self.parameters(f"{name}.{other}")
            table = (self.distance_vectors @ weight.T + bias) * np.float32(scale)
            table = table.reshape(len(table), self.heads, -1).transpose(1, 0, 2)
            by_distance = graph.op("Slice", table, start, stop, [1])
            by_head = graph.op("Reshape", tokens, [1, 0, self.heads, -1])
            by_token = graph.op("Transpose", by_head, perm=[0, 2, 1, 3])
            pair = (by_token, by_distance) if axis == 3 else (by_distance, by_token)
            scores = graph.fused("FusedMatMul", *pair, transB=1)
            terms.append(graph.op("GatherElements", scores, buckets, axis=axis))
        operands = query, key, value, None, None, graph.op("Add", *terms)
        return graph.fused("MultiHeadAttention", *operands, num_heads=self.heads, scale=scale)

    @cached_property
    def distance_vectors(self) -> Floats:
        vectors = self.tensor("encoder.rel_embeddings.weight")
        scale, shift = self.parameters("encoder.LayerNorm")
        spread = np.sqrt(vectors.var(-1, keepdims=True) + self.epsilon)
        normed: Floats = (vectors - vectors.mean(-1, keepdims=True)) / spread * scale + shift
        return normed

    @cached_property
    def distances(self) -> tuple[str, str, str]:
        """The range of buckets that this text uses, and each pair of tokens' place within it."""
        graph, longest = self.graph, self.config["max_position_embeddings"]
        apart = graph.op("Sub", graph.op("Unsqueeze", self.positions, [1]), self.positions)
        buckets = graph.op("Gather", self.bucket_table(), graph.op("Add", apart, longest))
        start, last = (graph.op(end, buckets, keepdims=0) for end in ("ReduceMin", "ReduceMax"))
        within = graph.op("Expand", graph.op("Sub", buckets, start), [1, self.heads, 1, 1])
        return graph.op("Add", start, [0]), graph.op("Add", last, [1]), within

    def bucket_table(self) -> NDArray[np.int64]:
        """By distance, from the most negative. Near ones have a bucket each; far ones share."""
        count, longest = self.config["position_buckets"], self.config["max_position_embeddings"]
        reach = self.config.get("max_relative_positions", -1)
        reach, near = reach if reach > 0 else longest, count // 2
        distance = np.arange(-longest, longest)
        growth = np.log(np.maximum(abs(distance), near) / near) / np.log((reach - 1) / near)
        far = (np.ceil(growth * (near - 1)) + near) * np.sign(distance)
        buckets = np.where(abs(distance) <= near, distance, far) + count
        return np.asarray(buckets.clip(0, 2 * count - 1), np.int64)


_FAMILIES: dict[str, type[_Bert]] = {
    "bert": _Bert,
    "roberta": _Roberta,
    "xlm-roberta": _Roberta,
    "deberta-v2": _Deberta,
}
