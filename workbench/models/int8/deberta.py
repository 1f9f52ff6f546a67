"""DeBERTa-v3 with a classifier: token ids -> logits."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import layer_norm, linear

from workbench.models.int8.bert import after_attention
from workbench.models.int8.graph import INT, SMALL_INT, Graph, Value


def write(weights: Mapping[str, Tensor], config: dict[str, Any], folder: Path) -> None:
    graph, epsilon = Graph(weights), config["layer_norm_eps"]
    heads, width, layers = config["num_attention_heads"], config["hidden_size"], config["num_hidden_layers"]
    scale = (3 * width / heads) ** -0.5
    ids = graph.input("ids", INT)
    graph.input("types", INT)  # it has no use for them
    x = graph.embedding(ids, "deberta.embeddings.word_embeddings")
    x = graph.layer_norm(x, "deberta.embeddings.LayerNorm", epsilon)

    farthest = config["max_position_embeddings"]
    buckets = graph.op("Gather", _buckets(config["position_buckets"], farthest), graph.distances(ids, farthest))
    # A short text meets few of the buckets, so only those are multiplied.
    first, last = (graph.op(end, graph.op("Reshape", buckets, [-1])) for end in ("ReduceMin", "ReduceMax"))
    stop = graph.op("Add", last, 1)
    by_query = graph.op("Expand", graph.op("Cast", graph.op("Sub", buckets, first), to=SMALL_INT), [1, heads, 1, 1])
    by_key = graph.op("Transpose", by_query, perm=[0, 1, 3, 2])
    gain, shift = (weights[f"deberta.encoder.LayerNorm.{part}"] for part in ("weight", "bias"))
    relative = layer_norm(weights["deberta.encoder.rel_embeddings.weight"], [width], gain, shift, epsilon)

    def against_positions(content: Value, projection: str, index: Value) -> Value:
        table = scale * linear(relative, weights[f"{projection}.weight"], weights[f"{projection}.bias"])
        met = graph.op("Slice", table.unflatten(1, (heads, -1)).transpose(0, 1), first, stop, [1])
        scores = graph.op("FusedMatMul", graph.by_head(content, heads), met, transB=1)
        return graph.op("GatherElements", scores, index, axis=-1)

    for number in range(layers):
        layer = f"deberta.encoder.layer.{number}"
        projections = [f"{layer}.attention.self.{part}_proj" for part in ("query", "key", "value")]
        query, key, value = graph.linears(x, projections)
        from_keys = graph.op("Transpose", against_positions(key, projections[0], by_key), perm=[0, 1, 3, 2])
        bias = graph.op("Add", against_positions(query, projections[1], by_query), from_keys)
        heard = graph.op("MultiHeadAttention", query, key, value, "", "", bias, num_heads=heads, scale=scale)
        if number == layers - 1:  # the classifier reads only the first token
            x, heard = (graph.op("Gather", tokens, [0], axis=1) for tokens in (x, heard))
        x = after_attention(graph, x, heard, layer, epsilon)
    pooled = graph.op("Gelu", graph.exact_linear(graph.op("Squeeze", x, [1]), "pooler.dense"))
    graph.save(folder / "encoder.onnx", [graph.exact_linear(pooled, "classifier")])


def _buckets(span: int, farthest: int) -> Tensor:
    """For each distance from a query to a key, its row of the position embeddings. Far distances share rows."""
    distances, near = torch.arange(-farthest, farthest + 1), span // 2
    far = near + ((distances.abs() / near).log() / math.log((farthest - 1) / near) * (near - 1)).ceil()
    buckets = torch.where(distances.abs() <= near, distances, far * distances.sign())
    return (span - buckets).long().clamp(0, 2 * span - 1)
