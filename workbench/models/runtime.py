"""Where the backbones run, and in what precision."""

import os

import torch

from workbench.errors import WorkbenchError
from workbench.models.checkpoint import Backbone, Checkpoint
from workbench.models.int8.network import BACKBONES, Int8Network
from workbench.models.network import Head, Network

PRECISIONS = ("int8", "fp32")


def choose_device(name: str | None = None) -> torch.device:
    """`name`, or else WORKBENCH_DEVICE, or else a CUDA GPU if there is one."""
    name = name or os.environ.get("WORKBENCH_DEVICE") or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (AssertionError, ImportError, RuntimeError) as error:
        raise WorkbenchError(f"There is no device {name!r} here. Name one such as cpu, cuda or cuda:1.") from error
    return device


def precision() -> str:
    chosen = os.environ.get("WORKBENCH_PRECISION") or PRECISIONS[0]
    if chosen not in PRECISIONS:
        raise WorkbenchError(f"WORKBENCH_PRECISION must be {' or '.join(PRECISIONS)}, not {chosen!r}.")
    return chosen


def open_network(model: Backbone | Checkpoint, head: Head) -> Network:
    backbone, tuning = (model.backbone, model) if isinstance(model, Checkpoint) else (model, None)
    device = choose_device()
    convertible = BACKBONES.get(backbone.name) == head and (tuning is None or tuning.is_plain_lora)
    if precision() == "int8" and device.type == "cpu" and convertible:
        return Int8Network(backbone, tuning)

    from workbench.models.reference import ReferenceNetwork

    return ReferenceNetwork(backbone, tuning, head, device)
