"""The one training loop: seeded, resumable, with progress."""

import json
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from tqdm import tqdm

from workbench.errors import WorkbenchError
from workbench.training.job import Job

Item = TypeVar("Item")
SECONDS_BETWEEN_SAVES = 60
WARM_UP_SHARE = 0.05


def fit(
    model: nn.Module,
    make_batches: Callable[[random.Random], Sequence[Item]],
    loss_of: Callable[[Item], Tensor],
    *,
    job: Job,
    name: str,
    epochs: int,
    learning_rate: float,
    weight_decay: float = 0.01,
) -> None:
    """Train with AdamW, warm-up and linear decay. A run that was stopped goes on from its last save."""
    epochs = job.epochs or epochs
    parameters = {key: value for key, value in model.named_parameters() if value.requires_grad}
    optimizer = torch.optim.AdamW(parameters.values(), learning_rate, weight_decay=weight_decay, fused=True)
    state_file = job.work / f"{name}-{job.tag}-epochs{epochs}.state"
    first_epoch, first_batch = _resume(state_file, model, optimizer)
    last_save = time.monotonic()
    model.train()
    for epoch in range(first_epoch, epochs):
        batches = make_batches(random.Random(f"{job.seed} {name} {epoch}"))[: job.batches]
        start = first_batch if epoch == first_epoch else 0
        label, total_loss = f"{name} {epoch + 1}/{epochs}", 0.0
        bar = tqdm(range(start, len(batches)), label, initial=start, total=len(batches), mininterval=2)
        for index in bar:
            done = (epoch + (index + 0.5) / len(batches)) / epochs
            optimizer.param_groups[0]["lr"] = learning_rate * min(done / WARM_UP_SHARE, 1 - done)
            # Seeding each batch makes a resumed run identical to an unbroken one.
            torch.manual_seed(random.Random(f"{job.seed} {name} {epoch} {index}").getrandbits(32))
            loss = loss_of(batches[index])
            optimizer.zero_grad()
            job.accelerator.backward(loss)
            job.accelerator.clip_grad_norm_(parameters.values(), 1.0)
            optimizer.step()
            total_loss += loss.item()
            bar.set_postfix(loss=total_loss / (index - start + 1), refresh=False)
            if time.monotonic() - last_save >= SECONDS_BETWEEN_SAVES:
                _save(state_file, {"at": (epoch, index + 1), "model": parameters, "adam": optimizer.state_dict()})
                last_save = time.monotonic()
    model.eval()
    state_file.unlink(missing_ok=True)


def fit_stage(adapted: Any, *args: Any, job: Job, name: str, **schedule: Any) -> None:
    """`fit` an adapter and keep the result, so that a run stopped in a later stage does not repeat this one."""
    from peft import set_peft_model_state_dict

    folder = job.stage(name)
    if not (folder / "config.json").exists():
        fit(adapted, *args, job=job, name=name, **schedule)
        save_adapter(adapted, folder)
        save_config(folder, {})
    set_peft_model_state_dict(adapted, load_file(folder / "adapter_model.safetensors"))


def _save(file: Path, state: dict[str, Any]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    torch.save(state, file.with_suffix(".partial"))
    file.with_suffix(".partial").replace(file)


def _resume(file: Path, model: nn.Module, optimizer: torch.optim.Optimizer) -> tuple[int, int]:
    if not file.exists():
        return 0, 0
    state = torch.load(file, map_location="cpu", weights_only=True)
    try:
        model.load_state_dict(state["model"], strict=False)
        optimizer.load_state_dict(state["adam"])
    except (RuntimeError, ValueError) as error:
        raise WorkbenchError(f"{file} is from a different model. Delete it to start again.") from error
    return state["at"]


def in_batches(
    items: Sequence[Item], size: int, rng: random.Random, length: Callable[[Item], float] = lambda _: 0
) -> list[list[Item]]:
    """Batches in random order, each of items of about the same length."""
    ordered = sorted(rng.sample(items, len(items)), key=length)
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    return rng.sample(batches, len(batches))


def add_adapter(backbone: Any, rank: int, job: Job) -> Any:
    """Freeze `backbone` and give it a LoRA adapter, in place and on the job's device. Run it under `autocast`."""
    from peft import LoraConfig, get_peft_model

    torch.manual_seed(job.seed)
    frozen = backbone.to(torch.bfloat16 if job.accelerator.mixed_precision == "bf16" else torch.float32)
    adapted = get_peft_model(frozen, LoraConfig(r=rank, lora_alpha=rank, target_modules="all-linear"))
    for module in adapted.modules():
        if hasattr(module, "cast_input_dtype_enabled"):
            module.cast_input_dtype_enabled = False  # autocast would only cast it back
    return adapted.to(job.accelerator.device)


def save_adapter(adapted: Any, folder: Path) -> None:
    (folder / "config.json").unlink(missing_ok=True)  # an earlier one may name another backbone
    adapted.save_pretrained(folder, save_embedding_layers=False)
    (folder / "README.md").unlink(missing_ok=True)  # peft's blank model card
    weights = folder / "adapter_model.safetensors"
    save_file({key: value.half() for key, value in load_file(weights).items()}, weights)


def save_config(folder: Path, config: dict[str, Any]) -> None:
    """Write this last: its presence marks a finished checkpoint."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config, indent=1) + "\n", encoding="utf-8")
