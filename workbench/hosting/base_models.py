"""The models on the Hub that the shipped checkpoints are built on."""

import json
from contextlib import suppress

import huggingface_hub as hub

from workbench.paths import CHECKPOINTS

_ESSENTIAL = ("config.json", "tokenizer.json", "model.safetensors")


def revisions() -> list[tuple[str, str]]:
    """Each model's name, with the revision that a checkpoint records."""
    configs = (json.loads(file.read_text(encoding="utf-8")) for file in CHECKPOINTS.glob("*/config.json"))
    backbones = (config["backbone"] for config in configs if "backbone" in config)
    return sorted({(backbone["name"], backbone["revision"]) for backbone in backbones})


def fetch_missing() -> None:
    """A run loads only the models that it needs, but the next run may be offline and need the others."""
    for name, revision in revisions():
        if not all(hub.try_to_load_from_cache(name, file, revision=revision) for file in _ESSENTIAL):
            # Failing here harms nothing: a run that needs the model says that it can't be fetched.
            with suppress(Exception):
                hub.snapshot_download(
                    name, revision=revision, allow_patterns=["*.json", "*.txt", "*.model", *_ESSENTIAL]
                )
