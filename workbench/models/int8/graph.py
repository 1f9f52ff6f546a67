"""Writing an ONNX graph over a backbone's weights. Activations are [1, token, width]: one text at a time."""

from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper
from torch import Tensor

FLOAT, INT, SMALL_INT = TensorProto.FLOAT, TensorProto.INT64, TensorProto.INT32
# Without VNNI instructions a CPU adds two products in 16 bits, which larger weights would overflow.
LARGEST_WEIGHT = 64
BLOCK = 128
_RUNTIME_OPERATORS = {"FastGelu", "FusedMatMul", "Gelu", "MatMulIntegerToFloat", "MatMulNBits", "MultiHeadAttention"}
_PAGE = 2**16  # weights that start on a page are mapped from disk, not copied

Value = str  # the name of a tensor in the graph
Operand = Value | Tensor | Sequence[int] | int | float


class Graph:
    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        self.weights = weights
        self._names = map("v{}".format, count())
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: dict[Value, np.ndarray] = {}

    def input(self, name: str, kind: int) -> Value:
        self._inputs.append(helper.make_tensor_value_info(name, kind, None))
        return name

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> Value:
        return self.op_with_outputs(1, kind, *operands, **attributes)[0]

    def op_with_outputs(self, outputs: int, kind: str, *operands: Operand, **attributes: Any) -> list[Value]:
        names = [next(self._names) for _ in range(outputs)]
        domain = "com.microsoft" if kind in _RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(kind, list(map(self._value, operands)), names, domain=domain, **attributes))
        return names

    def embedding(self, ids: Value, layer: str) -> Value:
        return self.op("Cast", self.op("Gather", self.weights[f"{layer}.weight"].half(), ids), to=FLOAT)

    def linear(self, x: Value, layer: str) -> Value:
        return self.linears(x, [layer])[0]

    def linears(self, x: Value, layers: Sequence[str]) -> list[Value]:
        """Several layers' outputs for one input. Each token and each output unit has a scale of its own."""
        largest = self.op("ReduceMax", self.op("Abs", x), [-1])
        unit, zero = 1 / 127, torch.tensor(128, dtype=torch.uint8)
        quantised = self.op("QuantizeLinear", self.op("Div", x, largest), unit, zero)
        outputs = []
        for layer in layers:
            weight = self.weights[f"{layer}.weight"]
            scale = weight.abs().amax(1).clamp(min=1e-9) / LARGEST_WEIGHT
            rounded = (weight / scale[:, None]).round_().to(torch.int8).T
            output = self.op("Mul", self.op("MatMulIntegerToFloat", quantised, rounded, unit, scale, zero), largest)
            bias = self.weights.get(f"{layer}.bias")
            outputs.append(output if bias is None else self.op("Add", output, bias))
        return outputs

    def fine_linear(self, x: Value, weight: Tensor) -> Value:
        """With a scale for each block of inputs, so that one huge input does not blur all the rest."""
        blocks = weight.unflatten(1, (-1, BLOCK))
        scales = blocks.abs().amax(-1).clamp(min=1e-9) / 127
        rounded = (blocks / scales[..., None]).round_().add_(128).to(torch.uint8)
        outputs, inputs = weight.shape
        return self.op(
            "MatMulNBits", x, rounded, scales, K=inputs, N=outputs, bits=8, block_size=BLOCK, accuracy_level=4
        )

    def exact_linear(self, x: Value, layer: str) -> Value:
        return self.op("Add", self.op("MatMul", x, self.weights[f"{layer}.weight"].T), self.weights[f"{layer}.bias"])

    def layer_norm(self, x: Value, layer: str, epsilon: float) -> Value:
        scale, bias = self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"]
        return self.op("LayerNormalization", x, scale, bias, epsilon=epsilon)

    def by_head(self, x: Value, heads: int) -> Value:
        """[1, token, width] -> [1, head, token, width / heads]."""
        return self.op("Transpose", self.op("Reshape", x, [0, 0, heads, -1]), perm=[0, 2, 1, 3])

    def positions(self, ids: Value) -> Value:
        return self.op("Range", 0, self.op("Size", ids), 1)

    def distances(self, ids: Value, farthest: int) -> Value:
        """[query, key]: the key's position less the query's, as an index into -farthest ... farthest."""
        positions = self.positions(ids)
        distances = self.op("Sub", positions, self.op("Unsqueeze", positions, [1]))
        return self.op("Add", self.op("Clip", distances, -farthest, farthest), farthest)

    def save(self, file: Path, outputs: Sequence[Value]) -> None:
        with file.with_suffix(".weights").open("wb") as store:
            constants = [_stored(name, array, store) for name, array in self._constants.items()]
        results = [helper.make_tensor_value_info(name, FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, file.stem, self._inputs, results, constants)
        versions = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=versions, ir_version=9), file)

    def _value(self, operand: Operand) -> Value:
        if isinstance(operand, str):
            return operand
        name = next(self._names)
        self._constants[name] = torch.as_tensor(operand).contiguous().numpy()
        return name


def _stored(name: str, array: np.ndarray, store: Any) -> TensorProto:
    if array.nbytes < _PAGE:
        return onnx.numpy_helper.from_array(array, name)
    kind = helper.np_dtype_to_tensor_dtype(array.dtype)
    tensor = TensorProto(name=name, data_type=kind, dims=array.shape, data_location=TensorProto.EXTERNAL)
    offset = store.seek(-(-store.tell() // _PAGE) * _PAGE)
    for key, value in {"location": Path(store.name).name, "offset": offset, "length": store.write(array.data)}.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor
