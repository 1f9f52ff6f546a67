"""What one `workbench train` was asked to do."""

import hashlib
import os
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch
from accelerate import Accelerator

from workbench.data import bank, starter
from workbench.errors import WorkbenchError
from workbench.models.checkpoint import Backbone, Checkpoint
from workbench.models.precision import HAS_FAST_BFLOAT16
from workbench.models.runtime import choose_device
from workbench.proofs.problem import Problem


@dataclass(frozen=True)
class Job:
    out: Path
    seed: int = 0
    epochs: int | None = None  # None: the model's own default
    backbone: Backbone | None = None  # likewise
    device: str | None = None  # None: a CUDA GPU if there is one
    own_trees: tuple[Problem, ...] = ()
    synthetic: bool = True  # False for HiSCG's ablation
    batches: int | None = None  # at most, in an epoch

    @property
    def work(self) -> Path:
        """Unfinished runs, and models that only training needs."""
        return self.out / ".work"

    @cached_property
    def tag(self) -> str:
        """Names the files in `work`, so that a run never resumes from another backbone's or other data's."""
        if not self.backbone and not self.own_trees and self.synthetic and not self.batches:
            return f"seed{self.seed}"
        choices = repr((self.backbone, self.own_trees, self.uses_bank, self.synthetic, self.batches))
        return f"seed{self.seed}-{hashlib.sha256(choices.encode()).hexdigest()[:8]}"

    @cached_property
    def accelerator(self) -> Accelerator:
        device = choose_device(self.device)
        os.environ["ACCELERATE_TORCH_DEVICE"] = str(device)  # accelerate takes it in no other way
        if device.type == "cuda":
            bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            bfloat16 = device.type == "cpu" and HAS_FAST_BFLOAT16
        accelerator = Accelerator(cpu=device.type == "cpu", mixed_precision="bf16" if bfloat16 else "no")
        if accelerator.num_processes > 1:
            raise WorkbenchError("Training uses one device. Start one process, and name the device with --device.")
        return accelerator

    @property
    def uses_bank(self) -> bool:
        """A user's own trees can stand in for EntailmentBank, and are added to it where it is installed."""
        return bank.is_installed() or not self.own_trees

    def science_trees(self, task: int) -> list[Problem]:
        return bank.load_split("train", task) if self.uses_bank else []

    def facts_for_synthetic_steps(self) -> list[str]:
        return list(bank.load_worldtree()) if self.uses_bank and self.synthetic else []

    def other_trees(self) -> list[Problem]:
        return [*starter.training_problems(), *self.own_trees]

    def stage(self, name: str) -> Path:
        return self.work / f"{name}-{self.tag}-epochs{self.epochs}"

    def find(self, name: str) -> Checkpoint:
        return Checkpoint.find(name, self.out)

    def announce(self) -> None:
        sources = "EntailmentBank" if self.uses_bank else "not EntailmentBank (`workbench data` adds it)"
        own = f", with {len(self.own_trees):,} of your trees, the shipped trees and {sources}" if self.own_trees else ""
        print(f"Training on {self.accelerator.device}{own}.", file=sys.stderr)
