"""A trained model's folder, and the Hugging Face backbone that it names."""

import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from threading import RLock
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from workbench.errors import WorkbenchError
from workbench.models import hub
from workbench.paths import CHECKPOINTS

ADAPTER = "adapter_model.safetensors"
MODELS = ("encoder", "controller", "controller-base", "protonet", "generator", "verifier")
LOADING = RLock()  # transformers changes global state while it loads, so two threads must not load at once


@dataclass(frozen=True)
class Backbone:
    name: str  # on the Hub, or a folder
    revision: str  # a commit, or a hash of the folder's weights

    @classmethod
    def named(cls, source: str) -> "Backbone":
        """A folder, or OWNER/NAME[@REVISION] on the Hub, as it is now."""
        folder = Path(source).expanduser()
        if folder.is_dir():
            return cls(str(folder.resolve()), _weights_digest(folder))
        name, _, revision = source.removeprefix(hub.SCHEME).partition("@")
        # The Hub's cache keeps each file in a folder named for its commit.
        return cls(name, hub.download_file(name, revision or "main", "config.json").parent.name)

    @property
    def title(self) -> str:
        """Fit to show to visitors, so without a folder's path."""
        return Path(self.name).name if Path(self.name).is_absolute() else self.name

    @property
    def fingerprint(self) -> str:
        return _digest(f"{self.name}@{self.revision}".encode())

    def load(self, loader: Callable[..., Any], **options: Any) -> Any:
        folder = Path(self.name)
        if folder.is_absolute() and _weights_digest(folder) != self.revision:
            raise WorkbenchError(f"The backbone in {folder} has changed since training. Put it back, or train again.")
        with LOADING, hub.fetching(self.name):
            return loader(self.name, revision=self.revision, **options)

    def file(self, name: str) -> Path:
        return hub.download_file(self.name, self.revision, name)


@dataclass(frozen=True)
class Checkpoint:
    folder: Path

    @classmethod
    def find(cls, name: str, preferred: Path | None = None) -> "Checkpoint":
        """The model `name` from `preferred` or WORKBENCH_CHECKPOINTS if it is there, or else the shipped one."""
        custom = os.environ.get("WORKBENCH_CHECKPOINTS")
        for root in (preferred, custom and _custom_root(custom), CHECKPOINTS):
            if root and (root / name / "config.json").is_file():
                return cls(root / name)
        raise WorkbenchError(f"The trained model {name} is missing from {CHECKPOINTS}.")

    @cached_property
    def config(self) -> dict[str, Any]:
        return self.read_json("config.json")

    @cached_property
    def adapter_config(self) -> dict[str, Any]:
        return self.read_json("adapter_config.json")

    @property
    def is_plain_lora(self) -> bool:
        """Whether the adapter only adds alpha / r times a product to each weight, as `workbench train`'s do."""
        scaled_otherwise = any(map(self.adapter_config.get, ("use_rslora", "rank_pattern", "alpha_pattern")))
        return not scaled_otherwise and all(
            key.endswith(("lora_A.weight", "lora_B.weight")) for key in self.weights(ADAPTER)
        )

    @property
    def backbone(self) -> Backbone:
        try:
            return Backbone(**self.config["backbone"])
        except (KeyError, TypeError) as error:
            raise self._damaged("config.json") from error

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the weights, so that nothing cached outlives them."""
        files = sorted([*self.folder.glob("*.safetensors"), *self.folder.glob("*.json")])
        return _digest(b"".join(file.read_bytes() for file in files))

    def read_json(self, name: str) -> dict[str, Any]:
        try:
            return json.loads((self.folder / name).read_bytes())
        except (OSError, ValueError) as error:
            raise self._damaged(name) from error

    def weights(self, name: str) -> dict[str, Tensor]:
        try:
            return load_file(self.folder / name)
        except (OSError, SafetensorError) as error:
            raise self._damaged(name) from error

    def adapt(self, model: Any) -> Any:
        """`model` with this checkpoint's LoRA adapter merged into its weights."""
        from peft import PeftModel

        self.weights(ADAPTER)  # were it missing, peft would look for a pickle
        with LOADING:
            return PeftModel.from_pretrained(model, str(self.folder), torch_device="cpu").merge_and_unload().eval()

    def _damaged(self, name: str) -> WorkbenchError:
        return WorkbenchError(f"{self.folder / name} is missing or damaged. Copy or train the model again.")


def _custom_root(source: str) -> Path:
    root = _downloaded(source) if source.startswith(hub.SCHEME) else Path(source).expanduser()
    if not root.is_dir():
        raise WorkbenchError(
            f"WORKBENCH_CHECKPOINTS names {source}, which is not a folder. A Hub repository is {hub.SCHEME}OWNER/NAME."
        )
    if not any((root / name / "config.json").is_file() for name in MODELS):
        raise WorkbenchError(
            f"WORKBENCH_CHECKPOINTS names {source}, which holds no trained model. It should have a folder for each, "
            "such as generator/."
        )
    return root


@cache
def _downloaded(source: str) -> Path:
    """Asked once, so that all of a process's models come from one commit."""
    name, _, revision = source.removeprefix(hub.SCHEME).partition("@")
    wanted = [f"{model}/*.{kind}" for model in MODELS for kind in ("json", "safetensors")]
    return hub.download_folder(name, revision or None, wanted)


def _weights_digest(folder: Path) -> str:
    if not (files := sorted(folder.glob("*.safetensors"))):
        raise WorkbenchError(f"There is no backbone with safetensors weights in {folder}.")
    digests = []
    for file in files:
        with file.open("rb") as content:
            digests.append(hashlib.file_digest(content, "sha256").digest())
    return _digest(b"".join(digests))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
