"""Flan-T5 as two graphs: one reads the prompt, and one takes a step of every beam."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from workbench.models.int8.graph import FLOAT, INT, Graph, Value
from workbench.models.int8.vocabulary import COMMON_TOKENS


def write(weights: Mapping[str, Tensor], config: dict[str, Any], folder: Path) -> None:
    _Stack(weights, config, "encoder").write_encoder(folder / "encoder.onnx")
    _Stack(weights, config, "decoder").write_decoder(folder / "decoder.onnx")


class _Stack(Graph):
    def __init__(self, weights: Mapping[str, Tensor], config: dict[str, Any], side: str) -> None:
        super().__init__(weights)
        self._config = config
        self._side = side
        self._farthest = config["relative_attention_max_distance"]

    def write_encoder(self, file: Path) -> None:
        """Token ids -> the output weights of its rare tokens, and its keys and values for each decoder layer."""
        ids = self.input("ids", INT)
        distances = torch.arange(-self._farthest, self._farthest + 1)
        half = self._config["relative_attention_num_buckets"] // 2
        table = self._position_biases(half * (distances > 0) + self._buckets(distances.abs(), half))
        bias = self.op("Gather", table, self.distances(ids, self._farthest), axis=2)
        x = self.embedding(ids, "shared")
        for number in range(self._config["num_layers"]):
            block = f"encoder.block.{number}.layer"
            x, *_ = self._self_attention(x, f"{block}.0", bias)
            x = self._feed_forward(x, f"{block}.1")
        layers = range(self._config["num_decoder_layers"])
        projections = [f"decoder.block.{number}.layer.1.EncDecAttention.{part}" for number in layers for part in "kv"]
        memory = self.linears(self._norm(x, "encoder.final_layer_norm"), projections)
        rare_words = self.embedding(self.input("rare_tokens", INT), "lm_head")
        self.save(
            file,
            [self.op("Transpose", rare_words), *(self.by_head(part, self._config["num_heads"]) for part in memory)],
        )

    def write_decoder(self, file: Path) -> None:
        """Each beam's last token -> its next token's log-probabilities, and the keys and values so far.

        The beams share one list of keys, which is never reordered. `ages` [beam, key] says how many steps ago a beam
        wrote each, and is -1 for the keys of other beams.
        """
        ids, ages = self.input("ids", INT), self.input("ages", INT)
        buckets = self._buckets(torch.arange(self._farthest + 1), self._config["relative_attention_num_buckets"])
        table = pad(self._position_biases(buckets), (0, 1), value=-1e9)
        bias = self.op("Gather", table, self.op("Min", ages, self._farthest), axis=2)
        x, written = self.embedding(ids, "shared"), []
        for number in range(self._config["num_decoder_layers"]):
            block = f"decoder.block.{number}.layer"
            past, memory = (
                [self.input(f"{name}{2 * number + at}", FLOAT) for at in (0, 1)] for name in ("past", "memory")
            )
            x, *present = self._self_attention(x, f"{block}.0", bias, *past)
            written += present
            query = self.linear(self._norm(x, f"{block}.1.layer_norm"), f"{block}.1.EncDecAttention.q")
            heard = self.op("MultiHeadAttention", query, *memory, num_heads=self._config["num_heads"], scale=1.0)
            x = self.op("Add", x, self.linear(heard, f"{block}.1.EncDecAttention.o"))
            x = self._feed_forward(x, f"{block}.2")
        x = self._norm(x, "decoder.final_layer_norm")
        common = self.fine_linear(x, self.weights["lm_head.weight"][:COMMON_TOKENS])
        logits = self.op("Concat", common, self.op("MatMul", x, self.input("rare_words", FLOAT)), axis=-1)
        self.save(file, [self.op("LogSoftmax", logits), *written])

    def linears(self, x: Value, layers: Sequence[str]) -> list[Value]:
        # A few of T5's activations are huge. The finer kind is slower over a whole prompt, but not for a few beams.
        if self._side == "decoder" or layers[0].endswith(".wo"):
            return [self.fine_linear(x, self.weights[f"{layer}.weight"]) for layer in layers]
        return super().linears(x, layers)

    def _self_attention(self, x: Value, layer: str, bias: Value, *past: Value) -> list[Value]:
        normal = self._norm(x, f"{layer}.layer_norm")
        projections = self.linears(normal, [f"{layer}.SelfAttention.{part}" for part in "qkv"])
        options = {"num_heads": self._config["num_heads"], "scale": 1.0}
        heard, *present = self.op_with_outputs(
            1 + len(past), "MultiHeadAttention", *projections, "", "", bias, *past, **options
        )
        return [self.op("Add", x, self.linear(heard, f"{layer}.SelfAttention.o")), *present]

    def _feed_forward(self, x: Value, layer: str) -> Value:
        dense = f"{layer}.DenseReluDense"
        gate, value = self.linears(self._norm(x, f"{layer}.layer_norm"), [f"{dense}.wi_0", f"{dense}.wi_1"])
        return self.op("Add", x, self.linear(self.op("Mul", self.op("FastGelu", gate), value), f"{dense}.wo"))

    def _norm(self, x: Value, layer: str) -> Value:
        epsilon = self._config["layer_norm_epsilon"]
        return self.op("SimplifiedLayerNormalization", x, self.weights[f"{layer}.weight"], epsilon=epsilon)

    def _buckets(self, distances: Tensor, count: int) -> Tensor:
        near = count // 2
        far = near + ((distances / near).log() / math.log(self._farthest / near) * (count - near)).long()
        return torch.where(distances < near, distances, far.clamp(max=count - 1))

    def _position_biases(self, buckets: Tensor) -> Tensor:
        """[1, head, distance]."""
        return self.weights[f"{self._side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"][buckets].T[
            None
        ]
