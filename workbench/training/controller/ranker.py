"""Train the ranker on WorldTree, with and without the precedents that a user's corpus lacks."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from workbench.models.controller.controller import REFINED
from workbench.models.controller.ranker import FactIndex, Ranker
from workbench.models.controller.reading import Lexicon, read
from workbench.models.encoder import Encoder
from workbench.proofs.problem import Problem
from workbench.proofs.words import canonical
from workbench.training.controller.facts import Choice
from workbench.training.job import Job
from workbench.training.loop import fit, in_batches


@dataclass(frozen=True)
class Pool:
    """The candidates that an index offers for a training hypothesis."""

    hypothesis: str
    facts: list[str]
    features: Tensor
    depths: Tensor  # a leaf's distance from the root, 0 for any other fact
    leaves: int  # in the whole tree

    @classmethod
    def of(cls, problem: Problem, index: FactIndex, vector: Tensor) -> "Pool":
        tree = problem.reference()
        depth = {canonical(problem.facts[leaf]): tree.depth_of[leaf] for leaf in sorted(tree.leaves)}
        rows, features = index.candidates(problem.hypothesis, vector)
        facts = [index.facts[row] for row in rows.tolist()]
        depths = torch.tensor([depth.get(canonical(fact), 0) for fact in facts])
        return cls(problem.hypothesis, facts, features, depths, len(depth))

    @torch.no_grad()
    def best(self, ranker: Ranker, encoder: Encoder, lexicon: Lexicon) -> Choice:
        """The top of the pool, for the fact scorers to learn from."""
        scores, rows = ranker(self.features).topk(min(REFINED + 5, len(self.facts)))
        sentences = encoder.encode([self.hypothesis, *(self.facts[row] for row in rows.tolist())])
        depths = self.depths[rows]
        return Choice(read(sentences, lexicon, scores.tolist()), depths, int(depths.count_nonzero()) >= self.leaves)


def train(ranker: Ranker, pools: Sequence[Pool], job: Job, name: str) -> None:
    def make_batches(rng: random.Random) -> list[list[Pool]]:
        return in_batches(pools, 16, rng)

    def loss_of(batch: Sequence[Pool]) -> Tensor:
        logits = ranker(torch.cat([pool.features for pool in batch]))
        return 20 * binary_cross_entropy_with_logits(logits, torch.cat([pool.depths > 0 for pool in batch]).float())

    fit(ranker, make_batches, loss_of, job=job, name=name, epochs=12, learning_rate=5e-3)
