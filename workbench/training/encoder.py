"""Train the hierarchical semantic encoder (HiSCG equations 1 to 3)."""

import random
import zlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import normalize

from workbench.models.checkpoint import Backbone, Checkpoint
from workbench.models.encoder import Encoder
from workbench.proofs.problem import Problem
from workbench.proofs.words import canonical
from workbench.training.job import Job
from workbench.training.loop import add_adapter, fit, in_batches, save_adapter, save_config
from workbench.training.sentences import SentenceModel
from workbench.training.synthetic import synthetic_steps

BACKBONE = Backbone("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
MARGIN = 0.1  # HiSCG's gamma 1 and 2
TEMPERATURE = 0.07
DISTRACTORS_PER_TREE = 5
FOLDS = 3


def connection_loss(premises: Tensor, conclusion: Tensor, negatives: Tensor) -> Tensor:
    """HiSCG equation 1: the premises' sum is nearer the conclusion than with any premise replaced."""
    total = premises.sum(0)
    corrupted = (total - premises)[:, None] + negatives  # [premise, negative, width]
    distance = (normalize(total, dim=-1) - conclusion).norm()
    corrupted_distance = (normalize(corrupted, dim=-1) - conclusion).norm(dim=-1)
    return (distance - corrupted_distance + MARGIN).relu().sum(-1).mean()


def mutual_loss(premises: Tensor, negatives: Tensor) -> Tensor:
    """HiSCG equation 2: a step's premises are nearer each other than to other sentences."""
    distance = (premises - premises.roll(1, 0)).norm(dim=-1, keepdim=True)
    return (distance - torch.cdist(premises, negatives) + MARGIN).relu().mean()


def retrieval_loss(conclusion: Tensor, leaves: Tensor, negatives: Tensor) -> Tensor:
    """Not in the paper: each leaf under a conclusion outranks the sentences outside its tree."""
    rivals = (negatives @ conclusion / TEMPERATURE).logsumexp(0)
    return torch.nn.functional.softplus(rivals - leaves @ conclusion / TEMPERATURE).mean()


def batch_loss(encoder: SentenceModel, batch: Sequence[tuple[Problem, list[str]]]) -> Tensor:
    """HiSCG equation 3, over some trees and a few distractors of each."""
    trees = []
    for problem, _ in batch:
        tree, texts = problem.reference(), problem.sentences()
        trees.append((tree, {node: canonical(texts[node]) for node in tree.depth_of}))
    distinct = {text for _, texts in trees for text in texts.values()}
    distinct |= {canonical(text) for _, distractors in batch for text in distractors}
    sentences = sorted(distinct, key=lambda text: (len(text), text))
    vectors = torch.cat([encoder.sentences(sentences[at : at + 40]) for at in range(0, len(sentences), 40)])
    row = {text: index for index, text in enumerate(sentences)}
    losses = []
    for tree, texts in trees:
        negatives = vectors[[index for text, index in row.items() if text not in texts.values()]]
        for step in tree.steps:
            premises = vectors[[row[texts[node]] for node in step.premises]]
            leaves = vectors[[row[texts[node]] for node in sorted(tree.leaves_of[step.id])]]
            conclusion = vectors[row[texts[step.id]]]
            correlation = connection_loss(premises, conclusion, negatives) + mutual_loss(premises, negatives)
            losses.append(correlation + retrieval_loss(conclusion, leaves, negatives))
    return torch.stack(losses).mean()


def train(job: Job) -> None:
    _train_on(job.science_trees(2) + job.other_trees(), job, job.out / "encoder")


def fold_of(problem: Problem) -> int:
    return zlib.crc32(canonical(problem.hypothesis).encode()) % FOLDS


def held_out_encoders(job: Job) -> list[Encoder]:
    """For each fold, an encoder that never saw it.

    The real encoder has memorised its training trees, so a model trained on its vectors would trust them too much.
    """
    problems = job.science_trees(2) + job.other_trees()
    folders = [job.work / f"encoder-fold{fold}-{job.tag}" for fold in range(FOLDS)]
    for fold, folder in enumerate(folders):
        if not (folder / "config.json").exists():
            _train_on([problem for problem in problems if fold_of(problem) != fold], job, folder)
    return [Encoder.tuned(Checkpoint(folder)) for folder in folders]


def _train_on(problems: list[Problem], job: Job, folder: Path) -> None:
    backbone = job.backbone or BACKBONE
    encoder = SentenceModel(backbone, job)
    adapted = add_adapter(encoder.model, rank=32, job=job)
    corpus = job.facts_for_synthetic_steps()

    def make_batches(rng: random.Random) -> list[list[tuple[Problem, list[str]]]]:
        silver = [step.as_problem() for step in synthetic_steps(corpus, 60, rng)]
        return in_batches([(problem, _some_distractors(problem, rng)) for problem in problems + silver], 10, rng)

    fit(
        encoder.model,
        make_batches,
        lambda batch: batch_loss(encoder, batch),
        job=job,
        name=folder.name,
        epochs=3,
        learning_rate=1e-3,
    )
    save_adapter(adapted, folder)
    save_config(folder, {"backbone": asdict(backbone), "seed": job.seed})


def _some_distractors(problem: Problem, rng: random.Random) -> list[str]:
    leaves = problem.reference().leaves
    distractors = [text for node, text in problem.facts.items() if node not in leaves]
    return rng.sample(distractors, min(DISTRACTORS_PER_TREE, len(distractors)))
