"""Train a fact scorer: HiSCG equation 5 on single facts, and the likelihood of the whole set of leaves."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from workbench.models.controller.facts import MOST_SELECTED, FactScorer, likely_sets
from workbench.models.controller.reading import Reading, pad_stack, stack
from workbench.training.controller.problems import Worked
from workbench.training.job import Job
from workbench.training.loop import fit, in_batches

MARGIN = 0.1  # HiSCG's gamma 3
RIVAL_SETS = 48


@dataclass(frozen=True)
class Choice:
    """Facts to choose among."""

    reading: Reading
    depths: Tensor  # [fact]: a leaf's distance from the root, 0 for a distractor
    complete: bool = True  # whether every leaf is among them


def fact_loss(logits: Tensor, depths: Tensor) -> Tensor:
    """HiSCG equation 5: leaves nearer the root score higher, and leaves are told from distractors."""
    scores, is_leaf, present = logits.sigmoid(), depths > 0, logits > -1e3
    nearer = is_leaf[:, :, None] & (depths[:, :, None] < depths[:, None])
    ranking = ((scores[:, None] - scores[:, :, None] + MARGIN).relu() * nearer).sum() / nearer.sum().clamp(min=1)
    return ranking + 10 * binary_cross_entropy_with_logits(logits[present], is_leaf[present].float())


def batch_loss(scorer: FactScorer, choices: Sequence[Choice]) -> Tensor:
    graph = scorer.reader(stack([choice.reading for choice in choices]))
    depths = pad_stack([choice.depths for choice in choices])
    logits = scorer.fact_logits(graph)
    right = (depths > 0).float()[:, None]
    # The noise brings in rivals from beyond the likeliest few.
    rivals = likely_sets(logits.detach() + 0.5 * torch.randn_like(logits), RIVAL_SETS, range(2, MOST_SELECTED + 1))
    set_logits = scorer.set_logits(graph, torch.cat([right, rivals], 1))
    is_repeat = torch.nn.functional.pad((rivals == right).all(-1), (1, 0))
    set_loss = -set_logits.masked_fill(is_repeat, -1e4).log_softmax(-1)[:, 0]
    size = right.sum((1, 2))
    # A large set is rarely among its rivals, and would only teach the scorer to prefer unlikely sets.
    in_reach = torch.tensor([choice.complete for choice in choices]) & (is_repeat.any(1) | (size <= 4))
    return fact_loss(logits, depths) + 0.5 * (set_loss * in_reach).mean()


def draw_choices(trees: Sequence[Worked], rng: random.Random) -> Iterator[Choice]:
    """Each tree among its distractors, sometimes only a few as a user would type, and sometimes one of its subtrees."""
    for tree in trees:
        subgoal = tree.some_subgoal(rng, least_leaves=2) if rng.random() < 0.4 else None
        for goal in [0] if subgoal is None else [0, subgoal]:
            depths = tree.frontier(goal)
            others = [*tree.distractors, *(leaf for leaf in sorted(tree.leaves) if leaf not in depths)]
            if goal or rng.random() < 0.2:
                others = rng.sample(others, rng.randint(0, len(others)))
            facts = [*depths, *others]
            yield Choice(tree.reading.select([goal, *facts]), torch.tensor([depths.get(fact, 0) for fact in facts]))


def train(scorer: FactScorer, trees: Sequence[Worked], retrieved: Sequence[Choice], job: Job, name: str) -> None:
    def make_batches(rng: random.Random) -> list[list[Choice]]:
        choices = [*draw_choices(trees, rng), *rng.sample(retrieved, len(retrieved) // 3)]
        return in_batches(choices, 12, rng, lambda choice: len(choice.reading.word_ids) // 30)

    fit(
        scorer,
        make_batches,
        lambda batch: batch_loss(scorer, batch),
        job=job,
        name=name,
        epochs=12,
        learning_rate=3e-3,
        weight_decay=0.1,
    )
