"""Train the ProtoNet (CBD equations 1 to 4) on the model-labelled steps."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn.functional import cross_entropy

from workbench.data import bank, starter
from workbench.errors import WorkbenchError
from workbench.models.checkpoint import Checkpoint
from workbench.models.protonet import ProtoNet, pattern_logits, prototypes_of
from workbench.proofs.step import PATTERNS
from workbench.training.encoder import BACKBONE
from workbench.training.job import Job
from workbench.training.loop import add_adapter, fit, save_adapter, save_config
from workbench.training.sentences import SentenceModel

Labelled = tuple[Sequence[str], int]  # premises, and an index into PATTERNS
STEPS_PER_EPISODE = 24
RANK = 16
SMOOTHING = 0.05
SCHEDULE: dict[str, Any] = {"epochs": 4, "learning_rate": 1.5e-3}


def labelled_steps(split: str) -> list[Labelled]:
    labels = bank.pattern_labels(split)
    return [
        (premises, PATTERNS.index(labels[problem.id, position]))
        for problem in bank.load_split(split, 1)
        for position, (premises, _) in enumerate(problem.worked_steps())
        if (problem.id, position) in labels
    ]


def training_steps() -> list[Labelled]:
    written = [(premises, PATTERNS.index(pattern)) for premises, _, pattern in starter.labelled_steps()]
    return [*labelled_steps("train"), *written]


def episodes(steps: Sequence[Labelled], rng: random.Random) -> list[list[Labelled]]:
    shuffled: list[Labelled] = [
        (rng.sample(premises, len(premises)), label) for premises, label in rng.sample(steps, len(steps))
    ]
    # Dealing them out by pattern gives every episode every pattern.
    shuffled.sort(key=lambda step: step[1])
    count = len(steps) // STEPS_PER_EPISODE
    return [shuffled[start::count] for start in range(count)]


def episode_loss(embeddings: Tensor, labels: Tensor) -> Tensor:
    """CBD equation 4: each step is classified by the prototypes of the episode's other steps."""
    others = ~torch.eye(len(labels), dtype=torch.bool)
    logits = [
        pattern_logits(embeddings[index, None], prototypes_of(embeddings[rest], labels[rest]))
        for index, rest in enumerate(others)
    ]
    return cross_entropy(torch.cat(logits), labels, label_smoothing=SMOOTHING)


def train(job: Job) -> None:
    if job.own_trees:
        raise WorkbenchError("The ProtoNet learns from steps labelled with a pattern, which --trees does not give.")
    steps = training_steps()
    backbone = job.backbone or BACKBONE
    protonet = SentenceModel(backbone, job)
    adapted = add_adapter(protonet.model, rank=RANK, job=job)

    def embed(episode: Sequence[Labelled]) -> tuple[Tensor, Tensor]:
        embeddings = protonet.steps([premises for premises, _ in episode])
        return embeddings, torch.tensor([label for _, label in episode])

    def loss_of(episode: Sequence[Labelled]) -> Tensor:
        return episode_loss(*embed(episode))

    fit(protonet.model, lambda rng: episodes(steps, rng), loss_of, job=job, name="protonet", **SCHEDULE)
    with torch.no_grad():
        prototypes = prototypes_of(*embed(steps))
    folder = job.out / "protonet"
    save_adapter(adapted, folder)
    save_file({"prototypes": prototypes}, folder / "prototypes.safetensors")
    save_config(folder, {"backbone": asdict(backbone), "seed": job.seed, "patterns": PATTERNS})
    print(_dev_accuracy(ProtoNet.load(Checkpoint(folder))))


def _dev_accuracy(protonet: ProtoNet) -> str:
    if not (steps := labelled_steps("dev")):
        return "There are no labelled dev steps to measure on."
    premises, labels = zip(*steps, strict=True)
    right = protonet.probabilities(protonet.embed(premises)).argmax(1) == torch.tensor(labels)
    majority = max(Counter(labels).values()) / len(labels)
    return f"Accuracy on {len(labels)} labelled dev steps: {right.float().mean():.1%} (majority class {majority:.1%})."
