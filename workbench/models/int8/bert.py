"""BERT: token ids and types -> a vector for each token."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from torch import Tensor

from workbench.models.int8.graph import INT, Graph, Value


def write(weights: Mapping[str, Tensor], config: dict[str, Any], folder: Path) -> None:
    graph, epsilon = Graph(weights), config["layer_norm_eps"]
    ids, types = graph.input("ids", INT), graph.input("types", INT)
    indexes = {"word": ids, "token_type": types, "position": graph.positions(ids)}
    x = graph.op("Sum", *(graph.embedding(index, f"embeddings.{kind}_embeddings") for kind, index in indexes.items()))
    x = graph.layer_norm(x, "embeddings.LayerNorm", epsilon)
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        projections = graph.linears(x, [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")])
        heard = graph.op("MultiHeadAttention", *projections, num_heads=config["num_attention_heads"])
        x = after_attention(graph, x, heard, layer, epsilon)
    graph.save(folder / "encoder.onnx", [x])


def after_attention(graph: Graph, x: Value, heard: Value, layer: str, epsilon: float) -> Value:
    def added(residual: Value, change: Value, output: str) -> Value:
        total = graph.op("Add", residual, graph.linear(change, f"{output}.dense"))
        return graph.layer_norm(total, f"{output}.LayerNorm", epsilon)

    x = added(x, heard, f"{layer}.attention.output")
    return added(x, graph.op("Gelu", graph.linear(x, f"{layer}.intermediate.dense")), f"{layer}.output")
