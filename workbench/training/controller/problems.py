"""Training trees as the controller sees them, and the further problems hidden in each."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from workbench.models.controller.reading import Lexicon, Reading, read
from workbench.models.encoder import Encoder
from workbench.proofs.problem import Problem
from workbench.proofs.step import ROOT, is_fact


@dataclass(frozen=True)
class Worked:
    """A reference tree, with all its sentences and distractors read once. Nodes are rows of `reading`."""

    reading: Reading
    premises: Mapping[int, tuple[int, ...]]  # by conclusion; row 0 is the hypothesis
    leaves: frozenset[int]
    distractors: tuple[int, ...]

    @classmethod
    def of(cls, problem: Problem, encoder: Encoder, lexicon: Lexicon) -> "Worked":
        tree, sentences = problem.reference(), problem.sentences()
        row = {node: number for number, node in enumerate([ROOT, *(node for node in sentences if node != ROOT)])}
        return cls(
            read(encoder.encode([sentences[node] for node in row]), lexicon),
            _used_once({row[step.id]: [row[node] for node in step.premises] for step in tree.steps}),
            frozenset(row[node] for node in tree.leaves),
            tuple(row[node] for node in sentences if is_fact(node) and node not in tree.leaves),
        )

    def frontier(self, goal: int, closed: Iterable[int] = ()) -> dict[int, int]:
        """The leaves under `goal` and their depths, with the `closed` conclusions standing as leaves."""
        closed = set(closed)
        depths: dict[int, int] = {}
        for premise in self.premises[goal]:
            below = {premise: 0} if premise in closed or premise in self.leaves else self.frontier(premise, closed)
            depths |= {leaf: depth + 1 for leaf, depth in below.items()}
        return depths

    def intermediates(self, goal: int = 0) -> list[int]:
        inner = [premise for premise in self.premises[goal] if premise not in self.leaves]
        return inner + [node for premise in inner for node in self.intermediates(premise)]

    def some_subgoal(self, rng: random.Random, least_leaves: int) -> int | None:
        goals = [node for node in self.intermediates() if len(self.frontier(node)) >= least_leaves]
        return rng.choice(goals) if goals else None


def _used_once(premises: Mapping[int, Sequence[int]]) -> dict[int, tuple[int, ...]]:
    """The nearest tree in which no node is reused and no intermediate has a single premise."""
    seen: set[int] = set()
    simplified: dict[int, tuple[int, ...]] = {}

    def visit(node: int) -> list[int]:
        if node in seen:
            return []
        seen.add(node)
        if node not in premises:
            return [node]
        # Conclusions first, so that a reused fact stays with its deepest use.
        ordered = sorted(premises[node], key=lambda premise: premise not in premises)
        kept = [below for premise in ordered for below in visit(premise)]
        if len(kept) < 2 and node:
            return kept
        simplified[node] = simplified.pop(kept[0]) if len(kept) == 1 and kept[0] in simplified else tuple(kept)
        return [node]

    visit(0)
    return simplified
