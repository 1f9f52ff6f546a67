"""Vectors that are slow to compute, kept on disk between runs."""

import hashlib
import json
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from filelock import FileLock
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm import tqdm

from workbench.paths import cache_dir

Item = TypeVar("Item")
CHUNK = 512
KEPT_INDEXES = 16


def cached_vectors(
    items: Sequence[Item], embed: Callable[[Sequence[Item]], Tensor], fingerprint: str, label: str
) -> Tensor:
    """`embed(items)`, computed once for these items and the model with this fingerprint."""
    folder = cache_dir() / "indexes"
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / f"{hashlib.sha256(json.dumps([fingerprint, items]).encode()).hexdigest()[:24]}.safetensors"
    with FileLock(file.with_suffix(".lock")):
        if not file.exists():
            starts = tqdm(range(0, len(items), CHUNK), label, delay=1)
            vectors = torch.cat([embed(items[start : start + CHUNK]) for start in starts])
            save_file({"vectors": vectors.half()}, file.with_suffix(".partial"))
            file.with_suffix(".partial").replace(file)
        file.touch()
        vectors = load_file(file)["vectors"].float()
    for stale in sorted(folder.glob("*.safetensors"), key=lambda index: index.stat().st_mtime)[:-KEPT_INDEXES]:
        stale.unlink(missing_ok=True)
    return vectors
