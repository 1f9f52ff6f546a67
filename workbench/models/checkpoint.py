"""A trained model's folder, and the Hugging Face backbone that it names."""

import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.paths import CHECKPOINTS


@dataclass(frozen=True)
class Backbone:
    name: str
    revision: str

    def load(self, loader: Callable[..., Any], **options: Any) -> Any:
        try:
            return loader(self.name, revision=self.revision, **options)
        except OSError as error:
            raise WorkbenchError(
                f"Can't fetch the model {self.name} from Hugging Face. Connect to the internet once and try again."
            ) from error


@dataclass(frozen=True)
class Checkpoint:
    folder: Path

    @classmethod
    def find(cls, name: str, preferred: Path | None = None) -> "Checkpoint":
        """The model `name` from `preferred` or WORKBENCH_CHECKPOINTS if it is there, or else the shipped one."""
        custom = os.environ.get("WORKBENCH_CHECKPOINTS")
        if custom and not Path(custom).is_dir():
            raise WorkbenchError(f"WORKBENCH_CHECKPOINTS names {custom}, which is not a folder.")
        for root in (preferred, custom, CHECKPOINTS):
            if root and (Path(root) / name / "config.json").is_file():
                return cls(Path(root) / name)
        raise WorkbenchError(f"The trained model {name} is missing from {CHECKPOINTS}.")

    @cached_property
    def config(self) -> dict[str, Any]:
        return json.loads((self.folder / "config.json").read_text(encoding="utf-8"))

    @property
    def backbone(self) -> Backbone:
        return Backbone(**self.config["backbone"])

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the weights, so that nothing cached outlives them."""
        files = sorted([*self.folder.glob("*.safetensors"), self.folder / "config.json"])
        return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]

    def adapt(self, model: Any) -> Any:
        """`model` with this checkpoint's LoRA adapter merged into its weights."""
        from peft import PeftModel

        return PeftModel.from_pretrained(model, str(self.folder)).merge_and_unload().eval()
