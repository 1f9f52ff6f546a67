"""Merge a LoRA adapter into its backbone, and write the graphs."""

import json
from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor
from tqdm import tqdm

from workbench.models.checkpoint import ADAPTER, Backbone, Checkpoint
from workbench.models.int8 import bert, deberta, t5

_WRITERS = {"bert": bert.write, "deberta-v2": deberta.write, "t5": t5.write}


def convert(backbone: Backbone, tuning: Checkpoint | None, folder: Path) -> None:
    for name in ("config.json", "tokenizer.json"):
        (folder / name).write_bytes(backbone.file(name).read_bytes())
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    weights = {name: weight.float() for name, weight in load_file(backbone.file("model.safetensors")).items()}
    with tqdm(desc=f"Preparing the {tuning.folder.name if tuning else 'base encoder'}", total=1) as progress:
        if tuning:
            _merge(weights, tuning)
        _WRITERS[config["model_type"]](weights, config, folder)
        progress.update()


def _merge(weights: dict[str, Tensor], tuning: Checkpoint) -> None:
    adapter = tuning.weights(ADAPTER)
    scale = tuning.adapter_config["lora_alpha"] / tuning.adapter_config["r"]
    for name, down in adapter.items():
        if ".lora_A." in name:
            up = adapter[name.replace(".lora_A.", ".lora_B.")]
            target = name.removeprefix("base_model.model.").replace(".lora_A.", ".")
            weights[target] = weights[target].addmm(up.float(), down.float(), alpha=scale)
