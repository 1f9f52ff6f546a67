"""An ensemble as one network. Its members are so small that the number of operations, not their size, sets the time."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm

Member = TypeVar("Member", bound=nn.Module)
Tensors = TypeVar("Tensors")


def side_by_side(members: Sequence[Member]) -> Member:
    """A network of the members' class, whose batch is the first member's rows, then the second's, and so on."""
    joined = deepcopy(members[0])
    for name, layer in members[0].named_modules():
        if list(layer.parameters(recurse=False)):
            joined.set_submodule(name, _JOINED[type(layer)]([member.get_submodule(name) for member in members]))
    return joined.eval()


def repeated(value: Tensors, times: int) -> Tensors:
    """A tensor, or a dataclass of them, with each row of its batch `times` over."""
    parts: Any = value
    if is_dataclass(parts) and not isinstance(parts, type):
        parts = replace(parts, **{field.name: repeated(getattr(parts, field.name), times) for field in fields(parts)})
    else:
        parts = parts[:, None].expand(-1, times, *parts.shape[1:]).flatten(0, 1)
    return parts


class _Joined(nn.Module):
    def __init__(self, layers: Sequence[Any]) -> None:
        super().__init__()
        self.weight = torch.stack([layer.weight.detach() for layer in layers])
        biases = [getattr(layer, "bias", None) for layer in layers]
        self.bias = torch.stack([torch.zeros(1) if bias is None else bias.detach() for bias in biases])[:, None]

    def by_member(self, x: Tensor) -> Tensor:
        return x.reshape(len(self.weight), -1, x.shape[-1])


class _Linears(_Joined):
    def forward(self, x: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, self.by_member(x), self.weight.mT).view(*x.shape[:-1], -1)


class _LayerNorms(_Joined):
    def forward(self, x: Tensor) -> Tensor:
        return torch.addcmul(self.bias, layer_norm(self.by_member(x), x.shape[-1:]), self.weight[:, None]).view(x.shape)


class _Embeddings(_Joined):
    def forward(self, ids: Tensor) -> Tensor:
        return self.weight[torch.arange(len(self.weight))[:, None], self.by_member(ids).flatten(1)].view(*ids.shape, -1)


_JOINED: dict[type, type[_Joined]] = {nn.Linear: _Linears, nn.LayerNorm: _LayerNorms, nn.Embedding: _Embeddings}
